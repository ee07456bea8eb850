//! Why a running process was not recorded.

use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum SnapError {
    #[error("a running process is read only on Linux")]
    OtherSystem,
    #[error("nothing is recorded while GB_DISABLE is set, or with no folder for the history")]
    Disabled,
    #[error("process {pid} {obstacle}")]
    Process { pid: i32, obstacle: Obstacle },
    #[error("cannot write to {}: {source}", home.display())]
    Unwritable { home: PathBuf, source: io::Error },
}

#[derive(Debug, Clone, Copy, thiserror::Error)]
pub enum Obstacle {
    #[error("cannot be read: that is built for x86-64 only")]
    OtherArchitecture,
    #[error("does not exist")]
    Absent,
    #[error("has ended")]
    Ended,
    #[error("has ended, or is the kernel's")]
    EndedOrKernel,
    #[error("ended, or cannot be read")]
    Unreadable,
    #[error("has files of its own; run gb in its container")]
    InAContainer,
    #[error("may not be read: it is another user's; run gb as that user, or with sudo")]
    OtherUser,
    #[error(
        "may not be read: kernel.yama.ptrace_scope forbids it; use sudo, or `sysctl kernel.yama.ptrace_scope=0`"
    )]
    PtraceRestricted,
    #[error("may not be read: kernel.yama.ptrace_scope is 3, which only a reboot undoes")]
    PtraceOff,
    #[error(
        "may not be read: that takes CAP_SYS_PTRACE; use sudo, or start the container with --cap-add SYS_PTRACE"
    )]
    NoCapability,
}
