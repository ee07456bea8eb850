use crate::symbols::{Rule, Semantics, Yields};

const MAPS: &[&str] = &["<map>", "Map", "WeakMap", "ReadonlyMap"];

pub(super) static SEMANTICS: Semantics = Semantics {
    checks_arity: false,
    maps_yield_pairs: true,
    constructors: &["constructor"],
    iterator: &["[Symbol.iterator]", "[Symbol.asyncIterator]"],
    builtins: &[
        "Array", "ArrayBuffer", "BigInt", "Boolean", "Buffer", "DataView", "Date", "Error", "EvalError",
        "Float32Array", "Float64Array", "Function", "Int8Array", "Int16Array", "Int32Array", "Intl", "JSON",
        "Map", "Math", "Number", "Object", "Promise", "Proxy", "RangeError", "Reflect", "RegExp", "Set",
        "String", "Symbol", "SyntaxError", "TextDecoder", "TextEncoder", "TypeError", "URL",
        "URLSearchParams", "Uint8Array", "Uint16Array", "Uint32Array", "WeakMap", "WeakRef", "WeakSet",
        "AbortController", "Blob", "Event", "CustomEvent", "FormData", "Headers", "Request", "Response",
        "alert", "atob", "btoa", "cancelAnimationFrame", "clearImmediate", "clearInterval", "clearTimeout",
        "console", "crypto", "decodeURI", "decodeURIComponent", "document", "encodeURI",
        "encodeURIComponent", "eval", "fetch", "isFinite", "isNaN", "localStorage", "location", "navigator",
        "parseFloat", "parseInt", "performance", "process", "queueMicrotask", "requestAnimationFrame",
        "require", "setImmediate", "setInterval", "setTimeout", "structuredClone", "window", "describe",
        "it", "test", "expect", "before", "after", "beforeAll", "afterAll", "beforeEach", "afterEach",
        "jest", "vi",
    ],
    transparent: &["Readonly", "Partial", "Required", "NonNullable", "Pick", "Omit"],
    wrappers: &["Promise", "PromiseLike"],
    maps: MAPS,
    top_types: &["Function", "Object"],
    open_interfaces: &["Iterable", "Iterator", "AsyncIterable", "AsyncIterator", "PromiseLike"],
    library: &[
        Rule::new(&["Function"], &["call", "apply"], Yields::Invoked),
        Rule::new(&["Function"], &["bind"], Yields::Same),
        Rule::new(&["Object"], &["freeze", "seal", "assign"], Yields::Argument),
        Rule::new(MAPS, &["get"], Yields::Last),
        Rule::new(MAPS, &["keys"], Yields::Keys),
        Rule::new(MAPS, &["values", "forEach"], Yields::Values),
        Rule::new(MAPS, &["entries"], Yields::Pairs),
        Rule::new(
            &[],
            &[
                "filter", "slice", "concat", "sort", "toSorted", "reverse", "splice", "values", "catch",
                "finally",
            ],
            Yields::Same,
        ),
        Rule::new(&[], &["find", "findLast", "pop", "shift", "at"], Yields::Element),
        Rule::new(&[], &["map"], Yields::Mapped),
        Rule::new(&[], &["then", "flatMap"], Yields::Unknown),
        Rule::new(
            &[],
            &[
                "forEach", "some", "every", "findIndex", "join", "split", "trim", "replace", "replaceAll",
                "toString", "toLowerCase", "toUpperCase", "substring", "stringify", "keys", "match", "exec",
            ],
            Yields::Plain,
        ),
    ],
    ..Semantics::DYNAMIC
};
