//! PHP: a class is found by its full name, and Composer's autoload map chooses among files that share one.

use gb_syntax::{Import, ImportForm, Language};

use super::declarations::{Declarations, nearest, split_last};
use super::{ImportResolver, Layout, Resolution, Sources, Uses};
use crate::{FileId, paths};
use gb_workspace::manifests::{self, fields, strings};

pub(super) struct Php {
    /// In lower case, since PHP ignores it.
    declarations: Declarations,
    autoload: Vec<Autoload>,
}

/// One PSR-4 or PSR-0 line.
struct Autoload {
    /// The folder of its `composer.json`.
    home: String,
    prefix: String,
    folder: String,
    keeps_prefix: bool,
}

impl Php {
    pub fn new(sources: Sources, layout: &mut Layout) -> Self {
        let mut declarations = Declarations::default();
        for (id, file) in sources.of(|language| language == Language::Php) {
            file.facts.declares.iter().for_each(|name| declarations.add(&name.to_ascii_lowercase(), id));
        }
        let mut autoload = Vec::new();
        for path in sources.tree.named("composer.json").filter(|path| !path.contains("vendor/")) {
            let (home, manifest) =
                (paths::parent(path), layout.read(sources.tree, path, manifests::json).unwrap_or_default());
            for (section, standard) in
                ["autoload", "autoload-dev"].into_iter().flat_map(|it| [(it, "psr-4"), (it, "psr-0")])
            {
                for (prefix, folders) in fields(&manifest[section][standard]) {
                    autoload.extend(strings(folders).filter_map(|it| paths::join(home, it)).map(|folder| {
                        Autoload {
                            home: home.into(),
                            prefix: prefix.replace('\\', "."),
                            folder,
                            keeps_prefix: standard == "psr-0",
                        }
                    }));
                }
            }
        }
        autoload.sort_by_key(|line| std::cmp::Reverse((line.home.len(), line.prefix.len())));
        Self { declarations, autoload }
    }

    /// The paths from which the user's own package would load a class.
    fn autoloaded(&self, sources: Sources, user: FileId, name: &str) -> Vec<String> {
        let own = self.autoload.iter().filter(|line| paths::below(&line.home, sources.path(user)).is_some());
        own.filter_map(|line| {
            let rest = name.strip_prefix(&line.prefix)?;
            paths::join(
                &line.folder,
                &(if line.keeps_prefix { name } else { rest }
                    .replace('.', "/")
                    .trim_start_matches('/')
                    .to_owned()
                    + ".php"),
            )
        })
        .collect()
    }

    fn declaring(&self, sources: Sources, user: FileId, name: &str) -> Option<FileId> {
        let files = self.declarations.of(&name.to_ascii_lowercase());
        let loaded = || self.autoloaded(sources, user, name).iter().find_map(|path| sources.at(path));
        match files {
            [only] => Some(*only),
            [] => loaded(),
            _ if files.contains(&user) => Some(user),
            _ => loaded()
                .or_else(|| Some(nearest(sources, user, files)).filter(|it| it.len() == 1).map(|it| it[0])),
        }
    }
}

impl ImportResolver for Php {
    fn resolve(&self, sources: Sources, importer: FileId, import: &Import) -> Resolution {
        let name = import.specifier.as_str();
        if import.form == ImportForm::Require {
            // A plain path is tried from the script's folder and from the working directory.
            let folders =
                paths::upwards(paths::parent(sources.path(importer))).filter(|_| !name.starts_with('.'));
            return match folders
                .filter_map(|folder| paths::join(folder, name))
                .find_map(|path| sources.find(&path))
            {
                Some(found) => found,
                None if name.contains("vendor/") || !name.starts_with('.') => Resolution::External,
                None => sources.relative(importer, name, &[""]),
            };
        }
        match self.declaring(sources, importer, name) {
            Some(file) => Resolution::Member { file, name: split_last(name).1.to_owned() },
            None => {
                let found =
                    self.autoloaded(sources, importer, name).iter().find_map(|path| sources.find(path));
                found.unwrap_or(Resolution::External)
            }
        }
    }

    fn add_uses(&self, uses: &mut Uses) {
        let (sources, user) = (uses.sources, uses.from);
        for mention in &sources.files[user.index()].facts.mentions {
            // A function that its namespace lacks is the global one.
            let in_scope = super::declarations::qualified(&mention.scope, &mention.path);
            if let Some(to) = self
                .declaring(sources, user, &in_scope)
                .or_else(|| self.declaring(sources, user, &mention.path))
            {
                uses.implicit(to, mention.line, !sources[user].facts.package.is_empty());
            }
        }
    }

    fn cycle_unit(&self, sources: Sources, file: FileId) -> Option<(&'static str, String)> {
        let file = &sources[file];
        (!file.facts.package.is_empty()).then(|| ("namespace", file.facts.package.clone()))
    }
}
