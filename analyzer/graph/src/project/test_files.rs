//! Which files are tests, by the conventions of their language.

use gb_syntax::Language;

use crate::paths;

pub fn is_test(path: &str, language: Language) -> bool {
    use Language::*;
    let stem = paths::stem(path);
    let ends = |suffixes: &[&str]| suffixes.iter().any(|suffix| stem.ends_with(suffix));
    let lies_in = |names: &[&str]| paths::parent(path).split('/').any(|folder| names.contains(&folder));
    let folder_ends = |suffixes: &[&str]| {
        paths::parent(path).split('/').any(|folder| suffixes.iter().any(|suffix| folder.ends_with(suffix)))
    };
    let in_tests = lies_in(&["test", "tests"]);
    match language {
        Python => {
            in_tests || stem.starts_with("test_") || ends(&["_test"]) || matches!(stem, "conftest" | "tests")
        }
        JavaScript | TypeScript | Tsx => {
            in_tests || lies_in(&["__tests__", "__mocks__", "spec"]) || ends(&[".test", ".spec"])
        }
        Go => ends(&["_test"]),
        Rust => in_tests || ends(&["_test", "_tests"]) || stem == "tests",
        Ruby | Lua => in_tests || lies_in(&["spec"]) || ends(&["_test", "_spec"]),
        Java | Kotlin | Scala if path.contains("src/main/") => false,
        Java | Kotlin | Scala => in_tests || folder_ends(&["Test"]) || ends(&["Test", "Tests", "Spec"]),
        CSharp | Swift | Php => in_tests || folder_ends(&["Tests", ".Test"]) || ends(&["Test", "Tests"]),
        C | Cpp => in_tests || stem.starts_with("test_") || ends(&["_test", "_unittest"]),
        Elixir | Dart => in_tests || ends(&["_test"]),
    }
}
