//! Elixir: a module is found by its full name, which the syntax has already freed of aliases.

use gb_syntax::{Import, Language};

use super::declarations::{Declarations, nearest};
use super::{ImportResolver, Resolution, Sources, Uses};
use crate::FileId;

pub(super) struct Elixir {
    declarations: Declarations,
}

impl Elixir {
    pub fn new(sources: Sources) -> Self {
        let mut declarations = Declarations::default();
        for (id, file) in sources.of(|language| language == Language::Elixir) {
            file.facts.declares.iter().for_each(|name| declarations.add(name, id));
        }
        Self { declarations }
    }

    fn declaring(&self, sources: Sources, user: FileId, module: &str) -> Option<FileId> {
        Some(nearest(sources, user, self.declarations.of(module)))
            .filter(|files| files.len() == 1)
            .map(|files| files[0])
    }
}

impl ImportResolver for Elixir {
    fn resolve(&self, sources: Sources, importer: FileId, import: &Import) -> Resolution {
        let file = self.declaring(sources, importer, &import.specifier);
        file.map_or(Resolution::External, |file| Resolution::Member { file, name: import.specifier.clone() })
    }

    fn add_uses(&self, uses: &mut Uses) {
        let (sources, user) = (uses.sources, uses.from);
        for mention in &sources.files[user.index()].facts.mentions {
            // A call needs its module only when it runs, so the compiler never waits for it.
            if let Some(to) = self.declaring(sources, user, &mention.path) {
                uses.implicit(to, mention.line, false);
            }
        }
    }
}
