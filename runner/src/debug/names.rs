//! The names of functions, as people read them.

use std::borrow::Cow;

const LONGEST_ARGUMENTS: usize = 12;

/// A C function named `f` would pass for the mangled type `float`.
pub fn demangled(symbol: &str) -> String {
    if !symbol.starts_with("_Z") && !symbol.starts_with("_R") {
        return symbol.to_owned();
    }
    let name = addr2line::demangle_auto(Cow::Borrowed(symbol), None);
    let is_rust =
        symbol.starts_with("_R") || symbol.rsplit_once("17h").is_some_and(|(_, hash)| hash.len() >= 17);
    if is_rust { name.into_owned() } else { shortened(&name) }
}

/// Without the long arguments of C++'s templates.
fn shortened(name: &str) -> String {
    let (mut short, mut opened) = (String::new(), Vec::new());
    for character in name.chars() {
        let is_an_operator = short.trim_end_matches(['<', '>', '-', '=']).ends_with("operator");
        short.push(character);
        match character {
            '<' if !is_an_operator => opened.push(short.len()),
            '>' if !is_an_operator => {
                if let Some(start) = opened.pop().filter(|start| short.len() - start > LONGEST_ARGUMENTS) {
                    short.replace_range(start.., "…>");
                }
            }
            _ => {}
        }
    }
    short
        .replace("std::__cxx11::", "std::")
        .replace("std::basic_string<…>", "std::string")
        .replace("[abi:cxx11]", "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn templates_are_short_and_operators_whole() {
        let string = "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >";
        assert_eq!(
            shortened(&format!("std::map<{string}, int>::at({string} const&)")),
            "std::map<…>::at(std::string const&)"
        );
        assert_eq!(shortened("Box<int>::operator<<(Box<int>)"), "Box<int>::operator<<(Box<int>)");
        assert_eq!(demangled("f"), "f");
    }
}
