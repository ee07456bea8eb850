//! The runner of each language, and how it is given files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use gb_syntax::Language::{self, *};

use super::RunError;
use super::job::Evidence::{self, NoneRan, Ran};
use super::job::Job;
use crate::paths;
use crate::suite::{JsCall, JsRunner, Suite};

/// Past this many bytes of file names a command line may not fit, and the whole suite runs.
const LONGEST_LIST: usize = 30_000;
const ANY: Evidence =
    NoneRan(r"^(# |ℹ )tests 0$|^0 passing|^No tests? (files )?found|^Ran 0 tests|no tests ran");
const MINITEST: Evidence = Ran(r"\b[1-9]\d* (runs|tests|examples?),");
const GRADLE: Evidence = Ran(r"^> Task \S*:\w*[tT]est( UP-TO-DATE| FROM-CACHE)?$");
const PHPUNIT: Evidence = NoneRan("No tests executed");
const DOTNET: Evidence = Ran(r"(?i)total( tests)?: +[1-9]");
const JVM: &[Language] = &[Java, Kotlin, Scala];
const RUBY_FILES: &str =
    "Dir['{test,spec}/**/{*_test,test_*,*_spec}.rb'].sort.each { |it| require \"./#{it}\" }";

/// The languages, the file that shows that the runner is in use, and its call. The first match wins.
const WHOLE_SUITES: &[(&[Language], &str, &[&str], Evidence)] = &[
    (&[Rust], "Cargo.toml", &["cargo", "test", "--workspace"], Ran(r"^test result: ok\. [1-9]")),
    (JVM, "pom.xml", &["mvn", "--batch-mode", "test"], Ran("Tests run: [1-9]")),
    (JVM, "gradlew", &["./gradlew", "test", "--console=plain"], GRADLE),
    (JVM, "build.gradle", &["gradle", "test", "--console=plain"], GRADLE),
    (JVM, "build.gradle.kts", &["gradle", "test", "--console=plain"], GRADLE),
    (JVM, "build.sbt", &["sbt", "test"], NoneRan("No tests (to run|were executed)")),
    (&[Elixir], "mix.exs", &["mix", "test"], NoneRan("no tests to run|^0 tests")),
    (&[Swift], "Package.swift", &["swift", "test"], Ran(r"(Executed|run with) [1-9]\d* test")),
    (&[Dart], "pubspec.yaml", &["dart", "test"], NoneRan("No tests (ran|were found)")),
    (&[Ruby], ".rspec", &["rspec"], MINITEST),
    (&[Ruby], "spec/spec_helper.rb", &["rspec"], MINITEST),
    (&[Ruby], "Rakefile", &["rake", "test"], MINITEST),
    (&[Ruby], "test", &["ruby", "-Ilib", "-Itest", "-e", RUBY_FILES], MINITEST),
    (&[Ruby], "spec", &["rspec"], MINITEST),
    (&[Php], "vendor/bin/phpunit", &["php", "vendor/bin/phpunit"], PHPUNIT),
    (&[Php], "composer.json", &["composer", "test"], PHPUNIT),
    (&[Php], "phpunit.xml", &["phpunit"], PHPUNIT),
    (&[Php], "phpunit.xml.dist", &["phpunit"], PHPUNIT),
    (&[Lua], ".busted", &["busted"], NoneRan("^0 successes / 0 failures")),
    (&[Lua], "spec", &["busted"], NoneRan("^0 successes / 0 failures")),
    (&[CSharp], "*.sln", &["dotnet", "test"], DOTNET),
    (&[CSharp], "*.csproj", &["dotnet", "test"], DOTNET),
];

/// Where tests run, and where the tools that run them are installed.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub folder: &'a Path,
    pub home: &'a Path,
}

impl Site<'_> {
    /// `files` is `None` for the whole suite.
    pub fn job(self, suite: &Suite, language: Language, files: Option<&[&str]>) -> Result<Job, RunError> {
        // Runners read these characters as a pattern or as a test's id.
        let is_plain = |path: &&str| !path.contains(['[', ']', '*', '?', '{', '(', ':']);
        let files = files.filter(|it| it.iter().all(is_plain) && it.concat().len() < LONGEST_LIST);
        let job = match language {
            Python => Some(self.python(suite, files)?),
            JavaScript => match suite.javascript.call.as_ref().zip(files) {
                Some((call, files)) => Some(self.javascript(call, files)),
                None => suite.javascript.has_script.then(|| Job::new("npm", &["test"], self.folder, ANY)),
            },
            Go => self.has("go.mod").then(|| self.go(suite, files)),
            _ => self.whole(language),
        };
        job.or_else(|| self.make()).ok_or_else(|| {
            RunError::no_runner(format!(
                "no test runner is known for the {} tests of this project",
                language.id()
            ))
        })
    }

    pub fn make(self) -> Option<Job> {
        let rules = fs::read_to_string(self.folder.join("Makefile")).ok()?;
        rules.lines().any(|it| it.starts_with("test:")).then(|| Job::new("make", &["test"], self.folder, ANY))
    }

    pub fn whole(self, language: Language) -> Option<Job> {
        let (_, _, call, evidence) =
            WHOLE_SUITES.iter().find(|it| it.0.contains(&language) && self.has(it.1))?;
        let bundled = if language == Ruby && self.has("Gemfile") { &["bundle", "exec"][..] } else { &[] };
        let call = [bundled, call].concat();
        Some(Job::new(call[0], &call[1..], self.folder, *evidence))
    }

    fn has(self, marker: &str) -> bool {
        let Some(ending) = marker.strip_prefix('*') else { return self.folder.join(marker).exists() };
        let mut entries = fs::read_dir(self.folder).into_iter().flatten().flatten();
        entries.any(|it| it.file_name().to_string_lossy().ends_with(ending))
    }

    fn python(self, suite: &Suite, files: Option<&[&str]>) -> Result<Job, RunError> {
        let tests: Vec<&str> =
            suite.tests.iter().filter(|it| it.language == Python).map(|it| &*it.path).collect();
        let mut job = if suite.python.uses_pytest {
            let mut job = self.pytest()?;
            job.command.args(files.unwrap_or_default().iter().map(|it| format!("./{it}")));
            job
        } else {
            // Named one by one, because discovery passes over a folder that is not a package.
            let files = files.unwrap_or(&tests);
            let mut job = Job::new(self.interpreter(), &["-m", "unittest", "--"], self.folder, ANY);
            job.command.args(files);
            job
        };
        if self.folder != self.home {
            // An editable install would otherwise lead back to the user's own tree.
            job.search_first(&[self.folder.join("src"), self.folder.to_owned()]);
        }
        Ok(job)
    }

    pub fn pytest(self) -> Result<Job, RunError> {
        let python = self.interpreter();
        let probe = ["-c", "import importlib.util as it; raise SystemExit(not it.find_spec('pytest'))"];
        let has_module =
            Command::new(&python).args(probe).stderr(Stdio::null()).status().is_ok_and(|it| it.success());
        if has_module {
            return Ok(Job::new(python, &["-m", "pytest", "-q"], self.folder, ANY));
        }
        let program = on_path("pytest");
        let program = program.ok_or_else(|| {
            RunError::no_runner(format!("pytest is not installed for {}", python.display()))
        })?;
        Ok(Job::new(program, &["-q"], self.folder, ANY))
    }

    fn interpreter(self) -> PathBuf {
        let environments =
            env::var_os("VIRTUAL_ENV").map(PathBuf::from).into_iter().chain([self.home.join(".venv")]);
        let mut programs = environments.flat_map(|it| [it.join("bin/python"), it.join("Scripts/python.exe")]);
        programs.find(|it| it.is_file()).or_else(|| on_path("python3")).unwrap_or_else(|| "python".into())
    }

    fn javascript(self, call: &JsCall, files: &[&str]) -> Job {
        let installed = |name: &str| {
            let mut places = self.home.ancestors().map(|it| it.join("node_modules/.bin").join(name));
            places.find(|it| it.exists()).unwrap_or_else(|| name.into())
        };
        let mut job = match call.runner {
            JsRunner::Jest => Job::new(installed("jest"), &["--runTestsByPath"], self.folder, ANY),
            JsRunner::Vitest => Job::new(installed("vitest"), &["run"], self.folder, ANY),
            JsRunner::Node => Job::new("node", &[], self.folder, ANY),
        };
        let files = files.iter().map(|it| self.folder.join(it));
        job.command.envs(call.variables.iter().cloned());
        // node takes options only before files; the others may read a file as an option's value.
        match call.runner {
            JsRunner::Node => job.command.args(&call.options).args(files),
            _ => job.command.args(files).args(&call.options),
        };
        job
    }

    fn go(self, suite: &Suite, files: Option<&[&str]>) -> Job {
        let mut job = Job::new("go", &["test"], self.folder, Ran(r"^ok\s[^\[]*$"));
        let packages = |files: &[&str]| files.iter().map(|it| format!("./{}", paths::folder(it))).collect();
        // `./...` stops at another module. Named, its packages run in a workspace, and fail aloud outside one.
        let is_nested = |path: &&str| {
            Path::new(path)
                .ancestors()
                .any(|it| it != Path::new("") && self.folder.join(it).join("go.mod").exists())
        };
        let tests = suite.tests.iter().filter(|it| it.language == Go).map(|it| &*it.path);
        let nested: BTreeSet<String> = packages(&tests.filter(is_nested).collect::<Vec<_>>());
        job.command
            .args(files.map_or_else(|| nested.into_iter().chain(["./...".to_owned()]).collect(), packages));
        job
    }
}

fn on_path(name: &str) -> Option<PathBuf> {
    let name = format!("{name}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH")?).map(|it| it.join(&name)).find(|it| it.is_file())
}
