//! The part of a card that shows the other times that a failure happened, and the other failures of its run.

use crate::text::{BAD, DIM, NAME, Text};
use gb_core::text::shorten;
use gb_history::within;
use gb_query::card::Occurrences;

const VALUES_SHOWN: usize = 4;
const VALUE_WIDTH: usize = 50;

pub fn write(others: &Occurrences, project: Option<&str>, out: &mut Text) {
    if others.occurrences > 1 {
        let times = others.occurrences;
        let seen = tr!("Seen {times} times", times);
        let differ = tr!("; these values differ");
        out.end().styled(DIM, seen).styled(DIM, if others.differing.is_empty() { "" } else { differ }).end();
    }
    for (name, values) in &others.differing {
        let mut shown: Vec<String> = values.iter().take(VALUES_SHOWN).cloned().collect();
        // Long values mostly begin alike, and the point is where they part.
        let shared =
            shown.iter().map(|it| it.chars().zip(shown[0].chars()).take_while(|(a, b)| a == b).count()).min();
        let skipped =
            shared.filter(|shared| *shared > VALUE_WIDTH / 2).map_or(0, |shared| shared - VALUE_WIDTH / 3);
        for value in &mut shown {
            *value = (skipped > 0).then_some('…').into_iter().chain(value.chars().skip(skipped)).collect();
            shorten(value, VALUE_WIDTH);
        }
        shown.extend((values.len() > VALUES_SHOWN).then(|| "…".to_owned()));
        out.push("    ").styled(NAME, name).push(": ").line(shown.join(" | "));
    }
    if !others.same_run.is_empty() {
        out.end().styled(DIM, tr!("Also in this run")).end();
    }
    for other in &others.same_run {
        let place = within(other.place.as_deref().unwrap_or("?"), project);
        out.push("    ").styled(BAD, &other.type_name).line(format!(" · {place} · {}", other.id));
    }
}
