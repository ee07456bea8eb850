//! sbt, which always runs whole.

use gb_syntax::Language;

use super::{Jobs, NoneRan, Runner, Settings, Share, Site, TestCommand};

pub(super) struct Sbt;

impl Runner for Sbt {
    fn family(&self) -> Option<Language> {
        Some(Language::Java)
    }

    fn declared(&self, site: Site) -> Option<TestCommand> {
        TestCommand::shown_by(site, &["build.sbt"], "sbt test")
    }

    fn jobs(&self, site: Site, _settings: &Settings, _share: &Share) -> Jobs {
        Ok(Vec::from_iter(
            self.declared(site)
                .map(|_| site.job(&["sbt", "test"], NoneRan("No tests (to run|were executed)"))),
        ))
    }
}
