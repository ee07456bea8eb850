//! Where the source of a JVM's class lies.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

const PLATFORM: &[&str] = &["java.", "javax.", "jdk.", "sun.", "com.sun.", "kotlin.", "kotlinx.", "scala."];
const LANGUAGES: [&str; 4] = ["java", "kotlin", "scala", "groovy"];
const BUILD_FILES: [&str; 4] = ["pom.xml", "build.gradle", "build.gradle.kts", "build.sbt"];
const FOLDERS_SEARCHED: usize = 400;

pub fn is_platform(class: &str) -> bool {
    PLATFORM.iter().any(|prefix| class.starts_with(prefix))
}

/// Most classes are a library's, and are turned away here with no look at the disk.
fn holds(root: &Path, folder: &str) -> bool {
    static LISTED: Mutex<BTreeMap<PathBuf, BTreeSet<OsString>>> = Mutex::new(BTreeMap::new());
    let list = || root.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name()).collect();
    LISTED.lock().is_ok_and(|mut listed| {
        listed.entry(root.to_owned()).or_insert_with(list).contains(OsStr::new(folder))
    })
}

/// `file` is the name that the class was compiled from.
pub fn source_of(roots: &[PathBuf], class: &str, file: &str) -> Option<PathBuf> {
    let package: Vec<&str> =
        class.rsplit_once('.').map(|(package, _)| package.split('.').collect()).unwrap_or_default();
    let declaration = format!("package {}", package.join("."));
    // Kotlin leaves out the folders of a common package, and scripts have none.
    (0..=package.len()).find_map(|omitted| {
        let inside = |root: &&PathBuf| package.get(omitted).is_none_or(|top| holds(root, top));
        let mut candidates =
            roots.iter().filter(inside).map(|root| root.join(package[omitted..].join("/")).join(file));
        candidates.find(|path| match omitted {
            0 => path.is_file(),
            _ => crate::source::SourceFile::read(path).is_some_and(|source| {
                source.lines().any(|line| line.trim().trim_end_matches(';') == declaration)
            }),
        })
    })
}

/// The source folders of the builds around the class path and the working directory.
pub fn source_roots(class_path: &str, cwd: &Path) -> Vec<PathBuf> {
    let entries = std::env::split_paths(class_path).chain([PathBuf::from(".")]);
    let is_downloaded =
        |entry: &PathBuf| entry.iter().any(|part| part == ".m2" || part == ".gradle" || part == ".ivy2");
    let mut roots = Vec::new();
    let mut builds = VecDeque::new();
    for entry in entries.filter(|entry| !is_downloaded(entry)).take(200) {
        let entry = crate::platform::real_path(&cwd.join(entry));
        let folder = if entry.is_dir() { &entry } else { entry.parent().unwrap_or(&entry) };
        let repository = crate::project::root(folder);
        let mut plain = vec![folder.to_owned(), folder.join("src"), folder.with_file_name("src")];
        plain.extend(repository.iter().flat_map(|root| [root.clone(), root.join("src")]));
        let is_build = |folder: &&Path| {
            BUILD_FILES.iter().any(|file| folder.join(file).exists())
                || ["src/main", "src/test"].iter().any(|set| folder.join(set).is_dir())
        };
        for build in folder.ancestors().filter(is_build).map(Path::to_owned).chain(repository) {
            builds.extend((!builds.contains(&build)).then_some(build));
        }
        for folder in plain {
            roots.extend((folder.is_dir() && !roots.contains(&folder)).then_some(folder));
        }
    }
    let mut laid_out = Vec::new();
    for _ in 0..FOLDERS_SEARCHED {
        let Some(folder) = builds.pop_front() else { break };
        let sets = subfolders(&folder.join("src"));
        for root in sets.iter().flat_map(|set| LANGUAGES.map(|language| set.join(language))) {
            laid_out.extend((root.is_dir() && !laid_out.contains(&root)).then_some(root));
        }
        let is_module = |it: &PathBuf| {
            !["src", "target", "build", "out", "node_modules"].iter().any(|name| it.ends_with(name))
        };
        builds.extend(subfolders(&folder).into_iter().filter(is_module));
    }
    laid_out.extend(roots);
    laid_out
}

fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten().take(1000);
    let folders = entries.filter(|it| {
        it.file_type().is_ok_and(|kind| kind.is_dir()) && !it.file_name().to_string_lossy().starts_with('.')
    });
    let mut folders: Vec<_> = folders.map(|entry| entry.path()).collect();
    folders.sort();
    folders
}
