//! Small projects through the library alone: their edges, calls, findings and dead code.

use std::fs;

use gb_graph::boundaries::RuleFile;
use gb_graph::dead::DeadCode;
use gb_graph::gate::{Baseline, Review};
use gb_graph::symbols::SymbolGraph;
use gb_graph::{LoadOptions, Project};
use gb_syntax::Extent;

/// Each file follows a line `--- path`.
fn describe(files: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in
        files.split("--- ").filter_map(|file| file.split_once('\n')).filter(|file| !file.0.is_empty())
    {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let options = LoadOptions { extent: Extent::Details, skips_cache: true, ..LoadOptions::default() };
    let project = Project::load(folder.path(), &options).unwrap();
    let rules = RuleFile::find(&project.tree, None, false);
    let (review, symbols) = (Review::of(&project, &rules), SymbolGraph::new(&project));
    let modules = &review.graph;

    let mut lines =
        Vec::from_iter(project.errors().into_iter().map(|(path, cause)| format!("error {path}: {cause}")));
    lines.extend(
        modules
            .edges
            .iter()
            .map(|edge| format!("edge {} -> {}", modules.names[edge.from], modules.names[edge.to])),
    );
    let calls = symbols.certain_calls(|_| true);
    lines.extend(
        calls
            .iter()
            .map(|call| format!("call {} -> {}", symbols.qual(call.caller), symbols.qual(call.callee))),
    );
    lines.extend(
        review.findings(&Baseline::Absent).iter().map(|finding| format!("finding {}", finding.message)),
    );
    lines.extend(
        DeadCode::find(&symbols, modules).uncalled.iter().map(|candidate| format!("dead {}", candidate.qual)),
    );
    lines.join("\n")
}

#[test]
fn a_cycle_and_a_crossing_are_findings() {
    insta::assert_snapshot!(describe("
--- .gb-boundaries
prices -/-> web
--- prices.py
import web
def total():
    return web.render()
--- web.py
import prices
def render(): ...
@app.get('/')
def home():
    return prices.total()
def forgotten(): ...
"), @"
    edge prices -> web
    edge web -> prices
    call prices.total -> web.render
    call web.home -> prices.total
    finding cycle: prices -> web -> prices
    finding prices imports web, against prices -/-> web
    finding prices.total calls web.render, against prices -/-> web
    dead web.forgotten
    ");
}

#[test]
fn a_setup_script_is_read_as_python_and_its_comments_are_not() {
    insta::assert_snapshot!(describe("
--- setup.py
# package_dir={'': 'old'}
setup(package_dir={'plugins': 'extra',  # kept apart
                   '': 'lib'})
--- old/rates.py
--- lib/rates.py
--- scripts/report.py
import rates
"), @"edge scripts.report -> lib.rates");
}

#[test]
fn an_ini_value_may_go_on_over_lines() {
    insta::assert_snapshot!(describe("
--- setup.cfg
[options]
package_dir =
    =lib
--- tox.ini
[pytest]
pythonpath = one
  two
--- lib/rates.py
--- two/taxes.py
--- scripts/report.py
import rates, taxes
"), @"
    edge scripts.report -> lib.rates
    edge scripts.report -> two.taxes
    ");
}

#[test]
fn yaml_is_read_with_its_anchors_and_a_broken_file_is_named() {
    let described = describe(
        "
--- pnpm-workspace.yaml
shared: &members [ 'packages/*' ]
packages: *members
--- packages/money/package.json
{ \"name\": \"money\" }
--- packages/money/index.js
export function round() {}
--- app.js
import { round } from 'money';
round();
--- mobile/pubspec.yaml
name: [unclosed
--- mobile/lib/main.dart
",
    );
    assert!(described.starts_with("error mobile/pubspec.yaml: not valid YAML: "), "{described}");
    assert!(
        described.ends_with("\nedge app -> packages.money\ncall app -> packages.money.round"),
        "{described}"
    );
}

#[test]
fn what_a_library_exports_is_not_dead() {
    insta::assert_snapshot!(describe("
--- Cargo.toml
[package]
name = 'shop'
--- src/lib.rs
pub fn offered() {}
pub(crate) fn kept_inside() {}
// pub
fn private() {}
#[no_mangle]
fn registered() {}
"), @"
    dead lib.kept_inside
    dead lib.private
    ");
}
