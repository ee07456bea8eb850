//! The `gb` command.

mod age;
mod dispatch;
mod failure;
mod history;
mod legacy;
mod operation;
mod ops;
mod project;
mod text;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    dispatch::run(ops::TABLE).into()
}
