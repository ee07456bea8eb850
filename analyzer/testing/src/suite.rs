//! Which files are tests, according to the runner that would run them.

use std::collections::BTreeMap;

use gb_graph::{FileId, Project};
use gb_syntax::Language;
use gb_syntax::spec::TestCandidate;
use gb_syntax::symbols::Flags;

use crate::paths;
use crate::runners::Settings;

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
            })
        };
        let tests = project.all_paths().into_iter().filter_map(test).collect();
        drop(collectors);
        Self { tests, settings }
    }

    pub(crate) fn first_in(&self, language: Language) -> Option<&str> {
        self.tests.iter().find(|test| test.language == language).map(|test| test.path.as_str())
    }
}
