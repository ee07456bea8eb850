//! Has `go run` and `go test` build the project's own packages so that their values can be read.

use std::fs;
use std::path::{Path, PathBuf};

use gb_core::debug;
use libc::pid_t;

use super::ptrace;

/// With one of these the user has chosen how to build, keeps the binary, or measures it.
const THEIR_CHOICE: [&str; 9] =
    ["gcflags", "ldflags", "c", "o", "bench", "fuzz", "cpuprofile", "memprofile", "pgo"];

/// For a `go` command that is stopped with its program just loaded. Its arguments change and not its
/// environment, which the program and every other build would inherit.
pub fn add(pid: pid_t, argv: &[String], cwd: &Path) -> Option<()> {
    let environment = String::from_utf8_lossy(&fs::read(format!("/proc/{pid}/environ")).ok()?).into_owned();
    let variable =
        |name: &str| environment.split('\0').find_map(|entry| entry.strip_prefix(name)?.strip_prefix('='));
    let settings = variable("GOENV").map(PathBuf::from).or_else(|| {
        let folder = variable("XDG_CONFIG_HOME").map(PathBuf::from);
        Some(folder.or_else(|| Some(Path::new(variable("HOME")?).join(".config")))?.join("go/env"))
    });
    let settings = settings.and_then(|file| fs::read_to_string(file).ok()).unwrap_or_default();
    let standing = variable("GOFLAGS").or(settings.lines().find_map(|line| line.strip_prefix("GOFLAGS=")));
    let (position, words) =
        flags(argv, standing.unwrap_or_default(), cwd).filter(|_| variable("GB_LOCALS") != Some("0"))?;
    debug!(
        "runner",
        "process {pid}, go {}, builds the project with debug data and no optimisation",
        argv[position - 1]
    );
    ptrace::insert_arguments(pid, position, &words)
}

/// The words to add, and where.
fn flags(argv: &[String], standing: &str, cwd: &Path) -> Option<(usize, Vec<String>)> {
    // `-C folder` must come first, before the command or after it.
    let words = Vec::from_iter(argv.iter().map(String::as_str));
    let (position, folder) = match words[..] {
        [_, "-C", folder, "run" | "test", ..] | [_, "run" | "test", "-C", folder, ..] => (4, folder),
        [_, "run" | "test", next, ..] if next.starts_with("-C=") => (3, &next[3..]),
        [_, "run" | "test", ..] => (2, "."),
        _ => return None,
    };
    let is_a_test = words[..position].contains(&"test");
    // After the package of `go run`, the words are the program's.
    let is_a_package = |word: &&&str| !word.starts_with('-') && word.contains(['.', '/']);
    let package = words[position..].iter().position(|word| is_a_package(&word)).filter(|_| !is_a_test);
    let given = &words[position..package.map_or(words.len(), |at| position + at + 1)];
    let is_their_choice = |word: &str| {
        let name =
            word.trim_start_matches(['"', '\'']).strip_prefix('-').map(|it| it.trim_start_matches('-'));
        name.and_then(|it| it.trim_start_matches("test.").split('=').next())
            .is_some_and(|it| THEIR_CHOICE.contains(&it))
    };
    let is_installed = !is_a_test && given.last().is_some_and(|package| package.contains('@'));
    (!is_installed && !given.iter().copied().chain(standing.split(' ')).any(is_their_choice)).then_some(())?;
    let folder = gb_core::platform::real_path(&cwd.join(folder));
    let levels = |file| folder.ancestors().position(|folder| folder.join(file).is_file());
    let top = levels("go.work").or(levels("go.mod")).unwrap_or(0);
    let patterns = [format!("./{}...", "../".repeat(top)), "command-line-arguments".to_owned()];
    let compiler = patterns.into_iter().map(|pattern| format!("-gcflags={pattern}=-N -l -dwarf"));
    Some((position, compiler.chain(["-ldflags=-s=false -w=false".to_owned()]).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_choice_of_the_users_stands() {
        let position = |command: &str, standing| {
            flags(&Vec::from_iter(command.split(' ').map(str::to_owned)), standing, Path::new("/"))
                .map(|it| it.0)
        };
        assert_eq!(position("go run -race . -o out", "-mod=mod"), Some(2));
        assert_eq!(position("go test -C shop ./... -run Total", ""), Some(4));
        for command in [
            "go build", "go test ./... -bench=.", "go test -c", "go run --ldflags -X=a=b .",
            "go run a.io/b@v1",
        ] {
            assert_eq!(position(command, ""), None, "{command}");
        }
        assert_eq!(position("go test", "'-gcflags=-m -l'"), None);
    }
}
