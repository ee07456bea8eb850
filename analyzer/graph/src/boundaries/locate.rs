//! Finds the rule file, and any other that its author may believe to be in force.

use std::io;
use std::path::{Path, PathBuf};

use gb_workspace::{encoding, files};

use rustc_hash::FxHashSet;

use super::Rules;
use crate::imports::python;
use crate::{Tree, paths};

pub const RULE_FILE: &str = ".gb-boundaries";
const SEARCHED_DOWN: usize = 2;
const NOTICED_UP: usize = 3;
const SIZE_LIMIT: u64 = 8 << 20;

#[derive(Debug, Default)]
pub struct RuleFile {
    /// Absolute. Where it was looked for, if there is none.
    pub path: PathBuf,
    /// From the root, as findings name it.
    pub shown: String,
    pub rules: Rules,
    pub error: Option<String>,
    /// Another rule file, which is not in force.
    pub elsewhere: Option<PathBuf>,
}

impl RuleFile {
    pub fn find(tree: &Tree, named: Option<&Path>, include_nested: bool) -> Self {
        let root = tree.root_folder();
        let mut known: Vec<&str> = tree.named(RULE_FILE).collect();
        let nested = if include_nested || known.is_empty() {
            FxHashSet::default()
        } else {
            python::nested_projects(tree)
        };
        known.retain(|path| !paths::upwards(path).any(|folder| nested.contains(folder)));
        let depth = |path: &str| paths::below(root, path).map(|inside| inside.matches('/').count());
        known.sort_by_key(|path| depth(path).unwrap_or(usize::MAX));

        let own = tree.root().join(RULE_FILE);
        let path = match (named, known.first()) {
            (Some(named), _) => {
                dunce::canonicalize(named).or_else(|_| std::path::absolute(named)).unwrap_or(named.into())
            }
            (None, Some(found))
                if own.symlink_metadata().is_err() && depth(found).is_some_and(|it| it <= SEARCHED_DOWN) =>
            {
                tree.base().join(found)
            }
            _ => own,
        };
        let inside = tree.path_of(&path);
        let shown = inside.as_ref().map_or_else(|| path.display().to_string(), |it| tree.shown(it));
        // Rules that git does not hold are rules all the same.
        let listed = inside.as_deref().filter(|it| tree.has_file(it));
        let (rules, error) =
            match listed.map_or_else(|| read_from_disk(&path), |it| tree.text_within(it, SIZE_LIMIT)) {
                Ok(text) => (Rules::parse(&text), None),
                Err(_) if named.is_none() && listed.is_none() && path.symlink_metadata().is_err() => {
                    Default::default()
                }
                Err(error) => (Rules::default(), Some(format!("cannot read {shown}: {error}"))),
            };

        let is_near = |other: &str| match depth(other) {
            Some(_) => true,
            None => {
                tree.repository().is_some()
                    && paths::upwards(root).take(NOTICED_UP + 1).any(|above| above == paths::parent(other))
            }
        };
        let has_rules = |other: &str| {
            let rules = Rules::parse(&tree.text(other).unwrap_or_default());
            rules.restrict() || !rules.malformed.is_empty()
        };
        let is_another = |other: &str| {
            Some(other) != inside.as_deref()
                && dunce::canonicalize(tree.base().join(other))
                    .ok()
                    .is_none_or(|it| Some(it) != dunce::canonicalize(&path).ok())
        };
        let elsewhere = known.into_iter().find(|it| is_near(it) && is_another(it) && has_rules(it));
        Self { elsewhere: elsewhere.map(|it| tree.base().join(it)), path, shown, rules, error }
    }

    /// What this file said in another tree of the same project.
    pub fn as_in(&self, other: &Tree) -> Rules {
        let text = other.path_of(&self.path).and_then(|path| other.text_within(&path, SIZE_LIMIT).ok());
        Rules::parse(&text.unwrap_or_default())
    }
}

fn read_from_disk(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    files::read_within(path, SIZE_LIMIT, &mut bytes)?;
    Ok(encoding::text(&bytes).into_owned())
}
