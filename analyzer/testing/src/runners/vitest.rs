//! What vitest collects, where a package's `test` script is one plain call of it. `npm.rs` runs it.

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

    fn jobs(&self, _site: Site, _settings: &Settings, _share: &Share) -> Jobs {
        Ok(Vec::new())
    }
}

fn call(settings: &Settings) -> Option<Call<'_>> {
    settings
        .script
        .call_of("vitest", &["-c", "--config"])
        .filter(|call| call.operands.iter().all(|word| *word == "run"))
}
