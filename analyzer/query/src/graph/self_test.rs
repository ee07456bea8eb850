//! `--self-test`: faults planted in small trees, and invariants on the user's own.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use gb_graph::boundaries::RuleFile;
use gb_graph::gate::{Check, Review};
use gb_graph::symbols::{SymbolGraph, SymbolKind};
use serde::Serialize;

use super::Question;
use super::report::GraphReport;
use super::shape::Shape;
use crate::load;
use gb_graph::TreeError;

#[derive(Debug, thiserror::Error)]
pub enum SelfTestError {
    #[error("cannot write a test tree in the temporary folder: {0}")]
    Unwritable(#[from] std::io::Error),
    #[error(transparent)]
    Tree(#[from] TreeError),
}

#[derive(Serialize, schemars::JsonSchema)]
pub struct SelfTest {
    pub root: String,
    pub probes: Vec<Probe>,
    pub relations: Vec<Relation>,
    pub failed: Vec<&'static str>,
    pub broken: Vec<&'static str>,
    pub skipped: Vec<&'static str>,
}

#[derive(Serialize, schemars::JsonSchema)]
pub struct Probe {
    pub name: &'static str,
    pub expects: &'static str,
    pub ok: bool,
    pub detail: String,
}

#[derive(Serialize, schemars::JsonSchema)]
pub struct Relation {
    pub name: &'static str,
    pub ok: Option<bool>,
    pub detail: String,
    pub skipped: bool,
}

struct Scenario {
    name: &'static str,
    expects: &'static str,
    files: &'static [(&'static str, &'static str)],
    /// The folders from which the gate is run.
    roots: &'static [&'static str],
    finds: &'static [Check],
}

const SCENARIOS: [Scenario; 6] = [
    Scenario {
        name: "cycle",
        expects: "the gate blocks two modules that import each other",
        files: &[("a.py", "import b\n"), ("b.py", "import a\n")],
        roots: &[""],
        finds: &[Check::Cycle],
    },
    Scenario {
        name: "crossing",
        expects: "the gate blocks a forbidden import",
        files: &[("core.py", "import web\n"), ("web.py", ""), (".gb-boundaries", "core -/-> web\n")],
        roots: &[""],
        finds: &[Check::ForbiddenImport],
    },
    Scenario {
        name: "clean tree",
        expects: "the gate passes an import in the allowed direction",
        files: &[("core.py", ""), ("web.py", "import core\n"), (".gb-boundaries", "core -/-> web\n")],
        roots: &[""],
        finds: &[],
    },
    Scenario {
        name: "misplaced rule file",
        expects: "the gate blocks when rules exist and are not in force",
        files: &[("core.py", ""), ("web.py", ""), ("a/b/c/.gb-boundaries", "core -/-> web\n")],
        roots: &[""],
        finds: &[Check::BrokenRule],
    },
    Scenario {
        name: "source with a BOM",
        expects: "a byte order mark hides no import",
        files: &[("a.py", "\u{feff}import b\r\n"), ("b.py", "\u{feff}import a\r\n")],
        roots: &[""],
        finds: &[Check::Cycle],
    },
    Scenario {
        name: "rules from the root and from src",
        expects: "the same crossing is found from both folders",
        files: &[
            ("src/core.py", "import web\n"),
            ("src/web.py", ""),
            ("src/.gb-boundaries", "core -/-> web\n"),
        ],
        roots: &["", "src"],
        finds: &[Check::ForbiddenImport],
    },
];

pub fn run(path: &Path) -> Result<SelfTest, SelfTestError> {
    let call = Question { path: path.into(), ..Question::default() };
    let report = call.report(call.tree()?);
    let relations = relations(&call, &report)?;
    let probes = SCENARIOS.iter().map(probe).collect::<Result<Vec<_>, _>>()?;
    let with_outcome = |outcome| relations.iter().filter(|it| it.ok == outcome).map(|it| it.name).collect();
    Ok(SelfTest {
        root: report.root,
        failed: probes.iter().filter(|probe| !probe.ok).map(|probe| probe.name).collect(),
        broken: with_outcome(Some(false)),
        skipped: with_outcome(None),
        probes,
        relations,
    })
}

fn probe(scenario: &Scenario) -> Result<Probe, SelfTestError> {
    let folder = tempfile::tempdir()?;
    for (path, content) in scenario.files {
        let path = folder.path().join(path);
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, content))?;
    }
    let (mut ok, mut found) = (true, BTreeSet::new());
    for root in scenario.roots {
        let call =
            Question { path: folder.path().join(root), gate: true, skips_cache: true, ..Question::default() };
        let report = call.report(call.tree()?);
        ok &= report.findings.iter().map(|finding| &finding.check).eq(scenario.finds)
            && report.passed == Some(scenario.finds.is_empty());
        found.extend(report.findings.into_iter().map(|it| it.message.to_string().replace(&report.root, ".")));
    }
    let detail = if found.is_empty() { "no finding".into() } else { Vec::from_iter(found).join("; ") };
    Ok(Probe { name: scenario.name, expects: scenario.expects, ok, detail })
}

fn relations(call: &Question, report: &GraphReport) -> Result<Vec<Relation>, SelfTestError> {
    let is_same =
        |other: GraphReport| serde_json::to_string(&other).ok() == serde_json::to_string(report).ok();
    let root = Path::new(&report.root);
    let respelled = Question {
        path: root.file_name().map_or(root.join("."), |name| root.join("..").join(name)),
        ..call.clone()
    };
    let widened = Question { include_nested: true, ..call.clone() };
    let [files, more_files] = [call, &widened].map(|call| call.tree().map(|tree| call.load(tree, false).0));
    let more_files = more_files?;
    let project = load::of_tree(call.tree()?, call.options(true));
    let no_rules = RuleFile::default();
    let shape = Shape::of(&Review::of(&project, &no_rules));
    let edges: BTreeSet<_> = report.edge_list.0.iter().map(|edge| (&edge.importer, &edge.imported)).collect();
    let mut steps = report.cycle_details.iter().flat_map(|cycle| &cycle.path);
    let symbols = SymbolGraph::new(&project);
    let mut modules = symbols.symbols().filter(|&id| symbols.kind(id) == SymbolKind::Module);
    let checks = [
        (
            "repeatable",
            "a run without the cache gives the same report",
            is_same(Question { skips_cache: true, ..call.clone() }.report(call.tree()?)),
        ),
        (
            "path spelling",
            "another spelling of the path gives the same report",
            is_same(respelled.report(respelled.tree()?)),
        ),
        (
            "nested only adds",
            "--include-nested loses no file",
            files?.files.iter().all(|file| more_files.file_at(&file.path).is_some()),
        ),
        (
            "shape survives JSON",
            "what --if-changed stores reads back equal",
            serde_json::to_vec(&shape)
                .and_then(|json| serde_json::from_slice::<Shape>(&json))
                .is_ok_and(|it| it == shape),
        ),
        (
            "cycles use real edges",
            "every step of every cycle is an edge",
            steps.all(|step| {
                step.importer == step.imported || edges.contains(&(&step.importer, &step.imported))
            }),
        ),
        (
            "symbols agree",
            "the symbol graph has no module that this graph lacks",
            modules.all(|id| report.fan_in.contains_key(&symbols.qual(id))),
        ),
    ];
    let skipped = project.files.is_empty();
    let relation = |(name, claim, holds): (_, &str, bool)| Relation {
        name,
        ok: (!skipped).then_some(holds),
        detail: if skipped { "there is no module to check it on" } else { claim }.into(),
        skipped,
    };
    Ok(checks.map(relation).into())
}

impl SelfTest {
    pub fn passed(&self) -> bool {
        self.failed.is_empty() && self.broken.is_empty()
    }
}
