//! Signals meant for the command reach it once, and the runner stops and ends as it does.

use std::mem::zeroed;
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::time::{Duration, Instant};

use libc::{pid_t, sigset_t};

use crate::death::Ending;

/// A signal sent to the whole group reaches the runner and the command within this time.
const TOGETHER: Duration = Duration::from_millis(200);
const SIGPIPE_WAS_IGNORED: u8 = 1 << 3;
/// A runner that knows no requests passes it on, and a program ignores it.
const REQUEST: i32 = libc::SIGURG;
const REQUEST_MARK: u64 = 0x6762;

/// One bit for each standard descriptor that was closed, and `SIGPIPE_WAS_IGNORED`.
static INHERITED: AtomicU8 = AtomicU8::new(0);

/// Before `main`, Rust ignores SIGPIPE and opens the standard descriptors that are closed.
#[used]
#[unsafe(link_section = ".init_array")]
static NOTE_INHERITED: extern "C" fn() = {
    extern "C" fn note() {
        // SAFETY: both calls only read this process's state, the second into a live local.
        unsafe {
            let closed: u8 = (0..3).filter(|fd| libc::fcntl(*fd, libc::F_GETFD) < 0).map(|fd| 1 << fd).sum();
            let mut action: libc::sigaction = zeroed();
            libc::sigaction(libc::SIGPIPE, null(), &mut action);
            INHERITED.store(
                closed | if action.sa_sigaction == libc::SIG_IGN { SIGPIPE_WAS_IGNORED } else { 0 },
                Relaxed,
            );
        }
    }
    note
};

pub fn was_closed(fd: i32) -> bool {
    INHERITED.load(Relaxed) & 1 << fd != 0
}

pub fn undo_rusts_start() {
    // SAFETY: the process is about to become the command, and nothing of ours uses these again.
    unsafe {
        (0..3).filter(|fd| was_closed(*fd)).for_each(|fd| _ = libc::close(fd));
        if INHERITED.load(Relaxed) & SIGPIPE_WAS_IGNORED == 0 {
            libc::signal(libc::SIGPIPE, libc::SIG_DFL);
        }
    }
}

pub struct Signals {
    all: sigset_t,
    inherited_mask: sigset_t,
    inherited_sigchld: libc::sighandler_t,
    /// Who sent the signal that `next` returned, if a process did.
    sender: Option<pid_t>,
    /// What it asks, if it is a request of gb's.
    request: Option<u64>,
    /// The last signal that was passed on, with its sender.
    forwarded: Option<(i32, pid_t)>,
    /// The last one that the command got from another process directly.
    delivered: Option<((i32, pid_t), Instant)>,
}

impl Signals {
    /// Blocks every signal, so that each is taken in turn.
    pub fn take_over() -> Self {
        // SAFETY: the sets are plain data that the calls fill.
        unsafe {
            let (mut all, mut inherited_mask) = (zeroed(), zeroed());
            libc::sigfillset(&mut all);
            libc::sigprocmask(libc::SIG_BLOCK, &all, &mut inherited_mask);
            let inherited_sigchld = libc::signal(libc::SIGCHLD, libc::SIG_DFL);
            Self {
                all,
                inherited_mask,
                inherited_sigchld,
                sender: None,
                request: None,
                forwarded: None,
                delivered: None,
            }
        }
    }

    pub fn restore(&self) {
        // SAFETY: both values are what the same calls gave.
        unsafe {
            libc::signal(libc::SIGCHLD, self.inherited_sigchld);
            libc::sigprocmask(libc::SIG_SETMASK, &self.inherited_mask, null_mut());
        }
    }

    /// `None` if `patience` passes without one.
    pub fn next(&mut self, patience: Option<Duration>) -> Option<i32> {
        let limit = patience
            .map(|it| libc::timespec { tv_sec: it.as_secs() as _, tv_nsec: it.subsec_nanos().into() });
        // SAFETY: all three pointers are to live locals, or null for no timeout.
        let (signal, about) = unsafe {
            let mut about = zeroed();
            (
                libc::sigtimedwait(&self.all, &mut about, limit.as_ref().map_or(null(), std::ptr::from_ref)),
                about,
            )
        };
        self.sender = sender(&about);
        // SAFETY: a queued signal has a value.
        let value = (signal == REQUEST && about.si_code == libc::SI_QUEUE)
            .then(|| unsafe { about.si_value() }.sival_ptr as u64);
        self.request = value.filter(|it| it >> 48 == REQUEST_MARK).map(|it| it ^ REQUEST_MARK << 48);
        (signal > 0).then_some(signal)
    }

    /// Of the signal that `next` returned.
    pub fn sender(&self) -> Option<pid_t> {
        self.sender
    }

    /// Who asks, and what, if that signal came from [`ask`].
    pub fn request(&self) -> Option<(pid_t, u64)> {
        self.sender.zip(self.request)
    }

    /// What a terminal sends has already reached the command, which shares our process group.
    pub fn forward(&mut self, signal: i32, command: pid_t) {
        // SAFETY: it only reads this process's ids.
        let leads_session = unsafe { libc::getsid(0) == libc::getpid() };
        let is_ours_alone = signal == libc::SIGALRM || (signal == libc::SIGHUP && leads_session);
        let from_outside =
            self.sender.filter(|sender| *sender != command && *sender as u32 != std::process::id());
        if from_outside.is_some() || (self.sender.is_none() && is_ours_alone) {
            self.forwarded = from_outside.map(|sender| (signal, sender));
            // SAFETY: the command is our child and has not been reaped, so the id is still its own.
            unsafe { libc::kill(command, signal) };
        }
    }

    /// Whether a signal on its way into the command is our copy of one that it has just had directly.
    pub fn is_duplicate(&mut self, about: &libc::siginfo_t) -> bool {
        match sender(about) {
            Some(sender) if sender as u32 == std::process::id() => {
                self.delivered.take().is_some_and(|(direct, when)| {
                    direct.0 == about.si_signo && Some(direct) == self.forwarded && when.elapsed() < TOGETHER
                })
            }
            Some(sender) => {
                self.delivered = Some(((about.si_signo, sender), Instant::now()));
                false
            }
            None => false,
        }
    }
}

/// The process that sent a signal. `None` when the kernel did.
pub fn sender(about: &libc::siginfo_t) -> Option<pid_t> {
    // SAFETY: for these codes the kernel fills in the sender.
    matches!(about.si_code, libc::SI_USER | libc::SI_QUEUE | libc::SI_TKILL)
        .then(|| unsafe { about.si_pid() })
}

/// Sends a runner a request of up to 48 bits.
pub fn ask(runner: pid_t, request: u64) -> Option<()> {
    let value = libc::sigval { sival_ptr: (REQUEST_MARK << 48 | request) as *mut _ };
    // SAFETY: the value is passed on as a number.
    (unsafe { libc::sigqueue(runner, REQUEST, value) } == 0).then_some(())
}

pub fn send(pid: pid_t, signal: i32) {
    // SAFETY: it takes no pointer.
    unsafe { libc::kill(pid, signal) };
}

pub fn send_to_thread(pid: pid_t, tid: pid_t, signal: i32) {
    // SAFETY: it takes no pointer.
    unsafe { libc::syscall(libc::SYS_tgkill, pid, tid, signal) };
}

/// Whether one of these events, or the closing of the other end, comes in time.
pub fn is_ready(fd: i32, events: i16, patience: Duration) -> bool {
    // SAFETY: it is one live entry.
    unsafe { libc::poll(&mut libc::pollfd { fd, events, revents: 0 }, 1, patience.as_millis() as i32) > 0 }
}

fn suffer(signal: i32) {
    // SAFETY: the set is plain data, and the default action runs no code of ours.
    unsafe {
        let mut only = zeroed();
        libc::sigaddset(&mut only, signal);
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &only, null_mut());
        libc::pthread_sigmask(libc::SIG_BLOCK, &only, null_mut());
    }
}

/// Returns when the runner is continued.
pub fn stop_like(signal: i32) {
    suffer(signal);
}

pub fn end_like(ending: Ending) -> ! {
    let status = match ending {
        Ending::Exited(status) => status,
        Ending::Signalled(signal) => {
            // SAFETY: it only sets a flag of this process. The command's core file is the one wanted.
            unsafe { libc::prctl(libc::PR_SET_DUMPABLE, 0) };
            suffer(signal);
            128 + signal
        }
    };
    std::process::exit(status)
}
