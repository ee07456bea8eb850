//! `swift test`, which always runs whole.

use gb_syntax::Language;

use super::{Jobs, Ran, Runner, Settings, Share, Site, TestCommand};

pub(super) struct Swift;

impl Runner for Swift {
    fn family(&self) -> Option<Language> {
        Some(Language::Swift)
    }

    fn declared(&self, site: Site) -> Option<TestCommand> {
        TestCommand::shown_by(site, &["Package.swift"], "swift test")
    }

    fn jobs(&self, site: Site, _settings: &Settings, _share: &Share) -> Jobs {
        Ok(Vec::from_iter(
            self.declared(site)
                .map(|_| site.job(&["swift", "test"], Ran(r"(Executed|run with) [1-9]\d* test"))),
        ))
    }
}
