//! The parts of a `Throwable`, read by the JDK's own methods whatever its class overrides.

use std::ffi::CStr;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use gb_core::record::Frame;
use gb_core::settings::Limits;

use crate::Vm;
use crate::jni::{Class, Object, PlatformClass, PlatformField};

const FRAMES_READ: usize = 256;
const NAME_CHARS: usize = 500;
/// Their message quotes their cause's `toString`, which may be the program's.
const QUOTING: [&str; 3] =
    ["java.io.WriteAbortedException", "java.rmi.RemoteException", "java.rmi.server.ServerCloneException"];

#[derive(Clone, Copy)]
pub struct Throwables {
    pub vm: Vm,
    /// `java.lang.Throwable`
    class: Class,
    fields: &'static Fields,
}

struct Fields {
    cause: PlatformField,
    // Of `StackTraceElement`.
    class_name: PlatformField,
    method_name: PlatformField,
    file_name: PlatformField,
    line: PlatformField,
}

impl Throwables {
    pub fn new(vm: Vm) -> Option<Self> {
        static FOUND: OnceLock<Option<(PlatformClass, Fields)>> = OnceLock::new();
        let find = || {
            let (throwable, element) = (c"java/lang/Throwable", c"java/lang/StackTraceElement");
            let text = |name| vm.jni.platform_field(element, name, c"Ljava/lang/String;");
            let fields = Fields {
                cause: vm.jni.platform_field(throwable, c"cause", c"Ljava/lang/Throwable;")?,
                class_name: text(c"declaringClass")?,
                method_name: text(c"methodName")?,
                file_name: text(c"fileName")?,
                line: vm.jni.platform_field(element, c"lineNumber", c"I")?,
            };
            Some((vm.jni.platform_class(throwable)?, fields))
        };
        let (class, fields) = FOUND.get_or_init(find).as_ref()?;
        Some(Self { vm, class: class.class(), fields })
    }

    /// The JDK's own method where the class has not put its own in its place, else `Throwable`'s.
    fn ask(&self, exception: Object, name: &CStr, descriptor: &CStr) -> Option<Object> {
        let Vm { jni, jvmti, .. } = self.vm;
        let class = jvmti.method_class(jni.method(jni.class_of(exception), name, descriptor)?)?;
        let owner = jvmti.class_name(class)?;
        let asks_its_cause = name == c"getMessage" && QUOTING.contains(&owner.as_str());
        let class = if owner.starts_with("java.") && !asks_its_cause { class } else { self.class };
        jni.call_as(class, exception, name, descriptor)?.object()
    }

    /// Whether its class is `Throwable` itself.
    pub fn is_bare(&self, exception: Object) -> bool {
        self.vm.jni.same(self.vm.jni.class_of(exception).object(), self.class.object())
    }

    pub fn message(&self, exception: Object) -> Option<String> {
        let message = self.ask(exception, c"getMessage", c"()Ljava/lang/String;")?;
        Some(self.vm.jni.string(message, Limits::MESSAGE_READ).0)
    }

    /// As [`Self::cause`] in a fraction of the time, but for the few classes that keep theirs elsewhere.
    pub fn stored_cause(&self, exception: Object) -> Option<Object> {
        let jni = self.vm.jni;
        let cause = jni.read(exception, &self.fields.cause)?.object()?;
        // It names itself until it is given one.
        (!jni.same(cause, exception)).then_some(cause)
    }

    pub fn cause(&self, exception: Object) -> Option<Object> {
        self.ask(exception, c"getCause", c"()Ljava/lang/Throwable;")
    }

    /// The first ones, and how many there are in all.
    pub fn suppressed(&self, exception: Object, limit: usize) -> (Vec<Object>, usize) {
        self.list(exception, c"getSuppressed", c"()[Ljava/lang/Throwable;", limit).unwrap_or_default()
    }

    /// The innermost elements, innermost first, and how many there are in all.
    pub fn trace(&self, exception: Object) -> Option<(Vec<Object>, usize)> {
        self.list(exception, c"getStackTrace", c"()[Ljava/lang/StackTraceElement;", FRAMES_READ)
    }

    fn list(&self, of: Object, name: &CStr, descriptor: &CStr, limit: usize) -> Option<(Vec<Object>, usize)> {
        let array = self.vm.jni.call_as(self.class, of, name, descriptor)?.object()?;
        let (elements, total) = self.vm.jni.array(array, b'L', limit);
        Some((elements.iter().filter_map(|element| element.object()).collect(), total))
    }

    /// An element's class and method.
    pub fn names(&self, element: Object) -> Option<(String, String)> {
        self.text(element, &self.fields.class_name).zip(self.text(element, &self.fields.method_name))
    }

    /// With the bare name of its file.
    pub fn frame(&self, element: Object) -> Option<Frame> {
        let (class, method) = self.names(element)?;
        Some(Frame {
            file: self.text(element, &self.fields.file_name),
            line: self.line(element)?.try_into().ok(),
            function: Some(method),
            module: Some(class),
            ..Frame::default()
        })
    }

    pub fn hash(&self, element: Object, hasher: &mut impl Hasher) {
        let jni = self.vm.jni;
        for field in [&self.fields.class_name, &self.fields.method_name] {
            let name = jni.read(element, field).and_then(|slot| slot.object());
            name.map(|name| jni.units(name, NAME_CHARS).0).hash(hasher);
        }
        self.line(element).hash(hasher);
    }

    fn line(&self, element: Object) -> Option<i64> {
        self.vm.jni.read(element, &self.fields.line)?.integer()
    }

    fn text(&self, element: Object, field: &PlatformField) -> Option<String> {
        Some(self.vm.jni.string(self.vm.jni.read(element, field)?.object()?, NAME_CHARS).0)
    }
}
