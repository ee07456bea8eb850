//! The functions of a binary that are reached only when something fails. A thread can be stopped at four.

use object::{Object, ObjectSymbol};

use crate::death::Make;
use crate::debug::GoTable;

pub const RUST_PANICKING: &str = "panic_with_hook";
pub const GOOGLE_TEST: &str = "_ZN7testing8UnitTest17AddTestPartResult";
const MOST_SITES: usize = 4;

/// In the order in which they get a breakpoint.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Site {
    /// Any panic of Rust, or one of Go that nothing has recovered.
    Panic,
    /// A Go test logs a line, as each of its failures does.
    GoTestLog,
    /// Any panic, in a program that may be an HTTP server.
    GoServerPanic,
    GoogleTestResult,
    /// Rust's test harness is about to print which tests failed.
    RustTestsEnd,
    /// Rust's `main` has returned an `Err`, which is about to be printed.
    RustMainFailed,
}

#[derive(Default, Clone)]
pub struct Sites {
    /// As distances from the entry point.
    pub places: Vec<(u64, Site)>,
    /// It has a Go logger's `Fatal`, which ends the process with no panic.
    pub may_log_fatally: bool,
}

impl Sites {
    pub fn of(file: &object::File, make: Make) -> Self {
        let symbols = file.symbols().filter(|symbol| symbol.kind() == object::SymbolKind::Text);
        let symbols = symbols.filter_map(|symbol| Some((symbol.name().ok()?, symbol.address())));
        let mut sites = match (make, GoTable::of(file)) {
            (Make::Go, Some(table)) => {
                let mut sites = of_go(table.functions());
                sites
                    .places
                    .iter_mut()
                    .for_each(|(address, _)| *address = table.past_the_stack_check(*address));
                sites
            }
            (Make::Go, None) => of_go(symbols),
            _ => Self {
                places: symbols.filter_map(|(name, at)| Some((at, site_named(name)?))).collect(),
                ..Self::default()
            },
        };
        if sites.has(Site::RustTestsEnd) || sites.has(Site::GoTestLog) {
            sites.places.retain(|(_, site)| !matches!(site, Site::RustMainFailed | Site::GoServerPanic));
        }
        sites.places.retain(|(_, site)| {
            *site == Site::Panic || gb_core::settings::captures_swallowed() || *site == Site::RustMainFailed
        });
        sites.places.sort_by_key(|(_, site)| *site);
        sites.places.truncate(MOST_SITES);
        sites.places.iter_mut().for_each(|(address, _)| *address = address.wrapping_sub(file.entry()));
        sites
    }

    pub fn has(&self, wanted: Site) -> bool {
        self.places.iter().any(|(_, site)| *site == wanted)
    }
}

fn site_named(name: &str) -> Option<Site> {
    Some(match name {
        _ if name.starts_with(GOOGLE_TEST) && !name.contains('.') => Site::GoogleTestResult,
        // The harness locks stdout only to list the tests.
        _ if name.contains("StdoutLock") => return None,
        _ if name.contains("closure") || name.starts_with("_RNC") => return None,
        _ if name.contains(RUST_PANICKING) && name.contains("panicking") => Site::Panic,
        _ if name.contains("write_run_finish")
            && (name.contains("PrettyFormatter") || name.contains("TerseFormatter")) =>
        {
            Site::RustTestsEnd
        }
        _ if name.contains("attempt_print_to_stderr") => Site::RustMainFailed,
        _ => return None,
    })
}

fn of_go<'a>(functions: impl Iterator<Item = (&'a str, u64)>) -> Sites {
    let (mut sites, mut serves) = (Sites::default(), false);
    let (mut any_panic, mut log, mut log_depth) = (None, None, None);
    for (name, address) in functions {
        match name {
            "runtime.fatalpanic" | "runtime.throw" | "runtime.fatal" => {
                sites.places.push((address, Site::Panic))
            }
            "runtime.gopanic" => any_panic = Some((address, Site::GoServerPanic)),
            "net/http.(*conn).serve" => serves = true,
            "testing.(*common).log" => log = Some(address),
            // Until 1.24, with `log` inlined into its callers.
            "testing.(*common).logDepth" => log_depth = Some(address),
            _ => sites.may_log_fatally |= name.contains(".Fatal") && !name.starts_with("testing."),
        }
    }
    sites.places.extend(log_depth.or(log).map(|address| (address, Site::GoTestLog)));
    sites.places.extend(any_panic.filter(|_| serves));
    sites
}
