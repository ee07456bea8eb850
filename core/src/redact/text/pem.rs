//! Private keys in PEM.

use std::ops::Range;

use memchr::memmem;

use super::end_of;

/// The body of each PEM private key, also of one whose other end lies outside the text.
pub(super) fn private_keys(text: &str) -> Vec<Range<usize>> {
    let mut bodies = Vec::new();
    let mut begun = None;
    for at in memmem::find_iter(text.as_bytes(), "PRIVATE KEY") {
        let Some(dashes) = text[..at].rfind("-----").filter(|dashes| at - dashes < 32) else { continue };
        if text[dashes..].starts_with("-----BEGIN") {
            let label_end = end_of(text, at, |byte| byte.is_ascii_uppercase() || byte == b' ');
            begun = begun.or(Some(end_of(text, label_end, |byte| byte == b'-')));
        } else if text[dashes..].starts_with("-----END") {
            bodies.push(begun.take().unwrap_or(0).min(dashes)..dashes);
        }
    }
    bodies.extend(begun.map(|start| start..text.len()));
    bodies
}
