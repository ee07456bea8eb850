use super::{EffectKind, Parts};
use crate::FileKind;

fn parts(name: &str, code: &str) -> Parts {
    crate::read_parts(FileKind::of_path(name).unwrap(), code.as_bytes())
}

fn effects(name: &str, code: &str) -> Vec<String> {
    let describe = |statement: &super::Statement| {
        let effect = &statement.effect;
        let kind = match &effect.kind {
            EffectKind::Import { module, name } => {
                format!("{module}:{}", name.as_deref().unwrap_or_default())
            }
            other => format!("{other:?}"),
        };
        let class = effect.class.as_ref().map_or(String::new(), |class| format!("{class}."));
        format!("{kind} {class}{}", effect.binds.join(",")).trim().to_owned()
    };
    parts(name, code).statements.iter().map(describe).collect()
}

/// The keys of the functions that differ, and whether any statement does.
fn difference(name: &str, code: &str, from: &str, to: &str) -> (Vec<String>, bool) {
    assert!(code.contains(from));
    let (old, new) = (parts(name, code), parts(name, &code.replace(from, to)));
    let hashes = |parts: &Parts| Vec::from_iter(parts.statements.iter().map(|statement| statement.hash));
    let changed = old.functions.iter().zip(&new.functions).filter(|(old, new)| old.hash != new.hash);
    (changed.map(|(old, _)| old.key.clone()).collect(), hashes(&old) != hashes(&new))
}

const PYTHON: &str = r#"import a.b, c as d
from .e import (f, g as h)
LIMIT: int = max(1, 2)
app = make()

@app.route("/")
def view(x=1):
    """Shows."""
    def inner():
        return 7
    return x  # same

class Cart(Base):
    size = 3
    @property
    def total(self): return 8
"#;

#[test]
fn python_statements() {
    let expected = [
        "a.b: a", "c: d", ".e:f f", ".e:g h", "Value LIMIT", "Unknown app", "Unknown view", "Class Cart",
        "Value Cart.size", "Function Cart.total",
    ];
    assert_eq!(effects("a.py", PYTHON), expected);
}

#[test]
fn a_main_block_ends_with_its_indent() {
    let code =
        "size: int\nif __name__ == '__main__':\n    import a\n    if a:\n        run()\nelse:\n    b = 1\n";
    assert_eq!(
        effects("a.py", code),
        ["Annotation size", "Script", "Script", "Script", "Script", "Unknown", "Value b"]
    );
}

#[test]
fn an_edit_changes_only_its_own_part() {
    let of = |from, to| difference("a.py", PYTHON, from, to);
    assert_eq!(of("return 7", "return 9"), (vec!["view.<closure 0>".into()], false));
    assert_eq!(of("return 8", "return 9"), (vec!["Cart.total".into()], false));
    assert_eq!(of("Shows", "Hides"), (vec![], true));
    assert_eq!(of("x=1", "x=2"), (vec![], true));
    assert_eq!(of("# same", "\n\n    # other"), (vec![], false));
    assert_eq!(of("\n", "\r\n"), (vec![], false));
}

#[test]
fn javascript_statements() {
    let code = "import a, { b as c } from './m'\nconst { d } = require('n');\nexport const MAX = 3, other = () => 1\n\
        export function f(x: number): string { return g(x) }\nclass K extends L { m() {} }\nK.prototype.n = function () {}\n\
        app.get('/', (request) => { return 5 })\nmodule.exports = { f, k: K }\n";
    let expected = [
        "./m: a", "./m:b c", "n:d d", "Value MAX,other", "Function f", "Class K", "Function K.n", "Unknown",
        "DefaultExport f,k",
    ];
    assert_eq!(effects("a.ts", code), expected);
    let (changed, has_new_statement) = difference("a.ts", code, "return 5", "return 6");
    assert!(changed.len() == 1 && changed[0].starts_with('<') && !has_new_statement, "{changed:?}");
}

#[test]
fn go_statements() {
    let code = "package p\n\nimport (\n\t\"a/b\"\n\t_ \"c\"\n)\n\nconst (\n\tA, B = 1, 2\n\tC = iota\n)\n\nvar d = load()\n\n\
        type T struct{ n int }\n\nfunc (t *T[K]) M() int { return 1 }\n\nfunc init() {}\n";
    let expected =
        ["Unknown", "a/b: b", "Unknown", "Value A,B,C", "Unknown d", "Value T", "Function T.M", "Unknown"];
    assert_eq!(effects("a.go", code), expected);
    assert_eq!(difference("a.go", code, "return 1", "return 2"), (vec!["T.M".into()], false));
    assert!(difference("a.go", code, "package p", "//go:build linux\npackage p").1);
}

#[test]
fn state_that_outlives_a_call_is_noticed() {
    let code =
        "SEEN = []\ndef a():\n    SEEN.append(1)\ndef b():\n    return SEEN[0]\ndef c():\n    global x\n";
    let found = Vec::from_iter(
        parts("a.py", code).functions.iter().map(|function| (function.writes_globals, function.may_cache)),
    );
    assert_eq!(found, [(true, false), (false, false), (true, true)]);
}

#[test]
fn a_ruby_block_belongs_to_its_method() {
    let code = "class A\n  def <=>(other)\n    check = -> {\n      7\n    }\n  end\nend\n";
    assert_eq!(difference("a.rb", code, "7", "8"), (vec!["A.<=>".into()], false));
}

#[test]
fn a_java_import_is_a_statement_of_its_own() {
    let code = "package p;\nimport a.B;\nimport static a.C.d;\nimport e.*;\nclass K { int n = 1; int m() { return 2; } }\n";
    assert_eq!(effects("K.java", code), ["Unknown", "Value B", "Value d", "Unknown", "Unknown"]);
    assert_eq!(difference("K.java", code, "return 2", "return 3"), (vec!["K.m".into()], false));
    assert!(difference("K.java", code, "n = 1", "n = 3").1);
}

#[test]
fn a_comment_that_code_reads_counts() {
    let php =
        "<?php\nclass K {\n  /** @dataProvider rows */\n  #[Group('slow')]\n  function m() {} // plain\n}\n";
    assert!(difference("a.php", php, "rows", "other").1 && difference("a.php", php, "slow", "fast").1);
    assert_eq!(difference("a.php", php, "plain", "other"), (vec![], false));
    let rust = "/// Help.\n#[derive(Debug, serde::Serialize, Parser)]\nstruct Options;\n";
    assert!(difference("a.rs", rust, "Help", "Other").1);
    assert!(!difference("a.rs", &rust.replace(", Parser", ""), "Help", "Other").1);
}
