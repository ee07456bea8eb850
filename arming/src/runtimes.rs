//! The runtimes that a variable arms, and what each hook cannot do.

use std::path::Path;

use crate::variable::Syntax;

pub struct Runtime {
    pub id: &'static str,
    /// The graph's ids of the languages that run on it.
    pub languages: &'static [&'static str],
    /// The command that shows it to be installed.
    pub program: &'static str,
    pub arming: Arming,
    /// What it does not record, and what the runtime makes different under observation.
    pub limits: &'static [&'static str],
}

pub enum Arming {
    /// By `gb on`.
    Environment,
    Variable {
        name: &'static str,
        syntax: Syntax,
        hook: &'static str,
    },
    /// Only under `gb-run`.
    Runner,
}

pub const JVM_AGENT: &str = if cfg!(windows) { "jvm/agent.dll" } else { "jvm/agent.so" };

pub const RUNTIMES: &[Runtime] = &[
    Runtime {
        id: "python",
        languages: &["python"],
        program: "python3",
        arming: Arming::Environment,
        limits: &[
            "not under `python -S`, nor when the program's own sys.excepthook ends in os._exit",
            "a crash of the interpreter itself needs gb-run",
        ],
    },
    Runtime {
        id: "node",
        languages: &["js", "ts", "tsx"],
        program: "node",
        arming: Arming::Variable { name: "NODE_OPTIONS", syntax: Syntax::Require, hook: "node/hook.cjs" },
        limits: &[
            "no locals for tools in node_modules, under NODE_ENV=production, or after a stack overflow; no #private fields",
            "with locals, Node heads an unhandled rejection with its own source line instead of the program's",
        ],
    },
    Runtime {
        id: "jvm",
        languages: &["java", "kotlin", "scala"],
        program: "java",
        arming: Arming::Variable { name: "JAVA_TOOL_OPTIONS", syntax: Syntax::Agent, hook: JVM_AGENT },
        limits: &[
            "locals have names only with `javac -g`; nothing is recorded beside a debugger's agent",
            "the JVM prints \"Picked up JAVA_TOOL_OPTIONS\" on stderr; -agentpath on the command line is silent",
        ],
    },
];

impl Runtime {
    pub fn is_installed(&self) -> bool {
        crate::find_program(&[self.program]).is_some()
    }

    /// Whether this process's environment arms it. `None` when no variable can.
    pub fn is_armed_here(&self) -> Option<bool> {
        let Arming::Variable { name, .. } = self.arming else { return None };
        Some(std::env::var(name).is_ok_and(|value| crate::variable::is_ours(&value)))
    }

    /// The variable that arms it, with the value that does so alone.
    pub fn setting(&self, hooks: &Path) -> Option<(&'static str, String)> {
        let Arming::Variable { name, syntax, hook } = self.arming else { return None };
        let hook = hooks.join(hook);
        hook.exists().then(|| (name, syntax.with_hook(None, &hook)))
    }
}
