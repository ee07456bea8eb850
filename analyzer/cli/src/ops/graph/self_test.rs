//! The text of `--self-test`.

use gb_query::graph::self_test::SelfTest;

use crate::text::{BAD, BOLD, DIM, GOOD, Text};

pub fn write(test: &SelfTest, out: &mut Text) {
    let row = |out: &mut Text, outcome: Option<bool>, name: &str, detail: &str| {
        let (style, mark) =
            outcome.map_or((DIM, "skip"), |ok| if ok { (GOOD, "ok  ") } else { (BAD, "FAIL") });
        out.push("  ").styled(style, mark).line(format_args!("  {name}: {detail}"));
    };
    out.styled(BOLD, "Planted faults").end();
    for probe in &test.probes {
        let detail =
            if probe.ok { probe.expects.into() } else { format!("{}; got {}", probe.expects, probe.detail) };
        row(out, Some(probe.ok), probe.name, &detail);
    }
    out.styled(BOLD, "Invariants").push(" on ").line(&test.root);
    test.relations.iter().for_each(|relation| row(out, relation.ok, relation.name, &relation.detail));
}
