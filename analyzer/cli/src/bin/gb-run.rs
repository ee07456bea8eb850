//! The `gb-run` command: `gb run` without the rest of gb to load.

#[path = "../launch.rs"]
mod launch;

fn main() {
    launch::run(std::env::args_os().skip(1).collect())
}
