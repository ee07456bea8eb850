//! Runs a written test, and compares how it ends with the capture.

use std::fs;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use gb_core::record::Record;
use gb_workspace::programs;

use gb_core::source::SourceFile;
use gb_history::repro::{Repro, Runner};
use serde::Serialize;

use gb_history::today::line_today;

const PATIENCE: Duration = Duration::from_secs(120);
const TESTS_RUN: usize = 4;
const LINES_KEPT: usize = 25;
/// Takes the place of JUnit, which a program's class path seldom holds.
const JAVA_MAIN: &str =
    "public static void main(String[] words) throws Throwable { new ReproTest().METHOD(); System.exit(0); }";

#[derive(Serialize, schemars::JsonSchema)]
pub struct Check {
    pub outcome: Outcome,
    /// The end of what the runner printed, unless the test failed the same way.
    pub output: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// With the same type of error, through the same line.
    Same,
    Different,
    Passes,
}

#[derive(Debug, thiserror::Error)]
pub enum NotRun {
    #[error("{0} is not installed in this project")]
    NoRunner(&'static str),
    #[error("{program}: {cause}")]
    NotStarted { program: String, cause: io::Error },
    /// With what the compiler printed.
    #[error("{0}")]
    NotCompiled(String),
    #[error(transparent)]
    ClassPath(#[from] std::env::JoinPathsError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Runs the best of some tests, of which there is at least one, and says which that was.
pub fn check_best(tests: &[Repro], record: &Record) -> Result<(usize, Check), NotRun> {
    let first = check(&tests[0], record)?;
    // A caller's arguments may bring about what the function's own no longer do.
    let others = tests.iter().enumerate().take(TESTS_RUN).skip(1).filter(|(_, test)| test.gaps.is_empty());
    for (position, test) in others.take_while(|_| first.outcome != Outcome::Same) {
        let other = check(test, record)?;
        if other.outcome == Outcome::Same {
            return Ok((position, other));
        }
    }
    Ok((0, first))
}

fn check(test: &Repro, record: &Record) -> Result<Check, NotRun> {
    let cwd = record
        .process
        .cwd
        .as_deref()
        .map(Path::new)
        .filter(|it| it.is_dir())
        .or(test.source.parent())
        .unwrap_or(Path::new("."));
    let ran = match test.runner {
        Runner::Pytest => pytest(test, record, cwd),
        Runner::Vitest | Runner::Jest => javascript(test),
        Runner::Junit => java(test, record, cwd),
    };
    let (has_passed, output) = ran?;
    let exception = &record.failure.exception;
    let is_told = |place: &String| {
        output
            .match_indices(place)
            .any(|(at, _)| !output[at + place.len()..].starts_with(|it: char| it.is_ascii_digit()))
    };
    // A runner's excerpt may quote the test's own heading.
    let names_it =
        |line: &str| line.contains(&exception.type_name) && !line.contains("| // ") && !line.contains("|// ");
    let outcome = match () {
        _ if has_passed => Outcome::Passes,
        _ if output.lines().any(names_it) && places(record).iter().any(is_told) => Outcome::Same,
        _ => Outcome::Different,
    };
    let lines = Vec::from_iter(output.lines().filter(|_| outcome == Outcome::Different).map(str::to_owned));
    let mut output = lines[lines.len().saturating_sub(LINES_KEPT)..].to_vec();
    let mut redactor = gb_core::redact::Redactor::new(gb_core::redact::Names::from_environment());
    output.iter_mut().for_each(|line| _ = redactor.redact_text(line));
    Ok(Check { outcome, output })
}

/// The failing line in today's code, as each runner writes it.
fn places(record: &Record) -> Vec<String> {
    let place = || {
        let frame = record.failure.blamed_frame()?;
        let file = Path::new(frame.file.as_ref()?);
        let (name, line) =
            (file.file_name()?.to_string_lossy(), line_today(&SourceFile::read(file)?, frame)?);
        Some(vec![format!("{name}:{line}"), format!("{name}\", line {line}")])
    };
    place().unwrap_or_default()
}

/// Whether it succeeded, and what it printed. What fails in it is no new failure.
fn finish(command: &mut Command) -> Result<(bool, String), NotRun> {
    let program = command.get_program().to_string_lossy().into_owned();
    let mut wait = || {
        let mut log = tempfile::tempfile()?;
        let mut child = command
            .env("GB_DISABLE", "1")
            .env("NO_COLOR", "1")
            .stdin(Stdio::null())
            .stdout(log.try_clone()?)
            .stderr(log.try_clone()?)
            .spawn()?;
        let began = Instant::now();
        while child.try_wait()?.is_none() && began.elapsed() < PATIENCE {
            std::thread::sleep(Duration::from_millis(10));
        }
        let (status, mut printed) = (child.kill().and_then(|()| child.wait())?, Vec::new());
        log.rewind().and_then(|()| log.read_to_end(&mut printed))?;
        io::Result::Ok((status.success(), String::from_utf8_lossy(&printed).into_owned()))
    };
    wait().map_err(|cause| NotRun::NotStarted { program, cause })
}

fn pytest(test: &Repro, record: &Record, cwd: &Path) -> Result<(bool, String), NotRun> {
    let python = record
        .process
        .executable
        .as_ref()
        .map(PathBuf::from)
        .filter(|it| it.is_file())
        .or_else(|| programs::find(&["python3", "python"]));
    // The test is plain Python, so the program's own environment needs no pytest.
    let name = test
        .test
        .lines()
        .rev()
        .find_map(|line| line.strip_prefix("def ")?.strip_suffix(':'))
        .unwrap_or_default();
    let folder = tempfile::tempdir()?;
    let file = folder.path().join(test.file_name);
    fs::write(&file, format!("{}\n{name}\n", test.test))?;
    finish(Command::new(python.unwrap_or_else(|| "python".into())).arg("-B").arg(file).current_dir(cwd))
}

/// The test lies beside the function meanwhile, so that the project's own transforms apply to it.
fn javascript(test: &Repro) -> Result<(bool, String), NotRun> {
    let name = if test.runner == Runner::Jest { "jest" } else { "vitest" };
    let folders = || test.source.ancestors().skip(1);
    let runner = folders().find_map(|folder| programs::in_folder(&folder.join("node_modules/.bin"), name));
    let runner = runner.ok_or(NotRun::NoRunner(name))?;
    let package = folders()
        .find(|folder| folder.join("package.json").is_file())
        .or(folders().next())
        .unwrap_or(Path::new("."));
    let temporary = |suffix: &str, text: &str| {
        let file = tempfile::Builder::new()
            .prefix("gb-")
            .suffix(&format!("-{suffix}"))
            .tempfile_in(test.source.parent().unwrap_or(package));
        file.and_then(|file| fs::write(&file, text).map(|()| file))
    };
    let file = temporary(test.file_name, &test.test)?;
    let pattern = format!("**/{}", file.path().file_name().unwrap_or_default().to_string_lossy());
    let run = |words: &[&str]| finish(Command::new(&runner).args(words).current_dir(package));
    if test.runner == Runner::Jest {
        let folder = file.path().with_file_name("");
        let find =
            |by: &str, it: &str| run(&["--coverage=false", "--roots", &folder.to_string_lossy(), by, it]);
        let ran = find("--testMatch", &pattern)?;
        // A project that finds its tests in the one way is refused the other.
        return if ran.1.contains("cannot be used together") {
            find("--testRegex", &pattern[3..])
        } else {
            Ok(ran)
        };
    }
    let ran = run(&["run", "--coverage.enabled=false", &file.path().to_string_lossy()])?;
    if !ran.1.contains("No test files found") {
        return Ok(ran);
    }
    let settings =
        temporary("config.mjs", &format!("export default {{ test: {{ include: [{pattern:?}] }} }};"))?;
    run(&["run", "--root", ".", "--config", &settings.path().to_string_lossy()])
}

/// On the classes as they were built, with the function's own file compiled anew if it has changed.
fn java(test: &Repro, record: &Record, cwd: &Path) -> Result<(bool, String), NotRun> {
    let beside =
        |name: &str| programs::in_folder(Path::new(record.process.executable.as_ref()?).parent()?, name);
    let tool = |name: &str| Command::new(beside(name).unwrap_or_else(|| name.into()));
    let folder = tempfile::tempdir()?;
    let built = ["target/classes", "build/classes/java/main"]
        .map(|output| test.source.ancestors().map(move |it| it.join(output)));
    let recorded = std::env::split_paths(record.process.class_path.as_deref().unwrap_or_default());
    let entries = [folder.path().to_owned()]
        .into_iter()
        .chain(built.into_iter().flatten().filter(|it| it.is_dir()))
        .chain(recorded);
    let class_path = std::env::join_paths(entries)?;
    let method = test
        .test
        .lines()
        .find_map(|line| line.strip_prefix("    public void ")?.split('(').next())
        .unwrap_or_default();
    let lines = test.test.lines().map(|line| {
        if line.starts_with("    @org.junit.") {
            JAVA_MAIN.replace("METHOD", method)
        } else {
            line.to_owned()
        }
    });
    let file = folder.path().join(test.file_name);
    fs::write(&file, Vec::from_iter(lines).join("\n"))?;
    let hash = SourceFile::read(&test.source).map(|source| source.hash());
    let has_changed = record.failure.frames.iter().all(|frame| frame.file_hash != hash);
    let mut javac = tool("javac");
    javac
        .args(["-g", "-encoding", "UTF-8", "-cp"])
        .arg(&class_path)
        .arg("-d")
        .arg(folder.path())
        .arg(file)
        .args(has_changed.then_some(&test.source));
    match finish(javac.current_dir(cwd))? {
        (true, _) => finish(tool("java").arg("-cp").arg(class_path).arg("ReproTest").current_dir(cwd)),
        (false, complaint) => Err(NotRun::NotCompiled(complaint)),
    }
}
