//! Java, Kotlin, Scala and C#: a name is found through the packages and namespaces that files declare.

use std::collections::BTreeMap;

use gb_syntax::{Import, ImportForm, Language, Mention};
use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::{Declarations, enclosing, head, nearest, qualified, split_last};
use super::{ImportResolver, Layout, Resolution, Sources, Uses};
use crate::{FileId, PackageId, paths};

pub(super) struct Namespaces {
    declarations: Declarations,
    packages: FxHashMap<String, PackageId>,
    /// C#'s `global using` lines and `<Using>` items, by the folder of their project.
    global_imports: FxHashMap<String, Vec<Import>>,
}

impl Namespaces {
    pub fn new(sources: Sources, layout: &mut Layout, family: Language) -> Self {
        let mut declarations = Declarations::default();
        let mut members: BTreeMap<&str, Vec<FileId>> = BTreeMap::new();
        for (id, file) in sources.of(|language| language.family() == family) {
            file.facts.declares.iter().for_each(|name| declarations.add(name, id));
            let namespaces = file.facts.declares.iter().map(|name| split_last(name).0);
            for namespace in namespaces.chain([file.facts.package.as_str()]) {
                let files = members.entry(namespace).or_default();
                files.extend((files.last() != Some(&id)).then_some(id));
            }
        }
        let packages =
            members.into_iter().map(|(name, files)| (name.to_owned(), layout.add_package(name, files)));
        let mut namespaces =
            Self { declarations, packages: packages.collect(), global_imports: FxHashMap::default() };
        if family == Language::CSharp {
            namespaces.read_projects(sources, layout);
        }
        namespaces
    }

    fn read_projects(&mut self, sources: Sources, layout: &mut Layout) {
        self.global_imports.insert(String::new(), Vec::new());
        for entry in sources.tree.entries().iter().filter(|entry| entry.path.ends_with(".csproj")) {
            let imports = self.global_imports.entry(paths::parent(&entry.path).to_owned()).or_default();
            let Some(text) = layout.text(sources.tree, &entry.path) else { continue };
            match roxmltree::Document::parse(&text) {
                Ok(project) => imports.extend(project.descendants().filter_map(using_item)),
                Err(error) => layout.report(sources.tree, &entry.path, format!("not valid XML: {error}")),
            }
        }
        for (_, file) in sources.of(|language| language == Language::CSharp) {
            let home =
                paths::upwards(&file.tree_path).find(|folder| self.global_imports.contains_key(*folder));
            if let Some(imports) = self.global_imports.get_mut(home.unwrap_or_default()) {
                imports.extend(file.facts.imports.iter().filter(|import| import.exported).cloned());
            }
        }
    }

    /// The namespaces in which the first name of an import is looked up.
    fn bases<'a>(sources: Sources<'a>, importer: FileId, import: &'a Import) -> Vec<&'a str> {
        let file = &sources.files[importer.index()];
        match file.language {
            Language::CSharp => enclosing(&import.scope).collect(),
            Language::Scala => {
                let opened = file.facts.imports.iter().take_while(|it| it.line <= import.line);
                let opened =
                    opened.filter(|it| it.form == ImportForm::Wildcard).map(|it| it.specifier.as_str());
                [file.facts.package.as_str()].into_iter().chain(opened).chain([""]).collect()
            }
            _ => vec![""],
        }
    }

    /// The full name of the package that an import names.
    fn package_named(
        &self,
        sources: Sources,
        importer: FileId,
        import: &Import,
    ) -> Option<(&str, PackageId)> {
        let mut names = Self::bases(sources, importer, import)
            .into_iter()
            .map(|it| qualified(it, bare(&import.specifier)));
        names.find_map(|name| self.packages.get_key_value(&name)).map(|(name, id)| (name.as_str(), *id))
    }

    fn declared_in(&self, language: Language, namespace: &str, path: &str) -> Option<&[FileId]> {
        let found = self.declarations.longest(namespace, path).map(|(files, _)| files);
        // `[Audit]` means `AuditAttribute`.
        let as_attribute = || Some(self.declarations.of(&(qualified(namespace, path) + "Attribute")));
        found.or_else(|| {
            if language == Language::CSharp { as_attribute().filter(|it| !it.is_empty()) } else { None }
        })
    }

    fn add_mention(&self, uses: &mut Uses, seen: &Seen, mention: &Mention) {
        let (sources, user) = (uses.sources, uses.from);
        let (file, path) = (&sources[user], bare(&mention.path));
        let language = file.language;
        let mut add = |files: &[FileId], through: Option<usize>| {
            for to in nearest(sources, user, files) {
                match through {
                    Some(import) => uses.through(import, to),
                    None => uses.implicit(to, mention.line, true),
                }
            }
        };
        if let Some(named) = seen.named.get(head(path)) {
            let rest = &path[head(path).len()..];
            let files = self.declared_in(language, "", &[&named.target, rest].concat());
            return add(files.unwrap_or_default(), named.import);
        }
        let own = if mention.scope.is_empty() { &file.facts.package } else { &mention.scope };
        let depth = if language == Language::CSharp { usize::MAX } else { 1 };
        if let Some(files) = enclosing(own).take(depth).find_map(|it| self.declared_in(language, it, path)) {
            return add(files, None);
        }
        for opened in &seen.opened {
            // An import opens the types of a namespace, and not the namespaces inside it.
            let path = if language == Language::Scala { path } else { head(path) };
            if let Some(files) = self.declared_in(language, &opened.target, path) {
                return add(files, opened.import);
            }
        }
        // From a package, a bare name cannot reach the unnamed one.
        let in_full = self.declarations.longest("", path).filter(|(_, end)| *end > head(path).len());
        add(in_full.map_or(&[], |(files, _)| files), None);
    }
}

/// What a file's imports make visible.
#[derive(Default)]
struct Seen<'a> {
    named: FxHashMap<&'a str, Visible>,
    opened: Vec<Visible>,
}

struct Visible {
    target: String,
    /// The position of the import, if it is the file's own.
    import: Option<usize>,
}

impl ImportResolver for Namespaces {
    fn resolve(&self, sources: Sources, importer: FileId, import: &Import) -> Resolution {
        let package = self.package_named(sources, importer, import).map(|(_, id)| Resolution::Package(id));
        if let (Some(package), ImportForm::Wildcard) = (&package, import.form) {
            return package.clone();
        }
        let path = bare(&import.specifier);
        for base in Self::bases(sources, importer, import) {
            let Some((files, end)) = self.declarations.longest(base, path) else { continue };
            let start = path[..end].rfind('.').map_or(0, |dot| dot + 1);
            // A class in the unnamed package cannot be imported, so `Config` hides no `Config.x` library.
            if let Some(&file) = nearest(sources, importer, files).first().filter(|_| {
                start > 0
                    || !base.is_empty()
                    || end == path.len()
                    || sources[importer].language != Language::Java
            }) {
                return Resolution::Member { file, name: path[start..].to_owned() };
            }
        }
        // Java sees the top-level functions of `Util.kt` in a class `UtilKt`.
        let facade = path.split_once("Kt.").map(|(class, _)| class).or_else(|| path.strip_suffix("Kt"));
        let kotlin = facade.map(split_last).and_then(|(package, stem)| {
            let mut files = sources.of(|language| language == Language::Kotlin);
            files.find(|(_, file)| paths::stem(&file.path) == stem && file.facts.package == package)
        });
        kotlin.map(|(file, _)| Resolution::File(file)).or(package).unwrap_or(Resolution::External)
    }

    fn add_uses(&self, uses: &mut Uses) {
        let (sources, user) = (uses.sources, uses.from);
        let file = &sources.files[user.index()];
        let shared = paths::upwards(&file.tree_path).find_map(|folder| self.global_imports.get(folder));
        let own = file.facts.imports.iter().zip((0..).map(Some));
        let mut seen = Seen::default();
        for (import, position) in own.chain(shared.into_iter().flatten().map(|import| (import, None))) {
            let package = self.package_named(sources, user, import).map(|(name, _)| name);
            let visible =
                Visible { target: package.unwrap_or(bare(&import.specifier)).to_owned(), import: position };
            if import.form != ImportForm::Wildcard {
                seen.named
                    .entry(import.alias.as_deref().unwrap_or(split_last(&import.specifier).1))
                    .or_insert(visible);
            } else if package.is_some() {
                seen.opened.push(visible);
            }
        }
        let mut done = FxHashSet::default();
        for mention in file.facts.mentions.iter().filter(|it| done.insert((&it.path, &it.scope))) {
            self.add_mention(uses, &seen, mention);
        }
    }

    fn cycle_unit(&self, sources: Sources, file: FileId) -> Option<(&'static str, String)> {
        let file = &sources[file];
        let kind = if file.language == Language::CSharp { "namespace" } else { "package" };
        Some((kind, file.facts.package.clone()))
    }
}

fn bare(path: &str) -> &str {
    path.trim_start_matches("global::").trim_start_matches("_root_.")
}

fn using_item(node: roxmltree::Node) -> Option<Import> {
    let target = node.attribute("Include").filter(|_| node.has_tag_name("Using"))?;
    let alias = node.attribute("Alias").map(String::from);
    let form = if alias.is_some() { ImportForm::Statement } else { ImportForm::Wildcard };
    Some(Import { alias, ..Import::new(target, 0, gb_syntax::ImportKind::LoadTime, form) })
}
