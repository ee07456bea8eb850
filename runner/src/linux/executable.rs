//! What a binary is: where it panics, and whether tracing would change it.

use std::ffi::OsStr;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use memchr::memmem;
use object::{Object, ObjectSection};

use super::sites::{GOOGLE_TEST, RUST_PANICKING, Sites};
use crate::death::Make;

const SANITIZERS: [&str; 4] = ["__asan_init", "__lsan_init", "__tsan_init", "__msan_init"];
const BEAM_COMMANDS: [&str; 4] = ["elixir", "mix", "iex", "erl"];

#[derive(Default, Clone)]
pub struct Executable {
    pub make: Make,
    pub sites: Sites,
    pub untraceable_because: Option<&'static str>,
    /// Tracing cannot learn the words of its failure.
    pub tells_only_by_stderr: bool,
    pub is_beam: bool,
}

impl Executable {
    pub fn of_command(command: &OsStr) -> Self {
        let path = if command.as_encoded_bytes().contains(&b'/') {
            Some(PathBuf::from(command))
        } else {
            which::which(command).ok()
        };
        let name = Path::new(command).file_name().and_then(OsStr::to_str).unwrap_or_default();
        let mut found = path.map(|path| Self::read(&path, name)).unwrap_or_default();
        found.is_beam = BEAM_COMMANDS.contains(&name);
        found.tells_only_by_stderr |= found.is_beam || name == "dart";
        found
    }

    pub fn read(path: &Path, name: &str) -> Self {
        let inspected = gb_core::guarded(|| Self::inspect(&crate::debug::map(path)?, name));
        inspected.unwrap_or(Self { make: Make::Other, ..Self::default() })
    }

    fn inspect(bytes: &[u8], name: &str) -> Option<Self> {
        let file = object::File::parse(bytes).ok()?;
        let section =
            |name| file.section_by_name(name).and_then(|section| section.data().ok()).unwrap_or_default();
        let (imports, names) = (section(".dynstr"), section(".strtab"));
        let holds = |table, text: &str| memmem::find(table, text.as_bytes()).is_some();
        let make = match () {
            _ if name.starts_with("python") => Make::Python,
            _ if !section(".go.buildinfo").is_empty() => Make::Go,
            _ if holds(section(".comment"), "rustc version")
                || (names.len() < 1 << 20 && holds(names, RUST_PANICKING)) =>
            {
                Make::Rust
            }
            _ => Make::Other,
        };
        let has_sites = matches!(make, Make::Go | Make::Rust)
            || (holds(imports, "libstdc++") && holds(names, GOOGLE_TEST));
        let sites = if has_sites { Sites::of(&file, make) } else { Sites::default() };
        let is_sanitized = SANITIZERS.iter().any(|it| holds(imports, it))
            || holds(imports, "libubsan")
            || holds(imports, "liblsan")
            || (make != Make::Go && names.len() < 4 << 20 && holds(names, "__sanitizer_print_stack_trace"));
        let untraceable_because = match () {
            _ if !file.is_64() => Some("it is a 32-bit program"),
            _ if is_sanitized => Some("a sanitizer would fail under a tracer"),
            _ if holds(imports, "\0ptrace\0") || ["dlv", "valgrind", "rr"].contains(&name) => {
                Some("it is a debugger, or uses ptrace itself")
            }
            _ => None,
        };
        let is_stripped = matches!(make, Make::Go | Make::Rust) && sites.places.is_empty();
        let may_terminate = holds(imports, "libstdc++")
            && !section(".debug_info").is_empty()
            && !["node", "java"].contains(&name);
        Some(Self {
            make,
            untraceable_because,
            tells_only_by_stderr: is_sanitized || is_stripped || may_terminate || sites.may_log_fatally,
            sites,
            is_beam: false,
        })
    }
}

/// Whether the kernel would have given a process that has just loaded its program more rights, but for us.
pub fn lost_privileges(pid: libc::pid_t) -> bool {
    let link = format!("/proc/{pid}/exe\0");
    let Ok(file) = std::fs::metadata(link.trim_end_matches('\0')) else { return false };
    // SAFETY: both names are C strings, and a size of zero asks only whether the attribute exists.
    let has_capabilities = unsafe {
        libc::getxattr(link.as_ptr().cast(), c"security.capability".as_ptr(), std::ptr::null_mut(), 0)
    } > 0;
    let effective =
        |key| super::ptrace::status(pid, key).and_then(|ids| ids.split('\t').nth(1)?.parse::<u32>().ok());
    (file.mode() & libc::S_ISUID != 0 && effective("Uid") != Some(file.uid()))
        || (file.mode() & libc::S_ISGID != 0 && effective("Gid") != Some(file.gid()))
        || (has_capabilities && effective("Uid") != Some(0))
}
