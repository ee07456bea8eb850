//! The out-of-memory killer is named only on the evidence of the cgroup's own count.

use std::fs;
use std::path::PathBuf;

pub struct MemoryKills {
    counter: Option<PathBuf>,
    seen: u64,
}

impl MemoryKills {
    /// The groups that a process is in, as text to compare and to `watch`.
    pub fn groups_of(pid: libc::pid_t) -> String {
        fs::read_to_string(format!("/proc/{pid}/cgroup")).unwrap_or_default()
    }

    pub fn watch(groups: &str) -> Self {
        Self::watch_under("/sys/fs/cgroup", groups)
    }

    fn watch_under(mount: &str, groups: &str) -> Self {
        let counters = groups.lines().filter_map(|line| match line.split_once(':')?.1.split_once(':')? {
            ("", path) => Some((mount.to_owned(), path, "memory.events")),
            ("memory", path) => Some((format!("{mount}/memory"), path, "memory.oom_control")),
            _ => None,
        });
        // A container sees its own group at the top.
        let mut paths = counters
            .flat_map(|(top, path, file)| [format!("{top}{path}/{file}"), format!("{top}/{file}")])
            .map(PathBuf::from);
        let mut kills = Self { counter: paths.find(|path| path.exists()), seen: 0 };
        kills.seen = kills.count().unwrap_or(0);
        kills
    }

    fn count(&self) -> Option<u64> {
        fs::read_to_string(self.counter.as_ref()?)
            .ok()?
            .lines()
            .find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok())
    }

    /// Whether there is a kill that no death has accounted for yet.
    pub fn claim(&mut self) -> bool {
        let is_new = self.count().is_some_and(|count| count > self.seen);
        self.seen += u64::from(is_new);
        is_new
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_new_kill_is_claimed_once_in_either_version_of_cgroups() {
        for (groups, file) in
            [("0::/app", "app/memory.events"), ("4:memory:/app\n0::/", "memory/app/memory.oom_control")]
        {
            let mount = tempfile::tempdir().unwrap();
            let counter = mount.path().join(file);
            fs::create_dir_all(counter.parent().unwrap()).unwrap();
            fs::write(&counter, "oom_kill_disable 0\noom_kill 3\n").unwrap();
            let mut kills = MemoryKills::watch_under(mount.path().to_str().unwrap(), groups);
            assert!(!kills.claim());
            fs::write(&counter, "oom_kill_disable 0\noom_kill 4\n").unwrap();
            assert_eq!([kills.claim(), kills.claim()], [true, false]);
        }
    }
}
