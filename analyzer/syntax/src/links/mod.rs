//! The ends of ties between languages. Each is a short fixed run of tokens, so one scanner finds
//! them in every language, and only in the files that hold a telltale word.

pub(crate) mod addons;
pub(crate) mod attributes;
pub(crate) mod jni;
mod launches;
pub(crate) mod messages;
mod tokens;

use std::cell::OnceCell;

use self::tokens::{Token, Tokens};
use crate::source::Source;
use crate::{Channel, Language, Link};

pub(crate) fn collect(language: Language, source: &Source) -> Vec<Link> {
    let file = File { language, source, tokens: OnceCell::new() };
    let mut links = launches::collect(&file);
    links.extend(language.spec().bridges.iter().flat_map(|find| find(&file)));
    links
}

pub(crate) struct File<'a> {
    language: Language,
    source: &'a Source<'a>,
    tokens: OnceCell<Vec<Token<'a>>>,
}

impl<'a> File<'a> {
    fn holds(&self, word: &str) -> bool {
        memchr::memmem::find(self.source.text().as_bytes(), word.as_bytes()).is_some()
    }

    /// The file's tokens if it holds one of these words, and none otherwise.
    fn tokens_if(&self, telltales: &[&str]) -> Tokens<'_, 'a> {
        if !telltales.iter().any(|word| self.holds(word)) {
            return Tokens(&[]);
        }
        Tokens(self.tokens.get_or_init(|| tokens::scan(self.language, self.source.text())))
    }

    fn using(&self, channel: Channel, name: impl Into<String>, at: Token) -> Link {
        Link { channel, provides: false, name: name.into(), line: self.source.line(at.offset) }
    }

    fn providing(&self, channel: Channel, name: impl Into<String>, at: Token) -> Link {
        Link { provides: true, ..self.using(channel, name, at) }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const PIECES: &[&str] = &[
        "invoke", "ipcMain", "handle", "#", "[", "]", "(", ")", "{", "}", "<", ".", "=", ",", "\"", "'", "`",
        "\\", "é", "\n", " ", "/*", "//", "native", "class", "Java_x", "pymodule", "fn", "subprocess", "run",
        "require", "x.node", "r#\"", "\"\"\"",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

        #[test]
        fn any_text_gives_links_on_its_own_lines(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..40)) {
            let text = pieces.concat();
            for &language in Language::ALL {
                for link in collect(language, &Source::new(text.as_str())) {
                    prop_assert!(link.line as usize <= text.lines().count());
                }
            }
        }
    }

    #[test]
    fn comments_and_strings_hold_no_link() {
        let text = "// invoke('a')\n/* invoke('b') */ const s = \"invoke('c')\"\ninvoke<Map<A, B>>('d')\n";
        let links = collect(Language::TypeScript, &Source::new(text));
        assert_eq!(links, [Link { channel: Channel::Tauri, provides: false, name: "d".into(), line: 3 }]);
    }
}
