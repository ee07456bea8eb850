//! The text of rule files and manifests, however an editor saved it.

use encoding_rs::{Encoding, WINDOWS_1252};

/// Text with `\n` line ends. Bytes that are not Unicode are taken as Windows' usual code page.
pub fn decode(bytes: &[u8]) -> String {
    let text = match (Encoding::for_bom(bytes), str::from_utf8(bytes)) {
        (Some((encoding, mark)), _) => encoding.decode_without_bom_handling(&bytes[mark..]).0,
        (None, Ok(text)) => text.into(),
        (None, Err(_)) => WINDOWS_1252.decode_without_bom_handling(bytes).0,
    };
    text.replace("\r\n", "\n").replace('\r', "\n")
}
