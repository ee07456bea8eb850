//! minitest: through Rails, through Rake, or by itself.

use gb_syntax::Language;

use super::{Evidence, Job, Jobs, Ran, Runner, Settings, Share, Site, TestCommand};

const RAN: Evidence = Ran(r"\b[1-9]\d* (runs|tests|examples?),");
/// minitest reads `ARGV` as its options, so the files are taken out of it.
const REQUIRE_EACH: &str = "ARGV.slice!(0..).each { |it| require File.expand_path(it) }";

pub(super) struct Minitest;

impl Runner for Minitest {
    fn family(&self) -> Option<Language> {
        Some(Language::Ruby)
    }

    fn declared(&self, site: Site) -> Option<TestCommand> {
        TestCommand::shown_by(site, &["Rakefile"], "rake test")
            .or_else(|| TestCommand::shown_by(site, &["Gemfile"], "bundle exec rake test"))
    }

    fn jobs(&self, site: Site, _settings: &Settings, share: &Share) -> Jobs {
        Ok(Vec::from_iter(
            (!share.chosen.is_empty()).then(|| job(site, &share.chosen, share.named().is_some())),
        ))
    }
}

fn job(site: Site, files: &[&str], is_narrowed: bool) -> Job {
    if site.has("bin/rails") {
        let mut job = Job::new("bin/rails", &["test"], site.folder, RAN);
        job.command.args(files.iter().filter(|_| is_narrowed).map(|it| format!("./{it}")));
        return job;
    }
    let rakefile = site.text("Rakefile");
    if rakefile.contains("TestTask") || rakefile.contains("task :test") {
        let mut job = site.bundled(&["rake", "test"], RAN);
        job.command.args(is_narrowed.then(|| format!("TEST={{{}}}", files.join(","))));
        return job;
    }
    let mut job = site.bundled(&["ruby", "-Ilib", "-Itest", "-Ispec", "-e", REQUIRE_EACH, "--"], RAN);
    job.command.args(files);
    job
}
