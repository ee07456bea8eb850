//! JavaScript's ends of Tauri commands and Electron channels.

use super::File;
use crate::{Channel, Link};

pub(crate) fn collect(file: &File) -> Vec<Link> {
    let tokens = file.tokens_if(&["invoke", "ipcRenderer", "ipcMain"]);
    let link = |position: usize| {
        let method = tokens.code(position);
        let dot = if tokens.before(position, 2) == "?" { 3 } else { 2 };
        let receiver =
            if tokens.before(position, 1) == "." { Some(tokens.before(position, dot)) } else { None };
        let (channel, provides) = match (receiver, method) {
            (Some("ipcRenderer"), "invoke" | "send" | "sendSync" | "postMessage") => {
                (Channel::Electron, false)
            }
            (Some("ipcMain"), "handle" | "handleOnce" | "on" | "once") => (Channel::Electron, true),
            (None | Some("core" | "tauri" | "__TAURI__" | "__TAURI_INTERNALS__"), "invoke") => {
                (Channel::Tauri, false)
            }
            _ => return None,
        };
        let open =
            if tokens.code(position + 1) == "<" { tokens.after_group(position + 1) } else { position + 1 };
        let is_whole_argument = tokens.code(open) == "(" && matches!(tokens.code(open + 2), "," | ")");
        let name = tokens.literal(open + 1).filter(|name| is_whole_argument && !name.contains("${"))?;
        // A plugin's command is written `plugin:name|command`.
        let name = name
            .strip_prefix("plugin:")
            .and_then(|it| it.split_once('|'))
            .map_or(name, |(_, command)| command);
        Some(Link { provides, ..file.using(channel, name, tokens.at(position)) })
    };
    tokens.positions().filter_map(link).collect()
}
