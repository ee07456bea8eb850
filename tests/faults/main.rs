//! gb under faults and on damaged or outsize input: nothing finished is lost, and nothing hangs.

mod debug_values;
mod history;
mod limits;
mod mutations;
mod notes;
#[path = "../support/runtimes.rs"]
mod runtimes;
#[path = "../support/shell.rs"]
mod shell;
#[path = "../support/mod.rs"]
mod support;

use std::process::Command;

use support::{Run, Sandbox};

/// Every call by which a writer changes the disk, under each name that it has on some machine.
const STEPS: &[&str] = &[
    "?mkdir,mkdirat", "flock", "write", "fchmod", "fdatasync", "?rename,?renameat,renameat2",
    "?unlink,unlinkat",
];
const KILL: &str = "signal=KILL";
const FULL_DISK: &str = "error=ENOSPC";

impl Sandbox {
    /// Runs a command once for each step that it takes, with the fault at that step. Says how many there were.
    fn at_every_step(&self, fault: &str, command: impl Fn() -> Command, mut check: impl FnMut(Run)) -> usize {
        let (log, mut steps) = (self.root.join("strace.log"), 0);
        for calls in STEPS {
            for nth in 1.. {
                let mut strace = self.command("strace");
                strace.args([
                    "-f",
                    "-e",
                    &format!("trace={calls}"),
                    "-e",
                    &format!("inject={calls}:{fault}:when={nth}"),
                    "-o",
                ]);
                let run = Run::of(wrapped(strace.arg(&log), &command()));
                let trace = std::fs::read_to_string(&log).unwrap();
                let was_hit = trace.contains("(INJECTED)") || trace.contains("killed by SIGKILL");
                check(run);
                if !was_hit {
                    break;
                }
                steps += 1;
            }
        }
        steps
    }

    /// Runs a command that obeys permissions, which root otherwise does not.
    fn run_unprivileged(&self, command: &mut Command) -> Run {
        if Run::of(self.command("id").arg("-u")).stdout.trim() != "0" {
            return Run::of(command);
        }
        Run::of(wrapped(
            self.command("setpriv").args(["--bounding-set=-dac_override", "--inh-caps=-dac_override"]),
            command,
        ))
    }

    fn chmod(&self, mode: &str, path: &std::path::Path) {
        assert_eq!(Run::of(self.command("chmod").args(["-R", mode]).arg(path)).code, Some(0));
    }
}

fn wrapped<'a>(wrapper: &'a mut Command, command: &Command) -> &'a mut Command {
    let variables = command.get_envs().filter_map(|(name, value)| Some((name, value?)));
    wrapper.envs(variables).arg(command.get_program()).args(command.get_args())
}
