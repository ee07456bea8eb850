use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::PathBuf;

use crate::catalogue::Localised;
use encoding_rs_io::DecodeReaderBytesBuilder;
use gb_history::{History, Imported, Refusal};

use crate::failure::Failure;
use crate::operation::{Format, Operation, Report};
use crate::text::Text;

/// Merge what `gb export` wrote elsewhere, and anchor it in this checkout
#[derive(clap::Args)]
pub struct Import {
    /// `-` is standard input
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The checkout that holds the code which failed
    #[arg(long, value_name = "PATH", default_value = ".")]
    project: PathBuf,
}

impl Operation for Import {
    const NAME: &'static str = "import";
    type Report = Imported;

    fn run(&self) -> Result<Imported, Failure> {
        let (history, checkout) = (History::open()?, gb_core::project::root(&self.project));
        let mut outcome = Imported::default();
        for file in &self.files {
            let opened: io::Result<Box<dyn Read>> = if file.as_os_str() == "-" {
                Ok(Box::new(io::stdin()))
            } else {
                File::open(file).map(|it| Box::new(it) as _)
            };
            match opened {
                Ok(input) => {
                    // PowerShell redirects into UTF-16.
                    let input = BufReader::new(
                        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input),
                    );
                    history.import(&file.to_string_lossy(), input, checkout.as_deref(), &mut outcome)?;
                }
                Err(cause) => outcome.refuse(Refusal::Unreadable { file: file.clone(), cause }),
            }
        }
        Ok(outcome)
    }
}

impl Report for Imported {
    fn text(&self, out: &mut Text) {
        let Self { anchored, already_present: present, refused, .. } = self;
        let imported = crate::views::captures::captures(self.imported);
        out.line(tr!("Imported {imported}, {anchored} anchored in this checkout; {present} already present, {refused} refused", imported, anchored, present, refused));
    }

    fn exit_code(&self, _format: Format) -> u8 {
        (self.refused > 0).into()
    }

    fn notices(&self) -> Vec<String> {
        self.problems.iter().map(Localised::localised).collect()
    }
}
