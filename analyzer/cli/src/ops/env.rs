use crate::arguments::Shell;
use std::collections::BTreeMap;

use gb_arming::{unpack, variable};
use serde::Serialize;

use crate::failure::Failure;
use crate::operation::{Operation, Report};
use crate::text::Text;

/// Print the exports that arm the other runtimes: eval "$(gb env)"
#[derive(clap::Args)]
pub struct Env {
    /// Print those that disarm them
    #[arg(long)]
    off: bool,
    /// The shell that will evaluate them [default: fish if $SHELL is, PowerShell on Windows, else sh]
    #[arg(long, value_enum)]
    shell: Option<Shell>,
}

/// Each variable with its new value; null unsets it.
#[derive(Serialize, schemars::JsonSchema)]
#[serde(transparent)]
pub struct Exports {
    variables: BTreeMap<&'static str, Option<String>>,
    #[serde(skip)]
    shell: Shell,
}

impl Operation for Env {
    const NAME: &'static str = "env";
    type Report = Exports;

    fn run(&self) -> Result<Exports, Failure> {
        let hooks = if self.off { None } else { Some(unpack::unpack()?) };
        let variables = variable::changes(hooks.as_deref()).into_iter().collect();
        Ok(Exports { variables, shell: self.shell.unwrap_or_else(Shell::usual) })
    }
}

impl Report for Exports {
    fn text(&self, out: &mut Text) {
        for (name, value) in &self.variables {
            out.code(&self.shell.assignment(name, value.as_deref())).end();
        }
    }
}
