//! The lines that a hook or `gb-run` prints beside a program's own output. gb's catalogue is out of their reach.

use crate::settings;
use crate::text::printable;

pub(crate) fn saved(headline: &str, id: &str) -> String {
    let saved = if settings::wants_spanish() { "guardado con su estado" } else { "saved with its state" };
    format!("[galaxy-brain] {} {saved} -> gb show {id}\n", printable(headline))
}

pub fn nothing_captured(status: i32) -> String {
    let words = if settings::wants_spanish() {
        format!("estado {status}, y no se capturó ningún fallo; `gb status` dice qué está cubierto")
    } else {
        format!("exit status {status}, and no failure was captured; `gb status` says what is covered")
    };
    format!("[galaxy-brain] {words}\n")
}
