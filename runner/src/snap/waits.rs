//! What a thread waits on, as far as its system call says. The numbers are those of x86-64.

use std::fs;
use std::net::{IpAddr, SocketAddr};

use libc::pid_t;

use super::process::Call;

pub const FUTEX: u64 = 202;
const SLEEPS: [u64; 2] = [35, 230];
/// The kernel's name for a timed call that was broken off and taken up again.
const RESTARTED: u64 = 219;
const POLLS: [u64; 4] = [7, 23, 270, 271];
const CHILD_WAITS: [u64; 2] = [61, 247];

/// Whether the kernel takes it up again after a stop, with the time that is left.
pub fn resumes(call: &Call) -> bool {
    [&[FUTEX, RESTARTED][..], &SLEEPS, &POLLS, &CHILD_WAITS].iter().any(|calls| calls.contains(&call.number))
}

pub fn describe(pid: pid_t, call: &Call) -> String {
    let file = |what| {
        format!("{what} {}", descriptor(pid, call.arguments[0]).unwrap_or_else(|| "a file".to_owned()))
    };
    match call.number {
        0 | 17 | 19 | 45 | 47 => file("a read from"),
        1 | 18 | 20 | 40 | 44 | 46 => file("a write to"),
        42 => file("the opening of"),
        43 | 288 => file("a client at"),
        72 | 73 => file("a lock on"),
        74 | 75 => file("the disk, for"),
        number => match number {
            FUTEX => "a lock or a condition",
            RESTARTED => "a timer, or an event before it",
            2 | 257 => "the opening of a file",
            34 | 128 | 130 => "a signal",
            232 | 281 | 426 | 441 => "its event loop",
            // `select` of nothing is a way to sleep.
            23 | 270 if call.arguments[0] == 0 => "a timer",
            _ if SLEEPS.contains(&number) => "a timer",
            _ if POLLS.contains(&number) => "input or output",
            _ if CHILD_WAITS.contains(&number) => "a child process",
            _ => return format!("system call {number}"),
        }
        .to_owned(),
    }
}

fn descriptor(pid: pid_t, number: u64) -> Option<String> {
    let target =
        fs::read_link(format!("/proc/{pid}/fd/{}", number as i32)).ok()?.to_string_lossy().into_owned();
    Some(match target.strip_prefix("socket:[") {
        Some(inode) => socket(pid, inode.trim_end_matches(']')).unwrap_or_else(|| "a socket".to_owned()),
        None if target.starts_with("pipe:") => "a pipe".to_owned(),
        None => target,
    })
}

fn socket(pid: pid_t, inode: &str) -> Option<String> {
    let tables = ["tcp", "tcp6"]
        .map(|table| fs::read_to_string(format!("/proc/{pid}/net/{table}")).unwrap_or_default());
    let mut rows =
        tables.iter().flat_map(|table| table.lines()).map(|row| Vec::from_iter(row.split_whitespace()));
    let row = rows.find(|row| row.get(9) == Some(&inode))?;
    let (own, peer) = (address(row[1])?, address(row[2])?);
    Some(if peer.port() == 0 { own.to_string() } else { format!("the connection to {peer}") })
}

/// The kernel writes an address as numbers of four bytes.
fn address(text: &str) -> Option<SocketAddr> {
    let (host, port) = text.split_once(':')?;
    let words = (0..host.len()).step_by(8).map(|at| u32::from_str_radix(host.get(at..at + 8)?, 16).ok());
    let bytes = words.map(|word| word.map(u32::to_ne_bytes)).collect::<Option<Vec<_>>>()?.concat();
    let host = <[u8; 4]>::try_from(&bytes[..])
        .map(IpAddr::from)
        .or(<[u8; 16]>::try_from(&bytes[..]).map(IpAddr::from))
        .ok()?;
    Some(SocketAddr::new(host.to_canonical(), u16::from_str_radix(port, 16).ok()?))
}
