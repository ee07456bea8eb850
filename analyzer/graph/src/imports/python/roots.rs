//! The folders that a Python project puts on its path, as its manifests declare them.

use gb_syntax::{Extent, Language};
use rustc_hash::FxHashSet;
use serde_json::Value;

use crate::imports::Layout;
use crate::{Tree, paths};
use gb_workspace::manifests::{self, fields, is_member, items, strings};

const MANIFESTS: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];
const SETTINGS: [&str; 2] = ["pytest.ini", "tox.ini"];

/// The folders below the root that are Python projects of their own. A workspace's members are not.
pub(crate) fn nested_projects(tree: &Tree) -> FxHashSet<&str> {
    let mut nested: FxHashSet<&str> = project_folders(tree).into_iter().collect();
    nested.retain(|folder| paths::below(tree.root_folder(), folder).is_some_and(|rest| !rest.is_empty()));
    for manifest in tree.named("pyproject.toml") {
        let home = paths::parent(manifest);
        if nested.is_empty() || nested.contains(home) {
            continue;
        }
        let Some(settings) = Layout::default().read(tree, manifest, manifests::toml) else { continue };
        let workspace = &settings["tool"]["uv"]["workspace"];
        let (joins, leaves) =
            (is_member(strings(&workspace["members"])), is_member(strings(&workspace["exclude"])));
        nested.retain(|folder| !paths::below(home, folder).is_some_and(|it| joins(it) && !leaves(it)));
    }
    nested
}

pub(super) fn project_folders(tree: &Tree) -> Vec<&str> {
    let manifests = MANIFESTS.iter().flat_map(|name| tree.named(name));
    // Inside a package, `setup.py` is just another module.
    let is_module = |path: &str| {
        path.ends_with(".py") && tree.has_file(&paths::child(paths::parent(path), "__init__.py"))
    };
    let mut folders: Vec<&str> = manifests.filter(|path| !is_module(path)).map(paths::parent).collect();
    folders.sort_unstable();
    folders.dedup();
    folders
}

/// A project's path: what it declares, then its folder and `src`.
pub(super) fn of_project(tree: &Tree, folder: &str, layout: &mut Layout) -> Vec<String> {
    let mut declared = Vec::new();
    for name in MANIFESTS.into_iter().chain(SETTINGS) {
        let path = paths::child(folder, name);
        if !tree.has_file(&path) {
            continue;
        }
        declared.extend(match name {
            "pyproject.toml" => layout.read(tree, &path, manifests::toml).map(|it| in_pyproject(&it["tool"])),
            "setup.py" => layout.text(tree, &path).map(|it| in_setup_script(&it)),
            _ => layout.read(tree, &path, manifests::ini).map(|it| in_ini(&it)),
        });
    }
    let mut roots = Vec::new();
    for root in declared.iter().flatten().map(String::as_str).chain(["", "src"]) {
        let root = paths::join(folder, root).filter(|root| tree.has_folder(root) && !roots.contains(root));
        roots.extend(root);
    }
    roots
}

/// Each command that a project installs, and the module of its entry point.
pub(super) fn scripts(tree: &Tree, folder: &str) -> Vec<(String, String)> {
    let manifest = Layout::default()
        .read(tree, &paths::child(folder, "pyproject.toml"), manifests::toml)
        .unwrap_or_default();
    let scripts =
        fields(&manifest["project"]["scripts"]).chain(fields(&manifest["tool"]["poetry"]["scripts"]));
    scripts
        .filter_map(|(name, entry)| {
            Some((name.clone(), entry.as_str()?.split(':').next()?.trim().to_owned()))
        })
        .collect()
}

fn in_pyproject(tool: &Value) -> Vec<String> {
    let wheel = &tool["hatch"]["build"]["targets"]["wheel"];
    let lists = [
        &tool["setuptools"]["package-dir"][""],
        &tool["setuptools"]["packages"]["find"]["where"],
        &tool["pytest"]["ini_options"]["pythonpath"],
        &tool["pytest"]["pythonpath"],
        &tool["maturin"]["python-source"],
        &tool["pdm"]["build"]["package-dir"],
        &tool["uv"]["build-backend"]["module-root"],
        &wheel["sources"],
    ];
    let poetry = items(&tool["poetry"]["packages"]).filter_map(|package| package["from"].as_str());
    let named = fields(&tool["setuptools"]["package-dir"]).filter(|(name, _)| !name.is_empty());
    let packages = strings(&wheel["packages"]).chain(named.filter_map(|(_, folder)| folder.as_str()));
    let roots = lists.into_iter().flat_map(strings).chain(poetry).chain(packages.map(paths::parent));
    roots.map(String::from).collect()
}

/// `package_dir={"": "lib"}`.
fn in_setup_script(script: &str) -> Vec<String> {
    let calls = gb_syntax::read(Language::Python, script.as_bytes(), Extent::Uses).symbols.literal_calls;
    let arguments = calls.iter().flat_map(|call| &call.arguments);
    let folders = arguments.filter(|argument| argument.keyword.as_deref() == Some("package_dir"));
    folders.filter_map(|argument| Some(argument.value.get("")?.text()?.to_owned())).take(1).collect()
}

/// `pythonpath = a b`, `where = lib` and `package_dir = =lib`, in any section.
fn in_ini(sections: &Value) -> Vec<String> {
    let mut roots = Vec::new();
    for (key, value) in fields(sections).flat_map(|(_, section)| fields(section)) {
        let value = value.as_str().unwrap_or_default();
        match key.as_str() {
            "pythonpath" | "where" => roots.extend(value.split_whitespace()),
            "package_dir" => {
                roots.extend(value.lines().filter_map(|line| line.trim().strip_prefix('=')).map(str::trim))
            }
            _ => {}
        }
    }
    roots.into_iter().map(String::from).collect()
}
