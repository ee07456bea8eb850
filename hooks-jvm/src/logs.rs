//! Whether the throwable that a logging library has in hand is logged at error level.

use std::ffi::CStr;

use crate::Vm;
use crate::jni::Object;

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

/// The simple name of the calling class, and its method.
fn caller(vm: Vm) -> Option<(String, String)> {
    let method = vm.jvmti.stack(2)?.get(1)?.method;
    let class = vm.jvmti.class_name(vm.jvmti.method_class(method)?)?;
    Some((class.rsplit('.').next()?.to_owned(), vm.jvmti.method_name(method)?.0))
}
