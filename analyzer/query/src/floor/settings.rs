//! Adds the start-up hook to Claude Code's project settings, and keeps everything else in them.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use gb_workspace::atomic::{Access, AtomicFile};
use serde::Serialize;
use serde_json::ser::PrettyFormatter;
use serde_json::{Value, json};

use super::init::{Outcome, create_new};

pub const FILE: &str = ".claude/settings.json";
const COMMAND: &str = "gb graph --context";
const BOM: &str = "\u{feff}";

pub fn add_hook(root: &Path) -> io::Result<(Outcome, String)> {
    let path = root.join(FILE);
    let is_new = path.symlink_metadata().is_err();
    let bytes = if is_new { Vec::new() } else { gb_core::platform::read_regular_file(&path, 16 << 20)? };
    let text = String::from_utf8(bytes).map_err(|_| "it is not UTF-8".to_owned());
    match text.and_then(|text| merged(&text)) {
        Ok(None) => Ok((Outcome::Kept, String::new())),
        Ok(Some(text)) if is_new => create_new(&path, &text, false),
        Ok(Some(text)) => {
            replace(&path, &text).map(|()| (Outcome::Merged, "added a SessionStart hook".into()))
        }
        Err(cause) => Ok((Outcome::Left, format!("{cause}; mend it and run gb floor --init again"))),
    }
}

/// `None` when the hook is there. The file keeps its order of keys, indentation, line ends and BOM.
fn merged(text: &str) -> Result<Option<String>, String> {
    let body = text.trim_start_matches(BOM);
    let parsed = if body.trim().is_empty() { Ok(json!({})) } else { serde_json::from_str(body) };
    let mut settings: Value = parsed.map_err(|error| format!("it is not valid JSON ({error})"))?;
    let hooks = member(&mut settings, "hooks", json!({})).ok_or("it is not a JSON object")?;
    let groups = member(hooks, "SessionStart", json!([])).ok_or("its \"hooks\" is not an object")?;
    let groups = groups.as_array_mut().ok_or("its \"SessionStart\" is not a list")?;
    let hooks = groups.iter().filter_map(|group| group["hooks"].as_array()).flatten();
    if hooks
        .filter_map(|hook| hook["command"].as_str())
        .any(|it| it.contains("gb graph") && it.contains("--context"))
    {
        return Ok(None);
    }
    groups.push(json!({ "hooks": [{ "type": "command", "command": COMMAND, "timeout": 15 }] }));

    let indents = body.lines().map(|line| &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]);
    let indent = { indents }.find(|indent| !indent.is_empty()).unwrap_or("  ");
    let mut written = Vec::from(&text[..text.len() - body.len()]);
    let mut writer =
        serde_json::Serializer::with_formatter(&mut written, PrettyFormatter::with_indent(indent.as_bytes()));
    settings.serialize(&mut writer).map_err(|error| error.to_string())?;
    let written = String::from_utf8_lossy(&written) + "\n";
    Ok(Some(written.replace('\n', if body.contains("\r\n") { "\r\n" } else { "\n" })))
}

fn member<'a>(holder: &'a mut Value, key: &str, empty: Value) -> Option<&'a mut Value> {
    let member = holder.as_object_mut()?.entry(key).or_insert(Value::Null);
    if member.is_null() {
        *member = empty;
    }
    Some(member)
}

/// Whole or not at all, through a link, and with the permissions that it had.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let path = fs::canonicalize(path)?;
    let mut new = AtomicFile::create(&path, Access::Usual)?;
    new.keep_permissions()?;
    new.file.write_all(text.as_bytes())?;
    new.commit()
}
