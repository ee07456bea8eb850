//! The first line of a doc comment.

/// Tags whose own text describes the thing.
const SUMMARY_TAGS: &[&str] = &["@fileoverview", "@file", "@brief", "\\brief", "@description", "<summary>"];

/// The first line of prose in a comment of any of the usual styles.
pub(crate) fn first_doc_line(comment: &str) -> &str {
    let mut lines = comment.lines().map(|line| {
        let line = line.trim().trim_end_matches("*/").trim_end_matches("</summary>");
        let line = line.trim_start_matches(['/', '*', '!', '#', '-', '=']).trim();
        SUMMARY_TAGS.iter().find_map(|tag| line.strip_prefix(tag)).unwrap_or(line).trim()
    });
    lines.find(|line| !line.is_empty()).filter(|line| !line.starts_with('@')).unwrap_or_default()
}
