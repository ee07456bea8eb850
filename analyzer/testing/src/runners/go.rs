//! `go test`, once in each module.

use gb_syntax::Language;
use gb_workspace::paths;
use std::collections::{BTreeMap, BTreeSet};

use super::{Job, Jobs, Ran, Runner, Settings, Share, Site, TestCommand};

pub(super) struct Go;

impl Runner for Go {
    fn family(&self) -> Option<Language> {
        Some(Language::Go)
    }

    fn declared(&self, site: Site) -> Option<TestCommand> {
        TestCommand::shown_by(site, &["go.mod"], "go test ./...")
    }

    fn jobs(&self, site: Site, _settings: &Settings, share: &Share) -> Jobs {
        let mut modules: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
        for file in &share.chosen {
            // The root may lie inside its module.
            let module = site.package_of(file, "go.mod").unwrap_or_default();
            let package = match share.named() {
                Some(_) => paths::parent(file)[module.len()..].trim_start_matches('/'),
                None => "...",
            };
            modules.entry(module).or_default().insert(format!("./{package}"));
        }
        let job = |(module, packages): (&str, BTreeSet<String>)| {
            let mut job = Job::new("go", &["test"], &site.folder.join(module), Ran(r"^ok\s[^\[]*$"));
            job.command.args(packages);
            job
        };
        Ok(modules.into_iter().map(job).collect())
    }
}
