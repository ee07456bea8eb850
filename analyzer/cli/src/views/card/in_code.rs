//! The end of a card: the failing symbol in today's code, and who calls it.

use gb_query::calls::Anchor;
use gb_query::card::{FileState, InCode};

use crate::text::{DIM, Text, WARN};
use crate::views::calls::{write_callers, write_card};
use crate::views::captures::short_commit;

const CALLERS_SHOWN: usize = 6;

pub fn write(code: &InCode, out: &mut Text) {
    if code.file_state != FileState::Same {
        let what = match code.file_state {
            FileState::Gone => tr!("is no longer there"),
            _ => tr!("has changed since the failure"),
        };
        out.end().styled(WARN, format!("{} {what}", code.file));
        if let Some(commit) = &code.commit {
            out.styled(WARN, format!("; {} {}", tr!("it failed at commit"), short_commit(commit)));
        }
        out.end();
    }
    if let Some(anchor) = &code.anchor {
        out.end().styled(DIM, tr!("In today's code")).end();
        write_card(&anchor.symbol, out);
        write_callers(&anchor.callers, &anchor.possible_callers, CALLERS_SHOWN, out);
        write_tests(anchor, out);
    }
}

fn write_tests(Anchor { tests, tests_are_nearest, .. }: &Anchor, out: &mut Text) {
    if tests.is_empty() {
        out.styled(WARN, tr!("no test is seen to reach it")).end();
        return;
    }
    let heading = match tests_are_nearest {
        true => tr!("nearest tests that reach it"),
        false => tr!("reached by tests"),
    };
    out.line(format!("{heading} ({})", tests.len()));
    for test in tests.iter().take(CALLERS_SHOWN) {
        out.push("  ").line(test);
    }
    if tests.len() > CALLERS_SHOWN {
        out.styled(DIM, format!("  +{} {}", tests.len() - CALLERS_SHOWN, tr!("more"))).end();
    }
}
