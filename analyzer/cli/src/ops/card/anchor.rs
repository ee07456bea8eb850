//! The end of a card: the failing symbol in today's code, and who calls it.

use std::path::{Path, PathBuf};

use gb_core::record::{Frame, Record, own_frames};
use gb_core::settings::localised;
use gb_core::source::SourceFile;
use gb_graph::LoadOptions;
use gb_syntax::Language;
use serde::Serialize;

use crate::history::{short_commit, within};
use crate::ops::calls::Anchor;
use crate::text::{DIM, Text, WARN};

const CALLERS_SHOWN: usize = 6;

#[derive(Serialize, schemars::JsonSchema)]
pub struct InCode {
    file: String,
    file_state: FileState,
    /// The commit that was checked out at the failure.
    commit: Option<String>,
    /// Where the failing line stands today.
    line: Option<u32>,
    #[serde(flatten)]
    anchor: Option<Anchor>,
    #[serde(skip)]
    path: PathBuf,
}

#[derive(Serialize, PartialEq, Clone, Copy, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
enum FileState {
    Same,
    Changed,
    Gone,
}

impl InCode {
    pub fn of(record: &Record) -> Option<Self> {
        let blamed = record.failure.blamed_frame().filter(|frame| !frame.is_library)?;
        // A template's file has no symbols, and the code that rendered it has.
        let is_code = |frame: &&Frame| frame.file.as_deref().and_then(Language::of_path).is_some();
        let is_template = |frame: &Frame| {
            frame.file.as_deref().is_some_and(|it| Path::new(it).extension().is_some()) && !is_code(&frame)
        };
        let renderer = own_frames(&record.failure.frames).find(is_code).filter(|_| is_template(blamed));
        let frame = renderer.unwrap_or(blamed);
        let named = frame.file.as_deref().filter(|_| frame.is_in_a_file())?;
        let project = record.process.project.as_deref();
        // A runtime that names only the file, or a path of the machine that built it.
        let file = Path::new(project.or(record.process.cwd.as_deref()).unwrap_or(".")).join(named);
        let source = SourceFile::read(&file);
        if source.is_none() && frame.source.is_empty() {
            return None;
        }
        let file_state = match &source {
            None => FileState::Gone,
            Some(source) if has_changed(source, frame, &file, &record.ts) => FileState::Changed,
            Some(_) => FileState::Same,
        };
        let line = match file_state {
            FileState::Same => frame.line,
            _ => source.as_ref().and_then(|source| line_today(source, frame)),
        };
        let root = project
            .map(PathBuf::from)
            .filter(|root| file.starts_with(root))
            .or_else(|| root_without_git(&file));
        let anchor = root.zip(line).and_then(|(root, line)| {
            [false, true].into_iter().find_map(|include_nested| {
                let options = LoadOptions { include_nested, ..LoadOptions::default() };
                Anchor::at(&root, options, &file, line)
            })
        });
        Some(Self {
            file: within(named, project).to_owned(),
            file_state,
            commit: record.process.commit.clone(),
            line,
            anchor,
            path: file,
        })
    }

    pub fn place(&self) -> Option<(&Path, u32)> {
        Some((&self.path, self.line?))
    }

    pub fn text(&self, out: &mut Text) {
        if self.file_state != FileState::Same {
            let what = match self.file_state {
                FileState::Gone => localised("is no longer there", "ya no existe"),
                _ => localised("has changed since the failure", "ha cambiado desde el fallo"),
            };
            out.end().styled(WARN, format!("{} {what}", self.file));
            if let Some(commit) = &self.commit {
                out.styled(
                    WARN,
                    format!(
                        "; {} {}",
                        localised("it failed at commit", "falló en el commit"),
                        short_commit(commit)
                    ),
                );
            }
            out.end();
        }
        if let Some(anchor) = &self.anchor {
            out.end().styled(DIM, localised("In today's code", "En el código de hoy")).end();
            anchor.text(CALLERS_SHOWN, out);
            write_tests(anchor, out);
        }
    }
}

fn write_tests(Anchor { tests, tests_are_nearest, .. }: &Anchor, out: &mut Text) {
    if tests.is_empty() {
        out.styled(WARN, localised("no test is seen to reach it", "no se ve ningún test que llegue a él"))
            .end();
        return;
    }
    let heading = match tests_are_nearest {
        true => localised("nearest tests that reach it", "tests más cercanos que llegan a él"),
        false => localised("reached by tests", "tests que llegan a él"),
    };
    out.line(format!("{heading} ({})", tests.len()));
    for test in tests.iter().take(CALLERS_SHOWN) {
        out.push("  ").line(test);
    }
    if tests.len() > CALLERS_SHOWN {
        out.styled(DIM, format!("  +{} {}", tests.len() - CALLERS_SHOWN, localised("more", "más"))).end();
    }
}

/// 0.7 kept no hash, so its captures go by their lines and by the file's time.
fn has_changed(source: &SourceFile, frame: &Frame, file: &Path, ts: &str) -> bool {
    if let Some(hash) = &frame.file_hash {
        return *hash != source.hash();
    }
    let modified = file
        .metadata()
        .and_then(|it| it.modified())
        .ok()
        .and_then(|time| jiff::Timestamp::try_from(time).ok());
    let is_newer = modified
        .zip(gb_history::time_of(ts))
        .is_some_and(|(modified, failed)| modified.as_second() > failed.as_second());
    let today: Vec<&str> = source.lines().collect();
    let differs = |line: &gb_core::record::SourceLine| {
        !today.get((line.n as usize).wrapping_sub(1)).is_some_and(|it| reads_as(it, &line.text))
    };
    if frame.source.is_empty() { is_newer } else { frame.source.iter().any(differs) }
}

/// The failing line where it has moved to. If it was edited, the line that defines its function.
pub fn line_today(source: &SourceFile, frame: &Frame) -> Option<u32> {
    let then = frame.line?;
    let nearest = |is_it: &dyn Fn(&str) -> bool| {
        let numbered = (1u32..).zip(source.lines());
        numbered
            .filter(|(_, text)| is_it(text))
            .map(|(number, _)| number)
            .min_by_key(|number| number.abs_diff(then))
    };
    let name = frame.function.as_deref().unwrap_or_default().rsplit(['.', ':']).next()?;
    let opens = |text: &str| {
        let words: Vec<_> =
            text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty()).collect();
        words.windows(2).any(|pair| {
            pair[1] == name && ["def", "defp", "fn", "fun", "func", "function"].contains(&pair[0])
        })
    };
    let failing = frame.failing_line().filter(|line| !line.trim().is_empty());
    let neighbours = frame.source.iter().filter(|line| line.n < then && line.text.trim().len() > 8).rev();
    (failing.and_then(|failing| nearest(&|text| reads_as(text, failing))))
        .or_else(|| nearest(&opens))
        .or_else(|| neighbours.into_iter().find_map(|line| nearest(&|text| reads_as(text, &line.text))))
        .or(frame.source.is_empty().then_some(then))
}

/// Whether a line of the file is the stored one, which may have been redacted or cut.
fn reads_as(text: &str, stored: &str) -> bool {
    match stored.split_once("<redact").or(stored.split_once('…')) {
        Some((opening, _)) => text.trim().starts_with(opening.trim()),
        None => text.trim() == stored.trim(),
    }
}

/// Outside a repository: the folder of a manifest, else the file's own, unless everything is kept there.
fn root_without_git(file: &Path) -> Option<PathBuf> {
    let is_shared = |folder: &Path| {
        folder.parent().is_none()
            || folder == std::env::temp_dir()
            || Some(folder) == std::env::home_dir().as_deref()
    };
    let mut folders = file.ancestors().skip(1).take_while(|folder| !is_shared(folder)).peekable();
    let own = *folders.peek()?;
    Some(folders.find(|folder| gb_graph::has_manifest(folder)).unwrap_or(own).to_owned())
}
