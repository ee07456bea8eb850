//! Arms a Python environment: a `.pth` line, and the package that it imports.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{env, fs, io};

use serde::{Deserialize, Serialize};

use crate::{Error, carried, find_program};

/// The name that 0.7 used, so that writing ours replaces its hook.
const PTH: &str = "galaxybrain.pth";
/// The `.pth` is a link to this line inside the package, so that it falls silent if the package is deleted.
const LINKED_LINE: &str = "import _galaxy_brain\n";
/// For where there are no links. Compiling it adds a hundredth to Python's start.
const GUARDED_LINE: &str = "import sys;exec('try:import _galaxy_brain\\nexcept Exception:0')\n";
const PACKAGE: &str = "_galaxy_brain";
/// Holds how many folders had to be made above the package, so that leaving removes them.
const FOLDERS_MADE: &str = "folders-made";

const DESCRIBE: &str = "import sys
sys.path[:] = filter(None, sys.path)
import json, os, site, sysconfig
print('\\n' + json.dumps(dict(
    executable=sys.executable, version=list(sys.version_info[:3]), purelib=sysconfig.get_path('purelib'),
    user_site=site.getusersitepackages() if site.ENABLE_USER_SITE else None,
    is_environment=sys.prefix != getattr(sys, 'base_prefix', sys.prefix)
        or os.path.isdir(os.path.join(sys.prefix, 'conda-meta')),
    is_cpython=hasattr(sys, 'implementation') and sys.implementation.name == 'cpython',
    is_free_threaded='free-threading' in sys.version)))";

/// Done now, because a start that has to compile is slower, and many cannot write their cache.
const COMPILE: &str = "import sys, compileall, py_compile
compileall.compile_dir(sys.argv[1], ddir=sys.argv[2], quiet=2, optimize=[0, 1, 2],
    invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)";

#[derive(Debug, Deserialize)]
pub struct Python {
    pub executable: PathBuf,
    version: [u32; 3],
    purelib: PathBuf,
    user_site: Option<PathBuf>,
    is_environment: bool,
    is_cpython: bool,
    is_free_threaded: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Off,
    On,
    /// Armed by another version of gb.
    Outdated,
    /// The hook is galaxy-brain 0.7's.
    Legacy,
}

impl Python {
    /// The interpreter that `chosen` names (a path, a command or an environment), else the active one.
    pub fn find(chosen: Option<&Path>) -> Result<Self, Error> {
        let active = env::var_os("VIRTUAL_ENV").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let program = match chosen.map(Path::to_owned).or(active) {
            Some(folder) if folder.is_dir() => {
                let inside = ["bin/python", "bin/python3", "Scripts/python.exe", "python.exe"]
                    .map(|it| folder.join(it));
                let found = inside.into_iter().find(|program| program.exists());
                found.ok_or_else(|| Error::Refused(format!("{} holds no Python", folder.display())))?
            }
            Some(program) => program,
            None => find_program(&["python3", "python"])
                .ok_or_else(|| Error::Refused("no Python is on PATH; name one with --python".to_owned()))?,
        };
        let output = run(Command::new(&program).args(["-B", "-c", DESCRIBE]).env("GB_DISABLE", "1"))?;
        let answer = String::from_utf8_lossy(&output.stdout);
        answer.lines().rev().find_map(|line| serde_json::from_str(line).ok()).ok_or_else(|| {
            Error::Refused(format!(
                "{} did not answer as a Python does: {}",
                program.display(),
                last_words(&output)
            ))
        })
    }

    pub fn version(&self) -> String {
        self.version.map(|part| part.to_string()).join(".")
    }

    /// A system's own Python is armed for this user alone.
    fn site(&self) -> &Path {
        self.user_site.as_deref().filter(|_| !self.is_environment).unwrap_or(&self.purelib)
    }

    /// The `.pth` that arms this Python, or the one that `arm` would write.
    pub fn pth(&self) -> PathBuf {
        let found =
            [self.site(), &self.purelib].map(|site| site.join(PTH)).into_iter().find(|pth| pth.exists());
        found.unwrap_or_else(|| self.site().join(PTH))
    }

    pub fn state(&self) -> State {
        let pth = self.pth();
        let package = pth.with_file_name(PACKAGE);
        match fs::read(&pth).map(|bytes| gb_workspace::encoding::text(&bytes).into_owned()) {
            Err(_) => State::Off,
            Ok(line) if !line.contains(PACKAGE) => State::Legacy,
            Ok(_) if !package.join("__init__.py").exists() => State::Off,
            Ok(line)
                if [LINKED_LINE, GUARDED_LINE].contains(&&*line)
                    && carried::are_in(carried::PYTHON, &package) =>
            {
                State::On
            }
            Ok(_) => State::Outdated,
        }
    }

    /// Whether the hook can run in it.
    pub fn check_version(&self) -> Result<(), Error> {
        // PyO3 does not build for 3.13's free-threading, which was an experiment.
        let oldest = if self.is_free_threaded { [3, 14, 0] } else { [3, 9, 0] };
        if self.version < oldest || !self.is_cpython {
            let (program, version) = (self.executable.display(), self.version());
            return Err(Error::Refused(format!(
                "{program} ({version}) cannot be armed: the hook needs CPython 3.9 or later, and 3.14 or later if it is free-threaded"
            )));
        }
        Ok(())
    }

    /// Installs the hook and proves it. If the proof fails, all is put back as it was.
    pub fn arm(&self) -> Result<(), Error> {
        self.check_version()?;
        let site = self.site();
        let (pth, package) = (site.join(PTH), site.join(PACKAGE));
        let missing = site.ancestors().take_while(|folder| !folder.exists()).count();
        let folders_made = missing.max(folders_made(site));
        fs::create_dir_all(site).map_err(Error::on("create", site))?;

        // Programs start meanwhile, so the package arrives whole and before the line that imports it.
        let staging = tempfile::tempdir_in(site).map_err(Error::on("write in", site))?;
        let (new, old) = (staging.path().join("new"), staging.path().join("old"));
        carried::write(carried::PYTHON, &new)?;
        fs::write(new.join(FOLDERS_MADE), folders_made.to_string()).map_err(Error::on("write in", site))?;
        run(Command::new(&self.executable)
            .args(["-I", "-B", "-c", COMPILE])
            .args([&new, &package])
            .env("GB_DISABLE", "1"))?;
        let (new_pth, old_pth) = (staging.path().join(PTH), staging.path().join("old.pth"));
        let _ = fs::rename(&pth, &old_pth);
        let _ = fs::rename(&package, &old);
        let installed = fs::rename(&new, &package)
            .and_then(|()| fs::write(package.join(PTH), LINKED_LINE))
            .and_then(|()| {
                gb_workspace::platform::link_file(&Path::new(PACKAGE).join(PTH), &new_pth)
                    .or_else(|_| fs::write(&new_pth, GUARDED_LINE))
            })
            .and_then(|()| fs::rename(&new_pth, &pth))
            .map_err(Error::on("write", &pth))
            .and_then(|()| if site == self.purelib { Ok(()) } else { remove_from(&self.purelib).map(drop) })
            .and_then(|()| self.prove());
        if installed.is_err() {
            let _ = fs::rename(&old_pth, &pth).or_else(|_| fs::remove_file(&pth));
            let _ = fs::remove_dir_all(&package);
            let _ = fs::rename(&old, &package);
            drop(staging);
            remove_empty(site, missing);
        }
        installed
    }

    /// Crashes a fresh interpreter into a throwaway history.
    fn prove(&self) -> Result<(), Error> {
        let history = tempfile::tempdir().map_err(Error::on("write in", &env::temp_dir()))?;
        let mut crash = Command::new(&self.executable);
        crash.args([
            "-B",
            "-c",
            "import _galaxy_brain; _galaxy_brain.load().native(); raise RuntimeError('a test of gb')",
        ]);
        crash.current_dir(history.path()).env("GB_HOME", history.path());
        let output = run(crash.env_remove("GB_DISABLE").env_remove("PYTHONINSPECT"))?;
        let index = fs::read_to_string(history.path().join(gb_core::store::INDEX)).unwrap_or_default();
        if index.contains("a test of gb") {
            return Ok(());
        }
        let (program, cause) = (self.executable.display(), last_words(&output));
        Err(Error::Refused(format!(
            "a test crash of {program} was not captured, so nothing was changed: {cause}"
        )))
    }

    /// Removes the hook, ours or 0.7's, and returns the `.pth` files that went.
    pub fn disarm(&self) -> Result<Vec<PathBuf>, Error> {
        let sites = [self.site(), &self.purelib];
        sites.into_iter().filter_map(|site| remove_from(site).transpose()).collect()
    }
}

fn remove_from(site: &Path) -> Result<Option<PathBuf>, Error> {
    let (pth, package) = (site.join(PTH), site.join(PACKAGE));
    let was_armed = pth.symlink_metadata().is_ok();
    let folders_made = folders_made(site);
    if was_armed {
        fs::remove_file(&pth).map_err(Error::on("remove", &pth))?;
    }
    if package.exists() {
        fs::remove_dir_all(&package).map_err(Error::on("remove", &package))?;
    }
    remove_empty(site, folders_made);
    Ok(was_armed.then_some(pth))
}

fn folders_made(site: &Path) -> usize {
    fs::read_to_string(site.join(PACKAGE).join(FOLDERS_MADE))
        .ok()
        .and_then(|count| count.parse().ok())
        .unwrap_or(0)
}

fn remove_empty(folder: &Path, levels: usize) {
    let _: io::Result<()> = folder.ancestors().take(levels).try_for_each(fs::remove_dir);
}

fn run(command: &mut Command) -> Result<Output, Error> {
    command.stdin(Stdio::null()).output().map_err(Error::on("run", Path::new(command.get_program())))
}

fn last_words(output: &Output) -> String {
    let stderr = String::from_utf8_lossy(&output.stderr);
    stderr.lines().next_back().map_or_else(|| output.status.to_string(), str::to_owned)
}
