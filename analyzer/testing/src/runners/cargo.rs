//! `cargo test`, without the workspace's members that the change does not reach.

use gb_syntax::Language;
use std::collections::BTreeSet;
use std::process::{Command, Stdio};

use super::{Jobs, Ran, Runner, Settings, Share, Site, TestCommand};

/// Prints each member as `name v1.0.0 (folder)|features`.
const MEMBERS: &[&str] = &["tree", "--workspace", "--depth=0", "--prefix=none", "--format={p}|{f}"];

pub(super) struct Cargo;

impl Runner for Cargo {
    fn family(&self) -> Option<Language> {
        Some(Language::Rust)
    }

    fn declared(&self, site: Site) -> Option<TestCommand> {
        let is_workspace = site.text("Cargo.toml").contains("[workspace]");
        TestCommand::shown_by(
            site,
            &["Cargo.toml"],
            if is_workspace { "cargo test --workspace" } else { "cargo test" },
        )
    }

    fn jobs(&self, site: Site, _settings: &Settings, share: &Share) -> Jobs {
        Ok(Vec::from_iter(self.declared(site).map(|_| {
            let mut job = site.job(&["cargo", "test", "--workspace"], Ran(r"^test result: ok\. [1-9]"));
            job.command.args(exclusions(site, share).unwrap_or_default());
            job
        })))
    }
}

fn exclusions(site: Site, share: &Share) -> Option<Vec<String>> {
    let package = |file| site.package_of(file, "Cargo.toml");
    let chosen: BTreeSet<&str> = share.chosen.iter().filter_map(|it| package(it)).collect();
    let idle = share.left_out.iter().filter_map(|it| package(&it.path)).filter(|it| !chosen.contains(it));
    let idle: BTreeSet<String> = idle
        .filter_map(|it| Some(format!("({})", dunce::canonicalize(site.folder.join(it)).ok()?.display())))
        .collect();
    if idle.is_empty() {
        return None;
    }
    let listed = Command::new("cargo").args(MEMBERS).current_dir(site.folder).stderr(Stdio::null()).output();
    let listed = String::from_utf8(listed.ok().filter(|it| it.status.success())?.stdout).ok()?;
    let mut arguments = Vec::new();
    for (member, features) in listed.lines().filter_map(|it| it.trim_end_matches(" (*)").rsplit_once('|')) {
        let name = member.split(' ').next()?;
        if idle.iter().any(|it| member.ends_with(it)) {
            arguments.push(format!("--exclude={name}"));
        } else {
            // An excluded member may be what turns a feature on, and with it that feature's tests.
            let features = features.split(',').filter(|it| !it.is_empty());
            arguments.extend(features.map(|it| format!("--features={name}/{it}")));
        }
    }
    Some(arguments)
}
