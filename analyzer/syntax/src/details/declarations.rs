//! Gives each def its place, its visibility and its decorators.

use super::{Declaration, Decorator, names_in};
use crate::SymbolFacts;
use crate::landmarks::{Call, DefPlace, Landmarks, covers};
use crate::source::{Offsets, Source};
use crate::spec::{Header, Spec};
use crate::symbols::{DefId, DefKind, Flags};

/// No run of modifiers is longer, and the bound keeps a file that is one line linear.
const LONGEST_HEADER: u32 = 400;
/// How many earlier sections or later bodies are looked at for a def's own.
const NEAREST: usize = 16;

pub(super) fn collect(
    spec: &Spec,
    source: &Source,
    symbols: &SymbolFacts,
    found: &Landmarks,
) -> (Vec<Declaration>, Vec<Decorator>) {
    let file = File { source, found, decorated: found.decorators.iter().map(|it| it.range).collect() };
    let (mut declarations, mut decorators) = (Vec::new(), Vec::new());
    for (id, place) in symbols.def_ids().zip(&found.defs) {
        let def = symbols.def(id);
        let mut declaration = Declaration {
            span: source.span(place.range),
            name: source.position(place.name_at),
            ..Declaration::HIDDEN
        };
        if id != DefId::FILE && !def.flags.intersects(Flags::HIDDEN) {
            let start = file.header_start(*place);
            let name = symbols.label(id).path.rsplit('.').next().unwrap_or_default();
            let mut words = Vec::from_iter(file.section(*place, found.defs[def.parent.0 as usize]));
            words.extend(file.words((start, place.name_at)));
            let is_member =
                matches!(symbols.def(def.parent).kind, DefKind::Class | DefKind::Extension | DefKind::Object);
            declaration.visibility =
                (spec.declarations.visibility)(&Header { name, words: &words, is_member });
            declaration.is_enum = words.contains(&"enum");
            let body = file.body(*place);
            declaration.body = body.map(|body| source.span(body));
            let after =
                |(_, end): Offsets| source.text().get(end as usize..).unwrap_or_default().trim_start();
            declaration.declares_more = spec.declarations.has_macros
                && def.kind == DefKind::Class
                && !body.is_some_and(|body| after(body).starts_with(';'));
            decorators.extend(file.decorators(start, place.name_at).iter().map(|call| Decorator {
                def: id,
                name: call.callee.clone(),
                arguments: call.arguments.clone(),
                span: source.span(call.range),
            }));
            let macros =
                words.iter().chain([&name]).filter(|word| spec.declarations.has_macros && is_macro(word));
            let span = source.span((start, place.name_at));
            decorators.extend(macros.map(|name| Decorator {
                def: id,
                name: (*name).to_owned(),
                arguments: Vec::new(),
                span,
            }));
        }
        declarations.push(declaration);
    }
    (declarations, decorators)
}

/// Macros are not expanded, so only its spelling gives one away.
fn is_macro(word: &str) -> bool {
    word == "__attribute__" || word.len() > 3 && !word.contains(char::is_lowercase)
}

struct File<'a> {
    source: &'a Source<'a>,
    found: &'a Landmarks,
    /// The range of each decorator.
    decorated: Vec<Offsets>,
}

impl<'a> File<'a> {
    /// A parser may keep `export` or `local` in a node around the def, so its statement's start counts.
    fn header_start(&self, place: DefPlace) -> u32 {
        let own = place.range.0.min(place.name_at);
        let earliest = own.saturating_sub(LONGEST_HEADER);
        let before = self.source.text().as_bytes().get(earliest as usize..own as usize).unwrap_or_default();
        before
            .iter()
            .rposition(|byte| b"\n;{}".contains(byte))
            .map_or(earliest, |at| earliest + at as u32 + 1)
    }

    /// Outside comments, strings and decorators.
    fn words(&self, (start, end): Offsets) -> impl Iterator<Item = &'a str> {
        let text = self.source.text();
        let start = text.ceil_char_boundary(start.max(end.saturating_sub(LONGEST_HEADER)) as usize);
        names_in(self.source.slice((start as u32, end))).filter(move |word| {
            let at = (word.as_ptr().addr() - text.as_ptr().addr()) as u32;
            ![&self.found.comments, &self.found.strings, &self.decorated]
                .iter()
                .any(|ranges| covers(ranges, at))
        })
    }

    fn section(&self, place: DefPlace, parent: DefPlace) -> Option<&'static str> {
        let sections = &self.found.sections;
        let earlier =
            sections[..sections.partition_point(|(range, _)| range.0 <= place.name_at)].iter().rev();
        let mut own = earlier.take(NEAREST).take_while(|(range, _)| range.0 >= parent.name_at);
        own.find(|(range, _)| place.name_at < range.1).map(|(_, label)| *label)
    }

    /// Of the bodies after its name, the one that ends last. The others are in its parameters, or inside that one.
    fn body(&self, place: DefPlace) -> Option<Offsets> {
        let bodies = &self.found.bodies;
        let later = bodies[bodies.partition_point(|body| body.0 <= place.name_at)..].iter().take(NEAREST);
        later.take_while(|body| body.1 <= place.range.1).copied().min_by_key(|body| std::cmp::Reverse(body.1))
    }

    /// Those in its header, and those right above with only comments between.
    fn decorators(&self, header_start: u32, name_at: u32) -> &'a [Call] {
        let (all, comments) = (&self.found.decorators, &self.found.comments);
        let end = all.partition_point(|it| it.range.1 <= name_at);
        let mut first = all[..end].iter().rposition(|it| it.range.1 <= header_start).map_or(0, |at| at + 1);
        let mut top = all[first..end].first().map_or(header_start, |it| it.range.0.min(header_start));
        let is_next_to = |end: u32, top: u32| {
            let gap = self.source.text().as_bytes().get(end as usize..top as usize);
            gap.is_some_and(|gap| {
                gap.iter().all(u8::is_ascii_whitespace) && memchr::memchr_iter(b'\n', gap).count() <= 1
            })
        };
        while first > 0 {
            if is_next_to(all[first - 1].range.1, top) {
                first -= 1;
                top = all[first].range.0;
                continue;
            }
            match comments[..comments.partition_point(|it| it.0 < top)].last() {
                Some(&(start, end)) if is_next_to(end, top) => top = start,
                _ => break,
            }
        }
        &all[first..end]
    }
}
