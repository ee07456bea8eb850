//! HotSpot's own way in, which `jcmd` takes: a socket in `/tmp` that it opens when asked to.

use std::fs;
use std::io::{Read, Write};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::super::process::Process;
use crate::linux::{ptrace, signals};

const PATIENCE: Duration = Duration::from_secs(5);
pub const SILENT: &str = "this JVM does not answer, so only its native threads are shown";
const CLOSED: &str =
    "this JVM takes no requests (-Xrs, -XX:+DisableAttachMechanism), so only its native threads are shown";

pub struct Attachment(PathBuf);

impl Attachment {
    pub fn to(process: &Process) -> Result<Self, &'static str> {
        let pid = process.pid;
        let [socket, request] = [".java_pid", ".attach_pid"]
            .map(|name| PathBuf::from(format!("/proc/{pid}/root/tmp/{name}{pid}")));
        let owner = |path: &std::path::Path| fs::symlink_metadata(path).map(|it| it.uid()).ok();
        let is_open = || {
            owner(&socket) == owner(format!("/proc/{pid}/").as_ref()) && UnixStream::connect(&socket).is_ok()
        };
        if is_open() {
            return Ok(Self(socket));
        }
        // The signal would end such a JVM, or have it print its threads.
        let handled =
            ptrace::status(pid, "SigCgt").and_then(|mask| u64::from_str_radix(&mask, 16).ok()).unwrap_or(0);
        let mut options =
            process.argv().into_iter().chain(process.environment().into_iter().map(|(_, value)| value));
        if handled >> (libc::SIGQUIT - 1) & 1 == 0 || options.any(|it| it.contains("+DisableAttachMechanism"))
        {
            return Err(CLOSED);
        }
        let _ = fs::remove_file(&request);
        fs::File::create_new(&request).map_err(|_| SILENT)?;
        signals::send(pid, libc::SIGQUIT);
        let deadline = Instant::now() + PATIENCE;
        while !is_open() {
            // The request stays, for a JVM that is stopped and has yet to see the signal.
            (Instant::now() < deadline)
                .then(|| std::thread::sleep(Duration::from_millis(1)))
                .ok_or(SILENT)?;
        }
        let _ = fs::remove_file(request);
        Ok(Self(socket))
    }

    pub fn send(&self, command: &str, argument: &str) -> Option<UnixStream> {
        let mut stream = UnixStream::connect(&self.0).ok()?;
        stream.set_read_timeout(Some(PATIENCE)).ok()?;
        stream.write_all(["1", command, argument, "", "", ""].join("\0").as_bytes()).ok().map(|()| stream)
    }

    pub fn ask(&self, command: &str) -> Option<String> {
        let mut answer = Vec::new();
        self.send(command, "")?.read_to_end(&mut answer).ok()?;
        Some(String::from_utf8_lossy(answer.strip_prefix(b"0\n")?).into_owned())
    }
}

/// A value as `Properties.store` writes it.
pub fn unescaped(text: &str) -> String {
    let (mut units, mut rest) = (Vec::new(), text);
    while let Some((plain, escape)) = rest.split_once('\\') {
        let unit = escape.strip_prefix('u').and_then(|digits| u16::from_str_radix(digits.get(..4)?, 16).ok());
        let length = if unit.is_some() { 5 } else { escape.chars().next().map_or(0, char::len_utf8) };
        units.extend(plain.encode_utf16().chain(unit.or(escape.encode_utf16().next())));
        rest = &escape[length..];
    }
    String::from_utf16_lossy(&units) + rest
}
