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
