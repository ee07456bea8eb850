//! The words for captures and their stages.

use gb_history::{Scope, Stage};

/// `2 captures`
pub fn captures(number: usize) -> String {
    let (one, many) = (tr!("capture"), tr!("captures"));
    crate::text::count(number, one, many)
}

pub fn short_commit(commit: &str) -> &str {
    gb_core::text::prefix(commit, 7)
}

pub fn nothing_captured(scope: &Scope) -> &'static str {
    match scope.project {
        Some(_) => tr!(
            "no capture in this project; --all looks in every project, and `gb status` says what is armed"
        ),
        None => tr!("no capture yet; `gb status` says what is armed"),
    }
}

pub fn stage_name(stage: Stage) -> &'static str {
    match stage {
        Stage::Captured => tr!("captured"),
        Stage::Read => tr!("read"),
        Stage::Quiet => tr!("quiet"),
        Stage::Back => tr!("back"),
        Stage::Dismissed => tr!("dismissed"),
    }
}
