//! The contents of git's objects.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::sync::{Mutex, PoisonError};

use super::Git;

/// Reads blobs through `git cat-file`, started on demand, once for each thread that is reading.
pub struct Blobs {
    git: Git,
    idle: Mutex<Vec<Reader>>,
}

struct Reader {
    // Dropped first, which closes git's input and so ends it.
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
    _git: Reaped,
}

struct Reaped(Child);

impl Drop for Reaped {
    fn drop(&mut self) {
        let _ = self.0.wait();
    }
}

impl Blobs {
    pub fn new(git: Git) -> Self {
        Self { git, idle: Mutex::default() }
    }

    /// Fails with `FileTooLarge` past `limit` bytes.
    pub fn read_into(&self, blob: &str, limit: u64, bytes: &mut Vec<u8>) -> io::Result<()> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let waiting = idle().pop();
        let mut reader = waiting.map_or_else(|| Reader::start(&self.git), Ok)?;
        reader.read_into(blob, limit, bytes)?;
        idle().push(reader);
        Ok(())
    }
}

impl Reader {
    fn start(git: &Git) -> io::Result<Self> {
        let mut git = git
            .command()
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let (requests, answers) = git.stdin.take().zip(git.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { requests, answers: BufReader::with_capacity(64 << 10, answers), _git: Reaped(git) })
    }

    fn read_into(&mut self, blob: &str, limit: u64, bytes: &mut Vec<u8>) -> io::Result<()> {
        self.requests.write_all(format!("{blob}\n").as_bytes())?;
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let size = header.trim_end().rsplit(' ').next().and_then(|size| size.parse::<u64>().ok());
        let size = size.ok_or_else(|| io::Error::other(format!("git does not have the object {blob}")))?;
        if size > limit {
            return Err(crate::files::too_large(limit));
        }
        bytes.resize(size as usize + 1, 0);
        self.answers.read_exact(bytes)?;
        bytes.pop();
        Ok(())
    }
}
