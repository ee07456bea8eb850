//! Which failures are one group.

use std::collections::BTreeSet;

use crate::support::Sandbox;
use crate::{armed_run, nodes};

#[test]
fn a_failure_is_one_group_with_or_without_the_inspector() {
    let deep: String = (0..14).map(|n| format!("function f{n}() {{ f{}() }}\n", n + 1)).collect();
    for program in [
        "class Cart { constructor() { this.add() } add() { null.x } }\nnew Cart()",
        "exports.price = function () { null.x };\nconst shop = { quote: exports.price };\nsetTimeout(() => shop.quote())",
        "const refusal = () => new Error('no');\nfunction check() {\n  throw refusal();\n}\n[1].map(check)",
        "async function load() { await null; JSON.parse('{') }\n(async function main() { await load() })()",
        "try { require('fs').readFileSync('absent') } catch (cause) {\n  throw new Error('no settings', { cause });\n}",
        &format!("{deep}function f14() {{ null.x }}\nf0()"),
    ] {
        let sandbox = Sandbox::with(&[("main.js", program)]);
        for node in nodes() {
            let [with, without] = ["1", "0"].map(|locals| {
                sandbox.observe(sandbox.armed(&node).arg("main.js").env("GB_LOCALS", locals)).only().clone()
            });
            assert!(with["values_missing"].is_null() && without["values_missing"].is_string());
            assert_eq!(with["group"], without["group"], "{program} on {}", node.display());
        }
    }
}

#[test]
fn a_rare_caller_or_root_cause_is_not_counted_with_a_storm() {
    for (failing, common, rare) in [
        ("const helper = () => null.x", "function common() { helper() }", "function rare() { helper() }"),
        (
            "function helper() { throw 'no' }",
            "function common() { helper() }",
            "function rare() { helper() }",
        ),
        (
            "let root;\nconst helper = () => { throw new Error('outer', { cause: new Error('inner', { cause: root }) }) }",
            "const common = () => { root = new RangeError(); setImmediate(helper) }",
            "const rare = () => { root = new TypeError(); setImmediate(helper) }",
        ),
    ] {
        let program = format!(
            "{failing};\n{common};\n{rare};\nlet left = 15;
process.on('uncaughtException', () => left-- > 0 && setImmediate(left ? common : rare));\nsetImmediate(common);"
        );
        let seen = armed_run(&Sandbox::with(&[("main.js", &program)]), &["main.js"], &[("GB_LOCALS", "1")]);
        let groups = BTreeSet::from_iter(seen.records.iter().map(|it| it["group"].as_str()));
        assert_eq!((groups.len(), seen.records.len()), (2, 11), "{program}");
    }
}

#[test]
fn a_group_is_the_same_in_another_checkout_and_after_lines_move() {
    let [here, there] = ["", "\n\n"].map(|gap| {
        let sandbox = Sandbox::with(&[("main.js", &format!("{gap}const price = () => null.x;\nprice()"))]);
        sandbox.commit("first");
        armed_run(&sandbox, &["main.js"], &[]).only()["group"].clone()
    });
    assert_eq!(here, there);
}
