//! Busted, which always runs whole.

use gb_syntax::Language;

use super::{Jobs, NoneRan, Runner, Settings, Share, Site, TestCommand};

pub(super) struct Busted;

impl Runner for Busted {
    fn family(&self) -> Option<Language> {
        Some(Language::Lua)
    }

    fn declared(&self, site: Site) -> Option<TestCommand> {
        TestCommand::shown_by(site, &[".busted"], "busted")
    }

    fn jobs(&self, site: Site, _settings: &Settings, _share: &Share) -> Jobs {
        // Other languages have a `spec` folder too, so it shows Busted only once the tests are known to be Lua's.
        let is_used = site.has(".busted") || site.has("spec");
        Ok(Vec::from_iter(
            is_used.then(|| site.job(&["busted"], NoneRan(r"^0 successes / 0 failures / 0 errors|^1\.\.0$"))),
        ))
    }
}
