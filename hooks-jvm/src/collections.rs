//! The JDK's collections. Only those are iterated that take no lock and call nothing of their elements.

use crate::jni::Class;
use gb_core::value::{Children, Kind, Reach, Value};

use crate::Vm;
use crate::jni::{Object, Slot};
use crate::values::Reading;

/// Names within `java.util`.
const LISTS: &[&str] = &[
    "ArrayDeque",
    "ArrayList",
    "Arrays$ArrayList",
    "Collections$EmptyList",
    "Collections$SingletonList",
    "ImmutableCollections$List12",
    "ImmutableCollections$ListN",
    "LinkedList",
    "PriorityQueue",
    "concurrent.ConcurrentLinkedDeque",
    "concurrent.ConcurrentLinkedQueue",
    "concurrent.CopyOnWriteArrayList",
];
const SETS: &[&str] = &[
    "Collections$EmptySet",
    "Collections$SingletonSet",
    "HashMap$KeySet",
    "HashSet",
    "ImmutableCollections$Set12",
    "ImmutableCollections$SetN",
    "JumboEnumSet",
    "LinkedHashSet",
    "RegularEnumSet",
    "TreeSet",
    "concurrent.ConcurrentHashMap$KeySetView",
    "concurrent.CopyOnWriteArraySet",
];
const MAPS: &[&str] = &[
    "Collections$EmptyMap",
    "Collections$SingletonMap",
    "EnumMap",
    "HashMap",
    "ImmutableCollections$MapN",
    "LinkedHashMap",
    "TreeMap",
    "concurrent.ConcurrentHashMap",
    "concurrent.ConcurrentSkipListMap",
];
/// Their iterators read fields, so a subclass cannot put its own code in the way.
const SAFE_TO_EXTEND: &[&str] = &["ArrayList", "HashMap", "HashSet", "LinkedHashMap", "LinkedHashSet"];

/// What the object wraps, if `class` is a view that adds nothing to it.
pub fn wrapped(vm: Vm, object: Object, class: Class, name: &str) -> Option<Slot> {
    let field = |name, descriptor| vm.jni.field_as(class, object, name, descriptor);
    match name.strip_prefix("java.util.").or_else(|| name.strip_prefix("org.springframework.util."))? {
        "MultiValueMapAdapter" => field(c"targetMap", c"Ljava/util/Map;"),
        "LinkedCaseInsensitiveMap" => field(c"targetMap", c"Ljava/util/LinkedHashMap;"),
        "Collections$UnmodifiableCollection" | "Collections$SynchronizedCollection" => {
            field(c"c", c"Ljava/util/Collection;")
        }
        "Collections$UnmodifiableMap" | "Collections$SynchronizedMap" => field(c"m", c"Ljava/util/Map;"),
        "Properties" => field(c"map", c"Ljava/util/concurrent/ConcurrentHashMap;"),
        _ => None,
    }
}

/// The object as an instance of `class`, which `is_exact` says is its own class.
pub fn read(
    vm: Vm,
    object: Object,
    class: Class,
    name: &str,
    is_exact: bool,
    reach: Reach,
) -> Option<Reading> {
    let (jni, name) = (vm.jni, name.strip_prefix("java.util.")?);
    let field = |name, descriptor| jni.field_as(class, object, name, descriptor);
    match name {
        "ImmutableCollections$Map1" => {
            let entry = (field(c"k0", c"Ljava/lang/Object;")?, field(c"v0", c"Ljava/lang/Object;")?);
            return Some((Value::of(Kind::Map, "Map").with_length(1), Children::Entries(vec![entry])));
        }
        "Vector" => {
            let length = field(c"elementCount", c"I")?.integer()? as usize;
            let (items, _) = jni.array(
                field(c"elementData", c"[Ljava/lang/Object;")?.object()?,
                b'L',
                length.min(reach.items),
            );
            return Some((Value::of(Kind::List, "").with_length(length), Children::Items(items)));
        }
        // That of `headSet` or `subSet` compares its elements to find its ends.
        "TreeSet" => {
            let map = field(c"m", c"Ljava/util/NavigableMap;")?.object()?;
            (vm.jvmti.class_name(jni.class_of(map))? == "java.util.TreeMap").then_some(())?;
        }
        _ => {}
    }
    let known = [(LISTS, Kind::List, "List"), (SETS, Kind::Set, "Set"), (MAPS, Kind::Map, "Map")];
    let (_, kind, interface) = known.into_iter().find(|(names, ..)| names.contains(&name))?;
    (is_exact || SAFE_TO_EXTEND.contains(&name)).then_some(())?;
    let length = jni.call_as(class, object, c"size", c"()I")?.integer()? as usize;
    let value = Value::of(kind, if name.contains('$') || name.ends_with("EnumSet") { interface } else { "" })
        .with_length(length);
    if kind != Kind::Map {
        return Some((value, Children::Items(iterate(vm, class, object, length.min(reach.items), Some)?)));
    }
    let entries = jni.call_as(class, object, c"entrySet", c"()Ljava/util/Set;")?.object()?;
    let split = |entry: Slot| {
        let part = |name| jni.call(entry.object()?, name, c"()Ljava/lang/Object;");
        part(c"getKey").zip(part(c"getValue"))
    };
    Some((
        value,
        Children::Entries(iterate(vm, jni.class_of(entries), entries, length.min(reach.keys), split)?),
    ))
}

fn iterate<T>(
    vm: Vm,
    class: Class,
    object: Object,
    count: usize,
    each: impl Fn(Slot) -> Option<T>,
) -> Option<Vec<T>> {
    let iterator = vm.jni.call_as(class, object, c"iterator", c"()Ljava/util/Iterator;")?.object()?;
    let iterator_class = vm.jni.class_of(iterator);
    Some(
        (0..count)
            .map_while(|_| each(vm.jni.call_as(iterator_class, iterator, c"next", c"()Ljava/lang/Object;")?))
            .collect(),
    )
}
