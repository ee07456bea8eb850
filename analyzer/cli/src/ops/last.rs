use gb_history::{History, Scope};
use jiff::{SignedDuration, Timestamp};

use crate::age;
use crate::failure::Failure;
use crate::operation::{Operation, Tool};
use gb_query::card::Card;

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
        let entry = crate::history::newest(&history, &Scope::here(self.all))?;
        let last_seen = history.last_seen(&entry);
        let age = gb_history::time_of(&last_seen).map(|time| Timestamp::now().duration_since(time));
        if self.since.is_some_and(|since| age.is_none_or(|age| age > since)) {
            let stale = tr!("no capture is that recent; the last was");
            return Err(Failure::new(format!("{stale} {}", age::ago(&last_seen))));
        }
        let mut card = Card::open(&history, &entry, self.full)?;
        card.old_since = age.is_some_and(|age| age > OLD).then_some(last_seen);
        Ok(card)
    }
}
