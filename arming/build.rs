//! Builds the hook libraries, so that `carried.rs` can include them.

use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const HOOKS: &[&str] = &["python", "node", "jvm", "native"];
const EMPTY_ARCHIVE: &str = "!<arch>\n";

fn main() {
    let variable = |name| env::var(name).unwrap_or_else(|_| panic!("cargo sets {name}"));
    let out = PathBuf::from(variable("OUT_DIR"));
    let workspace = Path::new(&variable("CARGO_MANIFEST_DIR")).join("..");
    let target = variable("TARGET");
    let (profile, folder) =
        if variable("PROFILE") == "release" { ("hook", "hook") } else { ("dev", "debug") };
    // Cargo holds the lock of its own folder while we run. One beside it serves `check` and `build` alike.
    let target_folder = out.ancestors().nth(3).unwrap_or(&out).join("hooks");

    let mut cargo = Command::new(variable("CARGO"));
    cargo.current_dir(&workspace).args(["build", "--profile", profile, "--target", &target]);
    cargo.arg("--target-dir").arg(&target_folder).env_remove("RUSTC_WORKSPACE_WRAPPER");
    cargo.arg("--locked").args(is_offline().then_some("--offline"));
    if target.contains("windows-gnu") {
        // napi's build asks for Node's library there, though the hook finds Node's functions when it is loaded.
        fs::write(out.join("libnode.dll"), EMPTY_ARCHIVE).expect("the build's folder can be written");
        cargo.env("LIBNODE_PATH", &out);
    }
    for hook in HOOKS {
        cargo.arg(format!("--package=gb-hooks-{hook}"));
    }
    assert!(cargo.status().expect("cargo starts").success(), "the hooks did not build");

    let (prefix, suffix) = match variable("CARGO_CFG_TARGET_OS").as_str() {
        "windows" => ("", "dll"),
        "macos" => ("lib", "dylib"),
        _ => ("lib", "so"),
    };
    let mut digest = DefaultHasher::new();
    for hook in HOOKS {
        let built =
            target_folder.join(&target).join(folder).join(format!("{prefix}gb_hooks_{hook}.{suffix}"));
        fs::copy(&built, out.join(hook)).expect("the hook was built");
        add_to(&mut digest, &built);
        add_to(&mut digest, &workspace.join(format!("hooks-{hook}")));
        println!("cargo::rerun-if-changed=../hooks-{hook}");
    }
    lay_out_for_the_wheel(&workspace, &out, suffix == "dll").expect("the Python hook is copied");
    for input in ["core", "Cargo.lock", "Cargo.toml"] {
        println!("cargo::rerun-if-changed=../{input}");
    }
    println!("cargo::rustc-env=GB_HOOKS_DIGEST={:08x}", digest.finish() as u32);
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
fn lay_out_for_the_wheel(workspace: &Path, out: &Path, is_windows: bool) -> std::io::Result<()> {
    let package = out.join("_galaxy_brain");
    fs::create_dir_all(&package)?;
    for source in fs::read_dir(workspace.join("hooks-python/_galaxy_brain"))?.flatten() {
        if source.path().extension().is_some_and(|extension| extension == "py") {
            fs::copy(source.path(), package.join(source.file_name()))?;
        }
    }
    fs::copy(out.join("python"), package.join(if is_windows { "native.pyd" } else { "native.abi3.so" }))
        .map(drop)
}

/// Two builds of one version may differ, and must not share a folder once unpacked.
fn add_to(digest: &mut DefaultHasher, path: &Path) {
    let Ok(entries) = fs::read_dir(path) else { return digest.write(&fs::read(path).unwrap_or_default()) };
    let mut inside: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    inside.sort();
    inside.iter().for_each(|path| add_to(digest, path));
}
