//! `cargo test`, without the workspace's members that the change does not reach.

use gb_syntax::Language;
use std::collections::BTreeSet;
use std::process::{Command, Stdio};

use super::{Evidence, Jobs, Ran, Runner, Settings, Share, Site, TestCommand};

use crate::trace::Event;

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
        if self.declared(site).is_none() {
            return Ok(Vec::new());
        }
        let mut job = site.job(&["cargo", "test", "--workspace"], Ran(r"^test result: ok\. [1-9]"));
        let Some(members) = members(site) else { return Ok(vec![job]) };
        let package = |file: &str| {
            dunce::canonicalize(site.folder.join(site.package_of(file, "Cargo.toml")?))
                .ok()
                .map(|folder| format!("({})", folder.display()))
        };
        let is_member = |file: &&&str| {
            package(file).is_none_or(|folder| members.iter().any(|member| member.place.ends_with(&folder)))
        };
        let outside = Vec::from_iter(
            share.chosen.iter().filter(|file| !is_member(file)).map(|file| Event::whole_file(file)),
        );
        job.read_with(|_, _| outside);

        let chosen = BTreeSet::from_iter(share.chosen.iter().filter_map(|file| package(file)));
        let idle = BTreeSet::from_iter(
            share
                .left_out
                .iter()
                .filter_map(|test| package(&test.path))
                .filter(|folder| !chosen.contains(folder)),
        );
        let (excluded, kept): (Vec<_>, Vec<_>) =
            members.iter().partition(|member| idle.iter().any(|folder| member.place.ends_with(folder)));
        if excluded.is_empty() {
            return Ok(vec![job]);
        }
        let build = site.job(&["cargo", "test", "--workspace", "--no-run"], Evidence::Builds);
        if kept.is_empty() {
            let mut build = build;
            let chosen = Vec::from_iter(share.chosen.iter().map(|file| Event::whole_file(file)));
            build.read_with(|_, _| chosen);
            return Ok(vec![build]);
        }
        job.command.args(excluded.iter().map(|member| format!("--exclude={}", member.name())));
        // An excluded member may be what turns a feature on, and with it that feature's tests.
        for member in kept {
            let features = member.features.split(',').filter(|feature| !feature.is_empty());
            job.command.args(features.map(|feature| format!("--features={}/{feature}", member.name())));
        }
        Ok(vec![build, job])
    }
}

struct Member {
    /// `name v1.0.0 (folder)`
    place: String,
    features: String,
}

impl Member {
    fn name(&self) -> &str {
        self.place.split(' ').next().unwrap_or_default()
    }
}

fn members(site: Site) -> Option<Vec<Member>> {
    let listed = Command::new("cargo").args(MEMBERS).current_dir(site.folder).stderr(Stdio::null()).output();
    let listed = String::from_utf8(listed.ok().filter(|output| output.status.success())?.stdout).ok()?;
    let lines = listed.lines().filter_map(|line| line.trim_end_matches(" (*)").rsplit_once('|'));
    Some(lines.map(|(place, features)| Member { place: place.into(), features: features.into() }).collect())
}
