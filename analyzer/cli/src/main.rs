//! The `gb` command.

mod dispatch;
mod failure;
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
