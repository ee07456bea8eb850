//! The two files that other programs keep beside a worktree: its console, and its ladder of verdicts.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use gb_core::platform::read_regular_file;
use gb_core::redact::{Names, Redactor};
use serde::{Deserialize, Serialize};
use serde_json::Value;

const CONSOLE_LINES: usize = 40;
const CONSOLE_BYTES: u64 = 256 << 10;
const LADDER_BYTES: u64 = 8 << 20;
const RUNGS: usize = 4;

pub(super) struct Console {
    pub lines: Vec<String>,
    pub modified: Option<u64>,
}

/// The writer chooses what each value is, so they pass through as they are.
#[derive(Default, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default)]
pub struct Ladder {
    #[serde(alias = "veredicto")]
    pub verdict: Value,
    #[serde(alias = "motivo")]
    pub reason: Value,
    #[serde(alias = "ancla")]
    anchor: Value,
    #[serde(alias = "peldanos")]
    rungs: Vec<Rung>,
}

#[derive(Default, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default)]
struct Rung {
    n: Value,
    #[serde(alias = "veredicto")]
    verdict: Value,
    #[serde(alias = "motivo")]
    reason: Value,
}

pub(super) fn console(top: &Path) -> Option<Console> {
    let path = beside(top, ".consola.log");
    let skipped = path.metadata().ok().filter(|it| it.is_file())?.len().saturating_sub(CONSOLE_BYTES);
    let (mut file, mut bytes) = (File::open(&path).ok()?, Vec::new());
    file.seek(SeekFrom::Start(skipped))
        .and_then(|_| file.take(CONSOLE_BYTES).read_to_end(&mut bytes))
        .ok()?;
    let mut text = String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned();
    // An agent's console may echo a secret, and this report travels further than its log.
    Redactor::new(Names::from_environment()).redact_text(&mut text);
    let whole = text.lines().skip(usize::from(skipped > 0)).filter(|line| !line.trim().is_empty());
    let mut lines = Vec::from_iter(whole.map(|line| line.trim_end().to_owned()));
    Some(Console {
        lines: lines.split_off(lines.len().saturating_sub(CONSOLE_LINES)),
        modified: super::modified(&path),
    })
}

/// `None` too while the file is half written.
pub(super) fn ladder(top: &Path) -> Option<Ladder> {
    let bytes = read_regular_file(&beside(top, ".escalera.json"), LADDER_BYTES).ok()?;
    let mut ladder: Ladder = serde_json::from_str(&gb_workspace::encoding::text(&bytes)).ok()?;
    ladder.rungs.drain(..ladder.rungs.len().saturating_sub(RUNGS));
    if let Some(last) = ladder.rungs.last().filter(|_| ladder.verdict.is_null()) {
        (ladder.verdict, ladder.reason) = (last.verdict.clone(), last.reason.clone());
    }
    Some(ladder)
}

fn beside(top: &Path, ending: &str) -> PathBuf {
    let mut path = top.as_os_str().to_owned();
    path.push(ending);
    path.into()
}
