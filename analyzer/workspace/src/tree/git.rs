//! Lists the index and commits.

use super::{Lister, Listing, SkipReason, TreeFile, is_never_source};
use crate::git::{Git, GitError};
use crate::paths;

pub(super) fn list_index(git: &Git, lister: Lister) -> Result<Listing, GitError> {
    let output = git.bytes(&["ls-files", "--stage", "-z"])?;
    // During a merge a path has up to three versions; the second is ours.
    Ok(listing(&output, lister, |[mode, blob, stage]| matches!(stage, "0" | "2").then_some((mode, blob))))
}

pub(super) fn list_commit(git: &Git, lister: Lister, revision: &str) -> Result<Listing, GitError> {
    let Some(tree) = tree_of(git, revision)? else { return Ok(Listing::default()) };
    let output = git.bytes(&["ls-tree", "-r", "-z", "--full-tree", &tree])?;
    Ok(listing(&output, lister, |[mode, _, blob]| Some((mode, blob))))
}

/// `None` for `HEAD` before the first commit.
fn tree_of(git: &Git, revision: &str) -> Result<Option<String>, GitError> {
    let peeled = format!("{revision}^{{tree}}");
    match git.line(&["rev-parse", "--verify", "--quiet", "--end-of-options", &peeled]) {
        Ok(id) => Ok(Some(id)),
        Err(GitError::Failed(cause)) if cause.is_empty() => {
            if revision == "HEAD" && git.bytes(&["symbolic-ref", "--quiet", "HEAD"]).is_ok() {
                return Ok(None);
            }
            Err(GitError::UnknownCommit { name: revision.into(), is_shallow: false })
        }
        Err(error) => Err(error),
    }
}

/// Each record is three fields, a tab and a path; `pick` takes the mode and the blob from the fields.
fn listing<'a>(
    output: &'a [u8],
    Lister { root, is_source, .. }: Lister,
    pick: impl Fn([&'a str; 3]) -> Option<(&'a str, &'a str)>,
) -> Listing {
    let mut listing = Listing::default();
    for record in output.split(|&byte| byte == 0) {
        let Some(tab) = memchr::memchr(b'\t', record) else { continue };
        let mut fields = str::from_utf8(&record[..tab]).unwrap_or_default().split(' ');
        let Some((mode, blob)) = pick(std::array::from_fn(|_| fields.next().unwrap_or_default())) else {
            continue;
        };
        let path = String::from_utf8_lossy(&record[tab + 1..]);
        let is_wanted = match paths::below(root, &path) {
            Some(inside) => !paths::parent(inside).split('/').any(is_never_source),
            None => mode.starts_with("100") && paths::below(paths::parent(&path), root).is_some(),
        };
        if !is_wanted {
            continue;
        }
        let is_source = is_source(&path);
        let reason = match mode {
            "160000" => Some(SkipReason::NestedProject),
            "120000" if is_source => Some(SkipReason::Link),
            _ if is_source && matches!(path, std::borrow::Cow::Owned(_)) => Some(SkipReason::NameNotUnicode),
            _ => None,
        };
        match reason {
            Some(reason) => listing.left_out.push((path.into_owned(), reason)),
            // A link's blob is only its target's name, so the file behind it is read from the disk.
            None => listing
                .entries
                .push(TreeFile { path: path.into(), blob: (mode != "120000").then(|| blob.into()) }),
        }
    }
    listing
}
