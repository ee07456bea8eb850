//! `gb env` and `gb on --languages`.

use std::fs;

use crate::nodes;
use crate::support::{Run, Sandbox};

fn shell(sandbox: &Sandbox, script: &str) -> Run {
    let mut command = sandbox.command("sh");
    command.args(["-ec", script]).env("gb", assert_cmd::cargo::cargo_bin!("gb")).env("node", &nodes()[0]);
    Run::of(command.env("XDG_DATA_HOME", sandbox.root.join("it's $HOME")))
}

#[test]
fn exports_keep_what_was_there_can_be_repeated_and_come_off() {
    let sandbox = Sandbox::with(&[("mine.js", "console.log('mine')")]);
    let run = shell(
        &sandbox,
        r#"export NODE_OPTIONS='--require ./mine.js'; before=$(env | sort)
        eval "$("$gb" env)"; once=$(env | sort); eval "$("$gb" env)"; [ "$once" = "$(env | sort)" ]
        "$node" -e 'null.x' 2>/dev/null || "$gb" list --chrono | head -c 9
        eval "$("$gb" env --off)"; [ "$before" = "$(env | sort)" ]"#,
    );
    assert_eq!((run.code, run.stdout.as_str()), (Some(0), "mine\nTypeError"), "{run:#?}");
}

#[test]
fn a_cleared_history_does_not_stop_node() {
    let sandbox = Sandbox::new();
    let run =
        shell(&sandbox, r#"eval "$("$gb" env)"; rm -r "$GB_HOME"; "$node" -p 1; "$gb" status --format json"#);
    let status: serde_json::Value = serde_json::from_str(run.stdout.strip_prefix("1\n").unwrap()).unwrap();
    assert_eq!(
        (&status["runtimes"][1]["id"], &status["runtimes"][1]["armed"]),
        (&"node".into(), &true.into())
    );
}

#[test]
fn each_shell_gets_its_own_quoting() {
    let sandbox = Sandbox::new();
    let line = |name| {
        let printed = Run::of(
            sandbox
                .gb_command(&["env", "--off", "--shell", name])
                .env("NODE_OPTIONS", r"--require gb-hook.js --title=it's\"),
        )
        .stdout;
        printed.trim_end().to_owned()
    };
    assert_eq!(line("fish"), r"set -gx NODE_OPTIONS '--title=it\'s\\';");
    assert_eq!(line("powershell"), r"$env:NODE_OPTIONS = '--title=it''s\';");
}

#[test]
fn the_hooks_are_unpacked_outside_the_history() {
    let sandbox = Sandbox::new();
    let unpacked = sandbox.gb(&["on", "--lenguajes", "--format", "json"]).json();
    assert!(unpacked["runtimes"][0]["arm_with"].as_str().unwrap().starts_with("export NODE_OPTIONS="));
    let hooks = fs::canonicalize(unpacked["hooks"].as_str().unwrap()).unwrap();
    assert!(
        hooks.starts_with(sandbox.root.join("home/.local/share")) && hooks.join("node/hook.cjs").exists()
    );
}
