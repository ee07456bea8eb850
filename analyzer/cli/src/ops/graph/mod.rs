use crate::failure::Failure;
use crate::operation::{Operation, Report};
use crate::text::Text;

#[derive(clap::Args)]
pub struct Graph {}

#[derive(serde::Serialize)]
pub struct GraphReport {}

impl Operation for Graph {
    const NAME: &'static str = "graph";
    type Report = GraphReport;

    fn run(&self) -> Result<GraphReport, Failure> {
        Err(Failure::new("`graph` is not built yet"))
    }
}

impl Report for GraphReport {
    fn text(&self, _out: &mut Text) {}
}
