//! Which folder is the top of a project.

use std::path::{Path, PathBuf};

use gb_core::platform::path_identity;
pub use gb_core::project::{git_folders, root as repository};

pub fn is_repository(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// Outside a repository: the nearest folder at or above this one that bears a project's mark.
pub fn marked(folder: &Path, is_marked: impl Fn(&Path) -> bool) -> Option<&Path> {
    folder.ancestors().take_while(|above| !is_shared(above)).find(|above| is_marked(above))
}

pub fn holds_any(folder: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| folder.join(name).is_file())
}

/// A folder that holds projects of every sort, and so is none of them.
pub fn is_shared(folder: &Path) -> bool {
    let shared: [Option<PathBuf>; 2] = [Some(std::env::temp_dir()), std::env::home_dir()];
    folder.parent().is_none() || shared.iter().flatten().any(|it| path_identity(it) == path_identity(folder))
}
