//! The locals of other threads, for `gb snap`. It has the JVM ask its agents for their data.

use gb_core::platform::inquiry;
use gb_core::record::Frame;

use crate::jni::Object;
use crate::jvmti::Capability;
use crate::values::Values;
use crate::variables::{self, Named};
use crate::{Vm, sources};

const FRAMES_SEARCHED: usize = 200;
const FRAMES_WITH_VALUES: usize = 6;

/// The question is the ids of some threads, and the answer the project's frames of each, innermost first.
pub fn answer(vm: Vm) -> Option<()> {
    inquiry::answer(|wanted: Vec<i64>| {
        vm.agent.reads_locals.then(|| vm.jvmti.acquire(Capability::Suspension))??;
        let class = vm.jni.find_class(c"java/lang/Thread")?;
        let with_id =
            |thread: Object| Some((vm.jni.field_as(class, thread, c"tid", c"J")?.integer()?, thread));
        let threads = Vec::from_iter(vm.jvmti.threads()?.into_iter().filter_map(with_id));
        let read = |id: i64| frames(vm, threads.iter().find(|it| it.0 == id)?.1);
        let answer = Vec::from_iter(wanted.into_iter().map(|id| read(id).unwrap_or_default()));
        vm.jvmti.relinquish(Capability::Suspension);
        Some(answer)
    })
}

fn frames(vm: Vm, thread: Object) -> Option<Vec<Frame>> {
    // Looking for sources takes locks of ours, so it is done while the thread runs.
    let mut own =
        Vec::from_iter(vm.jvmti.stack_of(Some(thread), FRAMES_SEARCHED)?.iter().map(|frame| frame.method));
    own.iter().for_each(|method| _ = sources::of_method(vm.jvmti, *method));
    own.retain(|method| sources::is_own_method(vm.jvmti, *method));
    let held: Vec<(_, Named)> = vm.jvmti.while_suspended(thread, || {
        let stack = vm.jvmti.stack_of(Some(thread), FRAMES_SEARCHED)?.into_iter().enumerate();
        let wanted = stack.filter(|(_, frame)| own.contains(&frame.method)).take(FRAMES_WITH_VALUES);
        Some(
            wanted.map(|(depth, frame)| (frame, variables::locals(vm, Some(thread), frame, depth))).collect(),
        )
    })?;
    let (mut walker, mut frames) = (vm.agent.walker(), Vec::new());
    for (at, locals) in held {
        let (class, source) =
            sources::of_method(vm.jvmti, at.method).filter(|(class, _)| !class.contains("$$Lambda")).unzip();
        let function = Some(vm.jvmti.method_name(at.method)?.0);
        let mut frame = Frame { module: class, function, line: vm.jvmti.line(at), ..Frame::default() };
        walker.fill(&mut Values::new(vm), &mut frame, locals.clone());
        source
            .flatten()
            .filter(|_| frames.is_empty())
            .and_then(|it| variables::read_line(vm, &mut walker, &mut frame, at, &it, &locals));
        frames.extend(frame.module.is_some().then_some(Frame { lookup: None, ..frame }));
    }
    Some(frames)
}
