//! Dart's `import`, `export` and `part`.
//!
//! Three scopes nest. The file holds what it exports, the next what it imports, and the innermost
//! its definitions, so that an importer sees the first and the last and never the second.

use crate::grammar::{Node, Reader};
use crate::symbols::{DefId, DefKind, Definition, Expr, ExprId, Flags, Name, Space};
use crate::{Import, ImportForm, ImportKind};

/// What a library shares with its parts: the scope of its imports.
const IMPORTS: Name = Name::of("<imports>");

pub(super) fn begin(r: &mut Reader, root: Node) {
    r.out.def_mut(DefId::FILE).namespace = Some(Name::ROOT);
    let library_imports = r.out.name(IMPORTS, Space::Any);
    let imports = r.out.open(Definition::hidden(DefKind::Namespace, root.range()));
    if root.has("part_of_directive") {
        r.out.bind(imports, Name::GLOB, library_imports, Space::Any, Flags::PRIVATE);
    } else {
        let scope = r.out.add(Expr::Def(imports));
        r.out.bind(DefId::FILE, IMPORTS, scope, Space::Any, Flags::empty());
    }
    let mut globs = Vec::new();
    for directive in root.children().filter(|it| matches!(it.kind(), "import_or_export" | "part_directive")) {
        read(r, directive, imports, &mut globs);
    }
    // The last is searched first, and a name is hidden in one library because another has it.
    globs.sort_by_key(|(hides, ..)| !hides);
    globs
        .into_iter()
        .for_each(|(_, scope, library)| r.out.bind(scope, Name::GLOB, library, Space::Any, Flags::PRIVATE));
    let definitions = r.out.open(Definition::hidden(DefKind::Namespace, root.range()));
    r.out.def_mut(definitions).namespace = Some(Name::ROOT);
}

fn read(r: &mut Reader, directive: Node, imports: DefId, globs: &mut Vec<(bool, DefId, ExprId)>) {
    let of_kind = |kind: &'static str| directive.descendants().filter(move |it| it.is(kind));
    let exported = directive.has("library_export");
    let form = if directive.is("part_directive") { ImportForm::Module } else { ImportForm::Statement };
    let kind = if of_kind("deferred").next().is_some() { ImportKind::Deferred } else { ImportKind::LoadTime };
    let import = |uri: Node| {
        let path = uri.text().trim_start_matches('r').trim_matches(['\'', '"']);
        r.import(Import { exported, kind, ..r.new_import(directive, path, form) })
    };
    let libraries: Vec<ExprId> = of_kind("uri").map(import).collect();
    if form == ImportForm::Module {
        return;
    }
    let (library, scope) = (r.out.either(&libraries), if exported { DefId::FILE } else { imports });
    let flags = Flags::PRIVATE | Flags::IMPORTED;
    let prefix = directive.descendants().find(|it| it.field_name() == "alias");
    match (prefix, of_kind("combinator").find(|it| it.has("show"))) {
        (Some(prefix), _) => r.out.bind(scope, prefix.text(), library, Space::Any, flags),
        (None, Some(shown)) => {
            for name in shown.children().map(Node::text) {
                let value = r.out.member(library, name, Space::Any);
                r.out.bind(scope, name, value, Space::Any, flags);
            }
        }
        (None, None) => globs.push((of_kind("hide").next().is_some(), scope, library)),
    }
}
