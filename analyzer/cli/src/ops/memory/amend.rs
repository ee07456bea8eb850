//! The commands that change a note and leave its text alone.

use gb_memory::{Amendment, Memory, Saved};
use jiff::civil::Date;

use super::arguments::{FILING_PLACES, parse_expiry, tidied};
use crate::failure::Failure;
use crate::operation::Operation;
use gb_query::notes::references;

/// Tag, file, link or expire a note, set its status, or confirm that it still holds
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("change").required(true).multiple(true)))]
pub struct Set {
    /// A note's name or id
    name: String,
    /// Tags to add
    #[arg(long, group = "change", alias = "tags", value_delimiter = ',')]
    tag: Vec<String>,
    /// Tags to take away
    #[arg(long, group = "change", value_name = "TAG", value_delimiter = ',')]
    untag: Vec<String>,
    /// Where to file it; the archive is recalled only on request
    #[arg(long, group = "change", value_parser = FILING_PLACES)]
    filed: Option<String>,
    /// The last day on which it holds: 2030-01-31, 30d from now, or never
    #[arg(long, group = "change", value_name = "DATE", value_parser = parse_end)]
    expires: Option<End>,
    /// open, doing, done or dropped; for a decision accepted, proposed, rejected, deprecated or superseded
    #[arg(long, group = "change")]
    status: Option<String>,
    /// The code that it is about from now on
    #[arg(long, group = "change", value_name = "SYMBOL|PATH")]
    about: Vec<String>,
    /// Another note that it bears on
    #[arg(long, group = "change", value_name = "NOTE")]
    link: Vec<String>,
    /// What it is for
    #[arg(long, group = "change", value_name = "ID", value_delimiter = ',')]
    serves: Vec<String>,
    /// What must be done or decided first
    #[arg(long, group = "change", value_name = "ID", value_delimiter = ',')]
    blocked_by: Vec<String>,
    /// It holds for the code as it is today, and is no longer stale
    #[arg(long, group = "change")]
    confirm: bool,
}

#[derive(Clone, Copy)]
struct End(Option<Date>);

fn parse_end(text: &str) -> Result<End, String> {
    if text == "never" { Ok(End(None)) } else { parse_expiry(text).map(|last| End(Some(last))) }
}

impl Operation for Set {
    const NAME: &'static str = "memory set";
    type Report = Saved;

    fn run(&self) -> Result<Saved, Failure> {
        let project = super::here();
        let about = references::places(&project, &self.about)?;
        let given = |items: &[String]| Some(items.to_vec()).filter(|items| !items.is_empty());
        let amendments = [
            given(&tidied(&self.tag)).map(Amendment::Tag),
            given(&tidied(&self.untag)).map(Amendment::Untag),
            self.filed.clone().map(Amendment::File),
            self.expires.map(|End(last)| Amendment::Expire(last)),
            self.status.clone().map(Amendment::Status),
            (!about.is_empty()).then_some(Amendment::About(about)),
            given(&self.link).map(Amendment::Link),
            given(&self.serves).map(Amendment::Serve),
            given(&self.blocked_by).map(Amendment::BlockBy),
            self.confirm.then_some(Amendment::Confirm),
        ];
        Ok(Memory::amend(project, &self.name, amendments.into_iter().flatten().collect())?)
    }
}

/// Add a dated line to a note's timeline
#[derive(clap::Args)]
pub struct Log {
    /// A note's name or id
    name: String,
    /// What happened
    #[arg(required = true)]
    text: Vec<String>,
}

impl Operation for Log {
    const NAME: &'static str = "memory log";
    type Report = Saved;

    fn run(&self) -> Result<Saved, Failure> {
        Ok(Memory::amend(super::here(), &self.name, vec![Amendment::Log(self.text.join(" "))])?)
    }
}

/// Record whether a note helped, which bears on its rank
#[derive(clap::Args)]
pub struct Vote {
    /// A note's name or id
    name: String,
    /// From -1, it misled, to 1, it helped
    #[arg(allow_negative_numbers = true, value_parser = parse_vote)]
    value: f32,
    /// Why
    #[arg(long)]
    reason: Option<String>,
}

fn parse_vote(text: &str) -> Result<f32, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|vote| (-1.0..=1.0).contains(vote))
        .ok_or("a vote is a number from -1 to 1")
}

impl Operation for Vote {
    const NAME: &'static str = "memory vote";
    type Report = Saved;

    fn run(&self) -> Result<Saved, Failure> {
        let vote = Amendment::Vote { value: self.value, reason: self.reason.clone() };
        Ok(Memory::amend(super::here(), &self.name, vec![vote])?)
    }
}
