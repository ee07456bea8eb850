//! vitest, where a package's `test` script is one plain call of it.

use super::extglob;
use super::script::{self, Call};
use gb_syntax::Language;

use super::{Collector, Jobs, Runner, Settings, Share, Site, TestCommand};

const USUAL: &[&str] = &["**/*.{test,spec}.?(c|m)[jt]s?(x)"];

pub(super) struct Vitest;

impl Runner for Vitest {
    fn family(&self) -> Option<Language> {
        Some(Language::JavaScript)
    }

    fn declared(&self, _site: Site) -> Option<TestCommand> {
        None
    }

    fn collector<'a>(&self, settings: &'a Settings) -> Option<Collector<'a>> {
        call(settings)?;
        match settings.script.settings("include")[..] {
            [] => script::collector(USUAL.iter().copied().map(extglob::compile)),
            // `coverage` and others have an `include` too.
            [only] if only.path.ends_with(&["test".into(), "include".into()]) => {
                script::collector(only.value.texts()?.into_iter().map(extglob::compile))
            }
            _ => None,
        }
    }

    fn jobs(&self, site: Site, settings: &Settings, share: &Share) -> Jobs {
        // Files are passed only to a runner whose own list of them is known.
        let known = call(settings).filter(|_| self.collector(settings).is_some());
        Ok(Vec::from_iter(known.zip(share.named()).map(|(call, files)| {
            let files = files.iter().map(|file| site.folder.join(file));
            let mut job = call.job(site, "vitest", &["run"]);
            // After an option, a file may be read as its value.
            job.command.args(files).args(&call.options);
            job
        })))
    }
}

fn call(settings: &Settings) -> Option<Call<'_>> {
    settings
        .script
        .call_of("vitest", &["-c", "--config"])
        .filter(|call| call.operands.iter().all(|word| *word == "run"))
}
