//! Ruby, PHP, Lua, C#, Dart and Elixir, each against the same program run unobserved.

mod everyday;
mod lines;
mod lua;
mod php;
mod printed;
mod ruby;
#[path = "../support/runtimes.rs"]
mod runtimes;
#[path = "../support/mod.rs"]
mod support;

use runtimes::{Observed, old_versions};
use support::{Run, Sandbox};

#[track_caller]
fn both(sandbox: &Sandbox, words: &[&str]) -> Observed {
    sandbox.compare(sandbox.command(words[0]).args(&words[1..]), sandbox.armed(words[0]).args(&words[1..]))
}

#[track_caller]
fn run(interpreter: &str, file: &str, program: &str) -> Observed {
    both(&Sandbox::with(&[(file, program)]), &[interpreter, file])
}

/// Runs a shell script with the exports of `gb env` evaluated where it says `ARM`.
fn shell(sandbox: &Sandbox, script: &str) -> Observed {
    let mut command = sandbox.command("sh");
    command
        .args(["-c", &script.replace("ARM", "eval \"$(\"$gb\" env)\"")])
        .env("gb", assert_cmd::cargo::cargo_bin!("gb"));
    sandbox.observe(command.env("GB_QUIET", "1"))
}

#[test]
fn what_the_user_had_in_each_variable_still_runs() {
    let sandbox = Sandbox::with(&[
        ("mine.rb", "puts 'ruby'"),
        ("main.rb", "raise 'x'"),
        ("ini/mine.ini", "auto_prepend_file = mine.php"),
        ("mine.php", "<?php $mine = \"php\\n\";"),
        ("main.php", "<?php echo $mine; intdiv(1, 0);"),
        ("main.lua", "error('x')"),
    ]);
    let seen = shell(
        &sandbox,
        "export RUBYOPT=-r./mine.rb PHP_INI_SCAN_DIR=:ini LUA_INIT_5_4='print(\"lua\")'; ARM; ARM; ruby main.rb; php main.php; lua5.4 main.lua",
    );
    assert_eq!((seen.run.stdout.as_str(), seen.records.len()), ("ruby\nphp\nlua\n", 3), "{:#?}", seen.run);
}

const FAILING: [(&str, &str); 3] = [
    ("main.rb", "puts 'ran'; Thread.new { 1 }.join; raise 'x'"),
    ("main.php", "<?php echo count(get_defined_vars()); intdiv(1, 0);"),
    ("main.lua", "print('ran') error('x')"),
];

/// Runs a program armed and not, and gives the debug log too.
#[track_caller]
fn logged(sandbox: &Sandbox, program: &std::path::Path, words: &[&str]) -> (Observed, String) {
    sandbox.write("gb.log", "");
    let seen = sandbox.compare(
        sandbox.command(program).args(words),
        sandbox.armed(program).args(words).env("GB_DEBUG", "gb.log"),
    );
    (seen, std::fs::read_to_string(sandbox.project.join("gb.log")).unwrap())
}

#[test]
fn an_old_runtime_runs_as_if_unarmed_and_the_log_says_why() {
    let sandbox = Sandbox::with(&FAILING);
    for (package, file) in [("ruby", "main.rb"), ("php", "main.php")] {
        for program in old_versions(package, &format!("bin/{package}")) {
            let (seen, log) = logged(&sandbox, &program, &[file]);
            assert!(
                seen.records.is_empty() && log.contains(&format!(" {package}: it is not armed: ")),
                "{program:?}: {log}"
            );
        }
    }
    // Lua 5.1 does not read our variable, but people copy it into the one that it does.
    let seen = shell(&sandbox, "ARM; LUA_INIT=$LUA_INIT_5_4 lua5.1 main.lua");
    assert_eq!((seen.run, seen.records.len()), (shell(&sandbox, "lua5.1 main.lua").run, 0));
}

#[test]
fn each_hook_logs_what_it_did() {
    let sandbox = Sandbox::with(&FAILING);
    for (program, file, start) in [
        ("ruby", "main.rb", "ruby: armed"),
        ("php", "main.php", "php: armed"),
        ("lua5.4", "main.lua", "lua: armed"),
    ] {
        let (seen, log) = logged(&sandbox, program.as_ref(), &[file]);
        assert!(log.contains(start) && log.contains(seen.only()["id"].as_str().unwrap()), "{log}");
    }
}

#[test]
fn a_missing_native_part_costs_only_the_capture() {
    let sandbox = Sandbox::with(&[
        ("main.rb", "raise 'x'"),
        ("main.php", "<?php intdiv(1, 0);"),
        ("main.lua", "error('x')"),
        ("main.js", "null.x"),
    ]);
    let programs =
        "ruby main.rb; echo $?; php main.php; echo $?; lua5.4 main.lua; echo $?; node main.js; echo $?";
    let broken = shell(
        &sandbox,
        &format!(
            "ARM; PHP_INI_SCAN_DIR=${{PHP_INI_SCAN_DIR%/extension}}; rm \"$HOME\"/.local/share/galaxy-brain/hooks/*/*/*galaxy_brain.so \"$HOME\"/.local/share/galaxy-brain/hooks/*/node/native.node; {programs}"
        ),
    );
    assert_eq!((broken.run, broken.records.len()), (shell(&sandbox, programs).run, 0));
}

#[test]
fn coverage_demonstrates_each_installed_runtime_and_names_the_others() {
    let sandbox = Sandbox::new();
    let environment = sandbox.root.join("venv");
    Run::of(sandbox.command("/usr/bin/python3").args(["-m", "venv", "--without-pip"]).arg(&environment));
    let folders = std::env::split_paths(&std::env::var_os("PATH").unwrap())
        .chain([runtimes::dotnet_root()])
        .collect::<Vec<_>>();
    let gb = |words: &[&str]| {
        let mut command = sandbox.gb_command(words);
        Run::of(command.env("VIRTUAL_ENV", &environment).env("PATH", std::env::join_paths(&folders).unwrap()))
    };
    gb(&["on"]);
    let coverage = gb(&["status", "--coverage"]);
    assert_eq!(coverage.code, Some(0), "{}", coverage.stdout);
    for runtime in gb_arming::runtimes::RUNTIMES {
        assert!(coverage.stdout.lines().any(|line| line[5..].starts_with(runtime.id)), "{}", coverage.stdout);
    }
}
