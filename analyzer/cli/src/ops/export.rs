use crate::catalogue::Localised;
use gb_core::record::Record;
use gb_history::{History, Scope, export};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use crate::failure::Failure;
use crate::operation::{Format, Operation, Report};
use crate::text::Text;

/// Print this project's captures for `gb import` (jsonl, the default), Sentry or an OTLP collector
#[derive(clap::Args)]
pub struct Export {
    /// Only these captures
    ids: Vec<String>,
    /// Those of every project
    #[arg(long)]
    all: bool,
    /// Only those this recent: 15m, 2h, 7d
    #[arg(long, value_name = "DURATION", value_parser = crate::age::parse_duration)]
    since: Option<SignedDuration>,
}

#[derive(Serialize, schemars::JsonSchema)]
#[serde(transparent)]
pub struct Exported {
    records: Vec<Record>,
    #[serde(skip)]
    unreadable: Vec<String>,
}

impl Operation for Export {
    const NAME: &'static str = "export";
    const FORMATS: &'static [&'static str] = &["jsonl", "sentry", "otlp"];
    const USUAL_FORMAT: Format = Format::Other("jsonl");
    type Report = Exported;

    fn run(&self) -> Result<Exported, Failure> {
        let history = History::open()?;
        let mut entries = match self.ids.is_empty() {
            true => history.entries(&Scope::here(self.all))?,
            false => self
                .ids
                .iter()
                .map(|id| crate::history::find(&history, id, self.all))
                .collect::<Result<_, _>>()?,
        };
        let age = |ts: &str| gb_history::time_of(ts).map(|time| Timestamp::now().duration_since(time));
        entries.retain(|entry| self.since.is_none_or(|since| age(&entry.ts).is_some_and(|age| age <= since)));
        let mut exported = Exported { records: Vec::new(), unreadable: Vec::new() };
        for entry in &entries {
            match history.load(entry) {
                Ok(stored) => exported.records.push(stored.record.fit_to_leave()),
                Err(error) => exported.unreadable.push(format!("{}: {}", tr!("left out"), error.localised())),
            }
        }
        Ok(exported)
    }
}

impl Report for Exported {
    fn text(&self, out: &mut Text) {
        self.records
            .iter()
            .for_each(|record| _ = out.line(format!("{} {}", record.id, record.failure.exception.type_name)));
    }

    fn render(&self, format: &str) -> Result<String, Failure> {
        Ok(match format {
            "sentry" => self.records.iter().map(export::envelope).collect(),
            "otlp" => export::logs_request(&self.records),
            _ => self
                .records
                .iter()
                .filter_map(|record| Some(serde_json::to_string(record).ok()? + "\n"))
                .collect(),
        })
    }

    fn exit_code(&self, _format: Format) -> u8 {
        (!self.unreadable.is_empty()).into()
    }

    fn notices(&self) -> Vec<String> {
        self.unreadable.clone()
    }
}
