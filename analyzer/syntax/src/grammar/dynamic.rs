//! What the languages without declared variables share: flow, fields, and names written in full.

use super::{Node, Reader};
use crate::symbols::{DefKind, ExprId, Flags, Space};
use crate::{ImportKind, Mention};

impl Reader<'_> {
    /// Reads something that may be skipped, so that what it assigns hides no earlier value.
    pub fn optional<'t>(&mut self, node: impl Into<Option<Node<'t>>>) -> ExprId {
        self.out.enter_branch();
        let value = self.value(node);
        self.out.leave(false);
        value
    }

    /// Reads a choice: the children in `always` run, and any other may. It yields one of the others.
    pub fn choice(&mut self, node: Node, always: &[&str]) -> ExprId {
        let mut options = Vec::new();
        for child in node.children() {
            match always.contains(&child.field_name()) {
                true => _ = self.read(child),
                false => options.push(self.optional(child)),
            }
        }
        self.out.either(&options)
    }

    pub fn repeated(&mut self, read: impl FnOnce(&mut Self)) -> ExprId {
        self.out.enter_loop();
        read(self);
        self.out.leave(false);
        ExprId::UNKNOWN
    }

    /// Records a value that a method stores in its receiver.
    pub fn store_field(&mut self, name: &str, value: ExprId) {
        if let Some(class) = self.out.enclosing_type() {
            self.out.bind(class, name, value, Space::Value, Flags::FIELD);
        }
    }

    /// When an import that stands here would run.
    pub fn timing(&self) -> ImportKind {
        let is_in_function = self.out.enclosing().any(|(_, def)| def.kind == DefKind::Function);
        if is_in_function { ImportKind::Deferred } else { ImportKind::LoadTime }
    }

    /// Records the use of a name whose path the language module has worked out itself.
    pub fn mention(&mut self, path: &str, scope: &str, at: Node) {
        let line = self.source.line(at.start());
        self.imports.facts.mentions.push(Mention { path: path.into(), scope: scope.into(), line });
    }

    /// Keeps the first of each that [`Self::mention`] recorded, and adds those of the walk.
    pub(super) fn add_mentions(&mut self, others: Vec<Mention>) {
        let mentions = &mut self.imports.facts.mentions;
        mentions.sort_by(|a, b| (&a.path, &a.scope).cmp(&(&b.path, &b.scope)));
        mentions.dedup_by(|a, b| (&a.path, &a.scope) == (&b.path, &b.scope));
        mentions.extend(others);
    }
}
