//! Bytes to text. Every file that gb reads goes through [`decode`].

use std::borrow::Cow;

pub use encoding_rs::{Encoding, UTF_8};

/// The text with `\n` line ends, and the encoding that it turned out not to be valid in, if so.
///
/// A byte order mark decides, and UTF-8 is read as such. `declared` is for the rest.
pub fn decode<'a>(bytes: &'a [u8], declared: &'static Encoding) -> (Cow<'a, str>, Option<&'static Encoding>) {
    let (text, used, is_damaged) = if str::from_utf8(bytes).is_ok() { UTF_8 } else { declared }.decode(bytes);
    (with_unix_lines(text), is_damaged.then_some(used))
}

/// The text of a file in any language or none. Rules and notes are promised to open in Windows-1252.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    decode(bytes, coding_comment(bytes).and_then(named).unwrap_or(encoding_rs::WINDOWS_1252)).0
}

pub fn with_unix_lines(text: Cow<'_, str>) -> Cow<'_, str> {
    match memchr::memchr(b'\r', text.as_bytes()) {
        Some(_) => text.replace("\r\n", "\n").replace('\r', "\n").into(),
        None => text,
    }
}

/// The encoding that a comment on one of the first two lines names, as in Python and Ruby.
pub fn coding_comment(bytes: &[u8]) -> Option<&str> {
    let lines = bytes.split(|&byte| byte == b'\n').take(2).map(<[u8]>::trim_ascii_start);
    lines.take_while(|line| line.first().is_none_or(|&first| first == b'#')).find_map(|line| {
        let rest = memchr::memmem::find_iter(line, b"coding")
            .find_map(|at| line[at + 6..].split_first().filter(|(mark, _)| b":=".contains(mark)))?
            .1
            .trim_ascii_start();
        let length = rest.iter().take_while(|it| it.is_ascii_alphanumeric() || b"-_.".contains(it)).count();
        str::from_utf8(&rest[..length]).ok().filter(|name| !name.is_empty())
    })
}

/// Programs spell encodings more freely than the web's table of labels does.
pub fn named(name: &str) -> Option<&'static Encoding> {
    let name = name.to_ascii_lowercase().replace('_', "-");
    let label = match name.as_str() {
        "cp932" => "shift_jis",
        "cp936" => "gbk",
        "cp949" => "euc-kr",
        "cp950" => "big5",
        "mac-roman" => "macintosh",
        other if other.starts_with("utf-8") => "utf-8",
        other => other,
    };
    let known = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
    known(label).or_else(|| known(&label.replace('-', ""))).filter(|it| it.is_ascii_compatible())
}
