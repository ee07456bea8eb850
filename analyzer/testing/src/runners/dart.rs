//! `dart test` and `flutter test`, which always run whole.

use gb_syntax::Language;

use super::{Jobs, NoneRan, Runner, Settings, Share, Site, TestCommand};

const MANIFEST: &str = "pubspec.yaml";

pub(super) struct Dart;

impl Runner for Dart {
    fn family(&self) -> Option<Language> {
        Some(Language::Dart)
    }

    fn declared(&self, site: Site) -> Option<TestCommand> {
        TestCommand::shown_by(site, &[MANIFEST], if is_flutter(site) { "flutter test" } else { "dart test" })
    }

    fn jobs(&self, site: Site, _settings: &Settings, _share: &Share) -> Jobs {
        let program = if is_flutter(site) { "flutter" } else { "dart" };
        Ok(Vec::from_iter(
            site.has(MANIFEST).then(|| site.job(&[program, "test"], NoneRan("No tests (ran|were found)"))),
        ))
    }
}

fn is_flutter(site: Site) -> bool {
    site.text(MANIFEST).contains("sdk: flutter")
}
