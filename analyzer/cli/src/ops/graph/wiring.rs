//! Hooks that are meant to run gb and would not.

use std::collections::BTreeSet;
use std::{env, fs};

use gb_graph::Tree;

use crate::ops::TABLE;

const PRE_COMMIT: &str = ".githooks/pre-commit";
const HOOK_FILES: [&str; 4] =
    [PRE_COMMIT, ".git/hooks/pre-commit", ".claude/settings.json", ".claude/settings.local.json"];

pub fn faults(tree: &Tree) -> Vec<String> {
    let top = tree.repository().unwrap_or(tree.root());
    let mut faults = BTreeSet::new();
    let mut runs_gb = false;
    for file in HOOK_FILES {
        let text = fs::read_to_string(top.join(file)).unwrap_or_default();
        for arguments in gb_commands(&text) {
            runs_gb = true;
            let unknown = unknown_flags(&arguments).into_iter();
            faults
                .extend(unknown.map(|flag| {
                    format!("{file} runs gb {} with {flag}, which does not exist", arguments[0])
                }));
        }
    }
    let is_wired =
        || tree.git(&["config", "core.hooksPath"]).is_some() || top.join(".git/hooks/pre-commit").exists();
    if tree.repository().is_some() && top.join(PRE_COMMIT).is_file() && !is_wired() {
        faults.insert(format!("{PRE_COMMIT} never runs: git config core.hooksPath .githooks"));
    }
    let name = format!("gb{}", env::consts::EXE_SUFFIX);
    if runs_gb
        && !env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|it| it.join(&name).is_file())
    {
        faults.insert("the hooks run gb, which is not on PATH".into());
    }
    faults.into_iter().collect()
}

/// The arguments of each `gb` command in a shell script, or in the strings of a settings file.
fn gb_commands(text: &str) -> impl Iterator<Item = Vec<&str>> {
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    lines.flat_map(|line| line.split(['"', '\'', ';', '|', '&', '`', '(', ')', '#'])).filter_map(|command| {
        let arguments: Vec<&str> =
            command.split_whitespace().skip_while(|word| *word != "gb").skip(1).collect();
        (!arguments.is_empty()).then_some(arguments)
    })
}

fn unknown_flags<'a>(arguments: &[&'a str]) -> Vec<&'a str> {
    let Some(entry) = TABLE.iter().find(|entry| entry.name == arguments[0]) else { return Vec::new() };
    let command = (entry.command)();
    let commands = [&command].into_iter().chain(command.get_subcommands());
    let known: BTreeSet<&str> = commands
        .flat_map(clap::Command::get_arguments)
        .flat_map(|it| it.get_long().into_iter().chain(it.get_all_aliases().unwrap_or_default()))
        .chain(["help"])
        .collect();
    // What follows a bare `--`, or the program that `run` starts, is not gb's.
    let own = arguments.iter().take_while(|word| !matches!(**word, "--" | "run"));
    let flags = own.filter_map(|word| word.split('=').next());
    flags.filter(|flag| flag.strip_prefix("--").is_some_and(|name| !known.contains(name))).collect()
}
