//! Django's own runner. It is named as a project's command, and a selection goes to pytest or unittest.

use gb_syntax::Language;

use super::{Jobs, Runner, Settings, Share, Site, TestCommand};

pub(super) struct Django;

impl Runner for Django {
    fn family(&self) -> Option<Language> {
        Some(Language::Python)
    }

    fn declared(&self, site: Site) -> Option<TestCommand> {
        let by_manager = || {
            TestCommand::shown_by(site, &["manage.py"], "python3 manage.py test")
                .filter(|_| site.text("manage.py").contains("django"))
        };
        TestCommand::shown_by(site, &["tests/runtests.py"], "python3 tests/runtests.py").or_else(by_manager)
    }

    fn jobs(&self, _site: Site, _settings: &Settings, _share: &Share) -> Jobs {
        Ok(Vec::new())
    }
}
