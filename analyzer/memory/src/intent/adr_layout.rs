//! Where projects keep their decision records, and what a record's file says of it.

use std::path::PathBuf;

use crate::{Error, Project};

const PARENTS: &[&str] = &["docs/", "doc/", "", "docs/architecture/", "doc/architecture/", "architecture/"];
const FOLDERS: &[&str] = &["adr", "adrs", "decisions", "architecture-decisions"];

/// With no paths, those in the usual folders and in the one that adr-tools names.
pub(super) fn record_files(project: &Project, paths: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let chosen = gb_core::platform::read_regular_file(&project.root.join(".adr-dir"), 4096).ok();
    let chosen =
        chosen.and_then(|it| project.relative(&project.root.join(gb_workspace::encoding::text(&it).trim())));
    let usual = PARENTS.iter().flat_map(|parent| FOLDERS.iter().map(move |name| format!("{parent}{name}")));
    let usual = usual.chain(chosen.filter(|it| !it.is_empty())).map(|it| project.root.join(it));
    let usual = Vec::from_iter(usual.filter(|it| it.is_dir()));
    let mut files = Vec::new();
    for path in if paths.is_empty() { &usual[..] } else { paths } {
        if !path.exists() {
            return Err(Error::Wrong(format!("{} does not exist", path.display())));
        }
        for entry in walkdir::WalkDir::new(path).sort_by_file_name().into_iter().flatten() {
            let file = gb_core::platform::real_path(entry.path());
            let typed = entry.path().to_string_lossy().to_lowercase();
            let name = own_name(&typed);
            // A folder's front page is a record only if the folder is numbered as one.
            let is_record = if typed.ends_with(name) {
                name.ends_with(".md") && !name.contains("template.") && !is_front_page(name)
            } else {
                entry.depth() != 1
                    && name
                        .trim_start_matches("adr")
                        .trim_start_matches('-')
                        .starts_with(|it: char| it.is_ascii_digit())
            };
            if is_record && !entry.file_type().is_dir() && !files.contains(&file) {
                files.push(file);
            }
        }
    }
    if files.is_empty() {
        let places = if paths.is_empty() { "docs/adr or its usual variants" } else { "what was named" };
        return Err(Error::Refused(format!("no decision record in Markdown was found in {places}")));
    }
    Ok(files)
}

/// The file's name, or for `0003-queues/README.md` its folder's.
pub(super) fn own_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).find(|part| !part.is_empty() && !is_front_page(part)).unwrap_or(path)
}

fn is_front_page(name: &str) -> bool {
    ["readme.md", "index.md", "_index.md"].iter().any(|page| name.eq_ignore_ascii_case(page))
}

/// A date, as in `2024-03-01-queues.md`, is no number.
pub(super) fn first_number(text: &str) -> Option<u32> {
    let from = &text[text.find(|it: char| it.is_ascii_digit())?..];
    let is_date =
        from.get(..10).is_some_and(|text| text.parse::<jiff::civil::Date>().is_ok_and(|it| it.year() > 1900));
    let number = from.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok();
    number.filter(|number| *number < 10_000 && !is_date)
}
