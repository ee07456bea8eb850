//! What kind of file a path names. A kind is apart from its language, so that a file can embed one.

use std::ops::Range;

use crate::Language;
use crate::source::Source;

/// Finds the code in a file's text.
type Regions = fn(&str) -> Vec<Range<usize>>;

/// The extensions of the files that hold code among other text, such as a component's markup.
const EMBEDDING: &[(&str, Language, Regions)] = &[];

#[derive(Debug, Clone, Copy)]
pub struct FileKind {
    pub language: Language,
    /// The extension, and where the code is. `None` where all of the file is code.
    embedding: Option<(&'static str, Regions)>,
}

impl From<Language> for FileKind {
    fn from(language: Language) -> Self {
        Self { language, embedding: None }
    }
}

impl FileKind {
    pub fn of_path(path: &str) -> Option<Self> {
        let (_, extension) = path.rsplit_once('.')?;
        match Language::ALL.iter().find(|it| it.spec().extensions.contains(&extension)) {
            Some(&language) => {
                let is_code = !language.spec().codeless_endings.iter().any(|ending| path.ends_with(ending));
                is_code.then(|| language.into())
            }
            None => {
                let &(extension, language, regions) = EMBEDDING.iter().find(|row| row.0 == extension)?;
                Some(Self { language, embedding: Some((extension, regions)) })
            }
        }
    }

    /// Differs between kinds that would read the same bytes differently.
    pub fn id(self) -> &'static str {
        self.embedding.map_or(self.language.id(), |(extension, _)| extension)
    }

    /// All but the code is blanked, so every line and column stays the file's own.
    pub(crate) fn code_in(self, source: Source<'_>) -> Source<'_> {
        let Some((_, regions)) = self.embedding else { return source };
        let text = source.text();
        let mut code: String = text.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
        for region in regions(text) {
            code.replace_range(region.clone(), text.get(region).unwrap_or_default());
        }
        Source::new(code)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::symbols::DefId;
    use crate::{Extent, Position};

    #[test]
    fn embedded_code_keeps_its_lines_and_columns() {
        let script: Regions = |text| {
            text.match_indices("<script>")
                .zip(text.match_indices("</script>"))
                .map(|((open, tag), (close, _))| open + tag.len()..close)
                .collect()
        };
        let kind = FileKind { language: Language::JavaScript, embedding: Some(("page", script)) };
        let page = "<p>función(</p>\n<script>import './a'; function save() {}</script>\n<p>}</p>";
        let facts = crate::read(kind, page.as_bytes(), Extent::Details);
        assert_eq!(facts.imports.problem, None);
        assert_eq!((&*facts.imports.imports[0].specifier, facts.imports.imports[0].line), ("./a", 2));
        assert_eq!(facts.details.declaration(DefId(1)).name, Position { line: 2, column: 32 });
    }
}
