//! The files of the hooks, as they are laid out once unpacked.

use std::fs;
use std::path::Path;

use crate::Error;

pub(crate) type Files = &'static [(&'static str, &'static [u8])];

macro_rules! source {
    ($path:literal) => {
        include_bytes!(concat!("../../", $path))
    };
}

macro_rules! built {
    ($($name:expr),+) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/", $($name),+))
    };
}

macro_rules! python_library {
    ($abi:literal) => {
        (
            concat!("native.", $abi, ".", env!("GB_PYTHON_SUFFIX")),
            built!("_galaxy_brain/native.", $abi, ".", env!("GB_PYTHON_SUFFIX")),
        )
    };
}

/// The package `_galaxy_brain`.
pub(crate) static PYTHON: Files = &[
    ("__init__.py", source!("hooks-python/_galaxy_brain/__init__.py")),
    ("debugging.py", source!("hooks-python/_galaxy_brain/debugging.py")),
    ("reporting.py", source!("hooks-python/_galaxy_brain/reporting.py")),
    ("watching.py", source!("hooks-python/_galaxy_brain/watching.py")),
    ("listening.py", source!("hooks-python/_galaxy_brain/listening.py")),
    ("adapters.py", source!("hooks-python/_galaxy_brain/adapters.py")),
    ("context.py", source!("hooks-python/_galaxy_brain/context.py")),
    ("logs.py", source!("hooks-python/_galaxy_brain/logs.py")),
    ("patching.py", source!("hooks-python/_galaxy_brain/patching.py")),
    ("responses.py", source!("hooks-python/_galaxy_brain/responses.py")),
    ("testing.py", source!("hooks-python/_galaxy_brain/testing.py")),
    ("workers.py", source!("hooks-python/_galaxy_brain/workers.py")),
    python_library!("abi3"),
    python_library!("cp314t"),
    python_library!("abi3t"),
];

/// What goes into the user's data folder, by subfolder.
pub(crate) static UNPACKED: &[(&str, Files)] = &[
    (
        "node",
        &[
            ("adapters.cjs", source!("hooks-node/preload/adapters.cjs")),
            ("addon.cjs", source!("hooks-node/preload/addon.cjs")),
            ("answers.cjs", source!("hooks-node/preload/answers.cjs")),
            ("arm.cjs", source!("hooks-node/preload/arm.cjs")),
            ("capture.cjs", source!("hooks-node/preload/capture.cjs")),
            ("echoes.cjs", source!("hooks-node/preload/echoes.cjs")),
            ("errors.cjs", source!("hooks-node/preload/errors.cjs")),
            ("express.cjs", source!("hooks-node/preload/express.cjs")),
            ("heading.cjs", source!("hooks-node/preload/heading.cjs")),
            ("hook.cjs", source!("hooks-node/preload/hook.cjs")),
            ("inspector.cjs", source!("hooks-node/preload/inspector.cjs")),
            ("lines.cjs", source!("hooks-node/preload/lines.cjs")),
            ("log.cjs", source!("hooks-node/preload/log.cjs")),
            ("loggers.cjs", source!("hooks-node/preload/loggers.cjs")),
            ("observer.cjs", source!("hooks-node/preload/observer.cjs")),
            ("pacing.cjs", source!("hooks-node/preload/pacing.cjs")),
            ("places.cjs", source!("hooks-node/preload/places.cjs")),
            ("printed.cjs", source!("hooks-node/preload/printed.cjs")),
            ("printing.cjs", source!("hooks-node/preload/printing.cjs")),
            ("renames.cjs", source!("hooks-node/preload/renames.cjs")),
            ("request.cjs", source!("hooks-node/preload/request.cjs")),
            ("runners.cjs", source!("hooks-node/preload/runners.cjs")),
            ("sessions.cjs", source!("hooks-node/preload/sessions.cjs")),
            ("snap.cjs", source!("hooks-node/preload/snap.cjs")),
            ("stack.cjs", source!("hooks-node/preload/stack.cjs")),
            ("throws.cjs", source!("hooks-node/preload/throws.cjs")),
            ("unanswered.cjs", source!("hooks-node/preload/unanswered.cjs")),
            ("values.cjs", source!("hooks-node/preload/values.cjs")),
            ("wrapping.cjs", source!("hooks-node/preload/wrapping.cjs")),
            ("native.node", built!("node")),
        ],
    ),
    ("", &[(crate::runtimes::JVM_AGENT, built!("jvm")), (crate::runtimes::NATIVE_LIBRARY, built!("native"))]),
    ("native", &[("galaxy_brain.h", source!("hooks-native/include/galaxy_brain.h"))]),
    ("python", &[("sitecustomize.py", source!("hooks-python/sitecustomize.py"))]),
    ("python/_galaxy_brain", PYTHON),
    (
        "ruby",
        &[
            ("galaxy_brain.rb", source!("hooks-native/shims/galaxy_brain.rb")),
            ("capture.rb", source!("hooks-native/shims/capture.rb")),
            ("signals.rb", source!("hooks-native/shims/signals.rb")),
            ("values.rb", source!("hooks-native/shims/values.rb")),
        ],
    ),
    ("php", &[("prepend.php", source!("hooks-native/shims/prepend.php"))]),
    (
        "lua",
        &[
            ("hook.lua", source!("hooks-native/shims/hook.lua")),
            ("capture.lua", source!("hooks-native/shims/capture.lua")),
        ],
    ),
    ("dotnet", &[("StartupHook.cs", source!("hooks-native/shims/StartupHook.cs"))]),
];

/// The library that is also PHP's extension.
pub fn native_library() -> &'static [u8] {
    let mut files = UNPACKED.iter().flat_map(|(_, files)| *files);
    files.find(|(name, _)| *name == crate::runtimes::NATIVE_LIBRARY).map_or(&[], |(_, content)| content)
}

pub(crate) fn write(files: Files, folder: &Path) -> Result<(), Error> {
    for (name, content) in files {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder)).map_err(Error::on("create", folder))?;
        fs::write(&path, content).map_err(Error::on("write", &path))?;
    }
    Ok(())
}

pub(crate) fn are_in(files: Files, folder: &Path) -> bool {
    files.iter().all(|(name, content)| fs::read(folder.join(name)).is_ok_and(|found| found == *content))
}
