//! `gb tests`: the test files that a change can affect, why, and their verdict.

mod text;

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::catalogue::Localised;
use gb_testing::learn::Disuse;
use gb_testing::run::{self, Outcome, Run, Union};
use gb_testing::selection::{Doubt, Reason, Selection, Step};
use serde::Serialize;

use crate::arguments::ChangeArgs;
use crate::failure::Failure;
use crate::operation::{Format, Operation, Report, Tool};
use crate::text::Text;
use gb_query::renames::Rename;

/// List the test files that a change can affect, and run them
#[derive(clap::Args)]
pub struct Tests {
    #[command(flatten)]
    change: ChangeArgs,
    /// Print one line
    #[arg(long)]
    brief: bool,
    /// Show the chain from the change to this test file
    #[arg(long, value_name = "FILE")]
    why: Option<PathBuf>,
    /// Run the selection, and exit with the runner's status
    #[arg(long)]
    run: bool,
    /// Run in a throwaway checkout of HEAD with the changes to tracked files
    #[arg(long, requires = "run")]
    isolated: bool,
    /// Run each worktree's uncommitted changes apart, then all together
    #[arg(long, requires = "run", conflicts_with_all = ["range", "staged", "why"])]
    union: bool,
    /// Run the Python suite once, and keep which test files run which functions
    #[arg(long, conflicts_with_all = ["range", "staged", "worktree", "run", "why"])]
    learn: bool,
}

#[derive(Serialize, schemars::JsonSchema)]
#[serde(untagged)]
pub enum TestsReport {
    Selected(Box<Selected>),
    Union(Union),
    Learned { learned_files: usize, runner: Outcome },
}

#[derive(Serialize, schemars::JsonSchema)]
pub struct Selected {
    root: PathBuf,
    range: String,
    range_error: Option<String>,
    tests: Vec<String>,
    all: bool,
    reason: Reason,
    n_tests: usize,
    total_tests: usize,
    total_files: usize,
    symbols: Vec<String>,
    opaque: Vec<String>,
    warnings: Vec<Disuse>,
    learned: bool,
    chains: BTreeMap<String, Vec<Step>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<Run>,
    #[serde(skip)]
    brief: bool,
}

impl Operation for Tests {
    const NAME: &'static str = "tests";
    const TOOL: Option<Tool> = Some(Tool {
        about: Some("List the test files that a change can affect, and why"),
        ..Tool::taking(&["range", "path", "staged", "worktree", "brief", "why"])
    });
    type Report = TestsReport;

    fn run(&self) -> Result<TestsReport, Failure> {
        if self.learn {
            let (runner, learned_files) = gb_testing::learn::record(&self.change.path)?;
            return Ok(TestsReport::Learned { learned_files, runner });
        }
        if self.union {
            return Ok(TestsReport::Union(Union::test(&self.change.path)?));
        }
        let scope = self.change.scope();
        let selection = Selection::of(&self.change.path, &scope)?;
        let root = gb_core::platform::real_path(&self.change.path);
        let why = self.why.as_ref().map(|file| {
            let is_it = |path: &&String| {
                [root.join(file), gb_core::platform::real_path(file)].contains(&root.join(path))
            };
            let found = selection.suite.tests.iter().map(|it| &it.path).find(is_it).cloned();
            found.ok_or_else(|| {
                Failure::usage(tr!("{file} is not a test file of this project", file = file.display()))
            })
        });
        let why = why.transpose()?;
        let run = self.run.then(|| match self.isolated {
            true => run::isolated(&root, &selection, self.change.staged && !self.change.worktree),
            false => run::in_place(&root, &selection),
        });
        Ok(TestsReport::Selected(Box::new(Selected {
            run: run.map(Run::settled).transpose()?,
            root,
            range: scope.label().to_owned(),
            range_error: match &selection.doubt {
                Some(Doubt::UnreadableRange(cause)) => Some(cause.to_string()),
                _ => None,
            },
            tests: selection.tests.keys().cloned().collect(),
            all: selection.doubt.is_some(),
            reason: selection.reason(),
            n_tests: selection.tests.len(),
            total_tests: selection.suite.tests.len(),
            total_files: selection.suite.tests.len(),
            symbols: selection.symbols.into_iter().collect(),
            opaque: selection.opaque.into_iter().collect(),
            warnings: selection.warnings,
            learned: selection.used_learning,
            chains: selection.tests.into_iter().filter(|(_, chain)| !chain.is_empty()).collect(),
            why,
            brief: self.brief,
        })))
    }

    fn text_only(&self) -> bool {
        self.union
    }
}

impl Report for TestsReport {
    const RENAMES: &'static [Rename] = &[
        Rename::Key("all", "todo"),
        Rename::Key("reason", "motivo"),
        Rename::Key("opaque", "opacos"),
        Rename::Key("warnings", "avisos"),
    ];

    fn text(&self, out: &mut Text) {
        match self {
            Self::Selected(selected) => text::write_selected(selected, out),
            Self::Union(union) => text::write_union(union, out),
            Self::Learned { learned_files, runner } => text::write_learned(*learned_files, runner, out),
        }
    }

    fn exit_code(&self, _format: Format) -> u8 {
        match self {
            Self::Selected(selected) => selected.run.as_ref().map_or(0, |it| it.exit_code),
            Self::Union(union) => union.exit_code(),
            Self::Learned { runner, .. } => runner.exit_code,
        }
    }

    fn notices(&self) -> Vec<String> {
        let Self::Selected(selected) = self else { return Vec::new() };
        let errors = selected.run.iter().flat_map(|run| &run.errors).map(Localised::localised);
        selected.warnings.iter().map(Localised::localised).chain(errors).collect()
    }
}
