//! What jest collects, where a package's `test` script is one plain call of it. `npm.rs` runs it.

use super::extglob;
use super::script::{self, Call};
use gb_syntax::Language;
use regex::Regex;

use super::{Collector, Jobs, Runner, Settings, Share, Site, TestCommand};

const USUAL: &[&str] = &["**/__tests__/**/*.?([mc])[jt]s?(x)", "**/?(*.)+(spec|test).?([mc])[jt]s?(x)"];

pub(super) struct Jest;

impl Runner for Jest {
    fn family(&self) -> Option<Language> {
        Some(Language::JavaScript)
    }

    fn declared(&self, _site: Site) -> Option<TestCommand> {
        None
    }

    fn collector<'a>(&self, settings: &'a Settings) -> Option<Collector<'a>> {
        call(settings)?;
        match (&settings.script.settings("testRegex")[..], &settings.script.settings("testMatch")[..]) {
            ([only], _) => {
                script::collector(only.value.texts()?.into_iter().map(|pattern| Regex::new(pattern).ok()))
            }
            ([], [only]) => script::collector(only.value.texts()?.into_iter().map(extglob::compile)),
            ([], []) => script::collector(USUAL.iter().copied().map(extglob::compile)),
            _ => None,
        }
    }

    fn jobs(&self, _site: Site, _settings: &Settings, _share: &Share) -> Jobs {
        Ok(Vec::new())
    }
}

fn call(settings: &Settings) -> Option<Call<'_>> {
    settings.script.call_of("jest", &["-c", "--config"]).filter(|call| call.operands.is_empty())
}
