//! What gb says of itself for other programs: completions, man pages and JSON Schemas.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use crate::failure::Failure;
use crate::operation::{Operation, Report};
use crate::registry::{command_line, table};
use crate::text::Text;

const RECORD: &str = "record";

/// Text for another program to read.
#[derive(Serialize, JsonSchema)]
pub struct Generated {
    text: String,
}

impl Report for Generated {
    fn text(&self, out: &mut Text) {
        out.code(&self.text);
    }
}

/// Print the script that completes gb's commands in a shell
#[derive(clap::Args)]
pub struct Completions {
    shell: clap_complete::Shell,
}

impl Operation for Completions {
    const NAME: &'static str = "completions";
    type Report = Generated;

    fn run(&self) -> Result<Generated, Failure> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command_line(), "gb", &mut script);
        Ok(Generated { text: String::from_utf8_lossy(&script).into_owned() })
    }

    /// A shell runs it at every start.
    fn usage_name(&self) -> &'static str {
        ""
    }
}

/// Write a man page for each command
#[derive(clap::Args)]
pub struct Man {
    /// Such as ~/.local/share/man/man1
    folder: PathBuf,
}

impl Operation for Man {
    const NAME: &'static str = "man";
    type Report = Generated;

    fn run(&self) -> Result<Generated, Failure> {
        let gb = command_line().name("gb");
        let written =
            std::fs::create_dir_all(&self.folder).and_then(|()| clap_mangen::generate_to(gb, &self.folder));
        written
            .map_err(|error| Failure::new(format!("cannot write in {}: {error}", self.folder.display())))?;
        Ok(Generated { text: format!("{}\n", self.folder.join("gb.1").display()) })
    }
}

/// Print the JSON Schema of the stored record, or of what a command prints with --format json
#[derive(clap::Args)]
pub struct Schemas {
    /// `record` or a command; with none, they are listed
    subject: Vec<String>,
}

impl Operation for Schemas {
    const NAME: &'static str = "schema";
    type Report = Generated;

    fn run(&self) -> Result<Generated, Failure> {
        let subject = self.subject.join(" ");
        let schema = match table().iter().find(|row| row.name == subject) {
            Some(row) => (row.schema)(),
            // What is read, so that the records of every version fit.
            None if subject == RECORD => schemars::schema_for!(gb_core::record::Record),
            None if subject.is_empty() => {
                let names = [RECORD].into_iter().chain(table().iter().map(|row| row.name));
                return Ok(Generated { text: names.flat_map(|name| [name, "\n"]).collect() });
            }
            None => {
                return Err(Failure::usage(format!(
                    "`{subject}` has no schema; `gb schema` lists those that do"
                )));
            }
        };
        Ok(Generated { text: format!("{:#}\n", schema.as_value()) })
    }
}
