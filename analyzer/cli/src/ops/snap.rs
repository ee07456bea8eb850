use gb_history::{History, Scope};
use serde::Serialize;

use crate::failure::Failure;
use crate::operation::{Operation, Report};
use crate::text::Text;
use gb_query::card::Card;

/// Record a running program and show its card: every thread, what it waits on, and its values
#[derive(clap::Args)]
pub struct Snap {
    /// The id of its process
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    pid: u32,
    /// Take the processes below it too
    #[arg(long)]
    tree: bool,
    /// Show every frame, the libraries' too
    #[arg(long)]
    full: bool,
}

#[derive(Serialize, schemars::JsonSchema)]
pub struct Snapshots {
    /// One for each process, a parent before its children.
    cards: Vec<Card>,
    /// Why a process below it has none.
    missed: Vec<String>,
}

impl Operation for Snap {
    const NAME: &'static str = "snap";
    type Report = Snapshots;

    fn run(&self) -> Result<Snapshots, Failure> {
        let mut taken = gb_runner::family(self.pid).into_iter().map(gb_runner::snap);
        let first = taken.next().transpose().map_err(Failure::new)?;
        let (mut ids, mut missed) = (Vec::from_iter(first.map(|it| it.id)), Vec::new());
        for outcome in taken.take(if self.tree { usize::MAX } else { 0 }) {
            outcome.map_or_else(|cause| missed.push(cause.to_string()), |saved| ids.push(saved.id));
        }
        let history = History::open()?;
        let card = |id: &String| {
            let entry = history
                .find(&Scope::here(true), id)?
                .ok_or_else(|| Failure::new(format!("{id} is not in the history")))?;
            Ok(Card::bare(&history, &entry, self.full)?)
        };
        Ok(Snapshots { cards: ids.iter().map(card).collect::<Result<_, Failure>>()?, missed })
    }
}

impl Report for Snapshots {
    fn text(&self, out: &mut Text) {
        for (position, card) in self.cards.iter().enumerate() {
            card.text(if position == 0 { out } else { out.end().end() });
        }
    }

    fn notices(&self) -> Vec<String> {
        self.missed.clone()
    }
}
