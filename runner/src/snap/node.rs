//! Node, whose hook answers from the thread that runs the program, be it busy or idle.

use std::time::Duration;

use gb_core::Capture;
use gb_core::platform::inquiry::{self, Inquiry};
use gb_core::record::Failure;
use gb_core::threads::Thread;

use super::Scene;
use super::fold::{Strand, fold};
use super::process::{self, Process};
use crate::linux::signals;

const PATIENCE: Duration = Duration::from_secs(2);
const UNARMED: &str = "only an armed Node shows its JavaScript; start it under gb-run, or after `gb env`";
const SILENT: &str = "its JavaScript is held up in native code, such as a call that ends in Sync";

pub fn read(process: &Process, capture: &mut Capture) -> Result<Scene, &'static str> {
    let listener =
        process::tasks(process.pid).into_iter().find(|task| process::name_of(task.tid) == inquiry::LISTENER);
    let (listener, inquiry) = listener.zip(Inquiry::open(process.pid as u32).ok()).ok_or(UNARMED)?;
    signals::send_to_thread(process.pid, listener.tid, inquiry::signal());
    // One that the runner asks is about to be ended.
    let insists = !process.may_attach || gb_core::settings::switch("GB_LOCALS");
    let (runtime, threads, values_missing): (_, Vec<Thread>, _) =
        inquiry.ask(&insists, PATIENCE).ok_or(SILENT)?;
    let strand = |(id, thread): (u64, Thread)| {
        Strand::new(id, thread.name, thread.waits_on, thread.frames.into_iter().map(|it| (it, ())).collect())
    };
    let scene = fold((0..).zip(threads).map(strand).collect(), capture, |_, frames| Failure {
        frames: frames.into_iter().map(|(frame, ())| frame).collect(),
        ..Failure::default()
    });
    Ok(Scene { language: "js", runtime, values_missing, ..scene })
}
