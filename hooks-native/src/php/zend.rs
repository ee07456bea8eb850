//! PHP's values and frames, by the layouts that PHP 8.2 to 8.5 share on 64-bit systems.
//! No handler of a class is called, and nothing is retained.

use std::ffi::{CStr, c_char, c_void};

use gb_core::record::Frame;
use gb_core::value::{Children, Kind, Reach, Reader, Value};

use crate::host::{host, symbol};

/// The address of something of PHP's. It is only ever made from a pointer that PHP gave us,
/// and used before PHP runs again.
#[derive(Clone, Copy, PartialEq)]
pub struct Address(pub usize);

/// A `zval`, copied.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Zval {
    pub payload: Address,
    kind: u8,
    rest: [u8; 7],
}

const UNDEFINED: u8 = 0;
const ARRAY: u8 = 7;
const OBJECT: u8 = 8;
const REFERENCE: u8 = 10;
const INDIRECT: u8 = 12;
const USER_FUNCTION: u8 = 2;
const MOST_VARIABLES: usize = 2000;
const DEEPEST_STACK: usize = 200;
// In `zend_executor_globals`.
const STACK_TOP: usize = 456;
const CURRENT_FRAME: usize = 488;
/// What 8.5 has added before both.
const FATAL_BACKTRACE: usize = 24;
// In `zend_execute_data`.
const FUNCTION: usize = 24;
const THIS: usize = 32;
const ARGUMENT_COUNT: usize = 44;
const CALLER: usize = 48;
const FIRST_ARGUMENT: usize = 80;
// In `zend_function`.
const FLAGS: usize = 4;
const PARAMETER_COUNT: usize = 32;
const PARAMETERS: usize = 40;
const ATTRIBUTES: usize = 48;
const PARAMETER_SIZE: usize = 32;
const IS_VARIADIC: u32 = 1 << 14;
/// In `zend_class_entry`.
const CLASS_CONSTANTS: usize = 176;

impl Address {
    fn read<T: Copy>(self, offset: usize) -> T {
        // SAFETY: the address is live, and the offset and type are those of its structure.
        unsafe { std::ptr::read((self.0 + offset) as *const T) }
    }

    fn non_null(self) -> Option<Self> {
        (self.0 != 0).then_some(self)
    }

    pub fn word(self, offset: usize) -> Option<usize> {
        Some(self.non_null()?.read(offset))
    }

    /// The one that a field points to.
    pub fn c_string(self, offset: usize) -> Option<String> {
        // SAFETY: the field is null or a C string.
        unsafe { crate::text(self.read(offset)) }
    }

    /// Where a function of PHP's standard module keeps its code: before the module, at an offset that varies.
    pub fn handler_of(name: &CStr) -> Option<usize> {
        let function = host!(c"zend_fetch_function_str"(name.as_ptr() => *const c_char, name.count_bytes() => usize) -> usize);
        let modules = symbol(c"module_registry")?;
        let module = host!(c"zend_hash_str_find"(modules => *mut c_void, c"standard".as_ptr() => *const c_char, 8 => usize) -> usize);
        let (function, module) = (Self(function).non_null()?, Self(module).word(0)?);
        (function.read::<u8>(0) != USER_FUNCTION).then_some(())?;
        (64..=104)
            .step_by(8)
            .find(|offset| function.read::<usize>(*offset) == module)
            .map(|offset| function.0 + offset - 8)
    }

    /// Whether a frame's function has this name.
    pub fn runs(self, wanted: &str) -> bool {
        let name = self.read::<Address>(FUNCTION).read::<Address>(8).non_null();
        name.is_some_and(|name| {
            name.read::<usize>(16) == wanted.len() && name.string(wanted.len()).0 == wanted
        })
    }

    /// Of a frame whose function declares one, and has yet to run.
    pub fn first_argument(self) -> Option<Zval> {
        (self.read::<u32>(ARGUMENT_COUNT) > 0).then(|| self.read::<Zval>(FIRST_ARGUMENT).direct())
    }

    pub fn receiver(self) -> Option<Self> {
        self.read::<Zval>(THIS).object()
    }

    /// The beginning of a `zend_string`, and its whole length.
    pub fn string(self, limit: usize) -> (String, usize) {
        let length: usize = self.read(16);
        // SAFETY: the bytes follow the length.
        let bytes = unsafe { std::slice::from_raw_parts((self.0 + 24) as *const u8, length.min(limit * 4)) };
        (String::from_utf8_lossy(bytes).into_owned(), length)
    }

    pub fn class_name(self) -> String {
        self.read::<Address>(16)
            .read::<Address>(8)
            .string(200)
            .0
            .split('\0')
            .next()
            .unwrap_or_default()
            .to_owned()
    }

    /// The first keys and values of a `HashTable`.
    fn entries(self, limit: usize) -> Option<Vec<(Zval, Zval)>> {
        let (mut position, mut entries) = (0u32, Vec::new());
        host!(c"zend_hash_internal_pointer_reset_ex"(self.0 => usize, &mut position => *mut u32) -> ());
        while entries.len() < limit {
            let Some(value) = Address(
                host!(c"zend_hash_get_current_data_ex"(self.0 => usize, &mut position => *mut u32) -> usize),
            )
            .non_null() else {
                break;
            };
            let (mut name, mut number) = (0, 0);
            let is_named = host!(c"zend_hash_get_current_key_ex"(self.0 => usize, &mut name => *mut usize, &mut number => *mut usize, &mut position => *mut u32) -> i32)
                == 1;
            let key = Zval {
                payload: Address(if is_named { name } else { number }),
                kind: if is_named { 6 } else { 4 },
                rest: [0; 7],
            };
            entries.extend(
                Some((key, value.read::<Zval>(0).direct())).filter(|(_, value)| value.kind != UNDEFINED),
            );
            host!(c"zend_hash_move_forward_ex"(self.0 => usize, &mut position => *mut u32) -> i32);
        }
        Some(entries)
    }

    /// Private and protected names come after their class and a zero.
    fn named(self, limit: usize) -> Option<Vec<(String, Zval)>> {
        let name =
            |key: Zval| if key.kind == 6 { key.payload.string(200).0 } else { key.payload.0.to_string() };
        Some(
            self.entries(limit)?
                .into_iter()
                .map(|(key, value)| (name(key).rsplit('\0').next().unwrap_or_default().to_owned(), value))
                .collect(),
        )
    }

    pub fn properties(self, limit: usize) -> Option<Vec<(String, Zval)>> {
        // Since 8.4, the usual function would run a lazy object's initialiser.
        let table = match symbol(c"zend_get_properties_no_lazy_init") {
            Some(_) => host!(c"zend_get_properties_no_lazy_init"(self.0 => usize) -> usize),
            None => host!(c"zend_std_get_properties"(self.0 => usize) -> usize),
        };
        Address(table).non_null()?.named(limit)
    }

    /// The object that is the first argument of a frame which nothing called.
    pub fn argument_of_top_frame(self) -> Option<Self> {
        let is_top = self.read::<usize>(CALLER) == 0 && self.read::<u32>(ARGUMENT_COUNT) == 1;
        // An argument that the function does not declare lies elsewhere.
        (is_top && self.read::<Address>(FUNCTION).read::<u32>(PARAMETER_COUNT) > 0)
            .then(|| self.read::<Zval>(FIRST_ARGUMENT).object())?
    }

    pub fn is_top_frame_with_undeclared_argument(self) -> bool {
        self.read::<usize>(CALLER) == 0
            && self.read::<u32>(ARGUMENT_COUNT) == 1
            && self.read::<Address>(FUNCTION).read::<u32>(PARAMETER_COUNT) == 0
    }

    /// The names of a frame's parameters that bear `#[\SensitiveParameter]`.
    pub fn sensitive_parameters(self) -> Option<Vec<String>> {
        let (function, wanted) = (self.read::<Address>(FUNCTION), "sensitiveparameter");
        let attributes = function.read::<Address>(ATTRIBUTES).non_null()?;
        let count =
            function.read::<u32>(PARAMETER_COUNT) + u32::from(function.read::<u32>(FLAGS) & IS_VARIADIC != 0);
        let marked = |position: u32| {
            let found = host!(c"zend_get_parameter_attribute_str"(attributes.0 => usize, wanted.as_ptr() => *const u8, wanted.len() => usize, position => u32) -> usize);
            let name =
                || function.read::<Address>(PARAMETERS).read::<Address>(position as usize * PARAMETER_SIZE);
            (found != 0).then(|| format!("${}", name().string(200).0))
        };
        Some((0..count).filter_map(marked).collect())
    }

    /// A constant that a frame's code names, as `self::NAME` if `is_own`. One that is yet to be computed is left alone.
    pub fn constant(self, name: &str, is_own: bool) -> Option<Zval> {
        let found = if is_own {
            let class = self.read::<Address>(FUNCTION).read::<Address>(16).non_null()?;
            let entry = host!(c"zend_hash_str_find"(class.0 + CLASS_CONSTANTS => usize, name.as_ptr() => *const u8, name.len() => usize) -> usize);
            Address(entry).word(0)?
        } else {
            host!(c"zend_get_constant_str"(name.as_ptr() => *const u8, name.len() => usize) -> usize)
        };
        Some(Address(found).non_null()?.read::<Zval>(0)).filter(|value| (1..=OBJECT).contains(&value.kind))
    }
}

impl Zval {
    fn direct(self) -> Self {
        match self.kind {
            INDIRECT => self.payload.read::<Zval>(0).direct(),
            REFERENCE => self.payload.read(8),
            _ => self,
        }
    }

    pub fn object(self) -> Option<Address> {
        (self.kind == OBJECT).then_some(self.payload)
    }

    /// The first keys and values of an array.
    pub fn members(self, limit: usize) -> Option<Vec<(String, Self)>> {
        (self.kind == ARRAY).then(|| self.payload.named(limit))?
    }

    pub fn text(self, limit: usize) -> Option<String> {
        (self.kind == 6).then(|| self.payload.string(limit).0)
    }
}

/// The interpreter's state. A thread-safe build has no such symbol, and is left alone.
#[derive(Clone, Copy)]
pub struct Engine(Address);

impl Engine {
    /// 8.2 is 802.
    pub fn find(version: u32) -> Option<Self> {
        Some(Self(Address(
            symbol(c"executor_globals")? as usize + if version >= 805 { FATAL_BACKTRACE } else { 0 },
        )))
    }

    /// Whether the top of its stack, its end and its page are where we expect them.
    pub fn is_as_expected(self) -> bool {
        let [top, end, page] = [0, 8, 16].map(|offset| self.0.read::<usize>(STACK_TOP + offset));
        page < top && top <= end && end - page < 1 << 30
    }

    pub fn version(self) -> Option<String> {
        let constant =
            host!(c"zend_get_constant_str"(c"PHP_VERSION".as_ptr() => *const c_char, 11 => usize) -> usize);
        Address(constant).non_null()?.read::<Zval>(0).text(50)
    }

    /// Stands for the instruction that is running.
    pub fn instruction(self) -> usize {
        self.0.read::<Address>(CURRENT_FRAME).non_null().map_or(0, |frame| frame.read(0))
    }

    /// The frames of PHP code, outermost first.
    pub fn stack(self) -> Vec<(Frame, Address)> {
        let frames = std::iter::successors(self.0.read::<Address>(CURRENT_FRAME).non_null(), |it| {
            it.read::<Address>(CALLER).non_null()
        });
        let is_users = |frame: &Address| {
            frame.read::<Address>(FUNCTION).non_null().is_some_and(|it| it.read::<u8>(0) == USER_FUNCTION)
        };
        let mut stack: Vec<_> = frames
            .take(DEEPEST_STACK)
            .filter(is_users)
            .filter_map(|it| Some((self.within(it, || describe(it))?, it)))
            .collect();
        stack.reverse();
        stack
    }

    pub fn variables(self, frame: Address) -> Option<Vec<(String, Zval)>> {
        let table = self.within(frame, || Some(host!(c"zend_rebuild_symbol_table"() -> usize)))?;
        let mut variables = Address(table).non_null()?.named(MOST_VARIABLES)?;
        variables.retain(|(name, _)| {
            !(["argc", "argv"].contains(&name.as_str())
                || name.starts_with('_') && name.to_uppercase() == *name)
        });
        variables.extend(
            Some(frame.read::<Zval>(THIS))
                .filter(|this| this.kind == OBJECT)
                .map(|this| ("this".to_owned(), this)),
        );
        Some(variables.into_iter().map(|(name, value)| (format!("${name}"), value)).collect())
    }

    /// PHP answers only about its current frame, so each is made current for a moment.
    fn within<T>(self, frame: Address, ask: impl FnOnce() -> Option<T>) -> Option<T> {
        let current = (self.0.0 + CURRENT_FRAME) as *mut usize;
        // SAFETY: `is_as_expected` checked the layout, the frame is on PHP's stack, and no PHP code runs meanwhile.
        let previous = unsafe { current.replace(frame.0) };
        let answer = gb_core::guarded(ask);
        // SAFETY: as above.
        unsafe { current.write(previous) };
        answer
    }
}

fn describe(frame: Address) -> Option<Frame> {
    let file = host!(c"zend_get_executed_filename"() -> *const c_char);
    // SAFETY: PHP returns a C string.
    let file = unsafe { crate::text(file) }?;
    let function: Address = frame.read(FUNCTION);
    let name = function.read::<Address>(8).non_null().map(|name| name.string(200).0);
    let class = function.read::<Address>(16).non_null().map(|class| class.read::<Address>(8).string(200).0);
    Some(Frame {
        line: Some(host!(c"zend_get_executed_lineno"() -> u32)),
        function: Some(name.unwrap_or_else(|| "{main}".to_owned())),
        module: class,
        ..frame_in(file)
    })
}

pub fn frame_in(file: String) -> Frame {
    Frame {
        is_library: file.contains("/vendor/")
            || file.starts_with("/usr/share/php/")
            || file.starts_with("phar://"),
        file: Some(file),
        ..Frame::default()
    }
}

pub struct Values;

impl Reader for Values {
    type Handle = Zval;

    fn read(&mut self, value: &Zval, reach: Reach) -> (Value, Children<Zval>) {
        let leaf = |kind, type_name, text: String| (Value::leaf(kind, type_name, text), Children::None);
        let read = match value.kind {
            1 => Some(leaf(Kind::Null, "null", "null".to_owned())),
            2 | 3 => Some(leaf(Kind::Bool, "bool", (value.kind == 3).to_string())),
            4 => Some(leaf(Kind::Int, "int", (value.payload.0 as i64).to_string())),
            5 => Some(leaf(Kind::Float, "float", format!("{:?}", f64::from_bits(value.payload.0 as u64)))),
            6 => {
                let (text, length) = value.payload.string(reach.chars);
                Some((Value::leaf(Kind::String, "string", text).with_length(length), Children::None))
            }
            ARRAY => array(value.payload, reach),
            OBJECT => object(value.payload, reach),
            _ => Some(leaf(Kind::Literal, "resource", "resource".to_owned())),
        };
        read.unwrap_or((Value::unavailable("", "unreadable"), Children::None))
    }

    fn same(&mut self, one: &Zval, other: &Zval) -> bool {
        one.payload == other.payload
    }

    fn marked_fields(&mut self, object: &Zval) -> Vec<String> {
        let is_wrapper = object.object().is_some_and(|it| it.class_name() == "SensitiveParameterValue");
        Vec::from_iter(is_wrapper.then(|| "value".to_owned()))
    }
}

fn array(table: Address, reach: Reach) -> Option<(Value, Children<Zval>)> {
    let entries = table.entries(reach.keys.max(1))?;
    let length = table.read::<u32>(28) as usize;
    Some(
        match entries
            .iter()
            .enumerate()
            .all(|(position, (key, _))| key.kind == 4 && key.payload.0 == position)
        {
            true => (
                Value::of(Kind::List, "array").with_length(length),
                Children::Items(entries.into_iter().map(|it| it.1).collect()),
            ),
            false => (Value::of(Kind::Map, "array").with_length(length), Children::Entries(entries)),
        },
    )
}

fn object(object: Address, reach: Reach) -> Option<(Value, Children<Zval>)> {
    const IS_ENUM: u32 = 1 << 28;
    let class = object.class_name();
    let short = class.rsplit('\\').next()?;
    let fields = object.properties(reach.keys.max(1))?;
    if object.read::<Address>(16).read::<u32>(28) & IS_ENUM != 0 {
        let case = fields.first()?.1.text(200)?;
        return Some((
            Value { data: Some(case.clone()), ..Value::leaf(Kind::Enum, short, format!("{short}::{case}")) },
            Children::None,
        ));
    }
    // The time that a date holds lies just before its object, and is null until it is constructed.
    if let Some(time) = matches!(class.as_str(), "DateTime" | "DateTimeImmutable")
        .then(|| Address(object.0 - 8).read::<Address>(0).non_null())
        .flatten()
    {
        let [year, month, day, hour, minute, second] = time.read::<[i64; 6]>(0);
        let text = format!("{short}({year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02})");
        return Some((Value::leaf(Kind::Literal, short, text), Children::None));
    }
    Some(match class.as_str() {
        "Closure" => (Value::leaf(Kind::Definition, short, "Closure"), Children::None),
        _ => (Value::of(Kind::Object, short), Children::Fields(fields)),
    })
}

/// Replaces one of the function pointers through which PHP lets extensions in, and returns what it held.
pub fn swap_hook(pointer: usize, ours: *const c_void) -> usize {
    // SAFETY: it is the address of such a pointer, and PHP runs on this thread alone.
    unsafe { (pointer as *mut usize).replace(ours as usize) }
}
