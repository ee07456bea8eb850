use serde_json::json;

use crate::support::Sandbox;
use crate::{NONE, edges, edges_in, report};

#[test]
fn every_form_of_import_is_an_edge_of_its_kind() {
    let main = "import './a.js'\nconst b = require('./b')\nimport('./c')\nimport type { T } from './d'\n\
                export * from './e'\nimport data from './data.json'\nimport fs from 'fs'\n";
    let found = edges(&[
        ("main.ts", main),
        ("a.ts", ""),
        ("b.cjs", ""),
        ("c/index.tsx", ""),
        ("d.ts", ""),
        ("e.mjs", ""),
        ("fs.ts", ""),
        ("data.json", "{}"),
    ]);
    assert_eq!(found, ["main -> a", "main -> b", "main -> c deferred", "main -> d type-only", "main -> e"]);
}

#[test]
fn a_file_named_as_the_package_that_it_imports_has_no_edge() {
    let stripe = ("stripe.ts", "import Stripe from 'stripe'\nnew Stripe()\n");
    assert_eq!(edges(&[stripe, ("pay.ts", "import 'stripe'\n")]), NONE);
    assert_eq!(edges(&[stripe, ("tsconfig.json", r#"{"compilerOptions": {"baseUrl": "."}}"#)]), NONE);
}

#[test]
fn taking_only_an_interface_closes_no_cycle_unless_the_compiler_keeps_the_import() {
    let sandbox = Sandbox::with(&[
        ("a.ts", "import { b } from './b'\nexport interface Shape {}\nb()\n"),
        (
            "b.ts",
            "import { Shape } from './a'\nexport { Shape } from './a'\nexport function b(shape?: Shape) {}\n",
        ),
    ]);
    assert_eq!(edges_in(&report(&sandbox, &[])), ["a -> b", "b -> a type-only"]);
    assert_eq!(report(&sandbox, &[])["cycles"], json!([]));
    sandbox.write("tsconfig.json", r#"{"compilerOptions": {"verbatimModuleSyntax": true}}"#);
    assert_eq!(report(&sandbox, &[])["cycles"], json!([["a", "b"]]));
}

#[test]
fn paths_resolve_from_their_own_file_without_a_base_url() {
    let sandbox = Sandbox::with(&[
        ("package.json", "{}"),
        (
            "config/base.json",
            "\u{feff}{ // shared\n \"compilerOptions\": {\"paths\": {\"@/*\": [\"../src/*\"],},},}",
        ),
        ("tsconfig.json", "{ /* ours */ \"extends\": \"./config/base\" }"),
        ("src/main.ts", "import '@/lib/money'\nimport '@/gone'\n"),
        ("src/lib/money.ts", ""),
    ]);
    let whole = report(&sandbox, &[]);
    assert_eq!(edges_in(&whole), ["main -> lib.money"]);
    assert_eq!(whole["unresolved_imports"], json!([{"file": "src/main.ts", "line": 2, "import": "@/gone"}]));
    assert_eq!(edges_in(&report(&sandbox, &["src"])), ["main -> lib.money"]);
}

#[test]
fn a_referenced_project_gives_its_files_their_paths() {
    let found = edges(&[
        ("tsconfig.json", r#"{"files": [], "references": [{"path": "./tsconfig.app.json"}]}"#),
        ("tsconfig.app.json", r#"{"include": ["src"], "compilerOptions": {"paths": {"~/*": ["./src/*"]}}}"#),
        ("src/main.ts", "import '~/util'\n"),
        ("src/util.ts", ""),
    ]);
    assert_eq!(found, ["main -> util"]);
}

#[test]
fn settings_that_are_not_installed_cost_no_edge() {
    let found = edges(&[
        (
            "tsconfig.json",
            r#"{"extends": "@tsconfig/node20", "compilerOptions": {"paths": {"@/*": ["./*"]}}}"#,
        ),
        ("main.ts", "import '@/a'\nimport './b'\n"),
        ("a.ts", ""),
        ("b.ts", ""),
    ]);
    assert_eq!(found, ["main -> a", "main -> b"]);
}

#[test]
fn exports_and_imports_follow_their_conditions() {
    let manifest = r##"{"name": "shop", "imports": {"#db": {"require": "./db/old.cjs", "import": "./db/new.js"}},
                        "exports": {"./cart": "./cart.js"}}"##;
    let found = edges(&[
        ("package.json", manifest),
        ("a.js", "import '#db'\nimport 'shop/cart'\n"),
        ("b.cjs", "require('#db')\n"),
        ("cart.js", ""),
        ("db/old.cjs", ""),
        ("db/new.js", ""),
    ]);
    assert_eq!(found, ["a -> cart", "a -> db.new", "b -> db.old"]);
}

#[test]
fn a_workspace_resolves_to_sources_whether_or_not_it_is_built() {
    let sandbox = Sandbox::with(&[
        ("pnpm-workspace.yaml", "packages:\n  - 'pkgs/*'  # ours\n  - app\n"),
        ("app/package.json", r#"{"name": "app"}"#),
        ("app/main.ts", "import '@acme/ui/button'\nimport 'money'\nimport 'react'\n"),
        ("pkgs/ui/package.json", r#"{"name": "@acme/ui", "exports": {"./*": "./compiled/*.js"}}"#),
        ("pkgs/ui/tsconfig.json", r#"{"compilerOptions": {"outDir": "compiled", "rootDir": "code"}}"#),
        ("pkgs/ui/code/button.tsx", ""),
        ("pkgs/money/package.json", r#"{"name": "money", "main": "dist/index.js"}"#),
        ("pkgs/money/src/index.ts", ""),
        ("fixtures/react/package.json", r#"{"name": "react"}"#),
        ("fixtures/react/index.js", ""),
    ]);
    let expected = ["app.main -> pkgs.money.src", "app.main -> pkgs.ui.code.button"];
    assert_eq!(edges_in(&report(&sandbox, &[])), expected);
    sandbox.write("pkgs/money/dist/index.js", "");
    assert_eq!(edges_in(&report(&sandbox, &[])), expected);
}

#[test]
fn a_broken_manifest_is_named_and_the_rest_stands() {
    let sandbox = Sandbox::with(&[
        ("package.json", "{\"name\": "),
        ("tsconfig.json", "{\"compilerOptions\": {\"paths\": 3"),
        ("pyproject.toml", "[project]\nname = \n"),
        ("a.ts", "import './b'\n"),
        ("b.ts", ""),
        ("c.py", "import d\n"),
        ("d.py", ""),
    ]);
    let report = report(&sandbox, &[]);
    assert_eq!(edges_in(&report), ["a -> b", "c -> d"]);
    let errors = report["errors"].as_object().unwrap();
    assert_eq!(Vec::from_iter(errors.keys()), ["package.json", "pyproject.toml", "tsconfig.json"]);
    assert!(errors["pyproject.toml"].as_str().unwrap().starts_with("line 2: "));
}

#[test]
fn two_files_of_one_module_make_no_false_cycle() {
    let sandbox = Sandbox::with(&[
        ("a.ts", "import './b.ts'\n"),
        ("b.ts", ""),
        ("b.js", "import './a.js'\n"),
        ("a.js", ""),
    ]);
    let report = report(&sandbox, &[]);
    assert_eq!(edges_in(&report), ["a -> b", "b -> a"]);
    assert_eq!(report["cycles"], json!([]));
}
