//! The JVM agent, on every installed JDK, against the same program run unobserved.

// What a test prints is shown only if it fails.
#![allow(clippy::print_stdout)]

mod budget;
mod capture;
mod everyday;
mod invisible;
mod logs;
#[path = "../support/runtimes.rs"]
mod runtimes;
#[path = "../support/mod.rs"]
mod support;
mod tasks;
mod values;

use std::path::PathBuf;
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

use runtimes::Observed;
use support::{Run, Sandbox};

const SOURCE: &str = "orders/src/main/java/shop/Main.java";

fn javas() -> Vec<PathBuf> {
    runtimes::versions("openjdk", "lib/jvm/bin/java")
}

/// A Maven module whose `main` does what its argument names, and its class path.
struct Program(Sandbox, String);

/// Tests that share a program take turns, since it has one history.
fn turn(program: &Mutex<Program>) -> MutexGuard<'_, Program> {
    program.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Program {
    fn compile(members: &str, flag: &str) -> Self {
        Self::compile_against(members, &[flag], None)
    }

    /// With the libraries in a folder that `tests/install` has filled.
    fn compile_against(members: &str, flags: &[&str], jars: Option<&str>) -> Self {
        let jars = jars.map(|folder| format!(":{}/jars/{folder}/*", runtimes::tools().display()));
        let class_path = format!("orders/target/classes{}", jars.unwrap_or_default());
        let source = format!(
            "package shop;\nimport java.util.*;\nimport java.util.concurrent.*;\npublic class Main {{\n{members}\n}}\n"
        );
        let sandbox = Sandbox::with(&[(SOURCE, &source), ("orders/pom.xml", "")]);
        sandbox.commit("first");
        let compiled = Run::of(
            sandbox
                .command(javas()[0].with_file_name("javac"))
                .args(flags)
                .args(["-proc:none", "-cp", &class_path, "-d", "orders/target/classes", SOURCE]),
        );
        assert_eq!(compiled.code, Some(0), "{}", compiled.stderr);
        Self(sandbox, class_path)
    }

    /// The option that `gb env` exports, for the command line, where the JVM does not announce it.
    fn agent(&self) -> String {
        let armed = self.0.armed("java");
        let (_, option) = armed.get_envs().find(|(name, _)| *name == "JAVA_TOOL_OPTIONS").unwrap();
        option.unwrap().to_str().unwrap().trim_matches('"').to_owned()
    }

    #[track_caller]
    fn with(&self, case: &str, adjust: impl Fn(&mut Command), check: impl Fn(&Observed)) {
        self.on(javas(), case, adjust, check);
    }

    #[track_caller]
    fn on(&self, javas: Vec<PathBuf>, case: &str, adjust: impl Fn(&mut Command), check: impl Fn(&Observed)) {
        for java in javas {
            let _ = std::fs::remove_file(self.log_file());
            println!("on {}: {case}", java.display());
            let [mut clean, mut armed] = [self.0.command(&java), self.0.command(&java)];
            armed.arg(self.agent()).env("GB_DEBUG", self.log_file());
            for command in [&mut clean, &mut armed] {
                adjust(command);
                command.args(["-cp", &self.1, "shop.Main", case]);
            }
            check(&self.0.compare(&mut clean, &mut armed));
        }
    }

    #[track_caller]
    fn run(&self, case: &str, check: impl Fn(&Observed)) {
        self.with(case, |_| {}, check);
    }

    /// For a test of what is seen, which a busy machine must not decide by spending the budget.
    #[track_caller]
    fn unbudgeted(&self, case: &str, check: impl Fn(&Observed)) {
        self.with(case, |it| _ = it.env("GB_LOCALS", "1"), check);
    }

    fn log_file(&self) -> PathBuf {
        self.0.history().with_file_name("debug.log")
    }

    /// What the last run wrote for `GB_DEBUG`.
    fn log(&self) -> String {
        std::fs::read_to_string(self.log_file()).unwrap()
    }

    /// How often each failure of the last run happened, least first.
    fn counts(&self) -> Vec<u64> {
        let listed = self.0.gb(&["list", "--all", "--json"]).json();
        let mut counts =
            Vec::from_iter(listed.as_array().unwrap().iter().map(|it| it["count"].as_u64().unwrap()));
        counts.sort_unstable();
        counts
    }
}
