//! Sources that are unfinished, oddly saved or built to hurt.

use serde_json::Value;

use crate::support::Sandbox;

fn symbols(sandbox: &Sandbox) -> Value {
    let run = sandbox.gb(&["symbols", "--sites", "--format", "json"]);
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    run.json()
}

fn has_call(report: &Value, caller: &str, callee: &str) -> bool {
    report["sites"].as_array().unwrap().iter().any(|it| it["caller"] == caller && it["callee"] == callee)
}

#[test]
fn a_half_typed_file_keeps_what_parses_and_is_named() {
    let sandbox = Sandbox::with(&[
        ("a.py", "def one(): two()\ndef broken(a,\n\ndef two(): pass\n"),
        ("b.ts", "function one() { two() }\nfunction broken( {\nfunction two() {}\n"),
        ("c.go", "package c\nfunc two() {}\nfunc one() { two() }\nfunc broken( {\n"),
    ]);
    let report = symbols(&sandbox);
    for (module, file) in [("a", "a.py"), ("b", "b.ts"), ("c", "c.go")] {
        assert!(has_call(&report, &format!("{module}.one"), &format!("{module}.two")), "{file}: {report:#}");
        assert!(report["errors"][file].is_string(), "{file}");
    }
    assert!(sandbox.gb(&["calls", "a.two"]).stdout.contains("not read whole"));
}

#[test]
fn marks_line_ends_and_encodings_change_nothing() {
    let source = "# coding: latin-1\ndef añadir():\n    \"\"\"Añade.\"\"\"\ndef usar():\n    añadir()\n";
    let latin: Vec<u8> = source.chars().map(|letter| letter as u8).collect();
    let marked = format!("\u{feff}{}", source.replace('\n', "\r\n")).into_bytes();
    let wide: Vec<u8> = format!("\u{feff}{source}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [latin, marked, wide] {
        let sandbox = Sandbox::new();
        sandbox.write("mi módulo.py", bytes);
        let expected = "mi módulo.añadir()\n  function, mi módulo.py:2\n  Añade.\ncalled by (1)\n  mi módulo.usar  mi módulo.py:5\n";
        assert_eq!(sandbox.gb(&["calls", "añadir"]).stdout, expected);
    }
}

#[test]
fn a_doc_line_cannot_steer_the_terminal() {
    let sandbox = Sandbox::with(&[("a.py", "def f():\n    \"\\x1b[2Jgone\"\n")]);
    assert!(sandbox.gb(&["calls", "f"]).stdout.contains("\\x1b[2Jgone"));
}

#[test]
fn very_deep_code_is_cut_and_named() {
    let deep = |open: &str, close: &str| format!("{}x{}", open.repeat(100_000), close.repeat(100_000));
    let sandbox = Sandbox::with(&[
        ("chain.py", &format!("def f(): f()\ny = ({})\n", deep("", ".a()\n"))),
        ("lambdas.py", &format!("def f(): f()\ny = ({})\n", deep("lambda:\n", ""))),
        ("sum.js", &format!("function f() {{ f() }}\ny = {}\n", deep("", " + f()\n"))),
        ("macros.rs", &format!("fn f() {{ f(); }}\nfn g() {{ {} }}\n", deep("m!(\n", ")"))),
        ("angles.cpp", &format!("void f() {{ f(); }}\n{} y;\n", deep("A<\n", ">"))),
        ("nest.go", &format!("package p\nfunc f() {{ f() }}\nvar y = {}\n", deep("f(\n", ")"))),
    ]);
    let report = symbols(&sandbox);
    for (module, file) in [
        ("chain", "chain.py"),
        ("lambdas", "lambdas.py"),
        ("sum", "sum.js"),
        ("nest", "nest.go"),
        ("macros", "macros.rs"),
        ("angles", "angles.cpp"),
    ] {
        assert!(has_call(&report, &format!("{module}.f"), &format!("{module}.f")), "{file}");
        assert!(report["errors"][file].is_string(), "{file}");
    }
}

#[test]
fn circles_and_doubling_values_end() {
    let doubling: String = (0..200).map(|at| format!("v{} = (v{at}, v{at})\n", at + 1)).collect();
    let branching: String =
        (0..200).map(|at| format!("def g{at}(): return g{0}() or g{0}() or g0()\n", at + 1)).collect();
    let sandbox = Sandbox::with(&[
        ("a.py", "from b import *\nfrom b import B, x\nclass A(B):\n    def f(self): self.g(); x(); y()\n"),
        ("b.py", "from a import *\nfrom a import A, x\nclass B(A):\n    def g(self): self.f()\n"),
        ("c.py", &format!("v0 = 1\n{doubling}v200[0].f()\n{branching}g0().f()\n")),
        (
            "d.ts",
            "type T = T | U[]; type U = T;\ninterface I<X extends I<X>> extends I<X> { (): I<I<X>> }\ndeclare const i: I<T>;\ni()()().f();\n",
        ),
        (
            "e.js",
            "module.exports = require('./e');\nmodule.exports();\nconst o = { ...o };\no.f();\nnew (require('./e'))().f();\n",
        ),
    ]);
    assert!(has_call(&symbols(&sandbox), "a.A.f", "b.B.g"));
}
