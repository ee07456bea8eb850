use crate::failure::Failure;
use crate::operation::{Operation, Report};
use crate::text::Text;

#[derive(clap::Args)]
pub struct Calls {}

#[derive(serde::Serialize)]
pub struct CallsReport {}

impl Operation for Calls {
    const NAME: &'static str = "calls";
    type Report = CallsReport;

    fn run(&self) -> Result<CallsReport, Failure> {
        Err(Failure::new("`calls` is not built yet"))
    }
}

impl Report for CallsReport {
    fn text(&self, _out: &mut Text) {}
}
