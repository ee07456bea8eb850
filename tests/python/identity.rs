//! Every failure is counted once, in its own group, on the project's code.

use crate::one_python;
use crate::support::Sandbox;

const QUIET: &str = "import logging\nlogging.basicConfig(handlers=[logging.NullHandler()])\n";

/// The count of each failure that `gb list` shows.
fn counts(program: &str, variables: &[(&str, &str)]) -> (Sandbox, Vec<u64>) {
    let sandbox = Sandbox::with(&[("main.py", &format!("{QUIET}{program}"))]);
    sandbox.commit("first");
    one_python().run(&sandbox, |command| _ = command.envs(variables.iter().copied()));
    let groups = sandbox.gb(&["list", "-n", "999", "--json"]).json();
    let counts = groups.as_array().unwrap().iter().map(|group| group["count"].as_u64().unwrap()).collect();
    (sandbox, counts)
}

#[test]
fn code_that_is_compiled_and_freed_in_turn_keeps_its_failures_apart() {
    let program = "for number in range(300):
    try: exec(compile('1 / 0', f'rule{number}.py', 'exec'))
    except Exception: logging.exception('failed')";
    assert_eq!(counts(program, &[]).1, [1; 300]);
}

#[test]
fn an_exception_at_the_address_of_the_last_is_another_occurrence() {
    let program = "class Own(Exception): pass
for kind in KeyError, Own:
    for number in range(8):
        try: raise kind
        except Exception:
            if number % 2: logging.exception('odd')
            else: logging.exception('even')";
    assert_eq!(counts(program, &[]).1, [8, 8]);
}

#[test]
fn one_helper_has_a_failure_for_each_caller_and_one_for_any_depth_of_recursion() {
    let program = "def check(what, depth):
    if depth: check(what, depth - 1)
    raise ValueError(what)
def usual(depth): check('usual', depth)
def rare(depth): check('rare', depth)
for depth, caller in enumerate([usual] * 15 + [rare]):
    try: caller(depth % 3)
    except ValueError: logging.exception('failed')";
    let (sandbox, counts) = counts(program, &[]);
    let listed = sandbox.gb(&["list"]).stdout;
    assert_eq!(counts, [15, 1], "{listed}");
    assert!(listed.contains("1× ValueError: rare\n      main.py:5 from main.py:7 "), "{listed}");
}

#[test]
fn a_template_is_anchored_in_the_code_that_rendered_it() {
    for name in ["<template>", "page.html"] {
        let program = format!(
            "def render(total):\n    open('page.html', 'w').write('total / 0')\n    exec(compile('total / 0', '{name}', 'exec'))\nrender(3)"
        );
        let (sandbox, counts) = counts(&program, &[]);
        let card = sandbox.gb(&["last"]).stdout;
        assert!(counts == [1] && card.contains("main.render(total)") && card.contains("total = 3"), "{card}");
    }
}

#[test]
fn past_the_budget_a_failure_is_still_recorded_and_its_card_says_why_it_has_no_values() {
    // It goes on until the hook steps back, so no speed is assumed.
    let program = "import glob, os
def fail(number, wide):
    exec(compile('1 / 0', f'rule{number}.py', 'exec'))
wide = [[[str(it) * 50 for it in range(10)]] * 10] * 10
for number in range(100_000):
    try: fail(number, wide)
    except Exception: logging.exception('failed')
    newest = max(glob.glob(os.environ['GB_HOME'] + '/errors/*/*') or [__file__], key=os.path.getmtime)
    if newest == __file__ or 'values_missing' in open(newest).read(): break
for _ in range(50):
    try: fail('last', wide)
    except Exception: logging.exception('failed')";
    let (sandbox, counts) = counts(program, &[]);
    assert_eq!(counts[0], 50);
    let cards = sandbox.gb(&["export"]).stdout;
    let lean = cards.lines().find(|line| line.contains("values_missing")).unwrap();
    let id = serde_json::from_str::<serde_json::Value>(lean).unwrap()["id"].clone();
    assert!(sandbox.gb(&["show", id.as_str().unwrap()]).stdout.contains("spent its time budget"));
}
