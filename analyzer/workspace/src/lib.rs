//! The user's tree: git, roots, manifests, text, and the programs that gb starts in it.
//!
//! Each of these jobs is done here and nowhere else in the analyzer. This crate knows no programming
//! language, takes no lock of git's, fetches nothing, and starts no shell unless asked for one.

pub mod files;
pub mod folders;
pub mod git;
pub mod interrupt;
pub mod manifests;
pub mod paths;
pub mod platform;
pub mod programs;
pub mod roots;
mod tree;

pub use gb_core::{atomic, encoding};
pub use tree::{Conventions, Origin, SkipReason, Tree, TreeError, TreeFile};

/// Makes a type's English sentence its JSON, where a report has always had a sentence.
#[macro_export]
macro_rules! serialize_as_text {
    ($type:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl schemars::JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                String::schema_name()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                String::json_schema(generator)
            }
        }
    };
}
