//! A template counts for each test that renders it, though its engine reads it only once.

use super::*;

const DJANGO: &str = "from django.template import Context, Engine\n\nENGINE = Engine(dirs=['own', 'pages'])\n\n\ndef show(name):\n    return ENGINE.get_template(name).render(Context(use_l10n=False))\n";
const JINJA: &str = "from jinja2 import Environment, FileSystemLoader\n\nENGINE = Environment(loader=FileSystemLoader(['own', 'pages']))\n\n\ndef show(name):\n    return ENGINE.get_template(name).render()\n";

#[test]
fn django_and_jinja() {
    let test =
        |page: &str| format!("import views\n\n\ndef test_it():\n    assert views.show('{page}.html')\n");
    let child = "{% extends 'base.html' %}{% block body %}{% include 'part.html' %}{% endblock %}";
    for views in [DJANGO, JINJA] {
        let sandbox = shop(&[
            ("views.py", views),
            ("own/other.html", "other"),
            ("pages/base.html", "base {% block body %}{% endblock %}"),
            ("pages/child.html", child),
            ("pages/part.html", "part"),
            ("tests/test_base.py", &test("base")),
            ("tests/test_child.py", &test("child")),
            ("tests/test_child_again.py", &test("child")),
            ("tests/test_other.py", &test("other")),
        ]);
        assert_ends(&run(&sandbox, &["--learn"]), 0, "7 passed");
        let children = ["tests/test_child.py", "tests/test_child_again.py"];
        sandbox.edit("pages/part.html", "part", "piece");
        assert_selects(&sandbox, &children);
        sandbox.git(&["checkout", "--quiet", "."]);
        sandbox.edit("pages/base.html", "base", "frame");
        assert_selects(&sandbox, &[&["tests/test_base.py"], &children[..]].concat());
        sandbox.git(&["checkout", "--quiet", "."]);
        sandbox.write("own/part.html", "overridden");
        assert_eq!(report(&sandbox, &["--worktree"])["n_tests"], 7);
    }
}

#[test]
fn what_an_imported_template_imports_is_not_missed() {
    let test = "import views\n\n\ndef test_it():\n    assert views.show('page.html') == 'Acme'\n";
    let sandbox = shop(&[
        ("views.py", JINJA),
        ("pages/names.html", "{% set brand = 'Acme' %}"),
        (
            "pages/macros.html",
            "{% from 'names.html' import brand %}{% macro title() %}{{ brand }}{% endmacro %}",
        ),
        ("pages/page.html", "{% from 'macros.html' import title %}{{ title() }}"),
        ("tests/test_a.py", test),
        ("tests/test_b.py", test),
    ]);
    assert_ends(&run(&sandbox, &["--learn"]), 0, "5 passed");
    sandbox.edit("pages/macros.html", "{{ brand }}", "{{ brand | e }}");
    assert_selects(&sandbox, &["tests/test_a.py", "tests/test_b.py"]);
    sandbox.git(&["checkout", "--quiet", "."]);
    sandbox.edit("pages/names.html", "Acme", "Zed");
    assert_ends(&run(&sandbox, RUN), 1, "2 failed");
}
