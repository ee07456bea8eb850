//! A bar on the terminal while a project is read.

use std::io::{self, IsTerminal};
use std::time::Duration;

use gb_graph::Progress;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// A load that ends sooner than this shows nothing.
const PATIENCE: Duration = Duration::from_millis(400);

pub fn show_on_a_terminal() {
    if io::stderr().is_terminal() {
        let style = ProgressStyle::with_template("reading {human_pos}/{human_len} files {wide_bar}");
        let bar = ProgressBar::hidden().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        gb_query::load::report_progress_to(Bar(bar));
    }
}

struct Bar(ProgressBar);

impl Progress for Bar {
    fn begin(&self, files: usize) {
        self.0.set_draw_target(ProgressDrawTarget::hidden());
        self.0.reset();
        self.0.set_length(files as u64);
    }

    fn file_read(&self) {
        if self.0.is_hidden() && self.0.elapsed() > PATIENCE {
            self.0.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.0.inc(1);
    }

    fn end(&self) {
        self.0.finish_and_clear();
    }
}
