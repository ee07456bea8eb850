//! The few JNI calls that the agent makes. None of them leaves an exception pending.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_void};
use std::ptr::null_mut;

use jni_sys::{JNIEnv, jfieldID, jmethodID, jobject, jvalue};

/// A reference that is not null. Local ones last as long as the callback or frame that made them.
#[derive(Clone, Copy)]
pub struct Object(pub jobject);

/// A reference that does not keep its object alive, and may be used from any thread.
pub struct Weak(jobject);

// SAFETY: JNI's weak global references are valid on every thread.
unsafe impl Send for Weak {}

/// One of the JDK's classes, which is never unloaded, for any thread to use.
pub struct PlatformClass(jobject);

// SAFETY: JNI's global references are valid on every thread.
unsafe impl Send for PlatformClass {}
// SAFETY: as above.
unsafe impl Sync for PlatformClass {}

impl PlatformClass {
    pub fn object(&self) -> Object {
        Object(self.0)
    }
}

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
    pub fn of(object: jobject) -> Self {
        Object::of(object).map_or(Self::Null, Self::Object)
    }

    pub fn object(self) -> Option<Object> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }

    pub fn integer(self) -> Option<i64> {
        if let Self::Integer(_, number) = self { Some(number) } else { None }
    }
}

impl Object {
    pub fn of(object: jobject) -> Option<Self> {
        (!object.is_null()).then_some(Self(object))
    }
}

/// The current thread's environment, as a callback was given it.
#[derive(Clone, Copy)]
pub struct Jni(pub *mut JNIEnv);

macro_rules! jni {
    ($jni:expr, $function:ident $(, $argument:expr)*) => {
        // SAFETY: the environment is this thread's, and each caller passes live references
        // and ids of the types that the function is specified to take.
        unsafe { ((**$jni.0).v1_2.$function)($jni.0 $(, $argument)*) }
    };
}

impl Jni {
    /// Frees the local references that `work` makes.
    pub fn scoped<T>(self, work: impl FnOnce() -> Option<T>) -> Option<T> {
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

    pub fn find_class(self, name: &CStr) -> Option<Object> {
        self.unless_thrown(Object::of(jni!(self, FindClass, name.as_ptr())))
    }

    pub fn platform_class(self, name: &CStr) -> Option<PlatformClass> {
        let class = self.find_class(name)?;
        Object::of(jni!(self, NewGlobalRef, class.0)).map(|it| PlatformClass(it.0))
    }

    pub fn unbind_natives(self, class: Object) {
        jni!(self, UnregisterNatives, class.0);
    }

    /// By the constructor without arguments.
    pub fn construct(self, class: Object) -> Option<Object> {
        let constructor = self.method(class, c"<init>", c"()V")?;
        self.unless_thrown(Object::of(jni!(self, NewObjectA, class.0, constructor, std::ptr::null())))
    }

    pub fn is_instance(self, object: Object, class: Object) -> bool {
        jni!(self, IsInstanceOf, object.0, class.0)
    }

    pub fn class_of(self, object: Object) -> Object {
        Object(jni!(self, GetObjectClass, object.0))
    }

    pub fn superclass(self, class: Object) -> Option<Object> {
        Object::of(jni!(self, GetSuperclass, class.0))
    }

    pub fn same(self, one: Object, other: Object) -> bool {
        jni!(self, IsSameObject, one.0, other.0)
    }

    pub fn weak(self, object: Object) -> Option<Weak> {
        self.unless_thrown(Object::of(jni!(self, NewWeakGlobalRef, object.0))).map(|it| Weak(it.0))
    }

    /// With `None`, whether the object has been collected.
    pub fn refers_to(self, weak: &Weak, object: Option<Object>) -> bool {
        jni!(self, IsSameObject, weak.0, object.map_or(null_mut(), |object| object.0))
    }

    pub fn upgrade(self, weak: &Weak) -> Option<Object> {
        Object::of(jni!(self, NewLocalRef, weak.0))
    }

    pub fn release(self, weak: Weak) {
        jni!(self, DeleteWeakGlobalRef, weak.0);
    }

    pub fn method(self, class: Object, name: &CStr, descriptor: &CStr) -> Option<jmethodID> {
        let method = jni!(self, GetMethodID, class.0, name.as_ptr(), descriptor.as_ptr());
        self.unless_thrown((!method.is_null()).then_some(method))
    }

    /// Calls `class`'s own method without arguments, whatever the object's class overrides.
    pub fn call_as(self, class: Object, object: Object, name: &CStr, descriptor: &CStr) -> Option<Slot> {
        let method = self.method(class, name, descriptor)?;
        let none = std::ptr::null();
        self.unless_thrown(Some(match descriptor.to_bytes().last()? {
            b'I' => Slot::Integer(
                b'I',
                jni!(self, CallNonvirtualIntMethodA, object.0, class.0, method, none).into(),
            ),
            b'Z' => Slot::Integer(
                b'Z',
                jni!(self, CallNonvirtualBooleanMethodA, object.0, class.0, method, none).into(),
            ),
            _ => Slot::of(jni!(self, CallNonvirtualObjectMethodA, object.0, class.0, method, none)),
        }))
    }

    /// Only for an object whose class is the JDK's.
    pub fn call(self, object: Object, name: &CStr, descriptor: &CStr) -> Option<Slot> {
        self.call_as(self.class_of(object), object, name, descriptor)
    }

    /// As [`Self::call`], for a method that takes an `int` and returns an object.
    pub fn call_with_int(self, object: Object, name: &CStr, descriptor: &CStr, i: i32) -> Option<Object> {
        let method = self.method(self.class_of(object), name, descriptor)?;
        self.unless_thrown(Object::of(jni!(self, CallObjectMethodA, object.0, method, &jvalue { i })))
    }

    /// As [`Self::call`], for a method that takes a `String` and returns an object.
    pub fn call_with_text(
        self,
        object: Object,
        name: &CStr,
        descriptor: &CStr,
        text: &str,
    ) -> Option<Object> {
        let (method, argument) = (self.method(self.class_of(object), name, descriptor)?, self.text(text)?);
        self.unless_thrown(Object::of(jni!(self, CallObjectMethodA, object.0, method, &argument)))
    }

    fn text(self, text: &str) -> Option<jvalue> {
        let text = CString::new(text).ok().filter(|_| text.is_ascii())?;
        Some(jvalue { l: self.unless_thrown(Object::of(jni!(self, NewStringUTF, text.as_ptr())))?.0 })
    }

    /// The class that the JVM has recorded under this name for the loader, which is not itself asked.
    pub fn loaded_class(self, loader: Object, name: &str) -> Option<Object> {
        let class = self.find_class(c"java/lang/ClassLoader")?;
        let method = self.method(class, c"findLoadedClass0", c"(Ljava/lang/String;)Ljava/lang/Class;")?;
        let name = self.text(name)?;
        self.unless_thrown(Object::of(jni!(
            self,
            CallNonvirtualObjectMethodA,
            loader.0,
            class.0,
            method,
            &name
        )))
    }

    /// Its `java.lang.reflect.Field`.
    pub fn reflect(self, class: Object, field: jfieldID, is_static: bool) -> Option<Object> {
        self.unless_thrown(Object::of(jni!(self, ToReflectedField, class.0, field, is_static)))
    }

    pub fn field(self, object: Object, name: &CStr, descriptor: &CStr) -> Option<Slot> {
        self.field_as(self.class_of(object), object, name, descriptor)
    }

    /// The field that `class` has, whatever a subclass has named alike.
    pub fn field_as(self, class: Object, object: Object, name: &CStr, descriptor: &CStr) -> Option<Slot> {
        Some(self.read_field(
            object,
            self.field_id(class, name, descriptor)?,
            *descriptor.to_bytes().first()?,
        ))
    }

    pub fn field_id(self, class: Object, name: &CStr, descriptor: &CStr) -> Option<jfieldID> {
        let field = jni!(self, GetFieldID, class.0, name.as_ptr(), descriptor.as_ptr());
        self.unless_thrown((!field.is_null()).then_some(field))
    }

    pub fn read_field(self, object: Object, field: jfieldID, letter: u8) -> Slot {
        let integer = |number: i64| Slot::Integer(letter, number);
        match letter {
            b'Z' => integer(jni!(self, GetBooleanField, object.0, field).into()),
            b'B' => integer(jni!(self, GetByteField, object.0, field).into()),
            b'C' => integer(jni!(self, GetCharField, object.0, field).into()),
            b'S' => integer(jni!(self, GetShortField, object.0, field).into()),
            b'I' => integer(jni!(self, GetIntField, object.0, field).into()),
            b'J' => integer(jni!(self, GetLongField, object.0, field)),
            b'F' => Slot::Float(jni!(self, GetFloatField, object.0, field)),
            b'D' => Slot::Double(jni!(self, GetDoubleField, object.0, field)),
            _ => Slot::of(jni!(self, GetObjectField, object.0, field)),
        }
    }

    /// It does not initialise the class.
    pub fn read_static(self, class: Object, field: jfieldID, letter: u8) -> Slot {
        let integer = |number: i64| Slot::Integer(letter, number);
        match letter {
            b'Z' => integer(jni!(self, GetStaticBooleanField, class.0, field).into()),
            b'B' => integer(jni!(self, GetStaticByteField, class.0, field).into()),
            b'C' => integer(jni!(self, GetStaticCharField, class.0, field).into()),
            b'S' => integer(jni!(self, GetStaticShortField, class.0, field).into()),
            b'I' => integer(jni!(self, GetStaticIntField, class.0, field).into()),
            b'J' => integer(jni!(self, GetStaticLongField, class.0, field)),
            b'F' => Slot::Float(jni!(self, GetStaticFloatField, class.0, field)),
            b'D' => Slot::Double(jni!(self, GetStaticDoubleField, class.0, field)),
            _ => Slot::of(jni!(self, GetStaticObjectField, class.0, field)),
        }
    }

    /// The beginning of a `String`, and its whole length.
    pub fn string(self, string: Object, limit: usize) -> (String, usize) {
        let (units, length) = self.units(string, limit);
        (String::from_utf16_lossy(&units), length)
    }

    /// As [`Self::string`], in UTF-16.
    pub fn units(self, string: Object, limit: usize) -> (Vec<u16>, usize) {
        let length = jni!(self, GetStringLength, string.0) as usize;
        let mut units = vec![0; length.min(limit)];
        jni!(self, GetStringRegion, string.0, 0, units.len() as i32, units.as_mut_ptr());
        (units, length)
    }

    /// The first elements of an array whose elements have this type, and its length.
    pub fn array(self, array: Object, letter: u8, limit: usize) -> (Vec<Slot>, usize) {
        let length = jni!(self, GetArrayLength, array.0) as usize;
        let count = length.min(limit);
        macro_rules! region {
            ($function:ident, $slot:expr) => {{
                let mut elements = vec![Default::default(); count];
                jni!(self, $function, array.0, 0, count as i32, elements.as_mut_ptr());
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
            _ => {
                (0..count).map(|at| Slot::of(jni!(self, GetObjectArrayElement, array.0, at as i32))).collect()
            }
        };
        (elements, length)
    }
}

#[derive(Clone, Copy)]
pub struct Machine(pub *mut jni_sys::JavaVM);

// SAFETY: the JVM's own interface is valid on every thread.
unsafe impl Send for Machine {}
// SAFETY: as above.
unsafe impl Sync for Machine {}

impl Machine {
    pub fn environment(self, version: i32) -> Option<*mut c_void> {
        let mut environment = null_mut();
        (jni!(self, GetEnv, &mut environment, version) == 0).then_some(environment)
    }
}
