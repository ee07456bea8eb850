use serde_json::json;

use crate::support::Sandbox;
use crate::{NONE, blockers, report};

fn faulty() -> Sandbox {
    Sandbox::with(&[
        ("shop/cart.py", "from shop import web\n"),
        ("shop/web.py", "import shop.cart\n\ndef f():\n    from . import gone, tax\n"),
        ("shop/tax.py", "def broken(:\n"),
        (".gb-boundaries", "shop.cart -/-> shop.web\n"),
    ])
}

fn transcript(sandbox: &Sandbox, arguments: &[&str]) -> String {
    sandbox.transcript(&sandbox.gb(&[&["graph"], arguments].concat()))
}

#[test]
fn text() {
    insta::assert_snapshot!(transcript(&faulty(), &["--gate"]));
}

#[test]
fn json_with_the_keys_of_0_7() {
    insta::assert_snapshot!(transcript(&faulty(), &["--json"]));
}

#[test]
fn diagrams() {
    let sandbox = faulty();
    sandbox.write("a\"]<b>\u{1b}.py", "import shop.tax\n");
    insta::assert_snapshot!(
        transcript(&sandbox, &["--format", "dot"]) + &transcript(&sandbox, &["--format", "mermaid"])
    );
}

#[test]
fn sarif_places_each_finding_and_marks_the_old_ones() {
    let sandbox = faulty();
    sandbox.commit("start");
    sandbox.write("shop/cart/é x.py", "import shop.web\n");
    let run = sandbox.gb(&["graph", "--gate", "--since", "HEAD", "--format", "sarif"]);
    assert_eq!(run.code, Some(1));
    let log = run.json();
    let results = log["runs"][0]["results"].as_array().unwrap().iter().map(|it| {
        let place = &it["locations"][0]["physicalLocation"];
        json!([it["ruleId"], it["level"], it["baselineState"], place["artifactLocation"]["uri"]])
    });
    let expected = [
        json!(["forbidden-import", "error", "new", "shop/cart/%C3%A9%20x.py"]),
        json!(["cycle", "note", "unchanged", "shop/cart.py"]),
        json!(["forbidden-import", "note", "unchanged", "shop/cart.py"]),
    ];
    assert_eq!(Vec::from_iter(results), expected);
}

#[test]
fn a_proposal_can_be_pasted_and_passes() {
    let sandbox = Sandbox::with(&[
        ("money.py", ""),
        ("cart.py", "import money\n"),
        ("web.py", "import cart, money\n"),
        ("cli.py", "import cart, money\n"),
    ]);
    let proposal = sandbox.gb(&["graph", "--proponer-fronteras", "--json"]).json();
    assert_eq!([&proposal["nucleo"], &proposal["entrada"]], [&json!(["money"]), &json!(["cli", "web"])]);
    assert_eq!(proposal["pares"][0], json!({"src": "money", "dst": "cli", "ya_declarada": false}));
    sandbox.write(".gb-boundaries", sandbox.gb(&["graph", "--propose-boundaries"]).stdout);
    assert_eq!(blockers(&sandbox, &[]), NONE);
    assert_eq!(report(&sandbox, &["--propose-boundaries"])["pairs"][0]["already_declared"], true);
}

#[test]
fn a_small_project_gets_no_proposal() {
    let proposal = faulty().gb(&["graph", "--propose-boundaries", "--json", "--gate"]);
    assert_eq!(proposal.code, Some(0));
    assert_eq!(proposal.json()["motivo"], "A proposal needs 4 modules, and there are 3.");
}

#[test]
fn smells_are_lone_abstractions_and_never_block() {
    let shapes = "from abc import ABC\nfrom typing import Protocol\nclass Lone(ABC): ...\nclass Only(Lone): ...\n\
                  class Used(ABC): ...\nclass A(Used): ...\nclass B(Used): ...\nclass Duck(Protocol): ...\n";
    let sandbox = Sandbox::with(&[("shapes.py", shapes)]);
    let expected = json!([{"module": "shapes", "class": "Lone", "impls": 1}]);
    assert_eq!(report(&sandbox, &["--smells"])["abstractions"], expected);
    assert_eq!(blockers(&sandbox, &["--smells"]), NONE);
}

#[test]
fn self_test() {
    let sandbox = faulty();
    insta::assert_snapshot!(transcript(&sandbox, &["--self-test"]));
    let report = Sandbox::new().gb(&["graph", "--self-test", "--json"]).json();
    assert_eq!(report["probes"][0]["sonda"], "cycle");
    assert_eq!(report["relations"][0]["saltada"], true);
}
