//! A Sentry envelope that holds one error event.

use gb_core::context::SourceKind;
use gb_core::record::{Exception, Frame, Record};
use serde_json::{Value, json};

use super::{event_id, without_nulls};

/// Three lines: the envelope's header, the item's, and the event.
pub fn envelope(record: &Record) -> String {
    let event = without_nulls(event(record)).to_string();
    let item = json!({"type": "event", "length": event.len(), "content_type": "application/json"});
    format!("{}\n{item}\n{event}\n", json!({"event_id": event_id(record)}))
}

fn event(record: &Record) -> Value {
    let mut exceptions = Vec::new();
    add(&mut exceptions, record, &record.failure.exception, &record.failure.frames, None);
    // Sentry takes the last for the one that was reported.
    exceptions.reverse();
    let platform = match record.language.as_str() {
        "js" | "ts" | "tsx" => "node",
        "java" | "kotlin" | "scala" => "java",
        "c" | "cpp" | "rust" | "swift" => "native",
        known @ ("python" | "ruby" | "php" | "go" | "csharp" | "elixir") => known,
        _ => "other",
    };
    let span = record.span_id.clone().unwrap_or_else(|| event_id(record)[..16].to_owned());
    let trace = record
        .trace_id
        .as_ref()
        .map(|trace| json!({"trace_id": trace, "span_id": span, "parent_span_id": record.parent_span}));
    json!({
        "event_id": event_id(record),
        "timestamp": crate::time_of(&record.ts).map(|time| time.to_string()),
        "platform": platform,
        "level": if record.survived == Some(false) { "fatal" } else { "error" },
        "release": record.process.commit,
        "fingerprint": record.group.as_ref().map(|group| [group]),
        "exception": {"values": exceptions},
        "transaction": record.request.as_ref().map(|it| format!("{} {}", it.method, it.route.as_ref().unwrap_or(&it.path))),
        "breadcrumbs": {"values": Vec::from_iter(record.log.iter().map(|line| json!({"message": line})))},
        "tags": {"galaxy_brain.id": record.id, "thread": tag(record.thread.as_deref()), "test": tag(record.test.as_deref()), "run": tag(record.run_id.as_deref())},
        "contexts": {"trace": trace, "runtime": record.process.runtime.as_ref().map(|name| json!({"raw_description": name}))},
        "sdk": {"name": "galaxy-brain", "version": env!("CARGO_PKG_VERSION")},
    })
}

/// Sentry refuses a tag that is empty, has a line break, or reaches 200 characters.
fn tag(text: Option<&str>) -> Option<String> {
    Some(text.filter(|it| !it.is_empty())?.replace('\n', " ").chars().take(199).collect())
}

fn add(
    exceptions: &mut Vec<Value>,
    record: &Record,
    exception: &Exception,
    frames: &[Frame],
    parent: Option<usize>,
) {
    let id = exceptions.len();
    let mechanism = json!({
        "type": if parent.is_some() { "chained" } else { &record.source },
        "handled": SourceKind::of(&record.source) == SourceKind::Log,
        "exception_id": id,
        "parent_id": parent,
        "is_exception_group": (!exception.members.is_empty()).then_some(true),
    });
    let stack = (!frames.is_empty())
        .then(|| json!({"frames": frames.iter().map(|it| frame(it, record)).collect::<Vec<_>>()}));
    exceptions.push(json!({"type": exception.type_name, "value": exception.message, "module": exception.module, "mechanism": mechanism, "stacktrace": stack}));
    exception
        .members
        .iter()
        .for_each(|member| add(exceptions, record, &member.exception, &member.frames, Some(id)));
    exception.chain.iter().fold(id, |effect, cause| {
        let own = exceptions.len();
        add(exceptions, record, &cause.exception, &cause.frames, Some(effect));
        own
    });
}

fn frame(frame: &Frame, record: &Record) -> Value {
    let lines = |side| {
        frame
            .source
            .iter()
            .filter(|it| Some(it.n).cmp(&frame.line) == side)
            .map(|it| &it.text)
            .collect::<Vec<_>>()
    };
    let project = record.process.project.as_deref().unwrap_or_default();
    json!({
        "filename": frame.file.as_ref().map(|file| file.strip_prefix(project).filter(|_| !project.is_empty()).map_or(&**file, |it| it.trim_start_matches(['/', '\\']))),
        "abs_path": frame.file,
        "function": frame.function,
        "module": frame.module,
        "lineno": frame.line,
        "colno": frame.column,
        "in_app": !frame.is_library,
        "pre_context": lines(std::cmp::Ordering::Less),
        "context_line": frame.failing_line(),
        "post_context": lines(std::cmp::Ordering::Greater),
        "vars": frame.locals,
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_tag_is_one_short_line() {
        let tag = super::tag(Some(&"a\né".repeat(100))).unwrap();
        assert_eq!((tag.chars().count(), tag.contains('\n'), super::tag(Some(""))), (199, false, None));
    }
}
