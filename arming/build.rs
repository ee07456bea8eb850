//! Builds the hook libraries, so that `carried.rs` can include them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const HOOKS: &[&str] = &["python"];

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
    for hook in HOOKS {
        cargo.arg(format!("--package=gb-hooks-{hook}"));
    }
    assert!(cargo.status().expect("cargo starts").success(), "the hooks did not build");

    let (prefix, suffix) = match variable("CARGO_CFG_TARGET_OS").as_str() {
        "windows" => ("", "dll"),
        "macos" => ("lib", "dylib"),
        _ => ("lib", "so"),
    };
    for hook in HOOKS {
        let built =
            target_folder.join(&target).join(folder).join(format!("{prefix}gb_hooks_{hook}.{suffix}"));
        fs::copy(built, out.join(hook)).expect("the hook was built");
        for input in ["src", "Cargo.toml"] {
            println!("cargo::rerun-if-changed=../hooks-{hook}/{input}");
        }
    }
    println!("cargo::rerun-if-changed=../core");
}
