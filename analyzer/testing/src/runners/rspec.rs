//! RSpec.

use gb_syntax::Language;
use gb_workspace::paths;

use super::{Jobs, Ran, Runner, Settings, Share, Site, TestCommand};

pub(super) struct RSpec;

impl Runner for RSpec {
    fn family(&self) -> Option<Language> {
        Some(Language::Ruby)
    }

    fn declared(&self, site: Site) -> Option<TestCommand> {
        TestCommand::shown_by(site, &[".rspec"], "bundle exec rspec")
    }

    fn takes(&self, site: Site, file: &str) -> bool {
        (file.ends_with("_spec.rb") || paths::lies_in(file, &["spec"]))
            && (site.has(".rspec") || !site.text("spec/spec_helper.rb").contains("minitest"))
    }

    fn jobs(&self, site: Site, _settings: &Settings, share: &Share) -> Jobs {
        if share.chosen.is_empty() {
            return Ok(Vec::new());
        }
        let mut job = site.bundled(&["rspec"], Ran(r"\b[1-9]\d* (runs|tests|examples?),"));
        let has_pattern =
            site.text(".rspec").split([' ', '=', '\n']).any(|word| matches!(word, "--pattern" | "-P"));
        // Named as paths, files would run in spite of the project's `--exclude-pattern`.
        if let Some(files) = share.named().filter(|_| !has_pattern) {
            job.command.arg(format!("--pattern={}", files.join(",")));
        }
        Ok(vec![job])
    }
}
