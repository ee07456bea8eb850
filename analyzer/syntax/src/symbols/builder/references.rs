//! Recording where names are used.

use rustc_hash::FxHashSet;

use super::Builder;
use crate::source::Offsets;
use crate::symbols::{Expr, ExprId, Reference, ReferenceKind, SiteKind, Space};

impl Builder<'_> {
    /// Says where a name or a member is written, and gives it back.
    pub fn refer(&mut self, expr: ExprId, at: Offsets) -> ExprId {
        if !self.keeps_references {
            return expr;
        }
        let (name, space, kind) = match self.expr(expr) {
            Expr::Name { name, space, .. } => (name, space, ReferenceKind::Value),
            Expr::Member { name, space, .. } => (name, space, ReferenceKind::Member),
            _ => return expr,
        };
        let kind = if space == Space::Type || self.is_in_annotation { ReferenceKind::Type } else { kind };
        self.facts.references.push(Reference {
            kind,
            name,
            span: self.source.span(at),
            expr,
            owner: self.current(),
        });
        expr
    }

    pub fn reference_count(&self) -> usize {
        self.facts.references.len()
    }

    /// Puts the references from this one on at one place.
    pub fn move_references(&mut self, first: usize, to: Offsets) {
        self.facts.references[first..].iter_mut().for_each(|reference| reference.span = self.source.span(to));
    }

    /// Drops those that turned out to be of local variables, or to be called.
    pub(super) fn settle_references(&mut self, mut dropped: FxHashSet<ExprId>) {
        for site in self.facts.sites.iter().filter(|site| site.kind == SiteKind::Call) {
            if let Expr::Call { callee, .. } = self.expr(site.expr) {
                dropped.insert(callee);
            }
        }
        let references = &mut self.facts.references;
        references.retain(|reference| !dropped.contains(&reference.expr));
        references.sort_by_key(|reference| reference.span.start);
        references.dedup_by_key(|reference| (reference.span, reference.name));
    }
}
