//! What every hook shares: the record, redaction, project identity and the append.

pub mod folders;
pub mod text;
