//! Whether the throwable that a logging library has in hand is logged at error level.

use std::ffi::CStr;

use crate::jni::Object;
use crate::{Vm, sources};

#[derive(Clone, Copy, PartialEq)]
pub enum Library {
    /// `java.util.logging`, and `System.Logger` through it.
    Jdk,
    Logback,
    Log4j1,
    Log4j2,
}

/// The throwable, if its level is error or worse.
///
/// Reading a local stops every thread, so as few are read as will settle it.
pub fn error(vm: Vm, library: Library) -> Option<Object> {
    let local = |depth, slot| vm.jvmti.local(depth, slot, b'L')?.object();
    let level = |event, descriptor: &CStr, number: &CStr| {
        vm.jni.field(vm.jni.field(event, c"level", descriptor)?.object()?, number, c"I")?.integer()
    };
    let is_in_event =
        || caller(vm).is_some_and(|(class, method)| class == "LoggingEvent" && method == "<init>");
    match library {
        Library::Jdk => {
            (level(local(0, 0)?, c"Ljava/util/logging/Level;", c"value")? >= 1000).then(|| local(0, 1))?
        }
        Library::Logback => {
            let event = is_in_event().then(|| local(1, 0))??;
            (level(event, c"Lch/qos/logback/classic/Level;", c"levelInt")? >= 40_000).then(|| local(0, 1))?
        }
        Library::Log4j1 => {
            let event = is_in_event().then(|| local(1, 0))??;
            (level(event, c"Lorg/apache/log4j/Priority;", c"level")? >= 40_000).then(|| local(0, 1))?
        }
        Library::Log4j2 => {
            let event = match caller(vm)?.1.as_str() {
                "getThrownProxy" => local(1, 0)?,
                "format" => local(1, 1)?,
                _ => return None,
            };
            // Its levels count down, and 0 is `OFF`.
            (level(event, c"Lorg/apache/logging/log4j/Level;", c"intLevel")? <= 200).then_some(())?;
            vm.jni.field(event, c"thrown", c"Ljava/lang/Throwable;")?.object()
        }
    }
}

/// Libraries print a stack trace to turn it into text, for a warning or a report of their own.
pub fn is_printed_by_the_project(vm: Vm) -> bool {
    let is_caller = |method: &_| vm.jvmti.method_name(*method).is_some_and(|it| it.0 != "printStackTrace");
    let caller = vm.jvmti.stack(4).and_then(|stack| stack.iter().map(|it| it.method).find(is_caller));
    caller.is_some_and(|method| sources::is_own_method(vm.jvmti, method))
}

/// The simple name of the calling class, and its method.
fn caller(vm: Vm) -> Option<(String, String)> {
    let method = vm.jvmti.stack(2)?.get(1)?.method;
    let class = vm.jvmti.class_name(vm.jvmti.method_class(method)?)?;
    Some((class.rsplit('.').next()?.to_owned(), vm.jvmti.method_name(method)?.0))
}
