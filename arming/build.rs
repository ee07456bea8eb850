//! Builds the hook libraries, so that `carried.rs` can include them.
//!
//! The nested cargo inherits the linker and the flags of the outer one, and with them its oldest glibc.

use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const HOOKS: [&str; 4] = ["python", "node", "jvm", "native"];
/// The Python hook is built once for each of these features. No one library loads in every CPython.
const PYTHON_ABIS: [&str; 3] = ["abi3", "cp314t", "abi3t"];
const EMPTY_ARCHIVE: &str = "!<arch>\n";

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("cargo sets {name}"))
}

fn main() {
    let out = PathBuf::from(variable("OUT_DIR"));
    let workspace = Path::new(&variable("CARGO_MANIFEST_DIR")).join("..");
    let (prefix, suffix, python_suffix) = match variable("CARGO_CFG_TARGET_OS").as_str() {
        "windows" => ("", "dll", "pyd"),
        "macos" => ("lib", "dylib", "so"),
        _ => ("lib", "so", "so"),
    };
    let package = out.join("_galaxy_brain");
    lay_out_for_the_wheel(&workspace, &package).expect("the Python hook is copied");

    let mut digest = DefaultHasher::new();
    let mut keep = |folder: &Path, hook: &str, place: PathBuf| {
        fs::copy(folder.join(format!("{prefix}gb_hooks_{hook}.{suffix}")), &place)
            .expect("the hook was built");
        add_to(&mut digest, &place);
    };
    let mut folder = PathBuf::new();
    for abi in PYTHON_ABIS {
        folder = build(&workspace, &out, abi);
        keep(&folder, "python", package.join(format!("native.{abi}.{python_suffix}")));
    }
    HOOKS[1..].iter().for_each(|hook| keep(&folder, hook, out.join(hook)));
    for hook in HOOKS {
        add_to(&mut digest, &workspace.join(format!("hooks-{hook}")));
        println!("cargo::rerun-if-changed=../hooks-{hook}");
    }
    for input in ["core", "Cargo.lock", "Cargo.toml"] {
        println!("cargo::rerun-if-changed=../{input}");
    }
    println!("cargo::rustc-env=GB_PYTHON_SUFFIX={python_suffix}");
    println!("cargo::rustc-env=GB_HOOKS_DIGEST={:08x}", digest.finish() as u32);
}

/// Returns the folder of the libraries. Every hook is named each time, so that what they share is built once.
fn build(workspace: &Path, out: &Path, python_abi: &str) -> PathBuf {
    let target = variable("TARGET");
    let (profile, folder) =
        if variable("PROFILE") == "release" { ("hook", "hook") } else { ("dev", "debug") };
    // Cargo holds the lock of its own folder while we run. One beside it serves `check` and `build` alike.
    let target_folder = out.ancestors().nth(3).unwrap_or(out).join("hooks");

    let mut cargo = Command::new(variable("CARGO"));
    cargo.current_dir(workspace).args(["build", "--profile", profile, "--target", &target]);
    cargo.arg("--target-dir").arg(&target_folder).env_remove("RUSTC_WORKSPACE_WRAPPER");
    cargo.arg("--locked").args(is_offline().then_some("--offline"));
    cargo.args(HOOKS.map(|hook| format!("--package=gb-hooks-{hook}")));
    cargo.arg("--no-default-features").arg(format!("--features=gb-hooks-python/{python_abi}"));
    if python_abi == "cp314t" {
        cargo.env("PYO3_CONFIG_FILE", workspace.join("hooks-python/cp314t.config"));
    }
    if target.contains("windows-gnu") {
        // napi's build asks for Node's library there, though the hook finds Node's functions when it is loaded.
        fs::write(target_folder.with_file_name("libnode.dll"), EMPTY_ARCHIVE).expect("the folder is ours");
        cargo.env("LIBNODE_PATH", target_folder.parent().unwrap_or(out));
    }
    if target.contains("musl") {
        // Rust links statically there unless told, and then makes no shared library.
        let outer = variable("CARGO_ENCODED_RUSTFLAGS");
        let flags = outer.split_terminator('\x1f').chain(["-Ctarget-feature=-crt-static"]);
        cargo.env("CARGO_ENCODED_RUSTFLAGS", Vec::from_iter(flags).join("\x1f"));
    }
    assert!(cargo.status().expect("cargo starts").success(), "the hooks did not build");
    target_folder.join(target).join(folder)
}

/// Cargo passes on `CARGO_NET_OFFLINE`, but tells a build script nothing of its own flags.
fn is_offline() -> bool {
    #[cfg(unix)]
    let outer = {
        let id = std::os::unix::process::parent_id().to_string();
        let by_ps =
            |_| Command::new("ps").args(["-o", "args=", "-p", &id]).output().map(|listed| listed.stdout);
        fs::read(format!("/proc/{id}/cmdline")).or_else(by_ps).unwrap_or_default()
    };
    #[cfg(not(unix))]
    let outer = Vec::new();
    String::from_utf8_lossy(&outer)
        .split(['\0', ' ', '\n'])
        .any(|word| matches!(word, "--offline" | "--frozen"))
}

/// `pyproject.toml` takes the Python hook from here.
fn lay_out_for_the_wheel(workspace: &Path, package: &Path) -> std::io::Result<()> {
    fs::create_dir_all(package)?;
    for source in fs::read_dir(workspace.join("hooks-python/_galaxy_brain"))?.flatten() {
        if source.path().extension().is_some_and(|extension| extension == "py") {
            fs::copy(source.path(), package.join(source.file_name()))?;
        }
    }
    Ok(())
}

/// Two builds of one version may differ, and must not share a folder once unpacked.
fn add_to(digest: &mut DefaultHasher, path: &Path) {
    let Ok(entries) = fs::read_dir(path) else { return digest.write(&fs::read(path).unwrap_or_default()) };
    let mut inside: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    inside.sort();
    inside.iter().for_each(|path| add_to(digest, path));
}
