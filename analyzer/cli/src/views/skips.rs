//! Why a file is left out of the graph.

use gb_graph::{SIZE_LIMIT, SkipReason};

pub fn describe_skip(reason: SkipReason) -> String {
    match reason {
        SkipReason::NestedProject => "nested project (--include-nested reads it)",
        SkipReason::TooLarge => return format!("larger than {} MiB", SIZE_LIMIT >> 20),
        SkipReason::Unreadable => "unreadable folder",
        SkipReason::NameNotUnicode => "name is not Unicode",
        SkipReason::NotAFile => "not a regular file",
        SkipReason::Link => "symbolic link",
        SkipReason::Generated => "generated",
        SkipReason::Minified => "minified",
        SkipReason::Vendored => "vendored",
        SkipReason::BuildOutput => "build output",
        SkipReason::Environment => "virtual environment",
    }
    .into()
}
