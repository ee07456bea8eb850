//! Text for a terminal. Whatever goes in stays text: only this module writes an escape or a newline.

pub use gb_query::count;
use std::fmt::{Display, Write};

use anstyle::{AnsiColor, Style};

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const WARN: Style = AnsiColor::Yellow.on_default();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const NAME: Style = AnsiColor::Cyan.on_default();

#[derive(Default)]
pub struct Text {
    buffer: String,
    colour: bool,
}

impl Text {
    pub fn new(colour: bool) -> Self {
        Self { buffer: String::new(), colour }
    }

    pub fn push(&mut self, text: impl Display) -> &mut Self {
        self.styled(PLAIN, text)
    }

    pub fn styled(&mut self, style: Style, text: impl Display) -> &mut Self {
        let style = if self.colour { style } else { PLAIN };
        // Writing to a String cannot fail.
        let _ = write!(self.buffer, "{style}{}{style:#}", gb_core::text::printable(&text.to_string()));
        self
    }

    /// Text for a shell or a compiler, which the caller has quoted for it. Lines and tabs stay as they are.
    pub fn code(&mut self, code: &str) -> &mut Self {
        for piece in code.split_inclusive(['\n', '\t']) {
            let text = piece.trim_end_matches(['\n', '\t']);
            self.push(text).buffer.push_str(&piece[text.len()..]);
        }
        self
    }

    /// Clears a terminal. In a pipe, where what was printed stays, it leaves a blank line.
    pub fn new_screen(&mut self) {
        let is_terminal = std::io::IsTerminal::is_terminal(&std::io::stdout());
        self.buffer.push_str(if is_terminal { "\x1b[H\x1b[2J" } else { "\n" });
    }

    /// Ends the current line.
    pub fn end(&mut self) -> &mut Self {
        self.buffer.push('\n');
        self
    }

    pub fn line(&mut self, text: impl Display) -> &mut Self {
        self.push(text).end()
    }

    pub fn finish(self) -> String {
        self.buffer
    }
}

/// The first few, and how many more there are.
pub fn some_of(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 5;
    let shown: Vec<&str> = names.iter().take(SHOWN).map(AsRef::as_ref).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        hidden => format!("{} and {hidden} more", shown.join(", ")),
    }
}
