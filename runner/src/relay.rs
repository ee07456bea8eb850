//! Hears a command's stderr through a pipe, until the command ends.

use std::io::{self, Read};
use std::process::{Child, ExitStatus};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(20);
const LAST_WAIT: Duration = Duration::from_millis(200);
/// More than a pipe holds.
const LAST_CHUNKS: usize = 8;

/// `None` when the command outlasted `timeout`, and was ended.
pub fn relay(
    child: &mut Child,
    timeout: Option<Duration>,
    mut hear: impl FnMut(&[u8]),
) -> io::Result<Option<ExitStatus>> {
    let (mut stderr, began) = (child.stderr.take(), Instant::now());
    let (sender, chunks) = mpsc::sync_channel(1);
    std::thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        while let Some(Ok(count @ 1..)) = stderr.as_mut().map(|stderr| stderr.read(&mut buffer))
            && sender.send(buffer[..count].to_vec()).is_ok()
        {}
    });
    let status = loop {
        match chunks.recv_timeout(TICK) {
            Ok(chunk) => hear(&chunk),
            Err(RecvTimeoutError::Disconnected) if timeout.is_none() => break Some(child.wait()?),
            Err(RecvTimeoutError::Disconnected) => std::thread::sleep(TICK),
            Err(RecvTimeoutError::Timeout) => {}
        }
        if let Some(status) = child.try_wait()? {
            break Some(status);
        } else if timeout.is_some_and(|allowed| began.elapsed() > allowed) {
            child.kill().and_then(|()| child.wait())?;
            break None;
        }
    };
    // A daemon that the command has started, as Gradle does, keeps the pipe open.
    std::iter::from_fn(|| chunks.recv_timeout(LAST_WAIT).ok())
        .take(LAST_CHUNKS)
        .for_each(|chunk| hear(&chunk));
    Ok(status)
}

#[cfg(all(test, unix))]
mod tests {
    use std::process::{Command, Stdio};

    use super::*;

    /// `cat` lives until the command's stdin is closed, which is after the answer.
    fn heard(script: &str, timeout: Option<Duration>) -> (Option<i32>, usize) {
        let mut command = Command::new("sh");
        let mut child =
            command.args(["-c", script]).stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (_stdin, mut count) = (child.stdin.take(), 0);
        let status = relay(&mut child, timeout, |chunk| count += chunk.len()).unwrap();
        (status.and_then(|status| status.code()), count)
    }

    #[test]
    fn all_is_heard_and_a_daemon_is_not_waited_for() {
        let script = "exec 3<&0; cat <&3 & head -c 1000000 /dev/zero >&2; exit 3";
        assert_eq!(heard(script, None), (Some(3), 1_000_000));
    }

    #[test]
    fn a_command_that_closed_its_stderr_still_has_its_limit() {
        assert_eq!(heard("exec cat 2>&-", Some(TICK * 5)), (None, 0));
    }
}
