//! The variables of a frame, and the static fields that its line names.

use crate::jni::Class;
use std::path::Path;

use gb_core::line;
use gb_core::record::Frame;
use gb_core::source::SourceFile;
use gb_core::value::Walker;

use crate::jni::{Object, Slot};
use crate::jvmti::StackFrame;
use crate::values::Values;
use crate::{Vm, marks, slots, sources};

pub type Named = Vec<(String, Slot)>;

/// Of the current thread if none is named.
pub fn locals(vm: Vm, thread: Option<Object>, frame: StackFrame, depth: usize) -> Named {
    let declared = vm.jvmti.variables(frame).or_else(|| slots::variables(vm.jvmti, frame));
    // Kotlin marks what it has inlined with variables of its own.
    let declared = declared.into_iter().flatten().filter(|it| !it.name.starts_with("$i$"));
    declared
        .filter_map(|it| vm.jvmti.local_of(thread, depth, it.slot, it.letter()).map(|value| (it.name, value)))
        .collect()
}

/// Gives a frame the static fields of its class that its line names, and the lookup that failed there.
pub fn read_line(
    vm: Vm,
    walker: &mut Walker,
    frame: &mut Frame,
    at: StackFrame,
    source: &Path,
    locals: &Named,
) -> Option<()> {
    frame.source = SourceFile::read(source)?.around(vm.jvmti.line(at)?, vm.agent.limits.context_lines);
    let (names, mut statics) = (line::names(frame), Named::new());
    let is_the_programs =
        |class: &Class| vm.jvmti.class_name(*class).is_some_and(|it| !sources::is_platform(&it));
    for class in std::iter::successors(vm.jvmti.method_class(at.method), |it| vm.jni.superclass(*it))
        .take_while(is_the_programs)
    {
        for field in vm.jvmti.static_fields(class)?.into_iter().filter(|it| names.contains(&it.name)) {
            if statics.iter().all(|(nearer, _)| *nearer != field.name)
                && marks::is_marked(vm, class, &field) != Some(true)
            {
                let value = field.static_value(vm.jni)?;
                statics.push((field.name, value));
            }
        }
    }
    walker.read_line(&mut Values::new(vm), frame, None, locals, statics);
    frame.source.clear();
    Some(())
}
