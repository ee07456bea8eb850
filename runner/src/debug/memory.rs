//! Another process's memory, in which any address may be wild.
//!
//! Each page is read once. So what was learnt of a running process can be checked against one instant.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::time::Instant;

const PAGE: u64 = 4096;
/// 256 MB. Past that, pages are read and not kept.
const MOST_PAGES: usize = 1 << 16;

type Page = Option<Box<[u8; PAGE as usize]>>;

pub struct Memory {
    file: File,
    /// By their addresses, each with its place in the order of reading.
    pages: RefCell<HashMap<u64, (usize, Page)>>,
    is_frozen: Cell<bool>,
}

impl Memory {
    pub fn of(tid: libc::pid_t) -> Option<Self> {
        Self::open(tid).ok()
    }

    pub fn open(tid: libc::pid_t) -> io::Result<Self> {
        let file = File::open(format!("/proc/{tid}/mem"))?;
        Ok(Self { file, pages: RefCell::default(), is_frozen: Cell::new(false) })
    }

    fn load(&self, start: u64) -> Page {
        let mut page = Box::new([0; PAGE as usize]);
        self.file.read_exact_at(&mut *page, start).ok().map(|()| page)
    }

    pub fn bytes(&self, address: u64, length: usize) -> Option<Vec<u8>> {
        Some(self.at_most(address, length)).filter(|bytes| bytes.len() == length)
    }

    /// As much as is mapped.
    pub fn at_most(&self, mut address: u64, length: usize) -> Vec<u8> {
        let (mut bytes, mut pages) = (Vec::new(), self.pages.borrow_mut());
        while bytes.len() < length {
            let (start, count) = (address / PAGE * PAGE, pages.len());
            if self.is_frozen.get() && !pages.contains_key(&start) {
                break;
            }
            let Some(page) = &pages.entry(start).or_insert_with(|| (count, self.load(start))).1 else {
                break;
            };
            let rest = &page[(address - start) as usize..];
            bytes.extend(&rest[..rest.len().min(length - bytes.len())]);
            if count >= MOST_PAGES && pages.len() > count {
                pages.remove(&start);
            }
            address = start.wrapping_add(PAGE);
        }
        bytes
    }

    /// The beginning of a text of this length.
    pub fn text(&self, address: u64, length: u64, limit: usize) -> Option<String> {
        Some(String::from_utf8_lossy(&self.bytes(address, (length as usize).min(limit))?).into_owned())
    }

    /// An unsigned number of up to eight bytes.
    pub fn number(&self, address: u64, size: usize) -> Option<u64> {
        Some(self.bytes(address, size)?.iter().rfold(0, |number, byte| number << 8 | u64::from(*byte)))
    }

    pub fn word(&self, address: u64) -> Option<u64> {
        self.number(address, 8)
    }

    pub fn page_count(&self) -> usize {
        self.pages.borrow().len()
    }

    /// Reads every page again, the latest first, and says whether any has changed.
    pub fn refresh(&self, deadline: Instant) -> bool {
        let mut pages = self.pages.borrow_mut();
        let mut newest_first = Vec::from_iter(pages.iter_mut());
        newest_first.sort_unstable_by_key(|(_, (order, _))| std::cmp::Reverse(*order));
        let mut has_changed = false;
        for (start, (_, page)) in newest_first.into_iter().take_while(|_| Instant::now() < deadline) {
            let now = self.load(*start);
            has_changed |= *page != now;
            *page = now;
        }
        has_changed
    }

    /// From now on, a page that has not been read cannot be.
    pub fn freeze(&self) {
        self.is_frozen.set(true);
    }
}
