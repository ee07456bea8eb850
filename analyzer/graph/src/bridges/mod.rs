//! Edges between languages, where the source names both ends.

mod launches;

use gb_syntax::{Channel, Language, Link};
use rustc_hash::FxHashMap;

use crate::imports::{Layout, Resolvers, Sources, nearest};
use crate::{FileId, Resolution, paths};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bridge {
    pub from: FileId,
    pub to: FileId,
    pub channel: Channel,
    /// What both ends name.
    pub name: String,
    pub line: u32,
    pub target_line: u32,
}

pub(crate) fn find(sources: Sources, resolvers: &Resolvers, layout: &Layout) -> Vec<Bridge> {
    let mut providers: FxHashMap<(Channel, &str), Vec<(FileId, u32)>> = FxHashMap::default();
    for (id, file) in sources.of(|_| true) {
        for link in file.facts.links.iter().filter(|link| link.provides) {
            providers.entry((link.channel, &link.name)).or_default().push((id, link.line));
        }
    }
    let has_extensions = providers.keys().any(|(channel, _)| *channel == Channel::PythonExtension);
    let launcher = launches::Launcher::new(sources, resolvers, layout);
    let mut bridges = Vec::new();
    for (from, file) in sources.of(|_| true) {
        let imported = if has_extensions && file.language == Language::Python {
            extension_imports(sources, from)
        } else {
            Vec::new()
        };
        for link in file.facts.links.iter().chain(&imported).filter(|link| !link.provides) {
            let (channel, line) = (link.channel, link.line);
            if channel == Channel::Launch {
                let program = file.is_test.then(|| launcher.program(from, &link.name)).flatten();
                bridges.extend(program.map(|(to, name)| Bridge {
                    from,
                    to,
                    channel,
                    name,
                    line,
                    target_line: 1,
                }));
                continue;
            }
            let name = match channel {
                Channel::Jni => link.name.replace('*', &format!("{}Kt", paths::stem(&file.path))),
                _ => link.name.clone(),
            };
            let ends = providers.get(&(channel, name.as_str())).map_or(&[][..], Vec::as_slice);
            let closest = nearest(sources, from, &ends.iter().map(|(to, _)| *to).collect::<Vec<_>>());
            let ends = ends.iter().filter(|(to, _)| closest.contains(to));
            bridges.extend(ends.map(|&(to, target_line)| Bridge {
                from,
                to,
                channel,
                name: name.clone(),
                line,
                target_line,
            }));
        }
    }
    bridges.retain(|bridge| bridge.from != bridge.to);
    bridges.sort();
    bridges.dedup();
    bridges
}

/// The names that a file imports and that no Python source provides.
fn extension_imports(sources: Sources, importer: FileId) -> Vec<Link> {
    let file = &sources[importer];
    let mut links = Vec::new();
    for (import, resolution) in file.facts.imports.iter().zip(&file.resolutions) {
        let mut parts = import.specifier.split('.');
        let names = match resolution {
            Resolution::Member { file, name } if paths::stem(sources.path(*file)) == "__init__" => {
                [Some(name.as_str()), None]
            }
            Resolution::Missing(_) | Resolution::Unread => [parts.next_back(), import.name.as_deref()],
            // Another library's submodule may have any name, so only the top one counts.
            Resolution::External => [parts.next(), None],
            _ => continue,
        };
        let link = |name: &str| Link {
            channel: Channel::PythonExtension,
            provides: false,
            name: name.into(),
            line: import.line,
        };
        links.extend(names.into_iter().flatten().map(link));
    }
    links
}
