//! The `GB_*` variables. There is no configuration file.

use std::env;

/// Off when unset, empty, `0`, `false`, `no` or `off`.
pub fn switch(name: &str) -> bool {
    choice(name) == Some(true)
}

/// A switch that may be left to gb.
pub fn choice(name: &str) -> Option<bool> {
    let value = text(name)?;
    Some(!["0", "false", "no", "off"].iter().any(|off| value.eq_ignore_ascii_case(off)))
}

/// A variable without the space around it, unless that leaves nothing.
pub fn text(name: &str) -> Option<String> {
    let value = env::var_os(name)?.to_string_lossy().trim().to_owned();
    (!value.is_empty()).then_some(value)
}

/// Whether failures that a framework or a pool keeps to itself are captured too.
pub fn captures_swallowed() -> bool {
    !text("GB_CAPTURE").is_some_and(|choice| choice.eq_ignore_ascii_case("uncaught"))
}

/// Whether `GB_LANG` asks for Spanish.
pub fn wants_spanish() -> bool {
    text("GB_LANG").is_some_and(|name| name.to_lowercase().starts_with("es"))
}

/// How much of a failure is kept.
#[derive(Debug, Clone, Copy, serde::Serialize)]
pub struct Limits {
    pub frames: usize,
    pub context_lines: usize,
    pub locals: usize,
    pub items: usize,
    pub chars: usize,
    pub depth: usize,
    /// Whether library frames keep their locals too.
    pub all_frames: bool,
}

impl Limits {
    /// Causes of one exception, and members of one group.
    pub const RELATED: usize = 10;
    /// Causes and members in a whole record.
    pub const ALL_RELATED: usize = 24;
    pub const MESSAGE_CHARS: usize = 4000;
    /// Text is read this far past its limit, so that a secret lying across the cut is recognised.
    pub const LOOKAHEAD_CHARS: usize = 512;
    /// A message is read this far.
    pub const MESSAGE_READ: usize = Self::MESSAGE_CHARS + Self::LOOKAHEAD_CHARS;

    pub fn from_environment() -> Self {
        let usual = Self::default();
        Self {
            frames: number("GB_MAX_FRAMES", usual.frames, 1, 2000),
            context_lines: number("GB_CONTEXT_LINES", usual.context_lines, 0, 200),
            locals: number("GB_MAX_LOCALS", usual.locals, 0, 2000),
            items: number("GB_MAX_ITEMS", usual.items, 0, 2000),
            chars: number("GB_MAX_VALUE_CHARS", usual.chars, 1, 100_000),
            depth: number("GB_MAX_DEPTH", usual.depth, 0, 16),
            all_frames: switch("GB_ALL_FRAMES"),
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self { frames: 20, context_lines: 2, locals: 40, items: 10, chars: 240, depth: 4, all_frames: false }
    }
}

fn number(name: &str, default: usize, least: usize, most: usize) -> usize {
    let asked = text(name).and_then(|value| value.parse::<i128>().ok());
    asked.map_or(default, |asked| asked.clamp(least as i128, most as i128) as usize)
}
