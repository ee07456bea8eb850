//! Reads captures: lists, groups and finds them.
