//! The tests that a file declares, as functions or by calls.

use super::{Details, Literal, Scalar, TestCase};
use crate::SymbolFacts;
use crate::landmarks::Landmarks;
use crate::source::Source;
use crate::spec::{TestFunctions, Tests};
use crate::symbols::{DefId, DefKind, Flags};

pub(super) fn collect(
    spec: &Tests,
    source: &Source,
    symbols: &SymbolFacts,
    details: &Details,
    found: &Landmarks,
) -> Vec<TestCase> {
    let function = |id: DefId| {
        let (def, name) = (symbols.def(id), symbols.label(id).path);
        (def.kind == DefKind::Function && !def.flags.intersects(Flags::HIDDEN)).then_some(())?;
        let own_name = name.rsplit('.').next().unwrap_or(name);
        let needs_test_file = match spec.functions {
            TestFunctions::Decorated(marks)
                if details.decorators(id).iter().any(|it| marks.contains(&it.last_name())) =>
            {
                false
            }
            TestFunctions::MarkedOrNamed if def.flags.intersects(Flags::TEST) => false,
            TestFunctions::MarkedOrNamed if own_name.starts_with("test") || own_name.starts_with("Test") => {
                true
            }
            _ => return None,
        };
        Some(TestCase {
            name: name.to_owned(),
            def: Some(id),
            span: details.declaration(id).span,
            needs_test_file,
        })
    };
    let titled = found.calls.iter().filter(|call| spec.titles_a_test(&call.callee)).filter_map(|call| {
        let Literal::Scalar(Scalar::Text(title) | Scalar::Template(title)) = &call.arguments.first()?.value
        else {
            return None;
        };
        let span = source.span((call.range.0, call.block_end));
        Some(TestCase { name: title.clone(), def: None, span, needs_test_file: true })
    });
    let mut tests = Vec::from_iter(symbols.def_ids().filter_map(function).chain(titled));
    tests.sort_by_key(|test| test.span.start);
    tests
}
