//! The qualified names that a file uses and does not define.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Mention;
use crate::source::Source;
use crate::symbols::ExprId;

/// No namespace is deeper, so what follows is members.
const MAX_PARTS: u8 = 12;

#[derive(Default)]
pub(super) struct Mentions {
    parts: Vec<Part>,
    by_expr: FxHashMap<ExprId, usize>,
    scopes: Vec<String>,
}

#[derive(Clone, Copy)]
struct Part {
    /// The expression of the first part.
    head: ExprId,
    before: Option<usize>,
    range: (u32, u32),
    scope: usize,
    position: u8,
    is_last: bool,
}

impl Mentions {
    pub fn start(&mut self, expr: ExprId, range: (u32, u32), scope: &str) {
        if self.scopes.last().is_none_or(|last| last != scope) {
            self.scopes.push(scope.to_owned());
        }
        self.by_expr.insert(expr, self.parts.len());
        self.parts.push(Part {
            head: expr,
            before: None,
            range,
            scope: self.scopes.len() - 1,
            position: 1,
            is_last: true,
        });
    }

    pub fn extend(&mut self, of: ExprId, expr: ExprId, range: (u32, u32)) {
        let Some(&before) = self.by_expr.get(&of).filter(|it| self.parts[**it].position < MAX_PARTS) else {
            return;
        };
        let part = Part {
            before: Some(before),
            range,
            position: self.parts[before].position + 1,
            is_last: true,
            ..self.parts[before]
        };
        self.parts[before].is_last = false;
        self.by_expr.insert(expr, self.parts.len());
        self.parts.push(part);
    }

    pub fn finish(&self, source: &Source, separator: &str, is_free: impl Fn(ExprId) -> bool) -> Vec<Mention> {
        let (mut seen, mut mentions) = (FxHashSet::default(), Vec::new());
        for last in self.parts.iter().filter(|part| part.is_last && is_free(part.head)) {
            let backwards = std::iter::successors(Some(last), |part| part.before.map(|it| &self.parts[it]));
            let mut words: Vec<&str> = backwards
                .filter_map(|part| source.text().get(part.range.0 as usize..part.range.1 as usize))
                .collect();
            words.reverse();
            let scope = &self.scopes[last.scope];
            if !seen.contains(&(words.clone(), scope)) {
                mentions.push(Mention {
                    path: words.join(separator),
                    scope: scope.clone(),
                    line: source.line(last.range.0),
                });
                seen.insert((words, scope));
            }
        }
        mentions
    }
}
