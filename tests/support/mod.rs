//! A throwaway machine for end-to-end tests: its own home, history, cache and project.

// Each test binary uses its own part of this.
#![allow(dead_code)]

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub struct Sandbox {
    _folder: tempfile::TempDir,
    pub root: PathBuf,
    /// The working directory of every command. Its name has an accent and a space on purpose.
    pub project: PathBuf,
}

/// How a process ended and what it printed.
#[derive(Debug, PartialEq, Eq)]
pub struct Run {
    /// `None` when a signal ended it.
    pub code: Option<i32>,
    pub status: String,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let project = root.join("café shop");
        fs::create_dir(&project).unwrap();
        fs::create_dir(root.join("home")).unwrap();
        Self { _folder: folder, root, project }
    }

    /// A sandbox whose project holds these files.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self::new();
        for (path, content) in files {
            sandbox.write(path, content);
        }
        sandbox
    }

    pub fn history(&self) -> PathBuf {
        self.root.join("history")
    }

    pub fn cache(&self) -> PathBuf {
        self.root.join("cache")
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// A command that sees nothing of the real user but `PATH`.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.project)
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("HOME", self.root.join("home"))
            .env("LANG", "C.UTF-8")
            .env("GB_HOME", self.history())
            .env("GB_CACHE_DIR", self.cache())
            .env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    pub fn gb_command(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(assert_cmd::cargo::cargo_bin!("gb"));
        command.args(arguments);
        command
    }

    pub fn gb(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.gb_command(arguments))
    }

    /// Runs git in the project, and returns what it printed.
    pub fn git(&self, arguments: &[&str]) -> String {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
        let run = Run::of(self.command("git").args(identity).args(arguments));
        assert_eq!(run.code, Some(0), "git {arguments:?}: {run:?}");
        run.stdout.trim().to_owned()
    }

    /// Commits everything, making the repository if there is none, and returns the commit.
    #[track_caller]
    pub fn edit(&self, path: &str, from: &str, to: &str) {
        let text = std::fs::read_to_string(self.project.join(path)).unwrap();
        assert!(text.contains(from), "{path} lacks {from}");
        self.write(path, text.replace(from, to));
    }

    pub fn commit(&self, message: &str) -> String {
        if !self.project.join(".git").exists() {
            self.git(&["init", "--quiet", "--initial-branch=main"]);
        }
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message", message]);
        self.git(&["rev-parse", "HEAD"])
    }

    /// Exit code, stdout and stderr as one text for a snapshot, without this sandbox's paths.
    pub fn transcript(&self, run: &Run) -> String {
        let mut text = format!("{}\n{}", run.status, run.stdout);
        if !run.stderr.is_empty() {
            text = format!("{text}--- stderr\n{}", run.stderr);
        }
        text.replace(self.project.to_str().unwrap(), "[project]")
            .replace(self.root.to_str().unwrap(), "[sandbox]")
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}")).into()
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("not JSON ({error}): {self:?}"))
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code(),
            status: output.status.to_string(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}
