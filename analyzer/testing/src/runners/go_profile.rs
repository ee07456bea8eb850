//! What each Go package's tests used, from their coverage profile and their log of opened files.

use std::path::{Path, PathBuf};

use gb_workspace::files;

use super::go::Package;
use crate::trace::{Event, Uses};

/// `packages` are all those in the project, with the main package of each test.
pub(super) fn events(traces: &Path, tested: &[Package], packages: &[Package]) -> Vec<Event> {
    let mut events = Vec::new();
    for folder in files::names_in(traces).iter().map(|name| traces.join(name)) {
        let [Some(home), Some(profile), Some(log)] =
            ["folder", "profile", "log"].map(|name| files::text(&folder.join(name)))
        else {
            continue;
        };
        let Some(package) =
            tested.iter().find(|package| package.dir == Path::new(home.trim_end_matches('\n')))
        else {
            continue;
        };
        let uses = uses(package, packages, &profile, &log);
        events.extend(package.test_files().map(|file| Event::Case {
            file,
            case: String::new(),
            uses: uses.clone(),
        }));
    }
    events
}

fn uses(package: &Package, packages: &[Package], profile: &str, log: &str) -> Uses {
    let named = |path: &str| packages.iter().find(|known| known.import_path == path);
    // The log begins only once `TestMain` has called `Run`.
    let has_main = package
        .test_files()
        .any(|file| files::text(Path::new(&file)).is_some_and(|text| text.contains("func TestMain(")));
    let mut uses =
        Uses { is_isolated: true, misses_launches: true, misses_reads: has_main, ..Uses::default() };
    // Test files are not instrumented.
    uses.read.extend(
        package
            .test_files()
            .chain(package.paths(package.test_embed_files.iter().chain(&package.x_test_embed_files))),
    );
    let main = named(&format!("{}.test", package.import_path));
    let linked =
        main.into_iter().flat_map(|main| &main.deps).filter_map(|path| named(path.split(' ').next()?));
    for linked in linked.chain([package]) {
        uses.loaded.extend(linked.paths(linked.go_files.iter().chain(&linked.cgo_files)));
        uses.read.extend(linked.paths(&linked.embed_files));
        uses.listed.extend(
            linked
                .paths(&linked.embed_files)
                .filter_map(|file| Some(Path::new(&file).parent()?.to_string_lossy().into_owned())),
        );
    }
    uses.is_partial = main.is_none();
    // `path/file.go:3.14,5.2 1 1`
    for block in profile.lines().skip(1).filter(|block| !block.ends_with(" 0")) {
        let place = block.rsplit_once(':').and_then(|(file, lines)| {
            let (path, name) = file.rsplit_once('/')?;
            Some((named(path)?.dir.join(name), lines.split('.').next()?.parse().ok()?))
        });
        match place {
            Some((file, line)) => {
                uses.entered.entry(file.to_string_lossy().into_owned()).or_default().push(line)
            }
            None => uses.is_partial = true,
        }
    }
    let mut folder = package.dir.clone();
    for (action, path) in log.lines().filter_map(|line| line.split_once(' ')) {
        let path: PathBuf = folder.join(path);
        match action {
            "chdir" => folder = path,
            "open" if path.is_dir() => uses.listed.push(path.to_string_lossy().into_owned()),
            "open" | "stat" => uses.read.push(path.to_string_lossy().into_owned()),
            _ => {}
        }
    }
    uses
}
