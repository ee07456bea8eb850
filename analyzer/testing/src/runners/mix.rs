//! `mix test`, which always runs whole.

use gb_syntax::Language;

use super::{Jobs, NoneRan, Runner, Settings, Share, Site, TestCommand};

pub(super) struct Mix;

impl Runner for Mix {
    fn family(&self) -> Option<Language> {
        Some(Language::Elixir)
    }

    fn declared(&self, site: Site) -> Option<TestCommand> {
        TestCommand::shown_by(site, &["mix.exs"], "mix test")
    }

    fn jobs(&self, site: Site, _settings: &Settings, _share: &Share) -> Jobs {
        Ok(Vec::from_iter(
            self.declared(site).map(|_| site.job(&["mix", "test"], NoneRan("no tests to run|^0 tests"))),
        ))
    }
}
