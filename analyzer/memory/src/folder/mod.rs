//! One folder of notes as it is now. Every look lists the files, and reads those that the snapshot
//! cannot vouch for.

mod listing;
mod snapshot;

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::Error;
use crate::note::{Note, Summary};
use crate::recall::text::{Document, Segment};
pub use listing::CONTENTS;
use listing::Listed;
use snapshot::Catalogue;
pub use snapshot::discard as discard_snapshot;

/// With more files than this to read, a new snapshot is worth its cost.
const MOST_READ_AFRESH: usize = 64;

#[derive(Default)]
pub struct NoteFolder {
    pub notes: Vec<Summary>,
    /// Each with the note that each of its documents is, if it still is one.
    pub segments: Vec<(Segment, Vec<Option<usize>>)>,
    /// Files that are not among the notes, and why.
    pub unreadable: Vec<(PathBuf, String)>,
}

impl NoteFolder {
    pub fn read(folder: &Path, with_text: bool) -> Result<Self, Error> {
        if !folder.exists() {
            return Ok(Self::default());
        }
        let mut faults = Vec::new();
        let (listed, kept) =
            rayon::join(|| listing::list(folder, &mut faults), || snapshot::load(folder, with_text));
        let mut contents = Self::default();
        contents.unreadable.extend(faults.into_iter().map(|(path, fault)| (folder.join(path), fault)));

        let (catalogue, text) = kept.unwrap_or_default();
        let places: FxHashMap<&str, usize> =
            catalogue.summaries.iter().map(|it| it.file.as_str()).zip(0..).collect();
        let mut is_current = vec![false; catalogue.summaries.len()];
        let mut changed = Vec::new();
        for file in &listed {
            match places.get(file.file.as_str()) {
                Some(&at) if file.stamp.is_some() && catalogue.stamps[at] == file.stamp => {
                    is_current[at] = true
                }
                _ => changed.push(file),
            }
        }
        drop(places);
        if changed.len() > MOST_READ_AFRESH {
            contents.add_afresh(folder, listed.iter().collect(), true)?;
            return Ok(contents);
        }
        let mut next = 0..;
        let documents = is_current.iter().map(|is_kept| is_kept.then(|| next.next()).flatten()).collect();
        contents
            .segments
            .extend(text.map(|text| Segment::unpack(&text)).transpose()?.map(|it| (it, documents)));
        contents.notes = catalogue.summaries;
        let mut is_current = is_current.into_iter();
        contents.notes.retain(|_| is_current.next() == Some(true));
        contents.add_afresh(folder, changed, with_text)?;
        Ok(contents)
    }

    fn add_afresh(&mut self, folder: &Path, files: Vec<&Listed>, with_text: bool) -> Result<(), Error> {
        let is_worth_keeping = files.len() > MOST_READ_AFRESH;
        let read = |file: &Listed| {
            let note = Note::read(&folder.join(&file.file))?;
            let summary = Summary::of(&file.file, &note);
            std::io::Result::Ok((with_text.then(|| Document::of(&summary, &note)), summary))
        };
        let read: Vec<_> = files.par_iter().with_min_len(16).map(|file| read(file)).collect();
        let (mut catalogue, mut documents) = (Catalogue::default(), Vec::new());
        for (file, outcome) in files.into_iter().zip(read) {
            match outcome {
                Ok((document, summary)) => {
                    documents.extend(document);
                    catalogue.summaries.push(summary);
                    catalogue.stamps.push(file.stamp);
                }
                Err(error) => self.unreadable.push((folder.join(&file.file), error.to_string())),
            }
        }
        if !documents.is_empty() {
            let places = (self.notes.len()..).take(documents.len()).map(Some).collect();
            let segment = Segment::build(documents)?;
            if is_worth_keeping {
                snapshot::save(folder, &catalogue, &segment.pack()?);
            }
            self.segments.push((segment, places));
        }
        self.notes.append(&mut catalogue.summaries);
        Ok(())
    }
}
