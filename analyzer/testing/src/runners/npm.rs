//! A package's `test` script, whatever it calls. It always runs whole.

use gb_syntax::Language;
use gb_workspace::manifests::PackageJson;

use super::{ANY, Jobs, Runner, Settings, Share, Site, TestCommand};

pub(super) struct Npm;

impl Runner for Npm {
    fn family(&self) -> Option<Language> {
        Some(Language::JavaScript)
    }

    fn declared(&self, site: Site) -> Option<TestCommand> {
        // `npm init` writes a script that only fails.
        PackageJson::in_folder(site.folder)?
            .script("test")
            .filter(|script| !script.contains("no test specified"))?;
        TestCommand::shown_by(site, &[PackageJson::NAME], "npm test")
    }

    fn jobs(&self, site: Site, settings: &Settings, _share: &Share) -> Jobs {
        Ok(Vec::from_iter(settings.script.exists.then(|| site.job(&["npm", "test"], ANY))))
    }
}
