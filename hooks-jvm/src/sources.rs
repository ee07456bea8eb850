//! Finds a class's source file, and so tells the project's own frames from its libraries'.

use crate::jni::Method;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

pub use gb_core::java::is_platform;
use gb_core::java::{source_of, source_roots};

use crate::jvmti::Jvmti;

const CLASSES_REMEMBERED: usize = 20_000;

static HAS_SOURCES: AtomicBool = AtomicBool::new(false);

/// Where no source has been found, as on a server, whatever is not the platform's counts as the program's.
/// Ask after looking for the sources of a whole stack.
pub fn is_own(class: &str, source: Option<&Path>) -> bool {
    source.is_some() || !(is_platform(class) || HAS_SOURCES.load(Relaxed))
}

/// The folders that may hold sources, which the first call looks for.
pub fn prepare(jvmti: Jvmti) -> &'static [PathBuf] {
    static ROOTS: OnceLock<Vec<PathBuf>> = OnceLock::new();
    ROOTS.get_or_init(|| {
        let roots = source_roots(&jvmti.property(c"java.class.path").unwrap_or_default(), Path::new("."));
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
    let found = file().and_then(|file| source_of(prepare(jvmti), class, &file));
    HAS_SOURCES.fetch_or(found.is_some(), Relaxed);
    let mut remembered = FOUND.lock().ok()?;
    if remembered.len() < CLASSES_REMEMBERED {
        remembered.insert(class.to_owned(), found.clone());
    }
    found
}

/// The name of its class, and that class's source.
pub fn of_method(jvmti: Jvmti, method: Method) -> Option<(String, Option<PathBuf>)> {
    let class = jvmti.method_class(method)?;
    let name = jvmti.class_name(class)?;
    let source = find(jvmti, &name, || jvmti.source_file(class));
    Some((name, source))
}

pub fn is_own_method(jvmti: Jvmti, method: Method) -> bool {
    of_method(jvmti, method).is_some_and(|(class, source)| is_own(&class, source.as_deref()))
}
