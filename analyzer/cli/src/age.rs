//! Times as people say them.

use jiff::{SignedDuration, Timestamp};

const UNITS: [(&str, f64); 4] = [("d", 86_400.0), ("h", 3600.0), ("m", 60.0), ("s", 1.0)];

/// `3 min ago`
pub fn ago(ts: &str) -> String {
    let Some(time) = gb_history::time_of(ts) else { return tr!("undated").to_owned() };
    match Timestamp::now().duration_since(time).as_secs() {
        ..-60 => ts.to_owned(),
        seconds => seconds_ago(seconds.try_into().unwrap_or(0)),
    }
}

pub fn seconds_ago(seconds: u64) -> String {
    let span = match seconds {
        seconds @ ..60 => format!("{seconds} s"),
        seconds @ ..3600 => format!("{} min", seconds / 60),
        seconds @ ..172_800 => format!("{} h", seconds / 3600),
        seconds => format!("{} d", seconds / 86_400),
    };
    tr!("{span} ago", span)
}

/// A positive number, then `s` (the default), `m`, `h` or `d`.
pub fn parse_duration(text: &str) -> Result<SignedDuration, String> {
    let text = text.trim().to_lowercase();
    let (number, unit) =
        UNITS.iter().find_map(|(name, unit)| Some((text.strip_suffix(name)?, *unit))).unwrap_or((&text, 1.0));
    let seconds =
        number.trim().parse::<f64>().ok().filter(|number| *number > 0.0).map(|number| number * unit);
    seconds.and_then(|seconds| SignedDuration::try_from_secs_f64(seconds).ok()).ok_or_else(|| {
        "a duration is a positive number with an optional s, m, h or d, such as 90 or 2h".to_owned()
    })
}
