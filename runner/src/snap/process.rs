//! A running process, as `/proc` shows it.

use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use libc::pid_t;

use crate::debug::{Layout, Memory};
use crate::linux::ptrace;
use crate::{Obstacle, SnapError};

pub struct Process {
    pub pid: pid_t,
    pub executable: PathBuf,
    pub memory: Memory,
    pub layout: Layout,
    pub may_attach: bool,
}

/// A thread, as the kernel knows it.
#[derive(Clone, PartialEq)]
pub struct Task {
    pub tid: pid_t,
    /// None while it runs.
    pub call: Option<Call>,
}

/// The system call that a thread sleeps in.
#[derive(Clone, PartialEq)]
pub struct Call {
    pub number: u64,
    pub arguments: [u64; 6],
    pub stack_pointer: u64,
    pub counter: u64,
}

impl Process {
    pub fn open(pid: pid_t, may_attach: bool) -> Result<Self, SnapError> {
        let refuse = |obstacle| SnapError::Process { pid, obstacle };
        if !cfg!(target_arch = "x86_64") {
            return Err(refuse(Obstacle::OtherArchitecture));
        }
        // A thread's id stands for its process.
        let Some(pid) = ptrace::status(pid, "Tgid").and_then(|id| id.parse().ok()) else {
            return Err(refuse(Obstacle::Absent));
        };
        let link = format!("/proc/{pid}/exe");
        let opened = Memory::open(pid).and_then(|memory| Ok((memory, fs::read_link(&link)?)));
        let (memory, executable) = opened.map_err(|error| match error.kind() {
            ErrorKind::PermissionDenied => refuse(why_forbidden(pid)),
            _ => refuse(Obstacle::EndedOrKernel),
        })?;
        // A file of ours at the same path would give wrong values.
        if let (Ok(theirs), Ok(ours)) = (fs::metadata(&link), executable.metadata())
            && theirs.ino() != ours.ino()
        {
            return Err(refuse(Obstacle::InAContainer));
        }
        let layout = Layout::of(pid).ok_or_else(|| refuse(Obstacle::Ended))?;
        Ok(Self { pid, executable, memory, layout, may_attach })
    }

    pub fn program_name(&self) -> &str {
        self.executable
            .file_name()
            .and_then(|name| name.to_str())
            .unwrap_or_default()
            .trim_end_matches(" (deleted)")
    }

    fn words(&self, file: &str) -> Vec<String> {
        words(self.pid, file)
    }

    pub fn argv(&self) -> Vec<String> {
        self.words("cmdline")
    }

    pub fn environment(&self) -> Vec<(String, String)> {
        let pair =
            |entry: &String| entry.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned()));
        self.words("environ").iter().filter_map(pair).collect()
    }

    pub fn cwd(&self) -> Option<PathBuf> {
        fs::read_link(format!("/proc/{}/cwd", self.pid)).ok()
    }
}

/// The parts of a file of `/proc/PID` that zeros end.
pub fn words(pid: pid_t, file: &str) -> Vec<String> {
    let bytes = fs::read(format!("/proc/{pid}/{file}")).unwrap_or_default();
    String::from_utf8_lossy(&bytes).trim_end_matches('\0').split('\0').map(str::to_owned).collect()
}

fn why_forbidden(pid: pid_t) -> Obstacle {
    let owner = |process: &str| fs::metadata(format!("/proc/{process}/")).map(|it| it.uid()).ok();
    let scope = fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope").unwrap_or_default();
    match scope.trim() {
        _ if owner(&pid.to_string()) != owner("self") && owner("self") != Some(0) => Obstacle::OtherUser,
        "1" | "2" => Obstacle::PtraceRestricted,
        "3" => Obstacle::PtraceOff,
        _ => Obstacle::NoCapability,
    }
}

fn numbered(folder: &str) -> Vec<pid_t> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

pub fn tasks(pid: pid_t) -> Vec<Task> {
    let call = |tid| {
        let text = fs::read_to_string(format!("/proc/{pid}/task/{tid}/syscall")).ok()?;
        let (number, rest) = text.split_once(' ')?;
        let mut words =
            rest.split_whitespace().map(|word| u64::from_str_radix(word.trim_start_matches("0x"), 16).ok());
        let [arguments @ .., stack_pointer, counter] = [(); 8].map(|()| words.next().flatten());
        Some(Call {
            number: number.parse().ok()?,
            arguments: arguments.map(Option::unwrap_or_default),
            stack_pointer: stack_pointer?,
            counter: counter?,
        })
    };
    numbered(&format!("/proc/{pid}/task")).into_iter().map(|tid| Task { tid, call: call(tid) }).collect()
}

pub fn name_of(tid: pid_t) -> String {
    String::from_utf8_lossy(&fs::read(format!("/proc/{tid}/comm")).unwrap_or_default()).trim_end().to_owned()
}

/// A field of `/proc/PID/stat`, as the manual numbers them from the third on.
pub fn stat(pid: pid_t, field: usize) -> Option<String> {
    let bytes = fs::read(format!("/proc/{pid}/stat")).ok()?;
    Some(String::from_utf8_lossy(&bytes).rsplit_once(") ")?.1.split(' ').nth(field - 3)?.to_owned())
}

pub fn descendants(root: pid_t) -> Vec<pid_t> {
    let is_alive =
        |pid: &pid_t| stat(*pid, 3).is_some_and(|state| state != "Z") && *pid as u32 != std::process::id();
    let parents =
        numbered("/proc").into_iter().filter_map(|pid| Some((pid, stat(pid, 4)?.parse::<pid_t>().ok()?)));
    let (parents, mut found, mut next) = (Vec::from_iter(parents), vec![root], 0);
    while let Some(parent) = found.get(next).copied() {
        found.extend(parents.iter().filter(|it| it.1 == parent).map(|it| it.0).filter(is_alive));
        next += 1;
    }
    found.split_off(1)
}
