//! Python's unittest.

use super::interpreter;
use crate::Suite;
use gb_syntax::Language;

use super::{ANY, Job, Jobs, Runner, Settings, Share, Site, TestCommand};

pub(super) struct Unittest;

impl Runner for Unittest {
    fn family(&self) -> Option<Language> {
        Some(Language::Python)
    }

    fn declared(&self, _site: Site) -> Option<TestCommand> {
        None
    }

    fn implied(&self, site: Site, suite: &Suite) -> Option<TestCommand> {
        let test = suite.first_in(Language::Python)?;
        let line = match test.split_once('/') {
            Some(("tests", _)) if !site.has("tests/__init__.py") => "python3 -m unittest discover -s tests",
            Some(("test", _)) if !site.has("test/__init__.py") => "python3 -m unittest discover -s test",
            _ => "python3 -m unittest",
        };
        Some(TestCommand { line, source: test.into() })
    }

    fn jobs(&self, site: Site, _settings: &Settings, share: &Share) -> Jobs {
        let mut job = Job::new(interpreter::find(site), &["-m", "unittest", "--"], site.folder, ANY);
        // Named one by one, because discovery passes over a folder that is not a package.
        job.command.args(&share.chosen);
        interpreter::keep_inside(site, &mut job);
        Ok(vec![job])
    }
}
