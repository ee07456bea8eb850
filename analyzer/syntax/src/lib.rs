//! A file's bytes to its facts, one module per language, with no I/O.
