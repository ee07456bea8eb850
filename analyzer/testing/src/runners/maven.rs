//! Maven. It is told which classes to leave out, so that its own filters still apply.

use gb_syntax::Language;

use super::{Job, Jobs, Ran, RunError, Runner, Settings, Share, Site, TestCommand};

pub(super) struct Maven;

impl Runner for Maven {
    fn family(&self) -> Option<Language> {
        Some(Language::Java)
    }

    fn declared(&self, site: Site) -> Option<TestCommand> {
        TestCommand::shown_by(site, &["pom.xml"], "mvn -q test")
    }

    fn jobs(&self, site: Site, _settings: &Settings, share: &Share) -> Jobs {
        self.declared(site).iter().map(|_| job(site, &share.excluded_class_files())).collect()
    }
}

fn job(site: Site, excluded: &[String]) -> Result<Job, RunError> {
    let program = if site.has("mvnw") { "./mvnw" } else { "mvn" };
    let mut job = Job::new(program, &["--batch-mode", "test"], site.folder, Ran("Tests run: [1-9]"));
    if !excluded.is_empty() {
        let list = job.note(".txt", &excluded.join("\n"))?;
        job.command.arg(format!("-Dsurefire.excludesFile={}", list.display()));
    }
    Ok(job)
}
