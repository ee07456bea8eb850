//! Another process's memory, in which any address may be wild.

use std::fs::File;
use std::os::unix::fs::FileExt;

pub struct Memory(File);

impl Memory {
    pub fn of(tid: libc::pid_t) -> Option<Self> {
        File::open(format!("/proc/{tid}/mem")).ok().map(Self)
    }

    pub fn bytes(&self, address: u64, length: usize) -> Option<Vec<u8>> {
        Some(self.at_most(address, length)).filter(|bytes| bytes.len() == length)
    }

    /// As much as is mapped.
    pub fn at_most(&self, address: u64, length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length];
        let count = self.0.read_at(&mut bytes, address).unwrap_or(0);
        bytes.truncate(count);
        bytes
    }

    /// The beginning of a text of this length.
    pub fn text(&self, address: u64, length: u64, limit: usize) -> Option<String> {
        Some(String::from_utf8_lossy(&self.bytes(address, (length as usize).min(limit))?).into_owned())
    }

    pub fn word(&self, address: u64) -> Option<u64> {
        Some(u64::from_le_bytes(self.bytes(address, 8)?.try_into().ok()?))
    }
}
