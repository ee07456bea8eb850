//! The report of `gb on --languages`.

use std::path::PathBuf;

use gb_arming::runtimes::{Arming, NATIVE_LIBRARY, RUNTIMES};
use gb_arming::unpack;
use serde::Serialize;

use crate::arguments::Shell;
use crate::failure::Failure;
use crate::text::{BOLD, Text};

#[derive(Serialize, schemars::JsonSchema)]
pub struct Unpacked {
    hooks: PathBuf,
    runtimes: Vec<Instruction>,
}

#[derive(Serialize, schemars::JsonSchema)]
struct Instruction {
    id: &'static str,
    arm_with: String,
}

impl Unpacked {
    pub fn now() -> Result<Self, Failure> {
        let hooks = unpack::unpack()?;
        let others = RUNTIMES.iter().filter(|runtime| !matches!(runtime.arming, Arming::Environment));
        let instruct = others.map(|runtime| {
            let arm_with = match (&runtime.arming, runtime.setting(&hooks)) {
                (_, Some((name, value))) => Shell::usual().assignment(name, Some(&value)),
                (Arming::Runner, _) => "gb-run COMMAND".to_owned(),
                _ => format!("its hook is compiled here, once the SDK of `{}` is installed", runtime.program),
            };
            Instruction { id: runtime.id, arm_with }
        });
        let handler = Shell::usual().assignment("LD_PRELOAD", hooks.join(NATIVE_LIBRARY).to_str());
        let handler = cfg!(target_os = "linux").then_some(Instruction { id: "signals", arm_with: handler });
        Ok(Self { runtimes: instruct.chain(handler).collect(), hooks })
    }

    pub fn text(&self, out: &mut Text) {
        out.line(format!("{} {}", tr!("The hooks are in"), self.hooks.display()));
        out.line(tr!(
            "`{command}` arms them all and keeps what the variables hold. One at a time:",
            command = gb_arming::variable::ARM_THE_SHELL
        ));
        for runtime in &self.runtimes {
            out.styled(BOLD, format!("  {:<8}", runtime.id)).line(&runtime.arm_with);
        }
    }
}
