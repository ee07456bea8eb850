//! Takes each file's facts from the cache, or else from its parser.

use std::io;

use bitcode::{Decode, Encode};
use gb_syntax::{Details, Extent, Facts, FileKind, ImportFacts, Problem, SymbolFacts};
use rayon::prelude::*;

use super::selection::Candidate;
use super::{is_test_path, machine_made};
use crate::cache::{self, Key, Log};
use crate::{File, LoadOptions, ModuleId, SkipReason, Skipped, Tree};

/// The largest source file that is read, in bytes.
pub const SIZE_LIMIT: u64 = 8 << 20;

pub(super) fn read(
    tree: &Tree,
    candidates: &[Candidate],
    options: &LoadOptions,
    skipped: &mut Vec<Skipped>,
) -> Vec<File> {
    let extent = options.extent;
    let open = |kind, is_needed: bool| {
        is_needed.then(|| if options.skips_cache { Log::default() } else { Log::open(tree.root(), kind) })
    };
    // References make the symbols several times larger, so a log without them is kept apart.
    let symbol_log = if extent == Extent::Uses { "uses" } else { "symbols" };
    let (imports, (symbols, details)) = rayon::join(
        || open("imports", true).unwrap_or_default(),
        || {
            rayon::join(
                || open(symbol_log, extent >= Extent::Symbols),
                || open("details", extent >= Extent::Details),
            )
        },
    );
    let reader = Reader {
        tree,
        extent,
        include_generated: options.include_generated,
        imports,
        symbols,
        details,
        blobs: open("blobs", !tree.is_disk()),
    };
    options.progress.inspect(|progress| progress.begin(candidates.len()));
    let outcomes: Vec<_> = candidates
        .par_iter()
        .with_max_len(16)
        .map_init(Vec::new, |buffer, candidate| {
            let outcome = reader.file(candidate, buffer);
            options.progress.inspect(|progress| progress.file_read());
            outcome
        })
        .collect();
    options.progress.inspect(|progress| progress.end());
    [Some(reader.imports), reader.symbols, reader.details, reader.blobs]
        .into_par_iter()
        .flatten()
        .for_each(Log::save);
    outcomes.into_iter().filter_map(|outcome| outcome.map_err(|it| skipped.push(it)).ok()).collect()
}

struct Reader<'a> {
    tree: &'a Tree,
    extent: Extent,
    include_generated: bool,
    imports: Log,
    symbols: Option<Log>,
    details: Option<Log>,
    /// From git's name for a content to its [`Digest`], which spares unpacking it again.
    blobs: Option<Log>,
}

#[derive(Clone, Copy, Encode, Decode)]
struct Digest {
    key: Key,
    machine_made: Option<SkipReason>,
}

impl Reader<'_> {
    fn file(&self, candidate: &Candidate, buffer: &mut Vec<u8>) -> Result<File, Skipped> {
        let (entry, language) = (candidate.entry, candidate.kind.language);
        let path = self.tree.shown(&entry.path);
        let (content_hash, facts) = match self.facts(candidate, buffer) {
            Ok(Ok(found)) => found,
            Ok(Err(reason)) => return Err(Skipped { path, reason }),
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge => {
                return Err(Skipped { path, reason: SkipReason::TooLarge });
            }
            Err(error) => (0, unread(format!("cannot be read: {error}"))),
        };
        Ok(File {
            is_test: is_test_path(&path, language),
            path,
            language,
            module: ModuleId::default(),
            package: None,
            facts: facts.imports,
            symbols: facts.symbols,
            details: facts.details,
            resolutions: Vec::new(),
            content_hash,
            tree_path: entry.path.clone(),
        })
    }

    fn facts(
        &self,
        candidate: &Candidate,
        buffer: &mut Vec<u8>,
    ) -> io::Result<Result<(Key, Facts), SkipReason>> {
        let Candidate { entry, kind, is_hand_written } = *candidate;
        let blob = self.blobs.as_ref().zip(entry.blob.as_ref().map(|it| cache::key(it.as_bytes(), kind)));
        let known: Option<Digest> = blob.and_then(|(log, key)| bitcode::decode(&log.get(key)?).ok());
        let digest = match known {
            Some(digest) => digest,
            None => {
                self.tree.read_into(entry, SIZE_LIMIT, buffer)?;
                let machine_made = machine_made::recognise(buffer, kind.language);
                let digest = Digest { key: cache::key(buffer, kind), machine_made };
                blob.inspect(|(log, key)| log.put(*key, &bitcode::encode(&digest)));
                digest
            }
        };
        let is_wanted = |reason| is_hand_written || self.include_generated && reason == SkipReason::Generated;
        if let Some(reason) = digest.machine_made.filter(|&reason| !is_wanted(reason)) {
            return Ok(Err(reason));
        }
        if let Some(facts) = self.cached(digest.key) {
            return Ok(Ok((digest.key, facts)));
        }
        if known.is_some() {
            self.tree.read_into(entry, SIZE_LIMIT, buffer)?;
        }
        Ok(Ok((digest.key, self.parse(digest.key, kind, buffer))))
    }

    fn cached(&self, key: Key) -> Option<Facts> {
        let symbols = match &self.symbols {
            Some(log) => SymbolFacts::from_bytes(&log.get(key)?)?,
            None => SymbolFacts::default(),
        };
        let details = match &self.details {
            Some(log) => Details::from_bytes(&log.get(key)?)?,
            None => Details::default(),
        };
        Some(Facts { imports: ImportFacts::from_bytes(&self.imports.get(key)?)?, symbols, details })
    }

    fn parse(&self, key: Key, kind: FileKind, bytes: &[u8]) -> Facts {
        let parsed = std::panic::catch_unwind(|| gb_syntax::read(kind, bytes, self.extent));
        let Ok(facts) = parsed else { return unread("gb's parser failed on this file".into()) };
        self.imports.put_new(key, || facts.imports.to_bytes());
        self.symbols.as_ref().inspect(|log| log.put_new(key, || facts.symbols.to_bytes()));
        self.details.as_ref().inspect(|log| log.put_new(key, || facts.details.to_bytes()));
        facts
    }
}

fn unread(message: String) -> Facts {
    let imports = ImportFacts { problem: Some(Problem { line: 1, message }), ..ImportFacts::default() };
    Facts { imports, ..Facts::default() }
}
