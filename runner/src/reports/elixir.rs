//! Elixir's exits, and what its logger says of a crashed process.

use gb_core::record::Frame;
use gb_core::value::{Kind, Value};

use super::{Report, frame};

const SHIPPED: &[&str] = &["elixir", "stdlib", "kernel", "erts", "mix", "logger", "ex_unit", "eex", "iex"];

pub fn parse(text: &str) -> Option<Report> {
    let start = text.find("** (")?;
    let (kind, rest) = text[start + 4..].split_once(") ")?;
    // An exit that a linked process caused quotes that process's exception.
    if kind.starts_with("EXIT from") {
        return parse(rest)
            .map(|report| Report { thread: Some(kind["EXIT from".len()..].trim().to_owned()), ..report });
    }
    let is_stack = |line: &&str| stack_frame(line).is_some();
    let message: Vec<&str> = rest.lines().take_while(|line| !is_stack(line)).take(30).collect();
    let after = rest.lines().skip(message.len());
    let mut frames: Vec<Frame> =
        after.clone().take_while(|line| line.starts_with("    ")).filter_map(stack_frame).collect();
    let own = frames.iter_mut().find(|frame| !frame.is_library);
    if let Some(own) = own {
        let said = after.take_while(|line| !line.is_empty()).filter_map(|line| line.split_once(": "));
        let printed = said.filter_map(|(name, text)| match name {
            "State" => Some(("state".to_owned(), text)),
            _ => name.starts_with("Last message").then(|| ("last_message".to_owned(), text)),
        });
        let arguments = message.windows(2).filter_map(|pair| {
            Some((format!("argument {}", pair[0].trim().strip_prefix("# ")?), pair[1].trim()))
        });
        let values: gb_core::record::Variables = printed
            .chain(arguments)
            .map(|(name, text)| (name, Value::leaf(Kind::Literal, "", text)))
            .collect();
        own.values = (!values.is_empty()).then_some(values);
    }
    let thread =
        text[..start].split_once("[error] ").and_then(|(_, said)| Some(said.split(' ').nth(1)?.to_owned()));
    let message = message.join("\n");
    (!frames.is_empty()).then(|| Report {
        thread,
        ..Report::new("elixir", kind, message.split("\n\n").next().unwrap_or_default(), frames)
    })
}

/// `    (shop 0.1.0) lib/cart.ex:12: Shop.Cart.total/1`
fn stack_frame(line: &str) -> Option<Frame> {
    let line = line.strip_prefix("    ")?.trim_start();
    let (application, line) = match line.strip_prefix('(').and_then(|rest| rest.split_once(") ")) {
        Some((application, rest)) => (application.split(' ').next(), rest),
        None => (None, line),
    };
    let (place, function) = line.split_once(": ")?;
    let mut frame = frame(Some(function), place);
    frame.line?;
    let is_dependency =
        |name: &str| SHIPPED.contains(&name) || std::path::Path::new("deps").join(name).is_dir();
    frame.is_library = application.is_some_and(is_dependency) || place.contains(".erl:");
    Some(frame)
}
