//! Where the page goes, and which folder it shows.

use percent_encoding::{CONTROLS, utf8_percent_encode};
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use gb_core::platform::real_path;

use crate::failure::Failure;

const NAME: &str = "mapa.html";
const OPENING: &str = "<!-- gb:alcance ";
const CLOSING: &str = " -->";

pub struct Destination {
    pub root: PathBuf,
    pub file: PathBuf,
}

impl Destination {
    pub fn choose(path: Option<&Path>, named: Option<&Path>) -> Result<Self, Failure> {
        let start = real_path(path.unwrap_or(Path::new(".")));
        let top = gb_core::project::root(&start);
        let existing =
            [&start].into_iter().chain(&top).map(|folder| folder.join(NAME)).find(|it| it.is_file());
        let file = match named.map(in_real_folder).or(existing) {
            Some(file) => file,
            None => {
                let history = gb_core::folders::history().ok_or(gb_history::Error::NoHome)?;
                real_path(&history).join(gb_core::project::slug(&start)).join(NAME)
            }
        };
        let shown = folder_shown(&file);
        let is_page = file.extension().is_some_and(|it| it == "html" || it == "htm");
        if file.metadata().is_ok_and(|it| !it.is_file() || it.len() > 0 && !is_page && shown.is_none()) {
            let advice = "--html takes the page to write, and the folder to look at comes before it";
            return Err(Failure::usage(format!("{} exists and is not a page; {advice}", file.display())));
        }
        // A committed page names a folder of the checkout that drew it, which may not be this one.
        let home = gb_core::project::root(file.parent().unwrap_or(&file));
        let belongs = |folder: &PathBuf| {
            home.is_none() || named.is_some() && home != top || gb_core::project::root(folder) == home
        };
        let shown = shown.filter(|folder| path.is_none() && folder.is_dir() && belongs(folder));
        Ok(Self { root: shown.or(path.map(Path::to_owned)).unwrap_or(start), file })
    }
}

/// A file that does not exist yet has no real path, but its folder may.
fn in_real_folder(file: &Path) -> PathBuf {
    let file = real_path(file);
    file.parent()
        .zip(file.file_name())
        .map_or_else(|| file.clone(), |(folder, name)| real_path(folder).join(name))
}

pub fn first_line(root: &Path) -> String {
    let root = root.to_string_lossy();
    // Only these could end the comment or its line.
    let safe = match root.contains(['>', '\n', '\r']) {
        true => utf8_percent_encode(&root, const { &CONTROLS.add(b'%').add(b'>') }).collect(),
        false => root.into_owned(),
    };
    format!("{OPENING}{safe}{CLOSING}")
}

fn folder_shown(page: &Path) -> Option<PathBuf> {
    let mut line = String::new();
    BufReader::new(File::open(Some(page).filter(|it| it.is_file())?).ok()?.take(16 << 10))
        .read_line(&mut line)
        .ok()?;
    let written =
        line.trim_start_matches('\u{feff}').trim_end().strip_prefix(OPENING)?.strip_suffix(CLOSING)?;
    let decoded = gb_core::text::percent_decoded(written).filter(|_| !Path::new(written).exists());
    Some(decoded.as_deref().unwrap_or(written).into())
}
