//! What `node --test` collects, where a package's `test` script is one plain call of it. `npm.rs` runs it.

use super::extglob;
use super::script::{self, Call};
use gb_syntax::Language;

use super::{Collector, Jobs, Runner, Settings, Share, Site, TestCommand};

const USUAL: &[&str] = &["**/{*.test,*-test,*_test,test-*,test}.?(c|m)[jt]s", "**/test/**/*.?(c|m)[jt]s"];

/// The options of node that take the next word as their value.
const NODE_VALUED: &[&str] = &[
    "-r", "-C", "--require", "--import", "--loader", "--experimental-loader", "--conditions", "--env-file",
    "--test-reporter", "--test-reporter-destination", "--test-concurrency", "--test-name-pattern",
    "--test-timeout", "--test-skip-pattern", "--test-shard", "--test-isolation", "--test-global-setup",
    "--test-coverage-include", "--test-coverage-exclude",
];

pub(super) struct NodeTest;

impl Runner for NodeTest {
    fn family(&self) -> Option<Language> {
        Some(Language::JavaScript)
    }

    fn declared(&self, _site: Site) -> Option<TestCommand> {
        None
    }

    fn collector<'a>(&self, settings: &'a Settings) -> Option<Collector<'a>> {
        let below = |path: &&str| extglob::compile(&format!("{}{{,/**}}", path.trim_end_matches('/')));
        match &call(settings)?.operands[..] {
            [] => script::collector(USUAL.iter().copied().map(extglob::compile)),
            named => script::collector(named.iter().map(below)),
        }
    }

    fn jobs(&self, _site: Site, _settings: &Settings, _share: &Share) -> Jobs {
        Ok(Vec::new())
    }
}

fn call(settings: &Settings) -> Option<Call<'_>> {
    settings.script.call_of("node", NODE_VALUED).filter(|call| call.options.contains(&"--test"))
}
