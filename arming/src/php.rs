//! PHP's two ways in, each a folder with one ini file.

use std::io::Read;
use std::path::Path;

use crate::runtimes::NATIVE_LIBRARY;

pub(crate) const BY_SCRIPT: &str = "php";
const BY_EXTENSION: &str = "php/extension";

/// Each file's name under the hooks' folder, and its text.
pub(crate) fn settings(hooks: &Path) -> [(&'static str, String); 2] {
    let quoted =
        |name| hooks.join(name).to_string_lossy().replace('\\', "/").replace('"', "\\\"").replace('$', "\\$");
    let script = quoted("php/prepend.php");
    [
        (
            "php/galaxy-brain.ini",
            format!(
                "galaxy_brain.earlier_prepend = ${{auto_prepend_file}}\nauto_prepend_file = \"{script}\"\n"
            ),
        ),
        ("php/extension/galaxy-brain.ini", format!("zend_extension = \"{}\"\n", quoted(NATIVE_LIBRARY))),
    ]
}

/// The extension covers servers too, but a PHP that cannot load it would say so at every start.
pub(crate) fn way_in() -> &'static str {
    let mut opening = Vec::new();
    let php = crate::find_program(&["php"]).and_then(|path| std::fs::File::open(path).ok());
    php.map(|file| file.take(4096).read_to_end(&mut opening));
    let loader = format!("/ld-linux-{}.so", std::env::consts::ARCH.replace('_', "-"));
    let shares_our_loader = cfg!(target_env = "gnu") && String::from_utf8_lossy(&opening).contains(&loader);
    if shares_our_loader { BY_EXTENSION } else { BY_SCRIPT }
}
