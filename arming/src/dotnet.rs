//! The .NET hook is an assembly, so it is compiled where there is an SDK.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::find_program;

pub(crate) const ASSEMBLY: &str = "dotnet/GalaxyBrainHook.dll";

struct Sdk {
    host: PathBuf,
    compiler: PathBuf,
    core_library: PathBuf,
}

/// Tried once for each version of gb, since it takes a second or two.
pub(crate) fn compile_hook(hooks: &Path) -> Option<()> {
    let (assembly, tried) = (hooks.join(ASSEMBLY), hooks.join("dotnet/compiler.log"));
    let sdk = (!assembly.exists() && !tried.exists()).then(Sdk::find)??;
    // The assembly takes its name from its file's.
    let staging = tempfile::tempdir_in(assembly.parent()?).ok()?;
    let built = staging.path().join(assembly.file_name()?);
    let log = sdk.compile(&hooks.join("dotnet/StartupHook.cs"), "library", &built)?;
    fs::rename(built, assembly).or_else(|_| fs::write(tried, log)).ok()
}

/// Compiles a program that needs only the core library, and returns the command that runs it.
pub fn compile_program(source: &Path) -> Option<Vec<OsString>> {
    let (sdk, built) = (Sdk::find()?, source.with_extension("dll"));
    sdk.compile(source, "exe", &built)?;
    let version = sdk.core_library.parent()?.file_name()?.to_str()?;
    let settings = serde_json::json!({"runtimeOptions": {
        "framework": {"name": "Microsoft.NETCore.App", "version": version},
        "configProperties": {"System.Globalization.Invariant": true},
    }});
    fs::write(source.with_extension("runtimeconfig.json"), settings.to_string()).ok()?;
    Some(vec![sdk.host.into(), built.into()])
}

impl Sdk {
    fn find() -> Option<Self> {
        let named = std::env::var_os("DOTNET_ROOT").map(|root| PathBuf::from(root).join("dotnet"));
        named
            .into_iter()
            .chain(find_program(&["dotnet"]))
            .filter_map(|host| host.canonicalize().ok())
            .find_map(|host| {
                let compiler = oldest(&host.with_file_name("sdk"), "Roslyn/bincore/csc.dll")?;
                let core_library = oldest(
                    &host.with_file_name("shared").join("Microsoft.NETCore.App"),
                    "System.Private.CoreLib.dll",
                )?;
                Some(Self { host, compiler, core_library })
            })
    }

    /// Returns what the compiler said.
    fn compile(&self, source: &Path, target: &str, built: &Path) -> Option<Vec<u8>> {
        let mut command = Command::new(&self.host);
        command.arg(&self.compiler).args([
            "-nologo", "-noconfig", "-nostdlib", "-unsafe", "-nullable", "-warnaserror", "-debug:embedded",
        ]);
        command
            .arg(format!("-reference:\"{}\"", self.core_library.display()))
            .arg(format!("-out:\"{}\"", built.display()));
        command.arg(format!("-target:{target}")).arg(source).env_remove("DOTNET_STARTUP_HOOKS");
        Some(
            command
                .env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1")
                .stdin(Stdio::null())
                .output()
                .ok()?
                .stdout,
        )
    }
}

/// `file` in the lowest version of 8 or later, whose build the later ones can load.
fn oldest(versions: &Path, file: &str) -> Option<PathBuf> {
    let numbered = fs::read_dir(versions).ok()?.flatten().filter_map(|version| {
        let major: u32 = version.file_name().to_str()?.split('.').next()?.parse().ok()?;
        Some((major, version.path().join(file))).filter(|(major, path)| *major >= 8 && path.exists())
    });
    numbered.min().map(|(_, path)| path)
}
