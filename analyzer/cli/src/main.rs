//! The `gb` command.

mod age;
mod agent_hook;
mod change;
mod debug;
mod dispatch;
mod failure;
mod history;
mod interrupt;
mod launch;
mod legacy;
mod map;
mod mcp;
mod operation;
mod ops;
mod project;
mod text;
mod wiring;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // Every word after it belongs to the command, and the runner must start before any thread.
    if std::env::args_os().nth(1).is_some_and(|word| word == "run") {
        launch::run(std::env::args_os().skip(2).collect());
    }
    dispatch::run(ops::TABLE, ops::GROUPS).into()
}
