//! The map: one page that holds the code's graph, its layout, and what is going on in it.

mod destination;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use gb_change::worktrees::Activity;
use gb_graph::gate::Review;
use serde::Serialize;

pub use self::destination::Destination;
use gb_query::map::{Atlas, Drawings, Layers, Leads};
use gb_workspace::atomic::{self, Access};

use crate::failure::Failure;

const PAGE: &str = include_str!("page/page.html");
const STYLE: &str = include_str!("page/page.css");
/// They share one scope, in this order.
const SCRIPTS: [&str; 6] = [
    include_str!("page/model.js"),
    include_str!("page/scene.js"),
    include_str!("page/canvas.js"),
    include_str!("page/panel.js"),
    include_str!("page/search.js"),
    include_str!("page/main.js"),
];

/// As `main.js` has it.
const PATIENCE: Duration = Duration::from_secs(12);

pub struct Map {
    file: PathBuf,
    /// How often the page looks for a newer version of itself.
    refresh: Option<Duration>,
    /// With the fingerprint of the files that it came from.
    atlas: Option<(u64, Atlas)>,
    drawings: Drawings,
    leads: Leads,
    written: Option<String>,
}

#[derive(Serialize)]
struct Heading {
    /// Equal for pages that show the same.
    stamp: String,
    drawn: i64,
    refresh_ms: Option<u128>,
}

impl Map {
    pub fn new(file: PathBuf, refresh: Option<Duration>) -> Self {
        Self { file, refresh, atlas: None, drawings: Drawings::new(), leads: Leads::new(), written: None }
    }

    /// Writes the page, unless it would show what the last one did.
    pub fn draw(&mut self, review: &Review, activity: &Activity) -> Result<PathBuf, Failure> {
        let fingerprint = fingerprint(review);
        let kept = self.atlas.take().filter(|(of, _)| *of == fingerprint);
        if kept.is_none() {
            self.leads.clear();
        }
        let (_, atlas) = self
            .atlas
            .insert(kept.unwrap_or_else(|| (fingerprint, Atlas::of(&review.graph, &mut self.drawings))));
        let layers = embedded(&Layers::of(review, activity, atlas, &mut self.leads))?;
        let stamp = gb_core::text::digest(format!("{fingerprint}{layers}"), 16);
        if self.written.as_ref() != Some(&stamp) || !self.file.exists() {
            let drawn = jiff::Timestamp::now().as_second();
            let heading =
                Heading { stamp: stamp.clone(), drawn, refresh_ms: self.refresh.map(|it| it.as_millis()) };
            let data = [("heading", embedded(&heading)?), ("layers", layers), ("atlas", embedded(atlas)?)];
            write(&self.file, &page(&review.graph.project.root, &data))
                .map_err(|error| Failure::new(format!("cannot write {}: {error}", self.file.display())))?;
            self.written = Some(stamp);
        } else {
            self.touch(SystemTime::now());
        }
        Ok(self.file.clone())
    }

    /// An open page sees by its file's time that the watcher still runs.
    fn touch(&self, time: SystemTime) {
        let _ =
            std::fs::File::options().write(true).open(&self.file).and_then(|file| file.set_modified(time));
    }
}

impl Drop for Map {
    /// Tells the page at once, where it would otherwise wait to be sure.
    fn drop(&mut self) {
        if let Some(refresh) = self.refresh.filter(|_| self.written.is_some()) {
            self.touch(SystemTime::now() - PATIENCE - refresh * 3);
        }
    }
}

fn fingerprint(review: &Review) -> u64 {
    let mut hasher = DefaultHasher::new();
    review.graph.project.files.iter().for_each(|file| (&file.path, file.content_hash).hash(&mut hasher));
    review.graph.names.hash(&mut hasher);
    review.graph.edges.iter().for_each(|edge| (edge.from, edge.to, edge.kind).hash(&mut hasher));
    hasher.finish()
}

/// JSON that no text can break out of a page from: it holds no `<` at all.
pub fn embedded(data: &impl Serialize) -> Result<String, Failure> {
    let json = serde_json::to_string(data)
        .map_err(|error| Failure::new(format!("cannot write the page: {error}")))?;
    Ok(json.replace('<', "\\u003c"))
}

fn page(root: &Path, data: &[(&str, String)]) -> String {
    let mut page = format!("{}\n{}", destination::first_line(root), PAGE.replace("/* style */", STYLE));
    for (id, json) in data {
        page.extend(["<script type=\"application/json\" id=\"", id, "\">", json, "</script>\n"]);
    }
    page.extend(["<script>\n\"use strict\";\n"].into_iter().chain(SCRIPTS).chain(["</script>\n"]));
    page
}

/// A browser that is watching must never read half a page.
fn write(file: &Path, page: &str) -> io::Result<()> {
    let file = gb_core::platform::real_path(file);
    let is_in_history =
        gb_core::folders::history().is_some_and(|home| file.starts_with(gb_core::platform::real_path(&home)));
    atomic::write(&file, page.as_bytes(), if is_in_history { Access::Owner } else { Access::Usual })
}
