//! What Python's statements do when their module or class is loaded.

use crate::outline::{Outline, TokenKind};
use crate::parts::{Effect, EffectKind, TopLevel, calls, is_name, split_at_commas};
use std::collections::BTreeSet;

pub(super) const TOP_LEVEL: TopLevel = TopLevel { starts, effects, has_closures: true, ..TopLevel::OPAQUE };

/// The calls that only make a value, and the keywords that a bracket may follow.
const PURE: &[&str] = &[
    "compile", "getLogger", "TypeVar", "ParamSpec", "NewType", "namedtuple", "frozenset", "set", "dict",
    "list", "tuple", "object", "range", "len", "int", "str", "float", "bool", "bytes", "min", "max",
    "sorted", "join", "format", "split", "Decimal", "Fraction", "Path", "timedelta", "field", "auto", "Lock",
    "RLock", "get", "getenv", "dirname", "abspath", "partial", "property", "cast", "getattr", "hasattr",
    "isinstance", "chr", "ord", "lower", "upper", "strip", "items", "keys", "values", "escape", "startswith",
    "zip", "enumerate", "map", "defaultdict", "OrderedDict", "deque", "in", "not", "and", "or", "if", "else",
    "for", "lambda",
];
/// The decorators that keep no hold on what they decorate.
pub const INERT_DECORATORS: &[&str] = &[
    "property", "setter", "getter", "deleter", "staticmethod", "classmethod", "abstractmethod", "overload",
    "override", "final", "dataclass", "total_ordering", "wraps", "contextmanager", "asynccontextmanager",
    "cache", "lru_cache", "cached_property", "runtime_checkable",
];
/// Those that only say how a test is run.
const TEST_DECORATORS: &[&str] =
    &["mark", "patch", "skip", "skipIf", "skipUnless", "expectedFailure", "override_settings", "tag"];
const COMPOUND: &[&str] = &[
    "if", "elif", "else", "try", "except", "finally", "with", "for", "while", "match", "case", "del",
    "assert", "raise",
];

/// A logical line. Decorators and a docstring go with their header.
fn starts(code: &Outline, at: usize, last: usize) -> bool {
    if !code.tokens[at].starts_line || code.before(at, 1) == "\\" {
        return false;
    }
    let is_header = |at| matches!(code.code(at), "def" | "class" | "async");
    let awaits_header = code.code(last) == "@" && !(last..at).any(is_header);
    let is_docstring = code.is(at, TokenKind::String)
        && code.before(at, 1) == ":"
        && (is_header(last) || code.code(last) == "@");
    !awaits_header && !is_docstring
}

fn effects(written: &[&str]) -> Vec<Effect> {
    let words = Vec::from_iter(written.iter().copied().filter(|word| !matches!(*word, "\n" | "\\")));
    match words[..] {
        ["@" | "def" | "class" | "async", ..] => vec![definition(&words)],
        _ if words.contains(&";") => vec![Effect::default()],
        ["import", ref rest @ ..] => split_at_commas(rest).map(whole_import).collect(),
        ["from", ref rest @ ..] => named_imports(rest),
        ["pass" | "..."] => Vec::new(),
        [text] if text.ends_with(['"', '\'']) => vec![Effect::new(EffectKind::Value, &["__doc__"])],
        ["if", "__name__", ref rest @ .., "\"__main__\"" | "'__main__'", ":"] if rest.concat() == "==" => {
            vec![Effect::new(EffectKind::Script, &[])]
        }
        [first, ..] if COMPOUND.contains(&first) => vec![Effect::default()],
        _ => vec![assignment(&words)],
    }
}

fn definition(words: &[&str]) -> Effect {
    let Some(keyword) = words.iter().position(|word| matches!(*word, "def" | "class")) else {
        return Effect::default();
    };
    let is_inert = |decorator: &[&str]| {
        let mut names = decorator.iter().take_while(|word| **word != "(");
        names.any(|name| INERT_DECORATORS.contains(name) || TEST_DECORATORS.contains(name))
    };
    let decorators = &words[..keyword];
    let kind = match words[keyword] {
        _ if !decorators.split(|word| *word == "@").skip(1).all(is_inert) => EffectKind::Unknown,
        // It decides whether the class can be made at all.
        _ if decorators.contains(&"abstractmethod") => EffectKind::Value,
        "def" => EffectKind::Function,
        _ => EffectKind::Class,
    };
    Effect::new(kind, words.get(keyword + 1..keyword + 2).unwrap_or_default())
}

/// `a.b`, or `a.b as c`.
fn whole_import(words: &[&str]) -> Effect {
    match words {
        [path @ .., "as", local] => Effect::import(&path.concat(), None, local),
        _ => Effect::import(&words.concat(), None, words[0]),
    }
}

fn named_imports(words: &[&str]) -> Vec<Effect> {
    let Some(keyword) = words.iter().position(|word| *word == "import") else {
        return vec![Effect::default()];
    };
    let module = words[..keyword].concat();
    if module == "__future__" {
        return vec![Effect::default()];
    }
    let names =
        Vec::from_iter(words[keyword + 1..].iter().copied().filter(|word| !matches!(*word, "(" | ")")));
    split_at_commas(&names).map(|name| Effect::import(&module, Some(name[0]), name[name.len() - 1])).collect()
}

fn assignment(words: &[&str]) -> Effect {
    let words = words
        .strip_prefix(&["type"])
        .filter(|rest| rest.first().is_some_and(|name| is_name(name)))
        .unwrap_or(words);
    let plain = words.iter().take_while(|word| is_name(word) || **word == ",").count();
    if plain == 0 || !matches!(words.get(plain), Some(&"=" | &":")) {
        return Effect::default();
    }
    // `a = b = 1` binds both. A keyword argument is taken for a name too, which costs only precision.
    let chained =
        words[plain..].windows(3).filter(|three| three[0] == "=" && three[2] == "=").map(|three| three[1]);
    let names = Vec::from_iter(words[..plain].iter().copied().chain(chained).filter(|word| is_name(word)));
    if calls(words).all(|(callee, _)| PURE.contains(&callee)) {
        let has_value = words.contains(&"=");
        return Effect::new(if has_value { EffectKind::Value } else { EffectKind::Annotation }, &names);
    }
    let value = words.iter().position(|word| *word == "=").map_or(&[][..], |sign| &words[sign..]);
    Effect::new(classes_made(value).map_or(EffectKind::Unknown, EffectKind::Instances), &names)
}

/// From `Style(bold=True)`, `Style.parse(NAME)` or `forms.Field()`. `None` for any other call, and where a variable is handed
/// over, since that may be changed.
fn classes_made(words: &[&str]) -> Option<Vec<String>> {
    let is_class = |name: &str| {
        name.trim_start_matches('_').starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
    };
    let is_variable = |three: &[&str]| {
        let name = three[1];
        is_name(name)
            && name.trim_start_matches('_').starts_with(char::is_lowercase)
            && !PURE.contains(&name)
            && three[0] != "."
            && three[2] != "="
    };
    let is_module = |at: usize| matches!(words[at..], [_, ".", class, ..] if is_class(class));
    if words.windows(3).zip(1..).any(|(three, at)| is_variable(three) && !is_module(at))
        || words.last().is_some_and(|last| is_name(last))
    {
        return None;
    }
    let class = |(callee, bracket): (&str, usize)| {
        let class = match words[..bracket] {
            [.., before, module, ".", _] if before != "." && !is_class(module) && is_class(callee) => {
                return Some(format!("{module}.{callee}"));
            }
            [.., before, receiver, ".", _] if before != "." => receiver,
            [.., ".", _] => return None,
            _ => callee,
        };
        is_class(class).then(|| class.to_owned())
    };
    let classes = calls(words).filter(|(callee, _)| !PURE.contains(callee)).map(class);
    Some(Vec::from_iter(classes.collect::<Option<BTreeSet<String>>>()?))
}
