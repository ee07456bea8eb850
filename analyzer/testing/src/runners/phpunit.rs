//! PHPUnit and Pest. Before version 10, PHPUnit takes one path, so it is given a filter that leaves classes out.

use super::site::LONGEST_LIST;
use gb_syntax::Language;
use gb_workspace::{files, manifests};

use super::{Job, Jobs, NoneRan, Runner, Settings, Share, Site, TestCommand};

use super::junit;
use crate::trace::Event;

const SETTINGS: &[&str] = &["phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"];

pub(super) struct PhpUnit;

impl Runner for PhpUnit {
    fn family(&self) -> Option<Language> {
        Some(Language::Php)
    }

    fn declared(&self, site: Site) -> Option<TestCommand> {
        let manifest = composer(site);
        let is_bare = manifest["scripts"].get("test").is_none()
            && ["require", "require-dev"].iter().any(|list| manifest[list].get("phpunit/phpunit").is_some());
        TestCommand::shown_by(
            site,
            &["composer.json"],
            if is_bare { "vendor/bin/phpunit" } else { "composer test" },
        )
    }

    fn jobs(&self, site: Site, _settings: &Settings, share: &Share) -> Jobs {
        let Some(mut job) = job(site, share) else { return Ok(Vec::new()) };
        if job.command.get_program() != "composer" {
            let report = job.note("report.xml", "")?;
            job.command.arg(format!("--log-junit={}", report.display()));
            let chosen = Vec::from_iter(share.chosen.iter().map(|file| Event::whole_file(file)));
            job.read_with(move |_, _| {
                match files::text(&report).filter(|text| text.contains("<testsuites")) {
                    // A test has ended the process.
                    None => chosen,
                    Some(text) => {
                        let suites = junit::suites(&text)
                            .filter_map(|tag| Some(junit::events(junit::attribute(tag, "file")?, tag)));
                        suites.flatten().collect()
                    }
                }
            });
        }
        Ok(vec![job])
    }
}

fn job(site: Site, share: &Share) -> Option<Job> {
    let job =
        |call: &[&str]| Job::new(call[0], &call[1..], site.folder, NoneRan("No tests (executed|found)"));
    let has_settings = SETTINGS.iter().any(|it| site.has(it));
    let mut job = match () {
        () if site.has("vendor/bin/pest") => return Some(job(&["php", "vendor/bin/pest"])),
        () if site.has("vendor/bin/phpunit") => job(&["php", "vendor/bin/phpunit"]),
        () if has_settings => job(&["phpunit"]),
        () => return composer(site)["scripts"].get("test").map(|_| job(&["composer", "test"])),
    };
    let classes = share.left_out.iter().flat_map(|it| &it.classes).map(|it| it.replace('.', r"\\"));
    let classes = Vec::from_iter(classes).join("|");
    if (1..LONGEST_LIST).contains(&classes.len()) {
        job.command.args(["--filter", &format!("/^(?!({classes})::)/")]);
    }
    job.command.args((!has_settings).then_some("tests"));
    Some(job)
}

fn composer(site: Site) -> serde_json::Value {
    manifests::json(&site.text("composer.json")).unwrap_or_default()
}
