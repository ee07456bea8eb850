//! The few JNI calls that the agent makes. None of them leaves an exception pending.
//!
//! No handle here can be made from an address in safe code. Where JNI trusts its caller about a type, a
//! function checks it, or else is `unsafe` and says what it needs.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_void};
use std::ptr::{NonNull, null_mut};
use std::sync::OnceLock;

use jni_sys::{_jobject, JNIEnv, jfieldID, jmethodID, jobject, jvalue};

/// A reference that is not null. Local ones last as long as the callback or frame that made them.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Object(NonNull<_jobject>);

/// An object that is a `java.lang.Class`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Class(Object);

/// The JVM rejects the id of a method whose class has been unloaded, so one may be kept.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Method(jmethodID);

/// A field, with the letter of its type's descriptor.
#[derive(Clone, Copy)]
pub struct FieldId(jfieldID, u8);

// SAFETY: ids are valid on every thread.
unsafe impl Send for Method {}
// SAFETY: as above.
unsafe impl Sync for Method {}
// SAFETY: as above.
unsafe impl Send for FieldId {}
// SAFETY: as above.
unsafe impl Sync for FieldId {}

/// A reference that does not keep its object alive, and may be used from any thread.
pub struct Weak(jobject);

// SAFETY: JNI's weak global references are valid on every thread.
unsafe impl Send for Weak {}

/// One of the JDK's classes, which is never unloaded, for any thread to use.
pub struct PlatformClass(Class);

// SAFETY: JNI's global references are valid on every thread.
unsafe impl Send for PlatformClass {}
// SAFETY: as above.
unsafe impl Sync for PlatformClass {}

impl PlatformClass {
    pub fn class(&self) -> Class {
        self.0
    }
}

/// An instance field of one of the JDK's classes, which is looked up once.
pub struct PlatformField(PlatformClass, FieldId);

/// What a variable, a field or an array's element holds.
#[derive(Clone, Copy)]
pub enum Slot {
    Null,
    Object(Object),
    /// With the letter of its type's descriptor.
    Integer(u8, i64),
    Float(f32),
    Double(f64),
}

impl Slot {
    pub fn of(object: Option<Object>) -> Self {
        object.map_or(Self::Null, Self::Object)
    }

    pub fn object(self) -> Option<Object> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }

    pub fn integer(self) -> Option<i64> {
        if let Self::Integer(_, number) = self { Some(number) } else { None }
    }
}

impl Object {
    fn of(object: jobject) -> Option<Self> {
        NonNull::new(object).map(Self)
    }

    pub fn as_raw(self) -> jobject {
        self.0.as_ptr()
    }
}

impl Class {
    pub fn object(self) -> Object {
        self.0
    }

    pub fn as_raw(self) -> jobject {
        self.0.as_raw()
    }
}

impl FieldId {
    /// # Safety
    /// The JVM must have given this id for a field with this descriptor.
    pub unsafe fn from_raw(id: jfieldID, descriptor: &str) -> Self {
        Self(id, descriptor.bytes().next().unwrap_or_default())
    }
}

/// The current thread's environment, as a callback was given it.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Jni(*mut JNIEnv);

macro_rules! jni {
    ($jni:expr, $function:ident $(, $argument:expr)*) => {
        // SAFETY: the environment is this thread's, and each caller passes live references
        // and ids of the types that the function is specified to take.
        unsafe { ((**$jni.0).v1_2.$function)($jni.0 $(, $argument)*) }
    };
}

impl Jni {
    /// Frees the local references that `work` makes. Its result is `Send`, and so holds none of them.
    pub fn scoped<T: Send>(self, work: impl FnOnce() -> Option<T>) -> Option<T> {
        let has_frame = jni!(self, PushLocalFrame, 30_000) == 0;
        self.unless_thrown(has_frame.then_some(()))?;
        let outcome = gb_core::guarded(work);
        jni!(self, ExceptionClear);
        jni!(self, PopLocalFrame, null_mut());
        outcome
    }

    pub fn has_pending_exception(self) -> bool {
        jni!(self, ExceptionCheck)
    }

    fn unless_thrown<T>(self, outcome: Option<T>) -> Option<T> {
        let has_thrown = self.has_pending_exception();
        if has_thrown {
            jni!(self, ExceptionClear);
        }
        outcome.filter(|_| !has_thrown)
    }

    pub fn find_class(self, name: &CStr) -> Option<Class> {
        self.unless_thrown(Object::of(jni!(self, FindClass, name.as_ptr()))).map(Class)
    }

    pub fn platform_class(self, name: &CStr) -> Option<PlatformClass> {
        let class = self.find_class(name)?;
        Object::of(jni!(self, NewGlobalRef, class.as_raw())).map(|it| PlatformClass(Class(it)))
    }

    pub fn platform_field(self, class: &CStr, name: &CStr, descriptor: &CStr) -> Option<PlatformField> {
        let class = self.platform_class(class)?;
        self.field_id(class.class(), name, descriptor).map(|field| PlatformField(class, field))
    }

    /// `None` for an object of another class.
    pub fn read(self, object: Object, PlatformField(class, field): &PlatformField) -> Option<Slot> {
        // SAFETY: the object is of the class that has the field.
        self.is_instance(object, class.class()).then(|| unsafe { self.read_field(object, *field) })
    }

    pub fn unbind_natives(self, class: Class) {
        jni!(self, UnregisterNatives, class.as_raw());
    }

    /// By the constructor without arguments.
    pub fn construct(self, class: Class) -> Option<Object> {
        let constructor = self.method(class, c"<init>", c"()V")?;
        self.unless_thrown(Object::of(jni!(
            self,
            NewObjectA,
            class.as_raw(),
            constructor.0,
            std::ptr::null()
        )))
    }

    pub fn is_instance(self, object: Object, class: Class) -> bool {
        jni!(self, IsInstanceOf, object.as_raw(), class.as_raw())
    }

    pub fn class_of(self, object: Object) -> Class {
        Class(Object::of(jni!(self, GetObjectClass, object.as_raw())).expect("every object has a class"))
    }

    /// Whether an object is of one of the JDK's classes, which `known` keeps.
    fn is_a(self, object: Object, known: &OnceLock<Option<PlatformClass>>, name: &CStr) -> bool {
        known
            .get_or_init(|| self.platform_class(name))
            .as_ref()
            .is_some_and(|class| self.is_instance(object, class.class()))
    }

    pub fn as_class(self, object: Object) -> Option<Class> {
        static CLASS: OnceLock<Option<PlatformClass>> = OnceLock::new();
        self.is_a(object, &CLASS, c"java/lang/Class").then_some(Class(object))
    }

    pub fn superclass(self, class: Class) -> Option<Class> {
        Object::of(jni!(self, GetSuperclass, class.as_raw())).map(Class)
    }

    pub fn same(self, one: Object, other: Object) -> bool {
        jni!(self, IsSameObject, one.as_raw(), other.as_raw())
    }

    pub fn weak(self, object: Object) -> Option<Weak> {
        self.unless_thrown(Object::of(jni!(self, NewWeakGlobalRef, object.as_raw())))
            .map(|it| Weak(it.as_raw()))
    }

    /// With `None`, whether the object has been collected.
    pub fn refers_to(self, weak: &Weak, object: Option<Object>) -> bool {
        jni!(self, IsSameObject, weak.0, object.map_or(null_mut(), |object| object.as_raw()))
    }

    pub fn upgrade(self, weak: &Weak) -> Option<Object> {
        Object::of(jni!(self, NewLocalRef, weak.0))
    }

    pub fn release(self, weak: Weak) {
        jni!(self, DeleteWeakGlobalRef, weak.0);
    }

    pub fn method(self, class: Class, name: &CStr, descriptor: &CStr) -> Option<Method> {
        let method = jni!(self, GetMethodID, class.as_raw(), name.as_ptr(), descriptor.as_ptr());
        self.unless_thrown((!method.is_null()).then_some(Method(method)))
    }

    /// Calls `class`'s own method without arguments, whatever the object's class overrides.
    pub fn call_as(self, class: Class, object: Object, name: &CStr, descriptor: &CStr) -> Option<Slot> {
        let fits = descriptor.to_bytes().starts_with(b"()") && self.is_instance(object, class);
        let Method(method) = fits.then(|| self.method(class, name, descriptor))??;
        let none = std::ptr::null();
        self.unless_thrown(Some(match descriptor.to_bytes().last()? {
            b'I' => Slot::Integer(
                b'I',
                jni!(self, CallNonvirtualIntMethodA, object.as_raw(), class.as_raw(), method, none).into(),
            ),
            b'Z' => Slot::Integer(
                b'Z',
                jni!(self, CallNonvirtualBooleanMethodA, object.as_raw(), class.as_raw(), method, none)
                    .into(),
            ),
            b';' => Slot::of(Object::of(jni!(
                self,
                CallNonvirtualObjectMethodA,
                object.as_raw(),
                class.as_raw(),
                method,
                none
            ))),
            _ => return None,
        }))
    }

    /// Only for an object whose class is the JDK's.
    pub fn call(self, object: Object, name: &CStr, descriptor: &CStr) -> Option<Slot> {
        self.call_as(self.class_of(object), object, name, descriptor)
    }

    /// As [`Self::call`], for a method that takes an `int` and returns an object.
    pub fn call_with_int(self, object: Object, name: &CStr, descriptor: &CStr, i: i32) -> Option<Object> {
        descriptor.to_bytes().starts_with(b"(I)L").then_some(())?;
        let Method(method) = self.method(self.class_of(object), name, descriptor)?;
        self.unless_thrown(Object::of(jni!(self, CallObjectMethodA, object.as_raw(), method, &jvalue { i })))
    }

    /// As [`Self::call`], for a method that takes a `String` and returns an object.
    pub fn call_with_text(
        self,
        object: Object,
        name: &CStr,
        descriptor: &CStr,
        text: &str,
    ) -> Option<Object> {
        descriptor.to_bytes().starts_with(b"(Ljava/lang/String;)L").then_some(())?;
        let (Method(method), argument) =
            (self.method(self.class_of(object), name, descriptor)?, self.text(text)?);
        self.unless_thrown(Object::of(jni!(self, CallObjectMethodA, object.as_raw(), method, &argument)))
    }

    fn text(self, text: &str) -> Option<jvalue> {
        let text = CString::new(text).ok().filter(|_| text.is_ascii())?;
        Some(jvalue { l: self.unless_thrown(Object::of(jni!(self, NewStringUTF, text.as_ptr())))?.as_raw() })
    }

    /// The class that the JVM has recorded under this name for the loader, which is not itself asked.
    pub fn loaded_class(self, loader: Object, name: &str) -> Option<Class> {
        let class =
            self.find_class(c"java/lang/ClassLoader").filter(|class| self.is_instance(loader, *class))?;
        let Method(method) =
            self.method(class, c"findLoadedClass0", c"(Ljava/lang/String;)Ljava/lang/Class;")?;
        let name = self.text(name)?;
        self.unless_thrown(Object::of(jni!(
            self,
            CallNonvirtualObjectMethodA,
            loader.as_raw(),
            class.as_raw(),
            method,
            &name
        )))
        .map(Class)
    }

    /// Its `java.lang.reflect.Field`.
    ///
    /// # Safety
    /// The class must declare the field, as static or not.
    pub unsafe fn reflect(self, class: Class, FieldId(field, _): FieldId, is_static: bool) -> Option<Object> {
        self.unless_thrown(Object::of(jni!(self, ToReflectedField, class.as_raw(), field, is_static)))
    }

    pub fn field(self, object: Object, name: &CStr, descriptor: &CStr) -> Option<Slot> {
        self.field_as(self.class_of(object), object, name, descriptor)
    }

    /// The field that `class` has, whatever a subclass has named alike.
    pub fn field_as(self, class: Class, object: Object, name: &CStr, descriptor: &CStr) -> Option<Slot> {
        let field = self.is_instance(object, class).then(|| self.field_id(class, name, descriptor))??;
        // SAFETY: the object is of the class that has the field.
        Some(unsafe { self.read_field(object, field) })
    }

    fn field_id(self, class: Class, name: &CStr, descriptor: &CStr) -> Option<FieldId> {
        let field = jni!(self, GetFieldID, class.as_raw(), name.as_ptr(), descriptor.as_ptr());
        self.unless_thrown((!field.is_null()).then_some(FieldId(field, *descriptor.to_bytes().first()?)))
    }

    /// # Safety
    /// The object must be of a class that has this instance field.
    pub unsafe fn read_field(self, object: Object, FieldId(field, letter): FieldId) -> Slot {
        let integer = |number: i64| Slot::Integer(letter, number);
        match letter {
            b'Z' => integer(jni!(self, GetBooleanField, object.as_raw(), field).into()),
            b'B' => integer(jni!(self, GetByteField, object.as_raw(), field).into()),
            b'C' => integer(jni!(self, GetCharField, object.as_raw(), field).into()),
            b'S' => integer(jni!(self, GetShortField, object.as_raw(), field).into()),
            b'I' => integer(jni!(self, GetIntField, object.as_raw(), field).into()),
            b'J' => integer(jni!(self, GetLongField, object.as_raw(), field)),
            b'F' => Slot::Float(jni!(self, GetFloatField, object.as_raw(), field)),
            b'D' => Slot::Double(jni!(self, GetDoubleField, object.as_raw(), field)),
            _ => Slot::of(Object::of(jni!(self, GetObjectField, object.as_raw(), field))),
        }
    }

    /// It does not initialise the class.
    ///
    /// # Safety
    /// The class must declare this static field.
    pub unsafe fn read_static(self, class: Class, FieldId(field, letter): FieldId) -> Slot {
        let integer = |number: i64| Slot::Integer(letter, number);
        match letter {
            b'Z' => integer(jni!(self, GetStaticBooleanField, class.as_raw(), field).into()),
            b'B' => integer(jni!(self, GetStaticByteField, class.as_raw(), field).into()),
            b'C' => integer(jni!(self, GetStaticCharField, class.as_raw(), field).into()),
            b'S' => integer(jni!(self, GetStaticShortField, class.as_raw(), field).into()),
            b'I' => integer(jni!(self, GetStaticIntField, class.as_raw(), field).into()),
            b'J' => integer(jni!(self, GetStaticLongField, class.as_raw(), field)),
            b'F' => Slot::Float(jni!(self, GetStaticFloatField, class.as_raw(), field)),
            b'D' => Slot::Double(jni!(self, GetStaticDoubleField, class.as_raw(), field)),
            _ => Slot::of(Object::of(jni!(self, GetStaticObjectField, class.as_raw(), field))),
        }
    }

    /// The beginning of a `String`, and its whole length. Any other object is empty.
    pub fn string(self, string: Object, limit: usize) -> (String, usize) {
        let (units, length) = self.units(string, limit);
        (String::from_utf16_lossy(&units), length)
    }

    /// As [`Self::string`], in UTF-16.
    pub fn units(self, string: Object, limit: usize) -> (Vec<u16>, usize) {
        static STRING: OnceLock<Option<PlatformClass>> = OnceLock::new();
        if !self.is_a(string, &STRING, c"java/lang/String") {
            return Default::default();
        }
        let length = jni!(self, GetStringLength, string.as_raw()) as usize;
        let mut units = vec![0; length.min(limit)];
        jni!(self, GetStringRegion, string.as_raw(), 0, units.len() as i32, units.as_mut_ptr());
        (units, length)
    }

    /// The first elements of an array whose elements have this type, and its length. Any other object is empty.
    pub fn array(self, array: Object, letter: u8, limit: usize) -> (Vec<Slot>, usize) {
        const NAMES: [&CStr; 9] =
            [c"[Z", c"[B", c"[C", c"[S", c"[I", c"[J", c"[F", c"[D", c"[Ljava/lang/Object;"];
        static CLASSES: [OnceLock<Option<PlatformClass>>; 9] = [const { OnceLock::new() }; 9];
        let kind = NAMES.iter().position(|name| name.to_bytes()[1] == letter).unwrap_or(NAMES.len() - 1);
        if !self.is_a(array, &CLASSES[kind], NAMES[kind]) {
            return Default::default();
        }
        let length = jni!(self, GetArrayLength, array.as_raw()) as usize;
        let count = length.min(limit);
        macro_rules! region {
            ($function:ident, $slot:expr) => {{
                let mut elements = vec![Default::default(); count];
                jni!(self, $function, array.as_raw(), 0, count as i32, elements.as_mut_ptr());
                elements.into_iter().map($slot).collect()
            }};
        }
        let elements = match letter {
            b'Z' => region!(GetBooleanArrayRegion, |it: bool| Slot::Integer(letter, it.into())),
            b'B' => region!(GetByteArrayRegion, |it: i8| Slot::Integer(letter, it.into())),
            b'C' => region!(GetCharArrayRegion, |it: u16| Slot::Integer(letter, it.into())),
            b'S' => region!(GetShortArrayRegion, |it: i16| Slot::Integer(letter, it.into())),
            b'I' => region!(GetIntArrayRegion, |it: i32| Slot::Integer(letter, it.into())),
            b'J' => region!(GetLongArrayRegion, |it| Slot::Integer(letter, it)),
            b'F' => region!(GetFloatArrayRegion, Slot::Float),
            b'D' => region!(GetDoubleArrayRegion, Slot::Double),
            _ => (0..count)
                .map(|at| Slot::of(Object::of(jni!(self, GetObjectArrayElement, array.as_raw(), at as i32))))
                .collect(),
        };
        (elements, length)
    }
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Machine(*mut jni_sys::JavaVM);

// SAFETY: the JVM's own interface is valid on every thread.
unsafe impl Send for Machine {}
// SAFETY: as above.
unsafe impl Sync for Machine {}

impl Machine {
    /// This thread's environment, if the JVM knows the thread.
    pub fn jni(self) -> Option<Jni> {
        self.environment(jni_sys::JNI_VERSION_1_2).map(|environment| Jni(environment.cast()))
    }
    pub fn environment(self, version: i32) -> Option<*mut c_void> {
        let mut environment = null_mut();
        (jni!(self, GetEnv, &mut environment, version) == 0).then_some(environment)
    }
}
