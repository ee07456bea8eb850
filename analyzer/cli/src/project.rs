//! Loads the project that a command looks at.
