//! The few JVMTI calls that the agent makes, by their numbers in the specification.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_void};
use std::ptr::{null, null_mut};

use jni_sys::{jfieldID, jobject};

use crate::jni::{Class, FieldId, Jni, Machine, Method, Object, Slot};

const VERSION_17: i32 = 0x3011_0000;
pub const STATIC: i32 = 0x8;

#[derive(Clone, Copy)]
pub enum Capability {
    Bytecodes = 3,
    SourceFileName = 11,
    LineNumbers = 12,
    LocalVariables = 14,
    BreakpointEvents = 19,
    Suspension = 20,
    NativeMethodBindEvents = 30,
    VirtualThreads = 44,
}

#[derive(Clone, Copy)]
pub enum Event {
    VmInit = 50,
    VmDeath = 51,
    ClassPrepare = 56,
    Breakpoint = 62,
    NativeMethodBind = 67,
    DataDumpRequest = 71,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct StackFrame {
    pub method: Method,
    pub location: i64,
}

pub struct Field {
    pub name: String,
    pub descriptor: String,
    class: Class,
    id: FieldId,
    is_static: bool,
}

impl Field {
    /// `None` unless it is an instance field of the object's.
    pub fn value_in(&self, jni: Jni, object: Object) -> Option<Slot> {
        // SAFETY: the object is of the class that declares the field.
        (!self.is_static && jni.is_instance(object, self.class))
            .then(|| unsafe { jni.read_field(object, self.id) })
    }

    pub fn static_value(&self, jni: Jni) -> Option<Slot> {
        // SAFETY: the class declares it, as static.
        self.is_static.then(|| unsafe { jni.read_static(self.class, self.id) })
    }

    /// Its `java.lang.reflect.Field`.
    pub fn reflected(&self, jni: Jni) -> Option<Object> {
        // SAFETY: the class declares it.
        unsafe { jni.reflect(self.class, self.id, self.is_static) }
    }
}

pub struct LocalVariable {
    pub name: String,
    /// Only its first letter, for a class compiled without `-g`.
    pub descriptor: String,
    pub slot: i32,
}

impl LocalVariable {
    pub fn letter(&self) -> u8 {
        self.descriptor.bytes().next().unwrap_or_default()
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
struct LocalVariableEntry {
    start: i64,
    length: i32,
    name: *mut c_char,
    descriptor: *mut c_char,
    generic: *mut c_char,
    slot: i32,
}

#[repr(C)]
#[derive(Clone, Copy)]
struct LineEntry {
    start: i64,
    line: u32,
}

#[derive(Clone, Copy)]
pub struct Jvmti(*mut c_void);

// SAFETY: a JVMTI environment is specified to work across threads.
unsafe impl Send for Jvmti {}
// SAFETY: as above.
unsafe impl Sync for Jvmti {}

macro_rules! call {
    ($jvmti:expr, $number:literal $(, $argument:expr => $type:ty)*) => {
        // SAFETY: the environment points to the table of functions, in which this number has these
        // parameters. References and ids come from the JVM, and results go to live locals.
        (unsafe {
            let function = *(*$jvmti.0.cast::<*const *const c_void>()).add($number - 1);
            std::mem::transmute::<*const c_void, unsafe extern "system" fn(*mut c_void $(, $type)*) -> i32>(function)(
                $jvmti.0 $(, $argument)*
            )
        } == 0)
            .then_some(())
    };
}

type Out<T> = *mut *mut T;

impl Jvmti {
    /// A JVM older than 17 refuses, and then has no trace of us.
    pub fn of(machine: Machine) -> Option<Self> {
        machine.environment(VERSION_17).map(Self)
    }
    pub fn acquire(self, capability: Capability) -> Option<()> {
        call!(self, 142, &(1u128 << capability as u32) => *const u128)
    }

    pub fn relinquish(self, capability: Capability) -> Option<()> {
        call!(self, 143, &(1u128 << capability as u32) => *const u128)
    }

    /// # Safety
    /// Each function must have the parameters that its event is specified to pass.
    pub unsafe fn set_callbacks(self, callbacks: &[(Event, *const c_void)]) -> Option<()> {
        let mut table = [null::<c_void>(); Event::DataDumpRequest as usize - Event::VmInit as usize + 1];
        for (event, callback) in callbacks {
            table[*event as usize - Event::VmInit as usize] = *callback;
        }
        call!(self, 122, table.as_ptr() => *const *const c_void, size_of_val(&table) as i32 => i32)
    }

    pub fn notify(self, event: Event, enabled: bool) -> Option<()> {
        type Variadic = unsafe extern "C" fn(*mut c_void, i32, i32, jobject, ...) -> i32;
        // SAFETY: this is SetEventNotificationMode, the second function, with no thread named.
        let status = unsafe {
            (*(*self.0.cast::<*const Variadic>()).add(1))(self.0, enabled.into(), event as i32, null_mut())
        };
        (status == 0).then_some(())
    }

    /// At the method's first instruction.
    pub fn set_breakpoint(self, method: Method, wanted: bool) -> Option<()> {
        if wanted {
            call!(self, 38, method => Method, 0 => i64)
        } else {
            call!(self, 39, method => Method, 0 => i64)
        }
    }

    pub fn property(self, name: &CStr) -> Option<String> {
        let mut value = null_mut();
        call!(self, 131, name.as_ptr() => *const c_char, &mut value => Out<c_char>)?;
        self.take_text(value)
    }

    /// `Ljava/lang/String;`
    pub fn class_descriptor(self, class: Class) -> Option<String> {
        let mut descriptor = null_mut();
        call!(self, 48, class.as_raw() => jobject, &mut descriptor => Out<c_char>, null_mut() => Out<c_char>)?;
        self.take_text(descriptor)
    }

    /// `java.lang.String`. An array keeps its descriptor.
    pub fn class_name(self, class: Class) -> Option<String> {
        let descriptor = self.class_descriptor(class)?;
        Some(
            descriptor
                .strip_prefix('L')
                .map_or(&*descriptor, |name| name.trim_end_matches(';'))
                .replace('/', "."),
        )
    }

    pub fn source_file(self, class: Class) -> Option<String> {
        let mut name = null_mut();
        call!(self, 50, class.as_raw() => jobject, &mut name => Out<c_char>)?;
        self.take_text(name)
    }

    pub fn loaded_classes(self) -> Option<Vec<Class>> {
        let (mut count, mut classes) = (0, null_mut());
        call!(self, 78, &mut count => *mut i32, &mut classes => Out<Option<Class>>)?;
        Some(self.take(classes, count).into_iter().flatten().collect())
    }

    pub fn methods(self, class: Class) -> Option<Vec<Method>> {
        let (mut count, mut methods) = (0, null_mut());
        call!(self, 52, class.as_raw() => jobject, &mut count => *mut i32, &mut methods => Out<Method>)?;
        Some(self.take(methods, count))
    }

    /// The instance fields that a class itself declares.
    pub fn fields(self, class: Class) -> Option<Vec<Field>> {
        self.declared(class, 0)
    }

    pub fn static_fields(self, class: Class) -> Option<Vec<Field>> {
        self.declared(class, STATIC)
    }

    fn declared(self, class: Class, wanted: i32) -> Option<Vec<Field>> {
        let (mut count, mut fields) = (0, null_mut());
        call!(self, 53, class.as_raw() => jobject, &mut count => *mut i32, &mut fields => Out<jfieldID>)?;
        let describe = |field: jfieldID| {
            let (mut modifiers, mut name, mut descriptor) = (0, null_mut(), null_mut());
            call!(self, 62, class.as_raw() => jobject, field => jfieldID, &mut modifiers => *mut i32)?;
            (modifiers & STATIC == wanted).then_some(())?;
            call!(self, 60, class.as_raw() => jobject, field => jfieldID, &mut name => Out<c_char>, &mut descriptor => Out<c_char>, null_mut() => Out<c_char>)?;
            let (name, descriptor) = (self.take_text(name)?, self.take_text(descriptor)?);
            // SAFETY: the JVM has just described this field.
            let id = unsafe { FieldId::from_raw(field, &descriptor) };
            Some(Field { name, descriptor, class, id, is_static: wanted == STATIC })
        };
        Some(self.take(fields, count).into_iter().filter_map(describe).collect())
    }

    /// Its name and its descriptor.
    pub fn method_name(self, method: Method) -> Option<(String, String)> {
        let (mut name, mut descriptor) = (null_mut(), null_mut());
        call!(self, 64, method => Method, &mut name => Out<c_char>, &mut descriptor => Out<c_char>, null_mut() => Out<c_char>)?;
        self.take_text(name).zip(self.take_text(descriptor))
    }

    /// `java.lang.String.length`
    pub fn qualified_name(self, method: Method) -> Option<String> {
        Some(self.class_name(self.method_class(method)?)? + "." + &self.method_name(method)?.0)
    }

    pub fn method_class(self, method: Method) -> Option<Class> {
        let mut class = None;
        call!(self, 65, method => Method, &mut class => *mut Option<Class>)?;
        class
    }

    pub fn method_modifiers(self, method: Method) -> Option<i32> {
        let mut modifiers = 0;
        call!(self, 66, method => Method, &mut modifiers => *mut i32).map(|()| modifiers)
    }

    pub fn bytecodes(self, method: Method) -> Option<Vec<u8>> {
        let (mut count, mut bytes) = (0, null_mut());
        call!(self, 75, method => Method, &mut count => *mut i32, &mut bytes => Out<u8>)?;
        Some(self.take(bytes, count))
    }

    /// The variables in scope at a frame's location. `None` for a class compiled without `-g`.
    pub fn variables(self, frame: StackFrame) -> Option<Vec<LocalVariable>> {
        let (mut count, mut entries) = (0, null_mut());
        call!(self, 72, frame.method => Method, &mut count => *mut i32, &mut entries => Out<LocalVariableEntry>)?;
        let describe = |entry: LocalVariableEntry| {
            let [name, descriptor, _] =
                [entry.name, entry.descriptor, entry.generic].map(|text| self.take_text(text));
            (entry.start..entry.start + i64::from(entry.length)).contains(&frame.location).then_some(())?;
            Some(LocalVariable { name: name?, descriptor: descriptor?, slot: entry.slot })
        };
        Some(self.take(entries, count).into_iter().filter_map(describe).collect())
    }

    pub fn line(self, frame: StackFrame) -> Option<u32> {
        let (mut count, mut entries) = (0, null_mut());
        call!(self, 70, frame.method => Method, &mut count => *mut i32, &mut entries => Out<LineEntry>)?;
        let before = self.take(entries, count).into_iter().filter(|entry| entry.start <= frame.location);
        before.max_by_key(|entry| entry.start).map(|entry| entry.line)
    }

    pub fn threads(self) -> Option<Vec<Object>> {
        let (mut count, mut threads) = (0, null_mut());
        call!(self, 4, &mut count => *mut i32, &mut threads => Out<Option<Object>>)?;
        Some(self.take(threads, count).into_iter().flatten().collect())
    }

    /// `work` must take no lock that the thread may hold, ours included.
    pub fn while_suspended<T>(self, thread: Object, work: impl FnOnce() -> Option<T>) -> Option<T> {
        call!(self, 5, thread.as_raw() => jobject)?;
        let outcome = gb_core::guarded(work);
        call!(self, 6, thread.as_raw() => jobject);
        outcome
    }

    /// The innermost frames of the current thread, innermost first.
    pub fn stack(self, most: usize) -> Option<Vec<StackFrame>> {
        self.stack_of(None, most)
    }

    /// Of the current thread if none is named.
    pub fn stack_of(self, thread: Option<Object>, most: usize) -> Option<Vec<StackFrame>> {
        let mut frames = Vec::with_capacity(most);
        let mut count = 0;
        call!(self, 104, thread.map_or(null_mut(), |it| it.as_raw()) => jobject, 0 => i32, most as i32 => i32, frames.as_mut_ptr() => *mut StackFrame, &mut count => *mut i32)?;
        // SAFETY: the JVM has written this many frames, and no more than were asked for.
        unsafe { frames.set_len(count as usize) };
        Some(frames)
    }

    /// A local of the current thread.
    pub fn local(self, depth: usize, slot: i32, letter: u8) -> Option<Slot> {
        self.local_of(None, depth, slot, letter)
    }

    pub fn local_of(self, thread: Option<Object>, depth: usize, slot: i32, letter: u8) -> Option<Slot> {
        macro_rules! read {
            ($number:literal, $type:ty, $zero:expr) => {{
                let mut value = $zero;
                call!(self, $number, thread.map_or(null_mut(), |it| it.as_raw()) => jobject, depth as i32 => i32, slot => i32, &mut value => *mut $type)?;
                value
            }};
        }
        Some(match letter {
            b'L' | b'[' => Slot::of(read!(21, Option<Object>, None)),
            b'J' => Slot::Integer(letter, read!(23, i64, 0)),
            b'F' => Slot::Float(read!(24, f32, 0.0)),
            b'D' => Slot::Double(read!(25, f64, 0.0)),
            _ => Slot::Integer(letter, read!(22, i32, 0).into()),
        })
    }

    /// Copies what the JVM allocated for us, and frees it.
    fn take<T: Copy>(self, elements: *mut T, count: i32) -> Vec<T> {
        if elements.is_null() {
            return Vec::new();
        }
        // SAFETY: the JVM has just returned this many elements at this address.
        let copy = unsafe { std::slice::from_raw_parts(elements, count as usize) }.to_vec();
        call!(self, 47, elements.cast() => *mut c_void);
        copy
    }

    fn take_text(self, text: *mut c_char) -> Option<String> {
        // SAFETY: the JVM has just returned this string, which ends in a zero.
        let length = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.count_bytes())?;
        Some(String::from_utf8_lossy(&self.take(text.cast::<u8>(), length as i32)).into_owned())
    }
}
