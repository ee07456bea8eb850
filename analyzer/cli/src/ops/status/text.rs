//! The text of `gb status`.

use gb_arming::frameworks::Coverage;
use gb_arming::python::State;
use gb_history::within;
use gb_query::status::coverage::Trial;
use gb_query::status::{FrameworkStatus, Overview, RuntimeStatus};

use crate::age::ago;
use crate::catalogue::translate;
use crate::text::{BAD, BOLD, DIM, GOOD, Text, WARN};
use crate::views::captures::stage_name;

pub fn write_overview(overview: &Overview, out: &mut Text) {
    out.styled(BOLD, format!("galaxy-brain {}", overview.version)).end();
    if overview.disabled {
        out.styled(WARN, tr!("GB_DISABLE is set: nothing is captured")).end();
    }
    write_python(overview, out.end());
    overview.runtimes.iter().for_each(|runtime| write_runtime(runtime, overview.project.is_some(), out));
    write_history(overview, out.end());
}

fn write_python(overview: &Overview, out: &mut Text) {
    let Some(python) = &overview.python else {
        label(out, "python").line(overview.python_error.as_deref().unwrap_or_default());
        return;
    };
    let (style, state) = match python.state {
        State::On => (GOOD, tr!("on")),
        State::Off => (WARN, tr!("off; `gb on` arms it")),
        State::Outdated => (GOOD, tr!("on, by another gb; `gb on` updates it")),
        State::Legacy => (WARN, tr!("0.7's hook; `gb on` replaces it")),
    };
    label(out, "python").styled(style, state).end();
    label(out, "").line(format!("{} ({})", python.interpreter.display(), python.version));
    label(out, "").styled(DIM, python.pth.display()).end();
}

fn write_history(overview: &Overview, out: &mut Text) {
    label(out, tr!("history")).line(overview.history.display());
    let project = overview.project.as_ref().and_then(|project| project.to_str());
    label(out, tr!("project")).line(project.unwrap_or(tr!("all")));
    let last = overview.last_capture.as_ref().map(|entry| {
        let place = within(entry.place.as_deref().unwrap_or("?"), project);
        format!("{} · {place} · {} · {}", entry.type_name, ago(&entry.ts), entry.id)
    });
    label(out, tr!("last")).line(last.as_deref().unwrap_or(tr!("none")));
    label(out, tr!("captures")).line(overview.captures);
    let stages: Vec<_> =
        overview.failures.iter().map(|(stage, count)| format!("{count} {}", stage_name(*stage))).collect();
    label(out, tr!("failures")).line(stages.join(", "));
    let usage: Vec<_> =
        overview.usage_last_7_days.iter().map(|(command, count)| format!("{command} {count}")).collect();
    label(out, tr!("7 days")).line(usage.join(", "));
}

/// Python's own state is told apart, with its interpreter.
fn write_runtime(runtime: &RuntimeStatus, in_project: bool, out: &mut Text) {
    let is_relevant = if in_project {
        !runtime.languages.is_empty() || !runtime.frameworks.is_empty()
    } else {
        runtime.installed
    };
    if runtime.id != "python" && (is_relevant || (runtime.armed && runtime.installed)) {
        match runtime.armed {
            true => label(out, runtime.id).styled(GOOD, tr!("on")),
            false => label(out, runtime.id)
                .styled(WARN, format!("{}: {}", tr!("off; arm it with"), runtime.arm_with)),
        };
        out.line(if runtime.languages.is_empty() {
            String::new()
        } else {
            format!("  ({})", runtime.languages.join(", "))
        });
    }
    write_frameworks(&runtime.frameworks, out);
    for limit in runtime.limits.iter().filter(|_| is_relevant) {
        label(out, "").styled(DIM, translate(limit)).end();
    }
}

fn write_frameworks(frameworks: &[FrameworkStatus], out: &mut Text) {
    for alike in frameworks.chunk_by(|one, other| (one.coverage, one.gap) == (other.coverage, other.gap)) {
        let (style, word) = match alike[0].coverage {
            Coverage::Covered => (GOOD, tr!("covered")),
            Coverage::Partly => (WARN, tr!("partly covered")),
            Coverage::NotCovered => (WARN, tr!("not covered")),
        };
        let names = Vec::from_iter(alike.iter().map(|it| it.name)).join(", ");
        label(out, "").styled(style, word).push(format!(": {names}"));
        out.line(alike[0].gap.map(|gap| format!(" ({})", translate(gap))).unwrap_or_default());
    }
}

pub fn write_trials(trials: &[Trial], out: &mut Text) {
    for trial in trials {
        let outcome = match trial.observed {
            Some(true) => tr!("recorded"),
            Some(false) => tr!("not recorded"),
            None => tr!("not run"),
        };
        let (style, verdict) = match (trial.ok, trial.observed) {
            (false, _) => (BAD, "FAIL"),
            (true, None) => (DIM, "-"),
            (true, Some(_)) => (GOOD, "ok"),
        };
        out.styled(style, format!("{verdict:<5}"))
            .push(format!("{:<8}{:<24}{outcome}", trial.runtime, trial.case));
        out.line(if trial.detail.is_empty() { String::new() } else { format!(": {}", trial.detail) });
    }
}

fn label<'a>(out: &'a mut Text, name: &str) -> &'a mut Text {
    out.styled(BOLD, format!("{name:<10}"))
}
