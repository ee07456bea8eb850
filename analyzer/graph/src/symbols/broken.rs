//! Imports of a name that the project's own module lacks.

use gb_syntax::symbols::{DefId, Name};

use super::SymbolGraph;
use crate::resolve::Resolver;
use crate::{FileId, Resolution};

pub struct BrokenImport {
    pub file: FileId,
    pub line: u32,
    /// The module, as the project names it.
    pub module: String,
    pub missing: String,
}

impl SymbolGraph<'_> {
    /// Only what is surely missing: a module that could get the name in some unseen way is left out.
    pub fn broken_imports(&self) -> Vec<BrokenImport> {
        let project = self.project();
        let per_file = Resolver::each_file(&self.index, |resolver, file| {
            let imports = project[file].facts.imports.iter().zip(&project[file].resolutions);
            let broken = imports.filter_map(|(import, resolution)| {
                let Resolution::Member { file: module, name } = resolution else { return None };
                let is_whole = project[*module].facts.problem.is_none() && import.name.as_ref() == Some(name);
                let is_special = name.starts_with("__") && name.ends_with("__");
                let is_open = !project[*module].symbols.bound(DefId::FILE, Name::OPEN).is_empty();
                (is_whole && !is_special && !is_open && resolver.surely_lacks(*module, Name::of(name))).then(
                    || BrokenImport {
                        file,
                        line: import.line,
                        module: project.module_name(*module).to_owned(),
                        missing: name.clone(),
                    },
                )
            });
            broken.collect::<Vec<_>>()
        });
        per_file.into_iter().flatten().collect()
    }
}
