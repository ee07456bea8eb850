//! What Rust offers to other languages: `#[tauri::command]`, `#[pymodule]` and `#[napi]`.

use super::File;
use super::tokens::Tokens;
use crate::{Channel, Link};

/// How many tokens may stand between an attribute and its item's keyword: `pub(crate) async unsafe`.
const MODIFIERS: usize = 8;

pub(crate) fn collect(file: &File) -> Vec<Link> {
    let tokens = file.tokens_if(&["tauri", "pymodule", "napi"]);
    let is_attribute = |position: usize| tokens.code(position) == "#" && tokens.code(position + 1) == "[";
    let link = |position: usize| {
        let mut last = position + 2;
        while tokens.code(last + 1) == ":" {
            last += 3;
        }
        let (channel, keywords, renaming): (_, &[&str], _) = match tokens.code(last) {
            "command" if file.holds("tauri") => (Channel::Tauri, &["fn"], "rename"),
            "pymodule" => (Channel::PythonExtension, &["fn", "mod"], "name"),
            "napi" => (Channel::Napi, &["fn", "struct", "enum", "const", "mod"], "js_name"),
            _ => return None,
        };
        let mut end = position;
        while is_attribute(end) {
            end = tokens.after_group(end + 1);
        }
        let mut header =
            (end..end + MODIFIERS).take_while(|&it| !matches!(tokens.code(it), "{" | ";" | "impl" | ":"));
        let keyword =
            header.find(|&it| keywords.contains(&tokens.code(it)) && tokens.code(it + 1) != "fn")?;
        let own_name = tokens.code(keyword + 1);
        let name = match setting(tokens, position..end, renaming) {
            Some(name) => name.to_owned(),
            None if channel == Channel::Napi && tokens.code(keyword) == "fn" => camel_case(own_name),
            None => own_name.to_owned(),
        };
        Some(file.providing(channel, name, tokens.at(keyword)))
    };
    tokens.positions().filter(|&position| is_attribute(position)).filter_map(link).collect()
}

fn setting<'a>(tokens: Tokens<'_, 'a>, mut within: std::ops::Range<usize>, key: &str) -> Option<&'a str> {
    tokens.literal(within.find(|&it| tokens.code(it) == key && tokens.code(it + 1) == "=")? + 2)
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('_').filter(|word| !word.is_empty());
    let mut camel = words.next().unwrap_or_default().to_owned();
    for mut letters in words.map(str::chars) {
        camel.extend(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters));
    }
    camel
}
