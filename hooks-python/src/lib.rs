//! The CPython extension that walks a failure's frames and values.
