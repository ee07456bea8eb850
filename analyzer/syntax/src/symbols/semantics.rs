//! The few things in which languages differ once their syntax is gone.

type Names = &'static [&'static str];

/// One language's row. Start from [`Semantics::DYNAMIC`] or [`Semantics::STATIC`].
#[derive(Debug)]
pub struct Semantics {
    pub packages: Packages,
    pub inheritance: Inheritance,
    /// Every name exists before the program runs, so one that the project lacks is a library's.
    pub compiled: bool,
    /// A bare name inside a class may be one of its members.
    pub implicit_this: bool,
    /// Functions of one name differ by their parameters, and do not hide each other.
    pub overloads: bool,
    /// A call with too many or too few arguments is an error.
    pub checks_arity: bool,
    /// A method that is read and not called is a value.
    pub method_values: bool,
    /// A field and a method may have one name, and a variable is never called by its bare name.
    pub separate_methods: bool,
    /// Reading or assigning a member can run code.
    pub accessors: bool,
    /// A function can stand for an interface that has one abstract method.
    pub functional_interfaces: bool,
    /// A capital does not mark a type.
    pub capitalises_functions: bool,
    /// A loop over a map yields pairs, and not keys.
    pub maps_yield_pairs: bool,
    /// The methods that run when a class is called, beside those bound as `Name::NEW`.
    pub constructors: Names,
    /// The methods that run when an instance is called, beside those bound as `Name::CALL`.
    pub call_operator: Names,
    /// The methods that a loop calls for its iterator, and on that for each element.
    pub iterator: Names,
    pub next: Names,
    pub index_operator: Names,
    /// The methods through which a value lends the members of another: `deref`, `operator->`.
    pub dereference: Names,
    /// The file whose providers of parameters serve its whole folder.
    pub shared_providers: &'static str,
    /// Functions that the language itself provides.
    pub builtins: Names,
    /// Library types that have the members of their first argument: `Box<T>`, `Optional[T]`.
    pub transparent: Names,
    /// Library types that hold one value until it is awaited or unwrapped.
    pub wrappers: Names,
    /// Library types with a key and a value.
    pub maps: Names,
    /// Types that say nothing about a value: `Any`, `object`.
    pub top_types: Names,
    /// Library interfaces that the project's types implement without naming them, or their methods.
    pub open_interfaces: Names,
    /// What library methods and functions return. The first that matches holds.
    pub library: &'static [Rule],
}

/// Which files see each other's top-level names.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Packages {
    /// None, without an import.
    Files,
    /// None without an import, and a package's files are members of it.
    Folders,
    /// Those that the build puts in one package.
    Built,
    /// All of the family, through the namespaces that they declare.
    Declared,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Inheritance {
    /// Left to right, and a class before its bases.
    Linearised,
    /// The shallowest base first. Nothing is overridden, except through an interface.
    Embedded,
    /// Only interfaces can be implemented, and only their methods are overridden.
    Traits,
}

/// What some methods of library types yield.
#[derive(Debug)]
pub struct Rule {
    /// The types. None stands for any, and [`Self::FUNCTIONS`] for functions with no receiver.
    pub on: Names,
    pub methods: Names,
    pub yields: Yields,
}

impl Rule {
    pub const FUNCTIONS: Names = &["()"];

    pub const fn new(on: Names, methods: Names, yields: Yields) -> Self {
        Self { on, methods, yields }
    }
}

/// For a function, read "its first argument" for "the receiver". A lambda given to a method that
/// has a rule receives the receiver's elements.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Yields {
    /// The receiver again, or something with the same contents.
    Same,
    Element,
    /// An element inside an option.
    WrappedElement,
    /// The receiver's last type argument: a map's value, a list's element.
    Last,
    WrappedLast,
    /// The receiver's first type argument: what an option, result or lock holds.
    First,
    WrappedFirst,
    /// The receiver inside an option or list.
    Wrapped,
    /// A list of the receiver's elements.
    Elements,
    Keys,
    Values,
    Pairs,
    /// Each element after its index.
    Enumerated,
    /// A list of what the function given to it returns.
    Mapped,
    /// What the function given to it returns.
    Result,
    /// Something that is not the project's.
    Plain,
    /// Anything.
    Unknown,
    /// The receiver is called.
    Invoked,
    /// A container of the first argument, of the type on which the method is called or else a list.
    Holding,
    /// The first argument.
    Argument,
    /// A new value of the type on which the method is called.
    Instance,
}

impl Semantics {
    pub const DYNAMIC: Self = Self {
        packages: Packages::Files,
        inheritance: Inheritance::Linearised,
        compiled: false,
        implicit_this: false,
        overloads: false,
        checks_arity: true,
        method_values: true,
        separate_methods: false,
        accessors: true,
        functional_interfaces: false,
        capitalises_functions: false,
        maps_yield_pairs: false,
        constructors: &[],
        call_operator: &[],
        iterator: &[],
        next: &[],
        index_operator: &[],
        dereference: &[],
        shared_providers: "",
        builtins: &[],
        transparent: &[],
        wrappers: &[],
        maps: &[],
        top_types: &[],
        open_interfaces: &[],
        library: &[],
    };

    pub const STATIC: Self = Self {
        packages: Packages::Declared,
        compiled: true,
        implicit_this: true,
        overloads: true,
        method_values: false,
        accessors: false,
        maps_yield_pairs: true,
        ..Self::DYNAMIC
    };
}
