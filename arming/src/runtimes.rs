//! The runtimes that a variable arms, and what each hook cannot do.

use std::path::{Path, PathBuf};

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

/// The shims find it by this name on every system.
pub const NATIVE_LIBRARY: &str = "native/libgalaxy_brain.so";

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
            "no locals for tools in node_modules or after a stack overflow; in a busy process or under NODE_ENV=production, only when a failure repeats; no #private fields",
            "Deno only with -A, and Bun only with --preload; neither gives locals",
            "with locals, an error's stack is written at the throw: it lacks a later change of message, and the source line above a fatal rejection may differ",
            "with locals, a stack overflow that is thrown again from each frame unwinds slowly and can abort Node 20, and a busy worker can miss terminate()",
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
    Runtime {
        id: "ruby",
        languages: &["ruby"],
        program: "ruby",
        arming: Arming::Variable {
            name: "RUBYOPT",
            syntax: Syntax::RubyLibrary,
            hook: "ruby/galaxy_brain.rb",
        },
        limits: &[
            "CRuby 3.1 or later; a thread's death is recorded when later threads start, or at exit; nothing after `exit!`",
        ],
    },
    Runtime {
        id: "php",
        languages: &["php"],
        program: "php",
        arming: Arming::Variable {
            name: "PHP_INI_SCAN_DIR",
            syntax: Syntax::ListAfterDefault,
            hook: crate::php::BY_SCRIPT,
        },
        limits: &[
            "PHP 8.2 to 8.5, not thread-safe; FPM only if its pool sets GB_HOME; without glibc, only scripts, with FFI",
        ],
    },
    Runtime {
        id: "lua",
        languages: &["lua"],
        program: "lua5.4",
        arming: Arming::Variable { name: "LUA_INIT_5_4", syntax: Syntax::Script, hook: "lua/hook.lua" },
        limits: &["the standalone interpreter only; no frames from inside a coroutine"],
    },
    Runtime {
        id: "dotnet",
        languages: &["csharp"],
        program: "dotnet",
        arming: Arming::Variable {
            name: "DOTNET_STARTUP_HOOKS",
            syntax: Syntax::List,
            hook: crate::dotnet::ASSEMBLY,
        },
        limits: &["no values; an unobserved task is seen only when it is collected as garbage"],
    },
    Runtime {
        id: "native",
        languages: &["c", "cpp", "go", "rust", "swift"],
        program: "cc",
        arming: Arming::Runner,
        limits: &["values need debug data, Linux on x86-64 and ptrace; Go's also need -gcflags='all=-N -l'"],
    },
    Runtime {
        id: "dart",
        languages: &["dart"],
        program: "dart",
        arming: Arming::Runner,
        limits: &["no values"],
    },
    Runtime {
        id: "elixir",
        languages: &["elixir"],
        program: "elixir",
        arming: Arming::Runner,
        limits: &[
            "only the values that Elixir prints; crashed processes only when the command is elixir, mix or iex",
        ],
    },
];

impl Runtime {
    pub fn is_installed(&self) -> bool {
        crate::find_program(&[self.program]).is_some()
    }

    /// Its variable, and the hook in `hooks` that suits what is installed.
    pub(crate) fn variable(&self, hooks: Option<&Path>) -> Option<(&'static str, Syntax, Option<PathBuf>)> {
        let Arming::Variable { name, syntax, hook } = self.arming else { return None };
        let hook = if hook == crate::php::BY_SCRIPT { crate::php::way_in() } else { hook };
        // With this system's separator throughout.
        let place = |hooks: &Path| PathBuf::from_iter(hooks.join(hook).components());
        Some((name, syntax, hooks.map(place).filter(|hook| hook.exists())))
    }

    /// Whether this process's environment arms it. `None` when no variable can.
    pub fn is_armed_here(&self) -> Option<bool> {
        let Arming::Variable { name, .. } = self.arming else { return None };
        Some(std::env::var(name).is_ok_and(|value| crate::variable::is_ours(&value)))
    }

    /// The variable that names a hook of gb other than the one in `hooks`, or names that one after it has gone.
    pub fn misarmed_variable(&self, hooks: &Path) -> Option<&'static str> {
        let Arming::Variable { name, hook, .. } = self.arming else { return None };
        let value = std::env::var(name).ok().filter(|value| crate::variable::is_a_hook(value))?;
        let is_current =
            value.contains(&*hooks.file_name()?.to_string_lossy()) || value.contains("-rgalaxy_brain");
        (!is_current || !hooks.join(hook).exists()).then_some(name)
    }

    /// The variable that arms it, with the value that does so alone.
    pub fn setting(&self, hooks: &Path) -> Option<(&'static str, String)> {
        let (name, syntax, hook) = self.variable(Some(hooks))?;
        Some((name, syntax.with_hook(None, &hook?)))
    }
}
