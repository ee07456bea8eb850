//! Native modules: the names that JavaScript takes from an addon, and what C and C++ export.

use super::File;
use super::tokens::{Kind, Tokens};
use crate::{Channel, Link};

/// What the loader that napi-rs writes calls the addon.
const LOADER_VARIABLE: &str = "nativeBinding";
/// Packages whose one function finds and loads an addon.
const LOADERS: [&str; 2] = ["bindings", "node-gyp-build"];

pub(crate) fn used(file: &File) -> Vec<Link> {
    let tokens = file.tokens_if(&[".node'", ".node\"", ".node`", "'bindings'", "\"bindings\"", LOADERS[1]]);
    let is_addon = |position: usize| {
        tokens.literal(position).is_some_and(|it| it.ends_with(".node") || LOADERS.contains(&it))
    };
    let mut variables = vec![LOADER_VARIABLE];
    let mut taken: Vec<usize> = Vec::new();
    for position in tokens.positions().filter(|&position| is_addon(position)) {
        let binder =
            match [tokens.before(position, 1), tokens.before(position, 2), tokens.before(position, 3)] {
                ["from", ..] => position.checked_sub(2),
                ["(", "require", "="] => position.checked_sub(4),
                ["(", "require", _] => None,
                _ => continue,
            };
        if tokens.code(position + 1) == ")" && tokens.code(position + 2) == "." {
            taken.push(position + 3);
        } else if let Some(binder) = binder {
            variables.extend((tokens.at(binder).kind == Kind::Word).then(|| tokens.code(binder)));
            taken.extend(destructured(tokens, binder));
        }
    }
    for position in tokens.positions().filter(|&position| variables.contains(&tokens.code(position))) {
        if tokens.code(position + 1) == "." {
            taken.push(position + 2);
        } else if tokens.before(position, 1) == "=" {
            taken.extend(destructured(tokens, position.saturating_sub(2)));
        }
    }
    taken
        .into_iter()
        .map(|position| file.using(Channel::Napi, tokens.code(position), tokens.at(position)))
        .collect()
}

/// The keys of the `{ a, b: c }` that ends at a position.
fn destructured(tokens: Tokens, close: usize) -> Vec<usize> {
    let inside = (0..close).rev().take_while(|&it| tokens.code(close) == "}" && tokens.code(it) != "{");
    inside
        .filter(|&it| tokens.at(it).kind == Kind::Word && matches!(tokens.before(it, 1), "{" | ","))
        .collect()
}

pub(crate) fn provided(file: &File) -> Vec<Link> {
    let tokens = file.tokens_if(&["PyInit_", "PYBIND11_MODULE", "NB_MODULE", "napi_", "Napi::"]);
    let link = |position: usize| {
        let word = tokens.code(position);
        if tokens.code(position + 1) != "(" {
            return None;
        }
        let end = || tokens.after_group(position + 1);
        let (channel, name) = match word {
            "PYBIND11_MODULE" | "NB_MODULE" => (Channel::PythonExtension, tokens.code(position + 2)),
            "Set" if tokens.before(position, 2) != "exports" => return None,
            "Set" | "napi_set_named_property" | "DECLARE_NAPI_METHOD" | "DECLARE_NAPI_PROPERTY" => {
                (Channel::Napi, (position..end()).find_map(|it| tokens.literal(it))?)
            }
            _ => (
                Channel::PythonExtension,
                word.strip_prefix("PyInit_").filter(|_| tokens.code(end()) == "{")?,
            ),
        };
        Some(file.providing(channel, name, tokens.at(position)))
    };
    tokens.positions().filter_map(link).collect()
}
