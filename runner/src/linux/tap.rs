//! Hears what the command prints, changing as little as the kind of file allows.
//!
//! A regular file is read back. A terminal is left alone, unless printed text is the only witness
//! there will be: then the command gets a terminal of ours. A pipe, a socket and `/dev/null`
//! are passed through a pipe. Any other file is left alone, since a relay would hide that a write to it fails.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::mem::{ManuallyDrop, zeroed};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use gb_core::debug;

use super::signals;
use crate::reports::Listener;

const CHUNK: usize = 1 << 16;
const MOST_READ_BACK: u64 = 1 << 20;

pub struct Taps {
    heard: Arc<Mutex<Listener>>,
    relays: Vec<Relay>,
    /// Each with how far it has been read.
    files: Vec<(File, AtomicU64)>,
}

struct Relay {
    /// The command's descriptors that lead here. The first is where it all goes on to.
    descriptors: Vec<RawFd>,
    childs_end: Option<OwnedFd>,
    /// Locked from each read until what was read has been passed on. `None` once it is closed.
    our_end: Arc<Mutex<Option<File>>>,
    watched: RawFd,
    is_terminal: bool,
}

fn standard(fd: RawFd) -> ManuallyDrop<File> {
    // SAFETY: the standard descriptors stay open for the life of the process, and this never closes them.
    ManuallyDrop::new(unsafe { File::from_raw_fd(fd) })
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Taps {
    pub fn open(hears_terminal: bool, hears_stdout: bool, heard: Arc<Mutex<Listener>>) -> Self {
        let mut taps = Self { heard, relays: Vec::new(), files: Vec::new() };
        let identity = |fd| {
            standard(fd).metadata().ok().filter(|_| !signals::was_closed(fd)).map(|it| (it.dev(), it.ino()))
        };
        // Two streams into one file keep their order only if they stay one.
        let streams = match (identity(1) == identity(2), hears_stdout) {
            (true, _) => vec![vec![2, 1]],
            (false, true) => vec![vec![2], vec![1]],
            (false, false) => vec![vec![2]],
        };
        for descriptors in streams.into_iter().filter(|descriptors| identity(descriptors[0]).is_some()) {
            let fd = descriptors[0];
            let is_terminal = standard(fd).is_terminal();
            let regular = standard(fd).metadata().ok().filter(|it| it.is_file());
            if let Some((found, file)) =
                regular.and_then(|found| Some((found, File::open(format!("/proc/self/fd/{fd}")).ok()?)))
            {
                taps.files.push((file, found.len().into()));
                continue;
            }
            let ends = match is_terminal {
                true => hears_terminal.then(|| terminal_like(fd)).flatten(),
                false if can_be_relayed(fd) => {
                    io::pipe().ok().map(|(reader, writer)| (reader.into(), writer.into()))
                }
                false => {
                    debug!("runner", "descriptor {fd} is not heard: a write to it may fail");
                    None
                }
            };
            if let Some((ours, childs)) = ends {
                // SAFETY: the descriptor is ours and open.
                unsafe { libc::fcntl(ours.as_raw_fd(), libc::F_SETFL, libc::O_NONBLOCK) };
                let watched = ours.as_raw_fd();
                let our_end = Arc::new(Mutex::new(Some(File::from(ours))));
                taps.relays.push(Relay {
                    descriptors,
                    childs_end: Some(childs),
                    our_end,
                    watched,
                    is_terminal,
                });
            }
        }
        taps
    }

    pub fn give_to_child(&mut self) {
        for relay in &self.relays {
            for (end, fd) in
                relay.childs_end.iter().flat_map(|end| relay.descriptors.iter().map(move |fd| (end, fd)))
            {
                // SAFETY: both are open, and the child has no other use for the one replaced.
                unsafe { libc::dup2(end.as_raw_fd(), *fd) };
            }
        }
    }

    pub fn start(&mut self, command: libc::pid_t) {
        for relay in &mut self.relays {
            relay.childs_end = None;
            let (our_end, heard, watched, onward) =
                (relay.our_end.clone(), self.heard.clone(), relay.watched, relay.descriptors[0]);
            std::thread::spawn(move || {
                let mut buffer = vec![0; CHUNK];
                while wait_to_relay(watched, onward)
                    && pass_on(&mut locked(&our_end), onward, &mut buffer, Some(&heard)).is_some()
                {
                }
                *locked(&our_end) = None;
                // If the end is the command's own, we may still have a notice to print.
                if !is_ending(command) {
                    give_up(onward);
                }
            });
        }
        // A reader of ours must see the end of its input when the command closes it, not when we end.
        let is_used = |fd| self.relays.iter().any(|relay| relay.descriptors[0] == fd);
        [0, 1].into_iter().filter(|fd| !is_used(*fd)).for_each(give_up);
    }

    /// What has been printed up to now.
    pub fn heard(&self) -> MutexGuard<'_, Listener> {
        let mut buffer = vec![0; CHUNK];
        for relay in &self.relays {
            // A reader that has stalled must not hold up the processes that do not write to it.
            let patience = Instant::now() + Duration::from_millis(500);
            let attempts = std::iter::repeat_with(|| {
                relay.our_end.try_lock().inspect_err(|_| std::thread::yield_now()).ok()
            });
            if let Some(mut our_end) = attempts.take_while(|_| Instant::now() < patience).flatten().next() {
                drain(&mut our_end, relay.descriptors[0], &mut buffer, &self.heard);
            }
        }
        for (file, read) in &self.files {
            let end = file.metadata().map_or(0, |found| found.len());
            let mut at = read.swap(end, Relaxed).max(end.saturating_sub(MOST_READ_BACK));
            while let Ok(count @ 1..) =
                file.read_at(&mut buffer[..CHUNK.min(end.saturating_sub(at) as usize)], at)
            {
                locked(&self.heard).feed(&buffer[..count]);
                at += count as u64;
            }
        }
        locked(&self.heard)
    }

    pub fn copy_size(&self) {
        for relay in self.relays.iter().filter(|relay| relay.is_terminal) {
            // SAFETY: both calls take a `winsize`, which is plain data.
            unsafe {
                let mut size: libc::winsize = zeroed();
                if libc::ioctl(relay.descriptors[0], libc::TIOCGWINSZ, &mut size) == 0 {
                    libc::ioctl(relay.watched, libc::TIOCSWINSZ, &size);
                }
            }
        }
    }

    /// Passes on the rest. Processes that outlive the command keep a relay for as long as they keep its stderr.
    pub fn finish(&self) {
        let mut buffer = vec![0; CHUNK];
        for relay in &self.relays {
            let (mut our_end, onward) = (locked(&relay.our_end), relay.descriptors[0]);
            drain(&mut our_end, onward, &mut buffer, &self.heard);
            // SAFETY: the child only reads, writes and polls, with a buffer and a lock that it already has.
            if our_end.is_some() && unsafe { libc::fork() } == 0 {
                while wait_to_relay(relay.watched, onward)
                    && pass_on(&mut our_end, onward, &mut buffer, None).is_some()
                {}
                // SAFETY: it ends the process without running anything.
                unsafe { libc::_exit(0) }
            }
            std::mem::forget(our_end);
        }
    }
}

/// Whether writes to it fail only when its reader has gone, which a pipe of ours can imitate.
fn can_be_relayed(fd: RawFd) -> bool {
    let Ok(file) = standard(fd).metadata() else { return false };
    let is_null = file.file_type().is_char_device()
        && std::fs::metadata("/dev/null").is_ok_and(|null| null.rdev() == file.rdev());
    // SAFETY: it only reads the flags of an open descriptor.
    let is_writable = unsafe { libc::fcntl(fd, libc::F_GETFL) } & libc::O_ACCMODE != libc::O_RDONLY;
    is_writable && (is_null || file.file_type().is_fifo() || file.file_type().is_socket())
}

fn give_up(fd: RawFd) {
    if let Ok(nothing) = File::options().read(true).write(true).open("/dev/null") {
        // SAFETY: both are open, and the standard descriptor stays so.
        unsafe { libc::dup2(nothing.as_raw_fd(), fd) };
    }
}

/// The kernel flags a process as exiting before it closes its files.
fn is_ending(pid: libc::pid_t) -> bool {
    let stat = std::fs::read(format!("/proc/{pid}/stat")).unwrap_or_default();
    let stat = String::from_utf8_lossy(&stat);
    let flags = stat.rsplit_once(") ").and_then(|(_, fields)| fields.split(' ').nth(6)?.parse::<u32>().ok());
    flags.is_none_or(|flags| flags & libc::PF_EXITING as u32 != 0)
}

/// Bounded, since another process may never stop writing. A pipe holds a megabyte at the most.
fn drain(our_end: &mut Option<File>, onward: RawFd, buffer: &mut [u8], heard: &Mutex<Listener>) {
    let passed = std::iter::from_fn(|| pass_on(our_end, onward, buffer, Some(heard)));
    passed.take(300).take_while(|count| *count > 0).for_each(drop);
}

/// One read, passed on. `None` at the end, or when nobody reads on: then the writer finds that out too.
fn pass_on(
    our_end: &mut Option<File>,
    onward: RawFd,
    buffer: &mut [u8],
    heard: Option<&Mutex<Listener>>,
) -> Option<usize> {
    let passed = match our_end.as_mut()?.read(buffer) {
        Ok(count @ 1..) => write_all(onward, &buffer[..count]).map(|()| count),
        Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted) => {
            Some(0)
        }
        _ => None,
    };
    match (passed, heard) {
        (None, _) => *our_end = None,
        (Some(count), Some(heard)) => locked(heard).feed(&buffer[..count]),
        _ => {}
    }
    passed
}

fn write_all(fd: RawFd, mut bytes: &[u8]) -> Option<()> {
    while !bytes.is_empty() {
        match standard(fd).write(bytes) {
            Ok(count) => bytes = &bytes[count..],
            Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted) => {
                _ = wait_for([(fd, libc::POLLOUT)])
            }
            Err(_) => return None,
        }
    }
    Some(())
}

/// Waits for something to read. `false` if the reader beyond has gone, which the next write must find out.
fn wait_to_relay(our_end: RawFd, onward: RawFd) -> bool {
    let [ours, theirs] = wait_for([(our_end, libc::POLLIN), (onward, 0)]);
    ours & libc::POLLNVAL == 0 && theirs == 0
}

/// Gives what happened to each.
fn wait_for<const N: usize>(wanted: [(RawFd, i16); N]) -> [i16; N] {
    let mut wanted = wanted.map(|(fd, events)| libc::pollfd { fd, events, revents: 0 });
    // SAFETY: they are that many live `pollfd`s.
    unsafe { libc::poll(wanted.as_mut_ptr(), N as _, -1) };
    wanted.map(|it| it.revents)
}

/// A terminal of the same size and modes, which leaves the rendering of output to the real one.
fn terminal_like(fd: RawFd) -> Option<(OwnedFd, OwnedFd)> {
    // SAFETY: the calls fill plain data, and `openpty` gives two descriptors that nothing else owns.
    unsafe {
        let (mut modes, mut size, mut ours, mut childs): (libc::termios, libc::winsize, _, _) =
            (zeroed(), zeroed(), 0, 0);
        libc::tcgetattr(fd, &mut modes);
        libc::ioctl(fd, libc::TIOCGWINSZ, &mut size);
        modes.c_oflag &= !libc::OPOST;
        (libc::openpty(&mut ours, &mut childs, std::ptr::null_mut(), &modes, &size) == 0).then_some(())?;
        [ours, childs].iter().for_each(|end| _ = libc::fcntl(*end, libc::F_SETFD, libc::FD_CLOEXEC));
        Some((OwnedFd::from_raw_fd(ours), OwnedFd::from_raw_fd(childs)))
    }
}
