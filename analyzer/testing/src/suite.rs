//! Which files are tests, according to the runner that would run them.

use std::collections::BTreeMap;

use gb_graph::{FileId, Project};
use gb_syntax::Language;
use gb_syntax::spec::TestCandidate;
use gb_syntax::symbols::{Def, DefKind, Flags};

use crate::paths;
use crate::runners::Settings;

const SCRIPT_ENDINGS: &[&str] = &["", ".js", ".ts", ".mjs", ".cjs", ".jsx", ".tsx", "/index.js", "/index.ts"];
const SAMPLE_FOLDERS: &[&str] = &["fixtures", "__fixtures__", "testdata"];

pub struct Suite {
    /// Sorted by path.
    pub tests: Vec<TestFile>,
    pub(crate) settings: Settings,
}

pub struct TestFile {
    pub path: String,
    pub language: Language,
    /// `None` for a file that the graph did not read, such as a generated one.
    pub file: Option<FileId>,
    /// The full names of its classes, with dots, in the languages whose runners choose by class.
    pub classes: Vec<String>,
    /// It declares a test, and no abstract class.
    pub has_cases: bool,
}

impl Suite {
    pub fn of(project: &Project) -> Self {
        let settings = Settings::read(project);
        let mut collectors = BTreeMap::new();
        let test = |path: &str| {
            let (language, file) = (Language::of_path(path)?, project.file_at(path));
            let (conventions, source) = (&language.spec().tests, file.map(|id| &project[id]));
            let is_test = match collectors
                .entry(language.family())
                .or_insert_with(|| settings.collector(language.family()))
            {
                Some(collects) => collects(path),
                None => {
                    let marks_tests = source.is_some_and(|file| {
                        file.symbols.defs.iter().any(|def| def.flags.intersects(Flags::TEST))
                    });
                    let has_test_code = (marks_tests || source.is_some_and(|file| file.is_test))
                        && !paths::lies_in(path, SAMPLE_FOLDERS);
                    (conventions.is_collected)(&TestCandidate { path, has_test_code, marks_tests })
                }
            };
            let classes =
                || source.filter(|_| conventions.are_chosen_by_class).map(|file| file.facts.declares.clone());
            is_test.then(|| TestFile {
                path: path.to_owned(),
                language,
                file,
                classes: classes().unwrap_or_default(),
                has_cases: source.is_some_and(|file| {
                    let is_abstract = |def: &Def| {
                        def.kind == DefKind::Class && def.flags.intersects(Flags::ABSTRACT | Flags::INTERFACE)
                    };
                    !file.details.tests.is_empty() && !file.symbols.defs.iter().any(is_abstract)
                }),
            })
        };
        let tests = project.all_paths().into_iter().filter_map(test).collect();
        drop(collectors);
        Self { tests, settings }
    }

    /// The scripts that a JavaScript runner's configuration names, and that are no tests.
    pub(crate) fn setup_scripts(&self, project: &Project) -> impl Iterator<Item = FileId> {
        let named = self.settings.script.named.iter().filter_map(|path| find_script(project, path));
        named.filter(|&file| !self.tests.iter().any(|test| test.file == Some(file)))
    }

    pub(crate) fn first_in(&self, language: Language) -> Option<&str> {
        self.tests.iter().find(|test| test.language == language).map(|test| test.path.as_str())
    }
}

/// The script at a path that may lack its ending.
pub(crate) fn find_script(project: &Project, path: &str) -> Option<FileId> {
    SCRIPT_ENDINGS.iter().find_map(|ending| project.file_at(&format!("{path}{ending}")))
}
