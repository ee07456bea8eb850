//! Dart's unhandled exceptions, and the stack that Python writes at a fault.

use gb_core::record::Frame;

use super::{Report, frame};

pub fn dart(text: &str) -> Option<Report> {
    let (said, stack) = text.split_once('\n')?.1.split_once("\n#0 ")?;
    let lines =
        stack.lines().enumerate().take_while(|(at, line)| *at == 0 || line.starts_with(['#', '<', '.']));
    let frames = lines.filter_map(|(_, line)| {
        let (function, place) =
            line.trim_start_matches(|it: char| it == '#' || it.is_ascii_digit()).trim().split_once(" (")?;
        let place = place.strip_suffix(')')?;
        let mut frame =
            frame(Some(function), &place.strip_prefix("file://").map_or(place.to_owned(), percent_decoded));
        if let Some((package, inside)) =
            frame.file.as_deref().and_then(|file| file.strip_prefix("package:")?.split_once('/'))
        {
            let own = own_dart_file(package, inside);
            (frame.is_library, frame.file) = (own.is_none(), own.or(frame.file));
        }
        frame.is_library |= place.starts_with("dart:");
        Some(frame)
    });
    // Dart prints what `toString` gives, which by custom opens with the kind of error.
    let (kind, message) =
        match said.split_once(": ").filter(|(kind, _)| kind.len() < 40 && !kind.contains('\n')) {
            Some(("Bad state", message)) => ("StateError", message),
            Some((kind, message)) if kind.starts_with("Invalid argument") => ("ArgumentError", message),
            Some((kind, message)) if !kind.split(" (").next()?.contains(' ') => {
                (kind.split(" (").next()?, message)
            }
            _ => ("Exception", said),
        };
    Some(Report::new("dart", kind, message, frames.collect()))
}

/// The file behind `package:NAME/PATH`, if that package is the one around the working directory.
fn own_dart_file(package: &str, inside: &str) -> Option<String> {
    let cwd = std::env::current_dir().ok()?;
    let root = cwd.ancestors().find(|folder| folder.join("pubspec.yaml").exists())?;
    let manifest = gb_core::source::SourceFile::read(&root.join("pubspec.yaml"))?;
    let name = manifest.lines().find_map(|line| line.strip_prefix("name:"))?;
    (name.split('#').next()?.trim().trim_matches(['"', '\'']) == package)
        .then(|| root.join("lib").join(inside).to_string_lossy().into_owned())
}

fn percent_decoded(text: &str) -> String {
    gb_core::text::percent_decoded(text).unwrap_or_else(|| text.to_owned())
}

/// The frames of the faulting thread in what `faulthandler` wrote, outermost first.
pub fn python_frames(text: &str) -> Vec<Frame> {
    let stack = text
        .split_once("Current thread ")
        .or(text.split_once("Stack (most recent"))
        .map_or("", |(_, stack)| stack);
    let lines = stack.lines().skip(1).take_while(|line| line.starts_with("  "));
    let mut frames: Vec<Frame> = lines
        .filter_map(|line| {
            let (file, rest) = line.strip_prefix("  File \"")?.rsplit_once("\", line ")?;
            let (line, function) = rest.split_once(" in ")?;
            let mut frame = frame(Some(&unescaped(function)), &format!("{}:{line}", unescaped(file)));
            frame.is_library =
                ["/lib/python3", "-packages/", "<frozen "].iter().any(|mark| file.contains(mark));
            Some(frame)
        })
        .collect();
    frames.reverse();
    frames
}

/// `faulthandler` writes ASCII: `caf\xe9`.
fn unescaped(text: &str) -> String {
    let mut pieces = text.split('\\');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| {
        let digits =
            [('x', 2), ('u', 4), ('U', 8)].iter().find(|it| piece.starts_with(it.0)).map_or(0, |it| it.1);
        match piece.get(1..=digits).and_then(|code| char::from_u32(u32::from_str_radix(code, 16).ok()?)) {
            Some(character) => format!("{text}{character}{}", &piece[digits + 1..]),
            None => format!("{text}\\{piece}"),
        }
    })
}
