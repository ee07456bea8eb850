use gb_core::settings::localised;
use gb_history::{Entry, History, Scope};
use jiff::{SignedDuration, Timestamp};

use super::card::Card;
use crate::age;
use crate::failure::Failure;
use crate::operation::{Operation, Tool};

/// Past this, the newest failure is unlikely to be the one that the reader has just met.
const OLD: SignedDuration = SignedDuration::from_mins(10);

/// Show the newest failure, with its source, its values and its callers
#[derive(clap::Args)]
pub struct Last {
    /// Show every frame, the libraries' too
    #[arg(long)]
    full: bool,
    /// Look in every project
    #[arg(long)]
    all: bool,
    /// Only if it is this recent: 90, 15m, 2h, 1d
    #[arg(long, value_name = "DURATION", value_parser = age::parse_duration, allow_hyphen_values = true)]
    since: Option<SignedDuration>,
}

impl Operation for Last {
    const NAME: &'static str = "last";
    const TOOL: Option<Tool> = Some(Tool::taking(&["full", "all", "since"]));
    type Report = Card;

    fn run(&self) -> Result<Card, Failure> {
        let history = History::open()?;
        let entry = newest(&history, &Scope::here(self.all))?;
        let last_seen = history.last_seen(&entry);
        let age = gb_history::time_of(&last_seen).map(|time| Timestamp::now().duration_since(time));
        if self.since.is_some_and(|since| age.is_none_or(|age| age > since)) {
            let stale = localised(
                "no capture is that recent; the last was",
                "no hay captura tan reciente; la última fue",
            );
            return Err(Failure::new(format!("{stale} {}", age::ago(&last_seen))));
        }
        let mut card = Card::open(&history, &entry, self.full)?;
        card.old_since = age.is_some_and(|age| age > OLD).then_some(last_seen);
        Ok(card)
    }
}

pub fn newest(history: &History, scope: &Scope) -> Result<Entry, Failure> {
    if let Some(entry) = history.newest_not_dismissed(scope)? {
        return Ok(entry);
    }
    Err(Failure::new(match history.newest(scope)? {
        None => super::list::nothing_captured(scope),
        Some(_) => localised(
            "every failure here is dismissed; `gb list --dismissed` lists them",
            "todos los fallos de aquí están apartados; `gb list --dismissed` los enumera",
        ),
    }))
}
