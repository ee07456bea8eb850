//! What a file defines, binds and uses.

use bitcode::{Decode, Encode};

#[derive(Debug, Default, Clone, PartialEq, Encode, Decode)]
pub struct SymbolFacts {
    pub line_count: u32,
}

impl SymbolFacts {
    pub fn to_bytes(&self) -> Vec<u8> {
        bitcode::encode(self)
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        bitcode::decode(bytes).ok()
    }
}
