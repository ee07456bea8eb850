//! A command's own lines in the log of `GB_DEBUG`.

use gb_core::debug;

/// Names the command without its arguments, which may hold a note's text.
pub fn begin(command: &str) {
    if !debug::is_on() {
        return;
    }
    let (version, folder) = (env!("CARGO_PKG_VERSION"), std::env::current_dir().unwrap_or_default());
    let line = format_args!("version {version} runs `gb {command}` in {}", folder.display());
    if let Err(error) = debug::try_write("gb", line) {
        crate::output::notify(&format!("cannot write the log that GB_DEBUG names: {error}"));
    }
    let print = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        debug::log_panic(panic);
        print(panic);
    }));
}
