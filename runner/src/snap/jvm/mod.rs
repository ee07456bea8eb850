//! A JVM: its threads and locks from its own thread dump, and their values from our agent.

mod attach;
mod dump;

use std::collections::HashMap;
use std::time::Duration;

use gb_core::platform::inquiry::Inquiry;
use gb_core::record::{Failure, Frame};
use gb_core::{Capture, java};

use super::Scene;
use super::fold::fold;
use super::process::Process;
use attach::Attachment;

const PATIENCE: Duration = Duration::from_secs(2);
const UNARMED: &str =
    "a JVM shows them only to an agent that it started with; start it under gb-run, or after `gb env`";

pub fn read(process: &Process, capture: &mut Capture) -> Result<Scene, &'static str> {
    let jvm = Attachment::to(process)?;
    let (text, properties) = jvm.ask("threaddump").zip(jvm.ask("properties")).ok_or(attach::SILENT)?;
    let property = |name: &str| {
        let line = properties.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('='));
        line.map(attach::unescaped).unwrap_or_default()
    };
    let roots = java::source_roots(&property("java.class.path"), &process.cwd().unwrap_or_default());
    let (mut strands, mut sources) = (dump::threads(&text), HashMap::new());
    for (frame, _) in strands.iter_mut().flat_map(|strand| &mut strand.frames) {
        let (class, file) =
            (frame.module.clone().unwrap_or_default(), frame.file.as_deref().unwrap_or_default());
        let find =
            |class: &String| (!java::is_platform(class)).then(|| java::source_of(&roots, class, file))?;
        let source = sources.entry(class).or_insert_with_key(find).as_ref();
        frame.is_library = source.is_none();
        frame.file = source.map(|path| path.to_string_lossy().into_owned()).or(frame.file.take());
    }
    // With no source at hand, as on a server, all that is not the platform's counts as the program's.
    let is_laid_out = roots.iter().any(|root| root.parent().is_some_and(|set| set.ends_with("src/main")));
    if !is_laid_out && sources.values().all(Option::is_none) {
        let frames = strands.iter_mut().flat_map(|strand| &mut strand.frames);
        frames
            .for_each(|(frame, _)| frame.is_library = frame.module.as_deref().is_none_or(java::is_platform));
    }
    let mut wanted = Vec::new();
    let mut scene = fold(strands, capture, |_, frames| {
        wanted.push(frames.first().map_or(0, |(_, thread)| *thread));
        Failure { frames: frames.into_iter().map(|(frame, _)| frame).collect(), ..Failure::default() }
    });
    let copies = values(process, &jvm, &wanted);
    scene.values_missing = copies.is_none().then(|| UNARMED.to_owned());
    for (thread, copied) in scene.threads.iter_mut().zip(copies.into_iter().flatten()) {
        let mut frames = thread.frames.iter_mut().rev();
        // A thread that has moved on since the dump is at other lines.
        for copy in copied {
            let is_it = |it: &&mut Frame| {
                (&it.module, &it.function, it.line) == (&copy.module, &copy.function, copy.line)
            };
            let Some(frame) = frames.find(is_it) else { break };
            *frame = std::mem::take(frame).with_values_of(copy);
        }
    }
    Ok(Scene { language: "java", runtime: format!("java {}", property("java.vm.version")), ..scene })
}

/// The project's frames of each thread, innermost first.
fn values(process: &Process, jvm: &Attachment, threads: &[u64]) -> Option<Vec<Vec<Frame>>> {
    process.layout.files().find(|(path, _)| path.to_string_lossy().contains("galaxy"))?;
    let inquiry = Inquiry::open(process.pid as u32).ok()?;
    // The JVM answers once its agents have been told. Its own `datadump` would print the threads too.
    let _asked = jvm.send("jcmd", "JVMTI.data_dump")?;
    inquiry.ask(&threads, PATIENCE)
}
