//! A package's `test` script, whatever it calls. A preload joins jest, vitest, mocha and `node --test`
//! wherever below it they start.

use std::collections::BTreeMap;
use std::path::Path;

use gb_syntax::Language;
use gb_workspace::manifests::{self, PackageJson};
use gb_workspace::{paths, programs};

use super::site::LONGEST_LIST;
use super::{ANY, Job, Jobs, RunError, Runner, Runtime, Settings, Share, Site, TestCommand};
use crate::trace::Launch;

const RECORDER: &[(&str, &str)] = &[
    ("preload.cjs", include_str!("../../recorders/node/preload.cjs")),
    ("plan.cjs", include_str!("../../recorders/node/plan.cjs")),
    ("recorder.cjs", include_str!("../../recorders/node/recorder.cjs")),
    ("coverage.cjs", include_str!("../../recorders/node/coverage.cjs")),
    ("sources.cjs", include_str!("../../recorders/node/sources.cjs")),
    ("experiment.cjs", include_str!("../../recorders/node/experiment.cjs")),
    ("cases.cjs", include_str!("../../recorders/node/cases.cjs")),
    ("jest.cjs", include_str!("../../recorders/node/jest.cjs")),
    ("vitest.cjs", include_str!("../../recorders/node/vitest.cjs")),
    ("mocha.cjs", include_str!("../../recorders/node/mocha.cjs")),
    ("node.cjs", include_str!("../../recorders/node/node.cjs")),
    (
        "node_modules/gb/reporter.mjs",
        "import vitest from '../../vitest.cjs';\nexport default vitest.Reporter;\n",
    ),
    (
        "node_modules/gb/setup.mjs",
        "import vitest from '../../vitest.cjs';\nvitest.record(await import(process.env.GB_TESTS_VITEST));\n",
    ),
];
/// Each with a file that shows it to be used. npm runs the script where none of them is used or installed.
const MANAGERS: &[(&str, &str)] = &[
    ("pnpm", "pnpm-lock.yaml"),
    ("pnpm", "pnpm-workspace.yaml"),
    ("yarn", "yarn.lock"),
    ("bun", "bun.lock"),
    ("bun", "bun.lockb"),
];
/// Those that gb cannot join, and that watch unless they are told that this is CI.
const WATCHERS: &[&str] = &["ng test", "karma ", "nx ", "vue-cli-service", "react-app-rewired"];

pub(super) struct Npm;

impl Runner for Npm {
    fn family(&self) -> Option<Language> {
        Some(Language::JavaScript)
    }

    fn declared(&self, site: Site) -> Option<TestCommand> {
        let manager = manager_of(site.folder);
        let line = match (script_in(site, ""), manager) {
            (Some(_), "bun") => "bun run test".to_owned(),
            (Some(_), _) => format!("{manager} test"),
            (None, _) if !has_tested_members(site) => return None,
            (None, "pnpm") => "pnpm --recursive test".to_owned(),
            (None, "bun") => "bun run --filter '*' test".to_owned(),
            (None, "yarn") if site.has(".yarnrc.yml") => "yarn workspaces foreach --all run test".to_owned(),
            // Yarn 1 fails for a member that has no such script.
            (None, _) => "npm test --workspaces --if-present".to_owned(),
        };
        TestCommand::shown_by(site, &[PackageJson::NAME, "pnpm-workspace.yaml"], &line)
    }

    fn may_have_unknown_tests(&self) -> bool {
        true
    }

    fn jobs(&self, site: Site, settings: &Settings, share: &Share) -> Jobs {
        let mut packages: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        let root = script_in(site, "").map(|_| "");
        for file in &share.chosen {
            let nearest = || paths::above(file).find(|folder| script_in(site, folder).is_some());
            match root.or_else(nearest) {
                Some(package) => packages.entry(package).or_default().push(file),
                None if settings.script.exists => packages.entry("").or_default().push(file),
                None => return Ok(Vec::new()),
            }
        }
        if share.chosen.is_empty() && root.is_some() {
            packages.insert("", Vec::new());
        }
        packages
            .into_iter()
            .map(|(package, chosen)| job(site, package, &Share { chosen, ..share.clone() }))
            .collect()
    }

    fn runtime(&self, _site: Site) -> Option<Runtime> {
        Runtime::of_program(programs::find(&["node"]))
    }
}

/// A member of a workspace has the manager of its top.
pub(super) fn manager_of(folder: &Path) -> &'static str {
    let top = gb_workspace::roots::repository(folder).unwrap_or_else(|| folder.to_owned());
    let shown_in = |folder: &Path| {
        let named = PackageJson::in_folder(folder)
            .and_then(|package| Some(package.value()["packageManager"].as_str()?.to_owned()));
        let declared = ["npm", "pnpm", "yarn", "bun"]
            .into_iter()
            .find(|name| named.as_deref().and_then(|named| named.split('@').next()) == Some(name));
        declared
            .or_else(|| MANAGERS.iter().find(|(_, file)| folder.join(file).exists()).map(|(name, _)| *name))
    };
    folder.ancestors().take_while(|above| above.starts_with(&top)).find_map(shown_in).unwrap_or("npm")
}

fn has_tested_members(site: Site) -> bool {
    let listed = manifests::yaml(&site.text("pnpm-workspace.yaml")).unwrap_or_default();
    let package = PackageJson::in_folder(site.folder).unwrap_or_default();
    let patterns = Vec::from_iter(package.workspaces().chain(manifests::strings(&listed["packages"])));
    let tree = (!patterns.is_empty())
        .then(|| gb_graph::open_tree(site.folder, &gb_graph::Origin::Disk, true).ok())
        .flatten();
    let is_member = manifests::is_member(patterns);
    tree.iter()
        .flat_map(super::members)
        .any(|member| is_member(&member) && script_in(site, &member).is_some())
}

fn script_in(site: Site, folder: &str) -> Option<String> {
    // `npm init` writes a script that only says so.
    let runs_nothing = |script: &str| {
        script.split(['&', ';']).all(|command| {
            ["", "echo", "exit", "true", ":"].contains(&command.split_whitespace().next().unwrap_or_default())
        })
    };
    PackageJson::in_folder(&site.folder.join(folder))?
        .script("test")
        .filter(|script| !runs_nothing(script))
        .map(String::from)
}

fn job(site: Site, package: &str, share: &Share) -> Result<Job, RunError> {
    let own = programs::find(&[manager_of(&site.folder.join(package))]);
    let manager = own.or_else(|| programs::find(&["npm"])).unwrap_or_else(|| "npm".into());
    let mut job = match share.experiment.and_then(|experiment| experiment.launch) {
        Some(launch) => again(launch, site, share),
        None => Job::new(
            &manager,
            if manager.file_stem().is_some_and(|name| name == "bun") { &["run", "test"] } else { &["test"] },
            &site.folder.join(package),
            ANY,
        ),
    };
    if share.experiment.is_some() {
        // Only what the script adds to these is written down.
        let inherited = std::env::vars_os()
            .map(|(name, value)| (name.to_string_lossy().into_owned(), value.to_string_lossy().into()));
        let inherited = serde_json::Value::Object(inherited.collect()).to_string();
        job.command.envs((inherited.len() < LONGEST_LIST).then_some(("GB_TESTS_INHERITED", inherited)));
    }
    let preload = job.add_recorder(RECORDER, site, share)?.join("preload.cjs");
    job.add_options("NODE_OPTIONS", &format!("--require {}", serde_json::json!(preload.to_string_lossy())));
    // gb may itself be run by a test.
    job.command
        .env_remove("GB_TESTS_INSIDE")
        .env_remove("NODE_TEST_CONTEXT")
        .env("npm_config_update_notifier", "false");
    if script_in(site, package).is_some_and(|script| WATCHERS.iter().any(|watcher| script.contains(watcher)))
    {
        job.command.env("CI", "true");
    }
    job.end_with_children();
    job.files = share.chosen.iter().copied().map(String::from).collect();
    Ok(job)
}

/// The runner alone, as the script started it before.
fn again(launch: &Launch, site: Site, share: &Share) -> Job {
    let words = Vec::from_iter(launch.words.iter().map(String::as_str));
    let mut job =
        Job::new(words.first().unwrap_or(&"node"), words.get(1..).unwrap_or_default(), &launch.folder, ANY);
    job.command.envs(launch.variables.iter().cloned());
    if words.last() == Some(&"--test") {
        job.command.args(share.chosen.iter().map(|file| site.folder.join(file)));
    }
    job
}
