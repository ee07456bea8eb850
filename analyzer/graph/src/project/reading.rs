//! Takes each file's facts from the cache, or else from its parser.

use std::io;

use bitcode::{Decode, Encode};
use gb_syntax::{Facts, ImportFacts, Language, Problem, SymbolFacts};
use rayon::prelude::*;

use super::selection::Candidate;
use super::{machine_made, test_files};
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
    let open = |kind, is_needed: bool| is_needed.then(|| Log::open(tree, kind));
    let (imports, symbols) = rayon::join(|| Log::open(tree, "imports"), || open("symbols", options.symbols));
    let reader = Reader { tree, imports, symbols, blobs: open("blobs", !tree.is_disk()) };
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
    [Some(reader.imports), reader.symbols, reader.blobs].into_par_iter().flatten().for_each(Log::save);
    outcomes.into_iter().filter_map(|outcome| outcome.map_err(|it| skipped.push(it)).ok()).collect()
}

struct Reader<'a> {
    tree: &'a Tree,
    imports: Log,
    symbols: Option<Log>,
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
        let Candidate { entry, language, .. } = *candidate;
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
            is_test: test_files::is_test(&path, language),
            path,
            language,
            module: ModuleId::default(),
            package: None,
            facts: facts.imports,
            symbols: facts.symbols,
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
        let Candidate { entry, language, is_hand_written } = *candidate;
        let blob = self.blobs.as_ref().zip(entry.blob.as_ref().map(|it| cache::key(it.as_bytes(), language)));
        let known: Option<Digest> = blob.and_then(|(log, key)| bitcode::decode(&log.get(key)?).ok());
        let digest = match known {
            Some(digest) => digest,
            None => {
                self.tree.read_into(entry, SIZE_LIMIT, buffer)?;
                let machine_made = machine_made::recognise(buffer, language);
                let digest = Digest { key: cache::key(buffer, language), machine_made };
                blob.inspect(|(log, key)| log.put(*key, &bitcode::encode(&digest)));
                digest
            }
        };
        if let Some(reason) = digest.machine_made.filter(|_| !is_hand_written) {
            return Ok(Err(reason));
        }
        if let Some(facts) = self.cached(digest.key) {
            return Ok(Ok((digest.key, facts)));
        }
        if known.is_some() {
            self.tree.read_into(entry, SIZE_LIMIT, buffer)?;
        }
        Ok(Ok((digest.key, self.parse(digest.key, language, buffer))))
    }

    fn cached(&self, key: Key) -> Option<Facts> {
        let symbols = match &self.symbols {
            Some(log) => SymbolFacts::from_bytes(&log.get(key)?)?,
            None => SymbolFacts::default(),
        };
        Some(Facts { imports: ImportFacts::from_bytes(&self.imports.get(key)?)?, symbols })
    }

    fn parse(&self, key: Key, language: Language, bytes: &[u8]) -> Facts {
        let parsed = std::panic::catch_unwind(|| match self.symbols {
            Some(_) => gb_syntax::read(language, bytes),
            None => Facts { imports: gb_syntax::read_imports(language, bytes), ..Facts::default() },
        });
        let Ok(facts) = parsed else { return unread("gb's parser failed on this file".into()) };
        if self.imports.get(key).is_none() {
            self.imports.put(key, &facts.imports.to_bytes());
        }
        self.symbols.as_ref().inspect(|log| log.put(key, &facts.symbols.to_bytes()));
        facts
    }
}

fn unread(message: String) -> Facts {
    let imports = ImportFacts { problem: Some(Problem { line: 1, message }), ..ImportFacts::default() };
    Facts { imports, ..Facts::default() }
}
