//! Git's configuration, read without starting git.

use std::path::Path;

use crate::files;

/// The address of `origin`, else of the first remote. `git_folder` is the one that all worktrees share.
pub fn remote_url(git_folder: &Path) -> Option<String> {
    remote_in(&files::text(&git_folder.join("config"))?)
}

fn remote_in(config: &str) -> Option<String> {
    let config: gix_config::File = config.parse().ok()?;
    let urls = config.sections_by_name("remote")?.filter_map(|remote| {
        let is_other = remote.header().subsection_name()? != "origin";
        Some((is_other, remote.values("url").into_iter().next()?))
    });
    urls.min_by_key(|(is_other, _)| *is_other).map(|(_, url)| url.to_string())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_remote_is_read_in_each_syntax_that_git_takes() {
        for config in [
            "[remote \"fork\"]\nurl = other\n[Remote \"origin\"]\n\tURL = a:b # moved",
            "[remote.origin] url = \"a:b\" ; moved",
            "[submodule \"origin\"]\nurl = other\n[remote \"up\"]\nurl=a:b",
        ] {
            assert_eq!(super::remote_in(config).as_deref(), Some("a:b"), "{config}");
        }
    }
}
