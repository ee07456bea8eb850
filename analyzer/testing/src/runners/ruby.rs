//! What RSpec and minitest share.

use std::path::PathBuf;

use super::{Job, RunError, Share, Site};

/// Gives the path of the file to require. Its plan is no JSON, which it could not read without a library.
pub(super) fn add_recorder(job: &mut Job, site: Site, share: &Share) -> Result<PathBuf, RunError> {
    let left_out = Vec::from_iter(share.left_out.iter().map(|test| test.path.as_str()));
    let root = dunce::canonicalize(site.folder)?.to_string_lossy().into_owned();
    job.note("plan.txt", &[root, left_out.join("\0"), share.order().join("\0")].join("\0\0\0"))?;
    job.note("gb_recorder.rb", include_str!("../../recorders/ruby/gb_recorder.rb"))
}
