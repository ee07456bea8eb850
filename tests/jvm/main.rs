//! The JVM agent, on every installed JDK, against the same program run unobserved.

// What a test prints is shown only if it fails.
#![allow(clippy::print_stdout)]

mod capture;
#[path = "../support/runtimes.rs"]
mod runtimes;
#[path = "../support/mod.rs"]
mod support;
mod values;

use std::path::PathBuf;
use std::process::Command;

use runtimes::Observed;
use support::{Run, Sandbox};

const SOURCE: &str = "orders/src/main/java/shop/Main.java";

fn javas() -> Vec<PathBuf> {
    runtimes::versions("openjdk", "lib/jvm/bin/java")
}

/// A Maven module whose `main` does what its argument names.
struct Program(Sandbox);

impl Program {
    fn compile(members: &str, flag: &str) -> Self {
        let source = format!(
            "package shop;\nimport java.util.*;\nimport java.util.concurrent.*;\npublic class Main {{\n{members}\n}}\n"
        );
        let sandbox = Sandbox::with(&[(SOURCE, &source), ("orders/pom.xml", "")]);
        sandbox.commit("first");
        let compiled = Run::of(sandbox.command(javas()[0].with_file_name("javac")).args([
            flag,
            "-d",
            "orders/target/classes",
            SOURCE,
        ]));
        assert_eq!(compiled.code, Some(0), "{}", compiled.stderr);
        Self(sandbox)
    }

    /// The option that `gb env` exports, for the command line, where the JVM does not announce it.
    fn agent(&self) -> String {
        let armed = self.0.armed("java");
        let (_, option) = armed.get_envs().find(|(name, _)| *name == "JAVA_TOOL_OPTIONS").unwrap();
        option.unwrap().to_str().unwrap().trim_matches('"').to_owned()
    }

    #[track_caller]
    fn with(&self, case: &str, adjust: impl Fn(&mut Command), check: impl Fn(&Observed)) {
        for java in javas() {
            println!("on {}: {case}", java.display());
            let [mut clean, mut armed] = [self.0.command(&java), self.0.command(&java)];
            armed.arg(self.agent());
            for command in [&mut clean, &mut armed] {
                adjust(command);
                command.args(["-cp", "orders/target/classes", "shop.Main", case]);
            }
            check(&self.0.compare(&mut clean, &mut armed));
        }
    }

    #[track_caller]
    fn run(&self, case: &str, check: impl Fn(&Observed)) {
        self.with(case, |_| {}, check);
    }
}
