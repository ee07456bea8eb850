//! How `gb snap` gets a process's threads from the hook in it: JSON both ways, over a socket that has no port
//! and no file. Each side checks who the other is.

#![allow(unsafe_code)]

use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::AsRawFd;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// The name of the thread that waits for [`signal`], in a runtime that has no way in of its own.
pub const LISTENER: &str = "gb-snap";
const PATIENCE: Duration = Duration::from_millis(500);

pub fn signal() -> i32 {
    libc::SIGRTMAX() - 3
}

/// Starts the thread that calls `on_signal`. It takes none of the program's signals.
pub fn listen(on_signal: fn()) -> io::Result<()> {
    // SAFETY: the sets are plain data that the calls fill. The new thread inherits a full mask, and ours is put back.
    unsafe {
        let (mut all, mut earlier, mut wanted) = std::mem::zeroed();
        libc::sigfillset(&mut all);
        libc::sigaddset(&mut wanted, signal());
        libc::pthread_sigmask(libc::SIG_BLOCK, &all, &mut earlier);
        let started =
            std::thread::Builder::new().name(LISTENER.to_owned()).stack_size(64 << 10).spawn(move || {
                while libc::sigwait(&wanted, &mut 0) == 0 {
                    on_signal();
                }
            });
        libc::pthread_sigmask(libc::SIG_SETMASK, &earlier, std::ptr::null_mut());
        started.map(drop)
    }
}

fn address(pid: u32) -> io::Result<SocketAddr> {
    SocketAddr::from_abstract_name(format!("gb-snap-{pid}"))
}

fn peer(stream: &UnixStream) -> Option<libc::ucred> {
    let (mut peer, mut size) =
        (libc::ucred { pid: 0, uid: 0, gid: 0 }, size_of::<libc::ucred>() as libc::socklen_t);
    // SAFETY: the option is written to a live local of its type and size.
    let status = unsafe {
        libc::getsockopt(
            stream.as_raw_fd(),
            libc::SOL_SOCKET,
            libc::SO_PEERCRED,
            (&raw mut peer).cast(),
            &mut size,
        )
    };
    (status == 0).then_some(peer)
}

fn send(mut stream: &UnixStream, message: &impl Serialize) -> Option<()> {
    stream.write_all((serde_json::to_string(message).ok()? + "\n").as_bytes()).ok()
}

fn receive<T: DeserializeOwned>(stream: &UnixStream, patience: Duration) -> Option<T> {
    let mut line = String::new();
    stream
        .set_read_timeout(Some(patience))
        .and_then(|()| BufReader::new(stream).read_line(&mut line))
        .ok()?;
    serde_json::from_str(&line).ok()
}

/// The asking side.
pub struct Inquiry(UnixListener, u32);

impl Inquiry {
    /// Before the process is told.
    pub fn open(pid: u32) -> io::Result<Self> {
        Ok(Self(UnixListener::bind_addr(&address(pid)?)?, pid))
    }

    pub fn ask<T: DeserializeOwned>(&self, question: &impl Serialize, patience: Duration) -> Option<T> {
        let mut entry = libc::pollfd { fd: self.0.as_raw_fd(), events: libc::POLLIN, revents: 0 };
        // SAFETY: it is one live entry.
        (unsafe { libc::poll(&mut entry, 1, patience.as_millis() as i32) } > 0).then_some(())?;
        let (stream, _) =
            self.0.accept().ok().filter(|(it, _)| peer(it).is_some_and(|peer| peer.pid as u32 == self.1))?;
        send(&stream, question).and_then(|()| receive(&stream, patience * 5))
    }
}

/// Answers whoever waits to ask this process, if that is its own user or root.
pub fn answer<Q: DeserializeOwned, A: Serialize>(work: impl FnOnce(Q) -> Option<A>) -> Option<()> {
    let stream = UnixStream::connect_addr(&address(std::process::id()).ok()?).ok()?;
    // SAFETY: it only reads this process's id.
    [0, unsafe { libc::geteuid() }].contains(&peer(&stream)?.uid).then_some(())?;
    stream.set_write_timeout(Some(PATIENCE)).ok()?;
    send(&stream, &work(receive(&stream, PATIENCE)?)?)
}
