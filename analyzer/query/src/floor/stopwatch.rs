//! Times one run of the test suite, and leaves none of it running.

use std::io;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use gb_testing::run::RunError;
use gb_workspace::interrupt;
use gb_workspace::platform::{end_with_children, shell};

pub const CAP: Duration = Duration::from_secs(900);
const POLL: Duration = Duration::from_millis(10);

#[derive(Clone, Copy)]
pub struct Timing {
    pub took: Duration,
    /// `None` when it was stopped.
    pub exit_code: Option<i32>,
}

/// The suite's output goes to stderr.
pub fn time(line: &str, root: &Path) -> Result<Timing, RunError> {
    let failed = |cause| RunError::NotStarted { program: line.into(), cause };
    interrupt::catch();
    let mut command = shell(line);
    command.current_dir(root).stdin(Stdio::null()).stdout(io::stderr());
    for name in gb_workspace::git::HOOK_VARIABLES {
        command.env_remove(name);
    }
    let start = Instant::now();
    let mut suite = command.spawn().map_err(failed)?;
    while start.elapsed() < CAP && !interrupt::comes_within(POLL) {
        if let Some(status) = suite.try_wait().map_err(failed)? {
            return Ok(Timing { took: start.elapsed(), exit_code: status.code() });
        }
    }
    end_with_children(&mut suite);
    if interrupt::received().is_some() {
        // Whatever the signal, the status is that of Ctrl-C.
        return Err(RunError::Interrupted { signal: 2 });
    }
    Ok(Timing { took: start.elapsed(), exit_code: None })
}
