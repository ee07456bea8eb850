use crate::failure::Failure;
use crate::operation::{Operation, Report};
use crate::text::Text;

#[derive(clap::Args)]
pub struct Symbols {}

#[derive(serde::Serialize)]
pub struct SymbolsReport {}

impl Operation for Symbols {
    const NAME: &'static str = "symbols";
    type Report = SymbolsReport;

    fn run(&self) -> Result<SymbolsReport, Failure> {
        Err(Failure::new("`symbols` is not built yet"))
    }
}

impl Report for SymbolsReport {
    fn text(&self, _out: &mut Text) {}
}
