//! The debug log, and Nodes that we do not support.

use std::fs;

use crate::runtimes::old_versions;
use crate::support::{Run, Sandbox};
use crate::{armed_run, logged_on_each};

#[test]
fn an_old_node_runs_as_if_unarmed_and_the_log_says_why() {
    let sandbox =
        Sandbox::with(&[("main.js", "console.log(Object.getOwnPropertySymbols(process));\nnull.x")]);
    // Node 10 knows no quotes in NODE_OPTIONS, so this folder's name has no space.
    let mut env = sandbox.gb_command(&["env", "--format", "json"]);
    let exports = Run::of(env.env("XDG_DATA_HOME", sandbox.root.join("data"))).json();
    for (at, node) in old_versions("nodejs", "bin/node").iter().enumerate() {
        let log = sandbox.root.join(format!("{at}.log"));
        let mut armed = sandbox.command(node);
        armed.arg("main.js").env("NODE_OPTIONS", exports["NODE_OPTIONS"].as_str().unwrap());
        sandbox.compare(sandbox.command(node).arg("main.js"), &mut armed).none();
        sandbox.compare(sandbox.command(node).arg("main.js"), armed.env("GB_DEBUG", &log)).none();
        let log = fs::read_to_string(log).unwrap();
        let words = Vec::from_iter(log.splitn(3, ' '));
        assert!(words[0].ends_with("+00:00") && words[1].parse::<u32>().is_ok(), "{log}");
        assert!(words[2].starts_with("node: not armed: it needs Node") && log.lines().count() == 1, "{log}");
    }
}

#[test]
fn the_log_says_why_the_hook_or_its_locals_are_off() {
    let sandbox = Sandbox::with(&[("main.js", "")]);
    for (variable, said) in [
        (("GB_DISABLE", "1"), "node: not armed: GB_DISABLE is set"),
        (("GB_LOCALS", "0"), "node: without locals: GB_LOCALS=0"),
        (("NODE_ENV", "production"), "node: the inspector is off until a failure"),
    ] {
        let seen = armed_run(&sandbox, &["main.js"], &[variable, ("GB_DEBUG", "1")]);
        assert!(seen.run.stderr.contains(said), "{:#?}", seen.run);
    }
}

#[test]
fn a_swallowed_exception_is_logged_by_its_type_and_nothing_is_quoted() {
    let program = "process.chdir('..');\nconst word = 'marmalade';\nthrow new RangeError(word);\n//# sourceMappingURL=main.map";
    let sandbox = Sandbox::with(&[("main.js", program), ("main.map", "marmalade")]);
    logged_on_each(&sandbox, &[], |_, log| {
        assert!(log.contains("node: SyntaxError swallowed while reading a source map"), "{log}");
        assert!(log.contains("RangeError from uncaughtException is in the history"), "{log}");
        assert!(!log.contains("marmalade"), "{log}");
    });
}

#[test]
fn where_addons_are_refused_the_program_goes_on() {
    let sandbox = Sandbox::with(&[("main.js", "try { null.x } catch { console.log('went on') }")]);
    let seen = armed_run(&sandbox, &["--no-addons", "main.js"], &[("GB_DEBUG", "1")]);
    assert_eq!(seen.run.stdout, "went on\n");
    assert!(seen.run.stderr.contains("does not let the inspector or addons be used"), "{:#?}", seen.run);
}
