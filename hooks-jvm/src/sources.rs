//! Finds a class's source file, and so tells the project's own frames from its libraries'.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use jni_sys::jmethodID;

use crate::jvmti::Jvmti;

const PLATFORM: &[&str] = &["java.", "javax.", "jdk.", "sun.", "com.sun.", "kotlin.", "kotlinx.", "scala."];
const LANGUAGES: [&str; 4] = ["java", "kotlin", "scala", "groovy"];
const BUILD_FILES: [&str; 4] = ["pom.xml", "build.gradle", "build.gradle.kts", "build.sbt"];
const FOLDERS_SEARCHED: usize = 400;
const CLASSES_REMEMBERED: usize = 20_000;

static HAS_SOURCES: AtomicBool = AtomicBool::new(false);

pub fn is_platform(class: &str) -> bool {
    PLATFORM.iter().any(|prefix| class.starts_with(prefix))
}

/// Where no source has been found, as on a server, whatever is not the platform's counts as the program's.
/// Ask after looking for the sources of a whole stack.
pub fn is_own(class: &str, source: Option<&Path>) -> bool {
    source.is_some() || !(is_platform(class) || HAS_SOURCES.load(Relaxed))
}

/// The folders that may hold sources, which the first call looks for.
pub fn prepare(jvmti: Jvmti) -> &'static [PathBuf] {
    static ROOTS: OnceLock<Vec<PathBuf>> = OnceLock::new();
    ROOTS.get_or_init(|| {
        let roots = roots(jvmti);
        gb_core::debug!("jvm", "sources are looked for in {roots:?}");
        roots
    })
}

pub fn find(jvmti: Jvmti, class: &str, file: impl FnOnce() -> Option<String>) -> Option<PathBuf> {
    static FOUND: Mutex<BTreeMap<String, Option<PathBuf>>> = Mutex::new(BTreeMap::new());
    if is_platform(class) {
        return None;
    }
    if let Some(known) = FOUND.lock().ok()?.get(class) {
        return known.clone();
    }
    let found = file().and_then(|file| search(prepare(jvmti), class, &file));
    HAS_SOURCES.fetch_or(found.is_some(), Relaxed);
    let mut remembered = FOUND.lock().ok()?;
    if remembered.len() < CLASSES_REMEMBERED {
        remembered.insert(class.to_owned(), found.clone());
    }
    found
}

/// Most classes are a library's, and are turned away here with no look at the disk.
fn holds(root: &Path, folder: &str) -> bool {
    static LISTED: Mutex<BTreeMap<PathBuf, BTreeSet<OsString>>> = Mutex::new(BTreeMap::new());
    let list = || root.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name()).collect();
    LISTED.lock().is_ok_and(|mut listed| {
        listed.entry(root.to_owned()).or_insert_with(list).contains(OsStr::new(folder))
    })
}

fn search(roots: &[PathBuf], class: &str, file: &str) -> Option<PathBuf> {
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
            _ => gb_core::source::SourceFile::read(path).is_some_and(|source| {
                source.lines().any(|line| line.trim().trim_end_matches(';') == declaration)
            }),
        })
    })
}

/// The source folders of the builds around the class path and the working directory.
fn roots(jvmti: Jvmti) -> Vec<PathBuf> {
    let class_path = jvmti.property(c"java.class.path").unwrap_or_default();
    let entries = std::env::split_paths(&class_path).chain([PathBuf::from(".")]);
    let is_downloaded =
        |entry: &PathBuf| entry.iter().any(|part| part == ".m2" || part == ".gradle" || part == ".ivy2");
    let mut roots = Vec::new();
    let mut builds = VecDeque::new();
    for entry in entries.filter(|entry| !is_downloaded(entry)).take(200) {
        let entry = gb_core::platform::real_path(&Path::new(".").join(entry));
        let folder = if entry.is_dir() { &entry } else { entry.parent().unwrap_or(&entry) };
        let repository = gb_core::project::root(folder);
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

/// The name of its class, and that class's source.
pub fn of_method(jvmti: Jvmti, method: jmethodID) -> Option<(String, Option<PathBuf>)> {
    let class = jvmti.method_class(method)?;
    let name = jvmti.class_name(class)?;
    let source = find(jvmti, &name, || jvmti.source_file(class));
    Some((name, source))
}

pub fn is_own_method(jvmti: Jvmti, method: jmethodID) -> bool {
    of_method(jvmti, method).is_some_and(|(class, source)| is_own(&class, source.as_deref()))
}
