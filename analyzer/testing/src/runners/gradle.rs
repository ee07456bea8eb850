//! Gradle. It is told which classes to leave out, so that its own filters still apply.

use gb_syntax::Language;

use super::{Job, Jobs, Ran, RunError, Runner, Settings, Share, Site, TestCommand};

const BUILD_FILES: &[&str] = &["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];
const GRADLE_RAN: &str = "gb: a test ran";

pub(super) struct Gradle;

impl Runner for Gradle {
    fn family(&self) -> Option<Language> {
        Some(Language::Java)
    }

    fn declared(&self, site: Site) -> Option<TestCommand> {
        TestCommand::shown_by(site, &["gradlew"], "./gradlew test")
            .or_else(|| TestCommand::shown_by(site, BUILD_FILES, "gradle test"))
    }

    fn jobs(&self, site: Site, _settings: &Settings, share: &Share) -> Jobs {
        site.first_of(BUILD_FILES).iter().map(|_| job(site, &share.excluded_class_files())).collect()
    }
}

/// Gradle prints nothing for a test that passes, or for a task that it holds to be up to date.
fn job(site: Site, excluded: &[String]) -> Result<Job, RunError> {
    let program = if site.has("gradlew") { "./gradlew" } else { "gradle" };
    let mut job =
        Job::new(program, &["test", "--console=plain", "--no-daemon"], site.folder, Ran(GRADLE_RAN));
    let script = format!(
        "allprojects {{ tasks.withType(Test) {{
                exclude(new File(System.getenv('GB_EXCLUDED')).readLines('UTF-8'))
                outputs.upToDateWhen {{ false }}
                outputs.cacheIf {{ false }}
                afterSuite {{ suite, result ->
                    if (!suite.parent && result.testCount > result.skippedTestCount) println '{GRADLE_RAN}'
                }}
            }} }}"
    );
    let (list, script) = (job.note(".txt", &excluded.join("\n"))?, job.note(".gradle", &script)?);
    job.command.env("GB_EXCLUDED", list).arg("--init-script").arg(script);
    Ok(job)
}
