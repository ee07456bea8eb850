//! JNI: a native method and the function that implements it, both under the function's name.

use std::fmt::Write;

use super::File;
use super::tokens::Kind;
use crate::{Channel, Language, Link};

/// Stands for the class that Kotlin names after the file, which only the graph knows.
const FILE_CLASS: &str = "*";

pub(crate) fn functions(file: &File) -> Vec<Link> {
    let tokens = file.tokens_if(&["Java_"]);
    let is_definition = |position: usize| match file.language {
        Language::Rust => tokens.before(position, 1) == "fn",
        _ => tokens.code(position + 1) == "(" && tokens.code(tokens.after_group(position + 1)) == "{",
    };
    let named = tokens.positions().filter(|&it| tokens.code(it).starts_with("Java_") && is_definition(it));
    named.map(|it| file.providing(Channel::Jni, without_signature(tokens.code(it)), tokens.at(it))).collect()
}

/// An overload's name goes on with `__` and its parameter types; `__1` is a name's own underscore.
fn without_signature(name: &str) -> &str {
    let mut marks = name.match_indices("__").map(|(at, _)| at);
    marks.find(|&at| !name[at + 2..].starts_with(['0', '1'])).map_or(name, |at| &name[..at])
}

pub(crate) fn native_methods(file: &File) -> Vec<Link> {
    let modifier = if file.language == Language::Java { "native" } else { "external" };
    let tokens = file.tokens_if(&[modifier]);
    let (mut links, mut package) = (Vec::new(), String::new());
    // For each open brace, the class that it opens, if any.
    let (mut braces, mut pending): (Vec<Option<&str>>, _) = (Vec::new(), None);
    for position in tokens.positions() {
        match tokens.code(position) {
            "package" if package.is_empty() => {
                let parts = (position + 1..)
                    .step_by(2)
                    .take_while(|&it| it == position + 1 || tokens.before(it, 1) == ".");
                package = parts.map(|it| mangled(tokens.code(it)) + "_").collect();
            }
            "object" if tokens.before(position, 1) == "companion" => pending = Some("Companion"),
            "class" | "interface" | "enum" | "object" | "record"
                if !matches!(tokens.before(position, 1), "." | ":") =>
            {
                pending = Some(tokens.at(position + 1)).filter(|it| it.kind == Kind::Word).map(|it| it.text);
            }
            "{" => braces.push(pending.take()),
            "}" => drop(braces.pop()),
            word if word == modifier => {
                let mut header = (position + 1..position + 30)
                    .take_while(|&it| !matches!(tokens.code(it), ";" | "=" | "{"));
                let Some(name) = header.find(|&it| tokens.code(it + 1) == "(") else { continue };
                let mut classes: Vec<&str> = braces.iter().flatten().copied().collect();
                if (1..5).any(|steps| tokens.before(position, steps) == "JvmStatic")
                    && classes.last() == Some(&"Companion")
                {
                    classes.pop();
                }
                let class = if classes.is_empty() { FILE_CLASS.into() } else { mangled(&classes.join("$")) };
                let function = format!("Java_{package}{class}_{}", mangled(tokens.code(name)));
                links.push(file.using(Channel::Jni, function, tokens.at(name)));
            }
            "fun" => pending = None,
            _ => {}
        }
    }
    links
}

fn mangled(name: &str) -> String {
    let mut mangled = String::new();
    for unit in name.encode_utf16() {
        // Writing to a String cannot fail.
        let _ = match u8::try_from(unit) {
            Ok(b'_') => mangled.write_str("_1"),
            Ok(byte) if byte.is_ascii_alphanumeric() => mangled.write_char(byte.into()),
            _ => write!(mangled, "_0{unit:04x}"),
        };
    }
    mangled
}
