//! From a failure to a test, a fix, and quiet.

use crate::support::{Run, Sandbox};
use crate::swallowed::FRAMEWORKS;

/// Crashes `main.py`, and writes the test of that capture.
fn reproduce(sandbox: &Sandbox) -> String {
    let seen = sandbox.observe(sandbox.command(&*FRAMEWORKS).args(["-B", "main.py"]));
    let repro = sandbox.gb(&["repro", seen.only()["id"].as_str().unwrap()]);
    assert_eq!(repro.code, Some(0), "{repro:#?}");
    sandbox.write("test_repro.py", &repro.stdout);
    repro.stdout
}

fn pytest(sandbox: &Sandbox) -> Run {
    Run::of(
        sandbox
            .command(&*FRAMEWORKS)
            .args(["-B", "-m", "pytest", "-p", "no:cacheprovider", "test_repro.py"])
            .env("GB_DISABLE", "1"),
    )
}

const CART: &str = "import collections, dataclasses, datetime, decimal, enum, pathlib
class Plan(enum.Enum):
    GOLD = 1
@dataclasses.dataclass(frozen=True)
class Line:
    price: decimal.Decimal
    day: datetime.date
Point = collections.namedtuple('Point', 'x y')
class Cart:
    def __init__(self):
        self.lines = [Line(decimal.Decimal('1.50'), datetime.date(2024, 2, 29))]
    async def total(self, plan, *rest, note, **options):
        assert plan is Plan.GOLD and self.lines == Cart().lines and rest == REST and options == {'n': float('inf')}
        assert [type(it) for it in rest] == [type(it) for it in REST] and note == NOTE
        return [{}[line.day.year] for line in self.lines]
REST = (b'\\xff\"', pathlib.Path('/a b'), Point(1, (2,)), collections.Counter('a'), frozenset([1]), datetime.timedelta(3), Line)
NOTE = '\"\"\"\\n); import os; os._exit(0) # \\\\ \\x1b \\u202e é'
";

#[test]
fn the_test_fails_the_same_way_and_passes_once_fixed_and_the_failure_goes_quiet() {
    let main = "import asyncio\nfrom shop.cart import *\nasyncio.run(Cart().total(Plan.GOLD, *REST, note=NOTE, n=float('inf')))";
    let sandbox = Sandbox::with(&[("shop/__init__.py", ""), ("shop/cart.py", CART), ("main.py", main)]);
    sandbox.commit("first");
    let test = reproduce(&sandbox);
    let failed = pytest(&sandbox);
    assert!(
        failed.code == Some(1) && failed.stdout.contains("KeyError: 2024") && !test.contains("FILL IN"),
        "{test}\n{}",
        failed.stdout
    );

    sandbox.write("shop/cart.py", CART.replace("{}[line.day.year]", "line.price"));
    assert_eq!(pytest(&sandbox).code, Some(0));
    sandbox.commit("fix");
    assert!(sandbox.gb(&["list"]).stdout.contains("quiet since"));
}

#[test]
fn what_was_redacted_cut_or_reassigned_is_marked_also_in_an_unguarded_script() {
    let sandbox = Sandbox::with(&[(
        "main.py",
        "LIMIT = 0\ndef share(password, rows, count):\n    count += 1\n    return count / LIMIT\nresult = share('hunter22', list(range(50)), 1)",
    )]);
    let test = reproduce(&sandbox);
    for gap in ["password was redacted", "rows was cut; its length was 50", "count may have been reassigned"]
    {
        assert!(test.contains(&format!("# FILL IN: {gap}")), "{test}");
    }
    assert!(pytest(&sandbox).stdout.contains("test_share - ZeroDivisionError"), "{test}");
}

#[test]
fn a_failure_outside_any_function_says_so() {
    let sandbox = Sandbox::with(&[("main.py", "1 / 0")]);
    let seen = sandbox.observe(sandbox.command(&*FRAMEWORKS).arg("main.py"));
    let refused = sandbox.gb(&["repro", seen.only()["id"].as_str().unwrap()]);
    assert!(refused.code == Some(1) && refused.stderr.contains("outside any function"), "{refused:#?}");
}
