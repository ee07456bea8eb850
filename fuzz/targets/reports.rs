//! What a runtime prints as it dies reads the same however it is cut into writes.

#![no_main]

use gb_runner::reports::{Kind, Listener};

const KINDS: [Kind; 7] =
    [Kind::Go, Kind::Rust, Kind::Abort, Kind::Sanitizer, Kind::Dart, Kind::ElixirExit, Kind::ElixirProcess];

libfuzzer_sys::fuzz_target!(|printed: &[u8]| {
    let (mut whole, mut parts) = (Listener::default(), Listener::default());
    whole.feed(printed);
    printed.chunks(7).for_each(|chunk| parts.feed(chunk));
    for kind in KINDS {
        let message =
            |listener: &mut Listener| listener.claim(kind).map(|report| report.failure.exception.message);
        assert_eq!(message(&mut whole), message(&mut parts));
    }
});
