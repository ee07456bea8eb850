//! A `Throwable` as a record: its causes, what it suppressed, and the values of their frames.

use std::sync::OnceLock;

use gb_core::budget;
use gb_core::context::{Request, SourceKind};
use gb_core::record::{Exception, Failure, Frame, Process, Record, Relation};
use gb_core::settings::Limits;
use gb_core::value::{Reader as _, Value, Walker};

use crate::jni::{Object, PlatformField, Slot};
use crate::jvmti::StackFrame;
use crate::throwable::Throwables;
use crate::values::Values;
use crate::{Vm, answers, constructor, request, sources, throws};

const CALLERS_SEARCHED: usize = 100;
const LONGEST_CLASS_PATH: usize = 32 << 10;

pub fn read(vm: Vm, walker: &mut Walker, exception: Object, source: &str) -> Option<Record> {
    let failure = Reader { throwables: Throwables::new(vm)?, walker, seen: Vec::new() }.read(exception)?;
    let file = failure.blamed_frame().and_then(|frame| frame.file.as_deref()).unwrap_or_default();
    let language = [(".kt", "kotlin"), (".scala", "scala")]
        .iter()
        .find(|it| file.ends_with(it.0))
        .map_or("java", |it| it.1);
    let request =
        matches!(source, "request" | "logging" | "print").then(|| request::being_served(vm)).flatten();
    // The project let it out, and the container logs it.
    let is_own = |frame: &StackFrame| sources::is_own_method(vm.jvmti, frame.method);
    let is_let_out =
        request.is_some() && vm.jvmti.stack(CALLERS_SEARCHED).is_some_and(|it| !it.iter().any(is_own));
    Some(Record {
        source_kind: is_let_out.then_some(SourceKind::Request),
        request: request.map(|it| Request {
            status: (source == "request").then(|| answers::failing_status(vm)).flatten(),
            ..it
        }),
        task: (source == "future").then(|| outermost_own(&failure)).flatten(),
        language: language.to_owned(),
        source: source.to_owned(),
        test: (source == "test").then(|| outermost_own(&failure)).flatten(),
        values_missing: why_values_are_missing(vm, &failure).map(str::to_owned),
        process: process(vm),
        failure,
        ..Record::default()
    })
}

pub fn thread_name(vm: Vm, thread: Object) -> Option<String> {
    static FIELD: OnceLock<Option<PlatformField>> = OnceLock::new();
    let field =
        FIELD.get_or_init(|| vm.jni.platform_field(c"java/lang/Thread", c"name", c"Ljava/lang/String;"));
    Some(vm.jni.string(vm.jni.read(thread, field.as_ref()?)?.object()?, 200).0)
}

fn why_values_are_missing(vm: Vm, failure: &Failure) -> Option<&'static str> {
    let frames = || failure.frames.iter().chain(failure.exception.related().flat_map(|it| &it.frames));
    if failure.has_values() {
        let mut names = frames().flat_map(|frame| frame.values.iter().flatten()).map(|(name, _)| name);
        return names
            .any(|name| name.starts_with("slot") && name[4..].parse::<u16>().is_ok())
            .then_some("they have numbers for names, since the class was compiled without `javac -g`");
    }
    let kind = &failure.exception.type_name;
    Some(if !vm.agent.reads_locals {
        "GB_LOCALS=0 turns them off"
    } else if kind.ends_with("StackOverflowError") || kind.ends_with("OutOfMemoryError") {
        "the thread had no room left to read them"
    } else if frames().next().is_none() {
        "it has no stack trace; if the JVM left that out, -XX:-OmitStackTraceInFastThrow keeps it"
    } else if !constructor::is_intercepted() {
        "this JVM does not show where exceptions are made"
    } else if frames().all(|frame| frame.is_library) && !vm.agent.limits.all_frames {
        "it was not thrown through the project's code; GB_ALL_FRAMES=1 reads libraries too"
    } else if throws::has_passed_over() {
        budget::SPENT
    } else {
        "the exception was made too long before it was reported, or too deep below the project's code"
    })
}

fn process(vm: Vm) -> Process {
    let command = vm.jvmti.property(c"sun.java.command");
    Process {
        argv: command.map(|command| command.split(' ').map(str::to_owned).collect()),
        class_path: vm.jvmti.property(c"java.class.path").filter(|it| it.len() < LONGEST_CLASS_PATH),
        runtime: vm.jvmti.property(c"java.vm.version").map(|version| format!("java {version}")),
        executable: std::env::current_exe().ok().map(|path| path.to_string_lossy().into_owned()),
        ..Process::default()
    }
}

/// `Class#method` of the test or the task in which a failure began.
fn outermost_own(failure: &Failure) -> Option<String> {
    let outermost = failure.frames.iter().find(|frame| !frame.is_library)?;
    Some(format!("{}#{}", outermost.module.as_ref()?, outermost.function.as_ref()?))
}

struct Reader<'a> {
    throwables: Throwables,
    walker: &'a mut Walker,
    seen: Vec<Object>,
}

impl Reader<'_> {
    fn read(&mut self, exception: Object) -> Option<Failure> {
        let throwables = self.throwables;
        let vm @ Vm { jni, jvmti, .. } = throwables.vm;
        self.seen.push(exception);
        let type_name = jvmti.class_name(jni.class_of(exception))?;
        let (mut frames, total) = self.frames(exception)?;
        throws::restore(vm, exception, &mut frames);
        frames.reverse();
        let mut described = Exception {
            module: type_name.rsplit_once('.').map(|(package, _)| package.to_owned()),
            type_name,
            message: throwables.message(exception).unwrap_or_default(),
            ..Exception::default()
        };
        let mut values = Values::new(vm);
        let ancestors = std::iter::successors(Some(jni.class_of(exception)), |class| jni.superclass(*class));
        for class in ancestors
            .take_while(|class| jvmti.class_name(*class).is_some_and(|name| !sources::is_platform(&name)))
        {
            for (name, field) in values.declared_fields(exception, class) {
                described.values.insert(name, self.walker.copy(&mut values, &field));
            }
        }
        for name in values.marked_fields(&Slot::Object(exception)) {
            described.values.entry(name).and_modify(Value::mark);
        }
        if let Some(cause) = throwables.cause(exception).and_then(|cause| self.read_related(cause)) {
            described.push_cause(Relation::Cause, cause);
        }
        let (suppressed, count) = throwables.suppressed(exception, Limits::RELATED);
        let members = suppressed.into_iter().filter_map(|it| self.read_related(it));
        described.members = members.map(|member| member.related_as(Relation::Suppressed)).collect();
        described.members_trimmed = count - described.members.len();
        Some(Failure { exception: described, frames_trimmed: total - frames.len(), frames })
    }

    fn read_related(&mut self, exception: Object) -> Option<Failure> {
        let is_new = self.seen.len() <= Limits::ALL_RELATED
            && !self.seen.iter().any(|it| self.throwables.vm.jni.same(*it, exception));
        is_new.then(|| self.read(exception))?
    }

    /// Innermost first, and how many there are in all.
    fn frames(&self, exception: Object) -> Option<(Vec<Frame>, usize)> {
        let (elements, total) = self.throwables.trace(exception)?;
        let locate = |element: &Object| {
            let frame = self.throwables.frame(*element)?;
            let source =
                sources::find(self.throwables.vm.jvmti, frame.module.as_ref()?, || frame.file.clone());
            Some((frame, source))
        };
        let located: Vec<_> = elements.iter().filter_map(locate).collect();
        let judge = |(frame, source): (Frame, Option<std::path::PathBuf>)| Frame {
            is_library: !sources::is_own(frame.module.as_deref().unwrap_or_default(), source.as_deref()),
            file: source.map(|path| path.to_string_lossy().into_owned()).or(frame.file),
            ..frame
        };
        Some((located.into_iter().map(judge).collect(), total))
    }
}
