//! The fields that a class's authors have annotated as not to be shown.
//!
//! `getAnnotations` would load and initialise the program's classes, so this reads the annotations' bytes.

use crate::jni::Class;
use std::collections::BTreeMap;
use std::sync::Mutex;

use crate::Vm;
use crate::jni::{Object, Slot, Weak};
use crate::jvmti::Field;

/// Simple names, in any package.
const MARKS: &[&str] = &[
    "Confidential", "DoNotLog", "JsonIgnore", "Mask", "Masked", "PII", "Password", "Pii", "Redact",
    "Redacted", "Secret", "Sensitive", "SensitiveData",
];
const CLASSES_REMEMBERED: usize = 2048;
const LONGEST_ANNOTATIONS: usize = 4096;
const DEEPEST_NESTING: usize = 8;

static KNOWN: Mutex<BTreeMap<String, (Weak, Vec<String>)>> = Mutex::new(BTreeMap::new());

/// Of those that the class itself declares.
pub fn fields(vm: Vm, class: Class, name: &str) -> Option<Vec<String>> {
    if let Some((_, marked)) =
        KNOWN.lock().ok()?.get(name).filter(|it| vm.jni.refers_to(&it.0, Some(class.object())))
    {
        return Some(marked.clone());
    }
    let (mut marked, mut is_whole) = (Vec::new(), true);
    for field in vm.jvmti.fields(class)? {
        match is_marked(vm, class, &field) {
            Some(is_marked) => marked.extend(is_marked.then_some(field.name)),
            None => is_whole = false,
        }
    }
    let mut known = KNOWN.lock().ok()?;
    if is_whole && known.len() < CLASSES_REMEMBERED {
        let replaced = known.insert(name.to_owned(), (vm.jni.weak(class.object())?, marked.clone()));
        replaced.into_iter().for_each(|(class, _)| vm.jni.release(class));
    }
    Some(marked)
}

/// `None` if it cannot be told yet.
pub fn is_marked(vm: Vm, class: Class, field: &Field) -> Option<bool> {
    let jni = vm.jni;
    // Reflecting a field resolves its type. A loader that has not met the type would be asked,
    // and may be the program's.
    if let Some(type_name) = field.descriptor.trim_start_matches('[').strip_prefix('L')
        && let Some(loader) = jni.field(class.object(), c"classLoader", c"Ljava/lang/ClassLoader;")?.object()
    {
        jni.loaded_class(loader, &type_name.trim_end_matches(';').replace('/', "."))?;
    }
    let Some(bytes) = jni.field(field.reflected(jni)?, c"annotations", c"[B")?.object() else {
        return Some(false);
    };
    let bytes = jni.array(bytes, b'B', LONGEST_ANNOTATIONS).0;
    let pool =
        jni.call(class.object(), c"getConstantPool", c"()Ljdk/internal/reflect/ConstantPool;")?.object()?;
    let mut reader = Annotations { vm, pool, bytes: bytes.into_iter() };
    for _ in 0..reader.number()? {
        let (descriptor, constants) = reader.annotation(0)?;
        let name = descriptor.strip_prefix('L')?.trim_end_matches(';').rsplit(['/', '$']).next()?;
        if MARKS.contains(&name) || (name == "JsonProperty" && constants.iter().any(|it| it == "WRITE_ONLY"))
        {
            return Some(true);
        }
    }
    Some(false)
}

/// A `RuntimeVisibleAnnotations` attribute, as section 4.7.16 of the JVM's specification lays it out.
struct Annotations {
    vm: Vm,
    pool: Object,
    bytes: std::vec::IntoIter<Slot>,
}

impl Annotations {
    fn byte(&mut self) -> Option<u8> {
        Some(self.bytes.next()?.integer()? as u8)
    }

    fn number(&mut self) -> Option<u16> {
        Some(u16::from_be_bytes([self.byte()?, self.byte()?]))
    }

    fn text(&mut self) -> Option<String> {
        let (jni, index) = (self.vm.jni, self.number()?);
        Some(
            jni.string(
                jni.call_with_int(self.pool, c"getUTF8At", c"(I)Ljava/lang/String;", index.into())?,
                500,
            )
            .0,
        )
    }

    /// Its type's descriptor, and the enum constants among its elements.
    fn annotation(&mut self, depth: usize) -> Option<(String, Vec<String>)> {
        let (descriptor, mut constants) = (self.text()?, Vec::new());
        for _ in 0..self.number()? {
            let _name = self.number()?;
            self.element(depth, &mut constants)?;
        }
        Some((descriptor, constants))
    }

    fn element(&mut self, depth: usize, constants: &mut Vec<String>) -> Option<()> {
        (depth < DEEPEST_NESTING).then_some(())?;
        match self.byte()? {
            b'e' => {
                let _enum = self.number()?;
                constants.push(self.text()?);
            }
            b'@' => _ = self.annotation(depth + 1)?,
            b'[' => (0..self.number()?).try_for_each(|_| self.element(depth + 1, constants))?,
            _ => _ = self.number()?,
        }
        Some(())
    }
}
