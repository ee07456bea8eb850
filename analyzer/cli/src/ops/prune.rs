use std::path::PathBuf;

use gb_history::{History, Pruned, Pruning, Scope};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use crate::failure::Failure;
use crate::operation::{Operation, Report};
use crate::text::Text;

/// Remove captures from the history, by age, size or project
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("what").required(true).multiple(true)))]
pub struct Prune {
    /// Those older than this: 12h, 90d
    #[arg(long, group = "what", value_name = "DURATION", value_parser = crate::age::parse_duration)]
    older_than: Option<SignedDuration>,
    /// The oldest, until the rest take no more than this: 500k, 200M, 1G
    #[arg(long, group = "what", value_name = "SIZE", value_parser = parse_size)]
    max_size: Option<u64>,
    /// Only this project's; with no limit, all of them. The folder need not exist any more
    #[arg(long, group = "what", value_name = "PATH", num_args = 0..=1, default_missing_value = ".")]
    project: Option<PathBuf>,
    /// Say what would go, and remove nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Serialize, schemars::JsonSchema)]
pub struct PruneReport {
    dry_run: bool,
    #[serde(flatten)]
    pruned: Pruned,
}

fn parse_size(text: &str) -> Result<u64, String> {
    let text = text.to_lowercase();
    let text = text.trim().trim_end_matches('b').trim_end_matches('i');
    let units = [('k', 10), ('m', 20), ('g', 30)];
    let (number, shift) =
        units.iter().find_map(|(unit, shift)| Some((text.strip_suffix(*unit)?, *shift))).unwrap_or((text, 0));
    let number = number.trim().parse::<f64>().ok().filter(|number| number.is_finite() && *number >= 0.0);
    number
        .map(|number| (number * f64::from(1u32 << shift)) as u64)
        .ok_or_else(|| "a size is a number with an optional k, M or G".to_owned())
}

impl Operation for Prune {
    const NAME: &'static str = "prune";
    type Report = PruneReport;

    fn run(&self) -> Result<PruneReport, Failure> {
        // A project that has been deleted must not stand for a repository above it.
        let root = |path: &PathBuf| {
            gb_core::project::root(path)
                .filter(|_| path.exists())
                .unwrap_or_else(|| gb_core::platform::real_path(path))
        };
        let pruning = Pruning {
            scope: Scope { project: self.project.as_ref().map(root) },
            before: self.older_than.map(|age| Timestamp::now().checked_sub(age).unwrap_or(Timestamp::MIN)),
            most_bytes: self.max_size,
        };
        Ok(PruneReport { dry_run: self.dry_run, pruned: History::open()?.prune(&pruning, self.dry_run)? })
    }
}

impl Report for PruneReport {
    fn text(&self, out: &mut Text) {
        let Pruned { removed, freed_bytes, kept } = &self.pruned;
        let verb = match self.dry_run {
            true => tr!("Would remove"),
            false => tr!("Removed"),
        };
        let (removed, size) = (crate::views::captures::captures(removed.len()), freed_bytes.div_ceil(1024));
        let kept = tr!("{kept} kept", kept);
        out.line(format!("{verb} {removed} ({size} KiB); {kept}"));
    }
}
