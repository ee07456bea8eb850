//! The out-of-memory killer is named only on the evidence of the cgroup's own count.

use std::fs;
use std::path::PathBuf;

pub struct MemoryKills {
    counter: Option<PathBuf>,
    seen: u64,
}

impl MemoryKills {
    pub fn watch() -> Self {
        let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
        let counters = groups.lines().filter_map(|line| match line.split_once(':')?.1.split_once(':')? {
            ("", path) => Some(("/sys/fs/cgroup", path, "memory.events")),
            ("memory", path) => Some(("/sys/fs/cgroup/memory", path, "memory.oom_control")),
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
