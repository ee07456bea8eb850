//! `gb delta`

use gb_change::signals::delta;
use gb_query::change::{self, Errors, Subject};
use serde::Serialize;

use crate::arguments::ChangeArgs;
use crate::catalogue::Localised;
use crate::failure::Failure;
use crate::operation::{Format, Operation, Report, Tool};
use crate::text::{BOLD, DIM, NAME, Text, count};
use gb_query::renames::Rename;

/// Show the classic errors that a change introduced; never blocks
#[derive(clap::Args)]
pub struct Delta {
    #[command(flatten)]
    change: ChangeArgs,
    /// One line, or nothing when the change is clean
    #[arg(long)]
    brief: bool,
}

#[derive(Serialize, schemars::JsonSchema)]
pub struct DeltaReport {
    #[serde(flatten)]
    subject: Subject,
    #[serde(flatten)]
    errors: Errors,
    #[serde(skip)]
    brief: bool,
}

impl Operation for Delta {
    const NAME: &'static str = "delta";
    const TOOL: Option<Tool> = Some(Tool::taking(&["range", "path", "staged", "worktree", "brief"]));
    type Report = DeltaReport;

    fn run(&self) -> Result<DeltaReport, Failure> {
        let (subject, errors) = change::delta(&self.change.path, &self.change.scope());
        Ok(DeltaReport { subject, errors, brief: self.brief })
    }
}

impl DeltaReport {
    /// Each title that has findings, with their places and texts.
    fn sections(&self) -> Vec<(&'static str, Vec<(String, String)>)> {
        let row = |file: &str, line: u32, text: String| (format!("{file}:{line}"), text);
        let remarks =
            |all: &[delta::Remark]| all.iter().map(|it| row(&it.file, it.line, it.what.clone())).collect();
        let found = &self.errors.found;
        let grown = found.grown.iter().map(|it| {
            row(&it.file, it.line, format!("{} gained {} lines, and has {}", it.name, it.grew, it.now))
        });
        let types = found.changed_return_types.iter().map(|it| {
            let note = if it.nullable { ", which may be absent" } else { "" };
            row(&it.file, it.line, format!("{}: {} became {}{note}", it.name, it.old, it.new))
        });
        let mut sections: Vec<(_, Vec<_>)> = vec![
            ("silenced errors", remarks(&found.silenced)),
            ("broad handlers", remarks(&found.broad_handlers)),
            ("removed guards", remarks(&found.removed_guards)),
            ("changed return types", types.collect()),
            ("unfinished work", remarks(&found.unfinished)),
            ("long growth", grown.collect()),
        ];
        sections.retain(|(_, rows)| !rows.is_empty());
        sections
    }
}

impl Report for DeltaReport {
    const RENAMES: &'static [Rename] = &[
        Rename::Key("files", "ficheros"),
        Rename::Key("untracked", "untracked_py"),
        Rename::Key("silenced", "silencios"),
        Rename::Key("broad_handlers", "amplios"),
        Rename::Key("unfinished", "pendientes"),
        Rename::Key("grown", "crecidos"),
        Rename::Key("changed_return_types", "tipos_cambiados"),
        Rename::Key("removed_guards", "guardas_eliminadas"),
    ];

    fn text(&self, out: &mut Text) {
        let sections = self.sections();
        if self.subject.range_error.is_some() || self.brief && sections.is_empty() {
            return;
        }
        let range = &self.subject.range;
        if self.brief {
            let counts = sections.iter().map(|(title, rows)| format!("{title}: {}", rows.len()));
            out.line(format!("delta {range}: {}", Vec::from_iter(counts).join(", ")));
            return;
        }
        let verdict = if sections.is_empty() { ", nothing to report" } else { "" };
        out.line(format!(
            "delta {range}: {}{verdict}",
            count(self.errors.files, "source file", "source files")
        ));
        for (title, rows) in sections {
            out.end().styled(BOLD, title).end();
            for (place, text) in rows {
                out.push("  ").styled(NAME, place).push("  ").line(text);
            }
        }
        self.errors.not_covered.iter().for_each(|gap| _ = out.styled(DIM, gap.localised()).end());
    }

    fn exit_code(&self, _format: Format) -> u8 {
        self.subject.range_error.is_some().into()
    }

    fn notices(&self) -> Vec<String> {
        self.subject.range_error.iter().map(Localised::localised).collect()
    }
}
