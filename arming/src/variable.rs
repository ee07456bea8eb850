//! Adds a hook to a runtime's variable, or takes it out, keeping whatever else the variable holds.

use std::env;
use std::ffi::OsString;
use std::path::Path;

use crate::runtimes::RUNTIMES;

/// A variable and its new value; `None` unsets it.
pub type Change = (&'static str, Option<String>);

/// What to type in this system's usual shell to make the [`changes`].
pub const ARM_THE_SHELL: &str =
    if cfg!(windows) { "gb env | Out-String | Invoke-Expression" } else { "eval \"$(gb env)\"" };

const LIST_SEPARATOR: &str = if cfg!(windows) { ";" } else { ":" };
/// 0.7's hooks, which ours replace.
const LEGACY_HOOKS: &[&str] =
    &["gb-hook.js", "gb-hook.rb", "gb-hook.lua", "gb-agent.jar", "dotnet/GbHook.dll"];
/// Lua takes one script, so the user's own is kept here and run by ours.
const DISPLACED_SCRIPT: &str = "GB_LUA_INIT";

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    /// `--require FILE`, among other options.
    Require,
    /// `-agentpath:FILE`, among other options.
    Agent,
    /// `-rFILE`, among other options, with no way to quote.
    RubyLibrary,
    /// A list of paths.
    List,
    /// A list of paths, in which an empty one stands for the default.
    ListAfterDefault,
    /// `@FILE`, alone.
    Script,
}

/// The changes that arm every runtime whose hook is in `hooks`; with `None`, those that disarm them.
pub fn changes(hooks: Option<&Path>) -> Vec<Change> {
    let mut changes = Vec::new();
    for runtime in RUNTIMES {
        let Some((name, syntax, hook)) = runtime.variable(hooks) else { continue };
        let held = env::var(name).ok();
        let theirs = held.as_deref().and_then(|held| syntax.without_hooks(held));
        match hook {
            Some(hook) => {
                changes.push((name, Some(syntax.with_hook(theirs.as_deref(), &hook))));
                changes.extend(
                    theirs.filter(|_| syntax == Syntax::Script).map(|it| (DISPLACED_SCRIPT, Some(it))),
                );
                if syntax == Syntax::RubyLibrary && needs_load_path(&hook) {
                    let theirs = env::var("RUBYLIB").ok().and_then(|held| Syntax::List.without_hooks(&held));
                    changes.push((
                        "RUBYLIB",
                        hook.parent().map(|folder| Syntax::List.with_hook(theirs.as_deref(), folder)),
                    ));
                }
            }
            None if theirs == held => {}
            None if syntax == Syntax::Script => {
                changes.extend([(name, env::var(DISPLACED_SCRIPT).ok()), (DISPLACED_SCRIPT, None)])
            }
            None => changes.push((name, theirs)),
        }
    }
    if let Some(held) = env::var("RUBYLIB").ok().filter(|held| hooks.is_none() && is_ours(held)) {
        changes.push(("RUBYLIB", Syntax::List.without_hooks(&held)));
    }
    changes
}

/// What `gb-run` sets: every hook, and Python's too, which needs no `gb on` this way.
pub fn for_process_tree(hooks: &Path) -> Vec<(&'static str, OsString)> {
    let python = python_path(hooks, &env::var("PYTHONPATH").unwrap_or_default());
    let armed = changes(Some(hooks)).into_iter().filter_map(|(name, value)| Some((name, value?.into())));
    // Scripts written for 0.7 pass this to `php -d auto_prepend_file=`.
    let php = ("GB_PHP_HOOK", hooks.join("php/prepend.php").into());
    armed.chain([("PYTHONPATH", python.into()), php]).collect()
}

fn python_path(hooks: &Path, held: &str) -> String {
    let theirs = Syntax::List.without_hooks(held).filter(|held| !held.is_empty());
    let ours = hooks.join("python").to_string_lossy().into_owned();
    Vec::from_iter([ours].into_iter().chain(theirs)).join(LIST_SEPARATOR)
}

/// The `NAME=value` that arms `program` again, if a launcher has written over its runtime's variable.
pub fn rearmed(hooks: &Path, program: &str, entry: &str) -> Option<String> {
    // Emptying the variable is how people disarm one command. Node's permission model would refuse a preload.
    let is_meant = |held: &str| held.is_empty() || held.contains("-permission");
    let (name, held) = entry.split_once('=').filter(|(_, held)| !is_meant(held) && !is_ours(held))?;
    if name == "PYTHONPATH" && program.starts_with("python") {
        return Some(format!("{name}={}", python_path(hooks, held)));
    }
    RUNTIMES.iter().filter(|runtime| program.starts_with(runtime.program)).find_map(|runtime| {
        let (armed_by, syntax, hook) = runtime.variable(Some(hooks))?;
        let hook = hook?;
        let needs_another =
            syntax == Syntax::Script || (syntax == Syntax::RubyLibrary && needs_load_path(&hook));
        (name == armed_by && !needs_another)
            .then(|| format!("{name}={}", syntax.with_hook(Some(held), &hook)))
    })
}

/// Whether a text names a hook of any version of gb.
pub fn is_ours(text: &str) -> bool {
    text.replace('\\', "/").replace("//", "/").contains("galaxy-brain/hooks/")
        || text.contains("-rgalaxy_brain")
}

pub(crate) fn is_a_hook(text: &str) -> bool {
    is_ours(text) || LEGACY_HOOKS.iter().any(|hook| text.contains(hook))
}

fn needs_load_path(hook: &Path) -> bool {
    hook.to_string_lossy().contains(char::is_whitespace)
}

impl Syntax {
    pub fn with_hook(self, theirs: Option<&str>, hook: &Path) -> String {
        let path = hook.to_string_lossy();
        let is_plain = !path.contains([' ', '\t', '"', '\'', '\\']);
        let ours = match self {
            Self::Require if is_plain => format!("--require {path}"),
            Self::Require => format!("--require \"{}\"", path.replace('\\', "\\\\").replace('"', "\\\"")),
            Self::Agent if is_plain => format!("-agentpath:{path}"),
            Self::Agent if path.contains('"') => format!("'-agentpath:{path}'"),
            Self::Agent => format!("\"-agentpath:{path}\""),
            Self::RubyLibrary if needs_load_path(hook) => "-rgalaxy_brain".to_owned(),
            Self::RubyLibrary => format!("-r{path}"),
            Self::List | Self::ListAfterDefault => path.into_owned(),
            Self::Script => return format!("@{path}"),
        };
        match (self, theirs) {
            (Self::List, Some(theirs)) | (Self::ListAfterDefault, Some(theirs)) if !theirs.is_empty() => {
                format!("{theirs}{LIST_SEPARATOR}{ours}")
            }
            (Self::ListAfterDefault, None) => format!("{LIST_SEPARATOR}{ours}"),
            // First, so that what the user's own preload throws is seen too.
            (Self::Require | Self::Agent | Self::RubyLibrary, Some(theirs)) if !theirs.is_empty() => {
                format!("{ours} {theirs}")
            }
            _ => ours,
        }
    }

    /// `None` when hooks were all that it held.
    fn without_hooks(self, held: &str) -> Option<String> {
        if !is_a_hook(held) {
            return Some(held.to_owned());
        }
        let rest = match self {
            Self::Script => String::new(),
            Self::List | Self::ListAfterDefault => held
                .split(LIST_SEPARATOR)
                .filter(|path| !is_a_hook(path))
                .collect::<Vec<_>>()
                .join(LIST_SEPARATOR),
            Self::Require | Self::Agent | Self::RubyLibrary => {
                let mut kept: Vec<&str> = Vec::new();
                for word in words(held) {
                    if is_a_hook(word) {
                        kept.pop_if(|flag| ["--require", "-r"].contains(flag) && !word.starts_with('-'));
                    } else {
                        kept.push(word);
                    }
                }
                kept.join(" ")
            }
        };
        (!rest.is_empty()).then_some(rest)
    }
}

/// Options as they are written, quotes and all.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let (mut quote, mut is_escaped) = (None, false);
    let is_gap = move |character: char| {
        match (character, quote) {
            _ if is_escaped => is_escaped = false,
            ('\\', Some(_)) => is_escaped = true,
            ('"' | '\'', None) => quote = Some(character),
            _ if quote == Some(character) => quote = None,
            _ => {}
        }
        character.is_whitespace() && quote.is_none()
    };
    text.split(is_gap).filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn taking_a_hook_out_gives_back_what_was_there() {
        let every =
            [Syntax::Require, Syntax::Agent, Syntax::RubyLibrary, Syntax::List, Syntax::ListAfterDefault];
        for folder in ["/home/zoe", "/home/Zoë O'Hara"] {
            let hook = Path::new(folder).join("galaxy-brain/hooks/1/hook");
            for (syntax, theirs) in
                every.iter().flat_map(|it| [(it, None), (it, Some("--require \"a  b\" -w"))])
            {
                assert_eq!(syntax.without_hooks(&syntax.with_hook(theirs, &hook)).as_deref(), theirs);
            }
        }
    }
}
