//! The runtimes that give frames and no locals: C#, Dart and Elixir.

use crate::runtimes::{Observed, dotnet_root, old_versions, own_frame, versions};
use crate::support::{Run, Sandbox};

fn place(failure: &serde_json::Value) -> (&str, u64) {
    (own_frame(failure)["function"].as_str().unwrap(), own_frame(failure)["line"].as_u64().unwrap())
}

#[test]
fn csharp() {
    let program = r#"using System; using System.Threading.Tasks;
static void Fail() => throw new InvalidOperationException("too many");
switch (args[0]) {
    case "inner": try { Fail(); } catch (Exception error) { throw new ArgumentException("wrapped", error); } break;
    case "aggregate": Task.WaitAll(Task.Run(Fail), Task.Run(Fail)); break;
    case "handled": try { Fail(); } catch (Exception) { return 3; } break;
    case "large": for (int n = 0; n < 30; n++) try { Hold(new byte[10_000_000]); } catch (Exception) { } return GC.GetTotalMemory(true) < 25_000_000 ? 0 : 1;
    default: Forget(); for (int n = 0; n < 10; n++) { System.Threading.Thread.Sleep(20); GC.Collect(); GC.WaitForPendingFinalizers(); } break;
}
return 0;
static void Hold(byte[] buffer) => Task.Run(() => { buffer[0]++; Fail(); }).Wait();
static void Forget() => ((IAsyncResult)Task.Run(Fail)).AsyncWaitHandle.WaitOne();"#;
    let project = r#"<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType><TargetFramework>net8.0</TargetFramework>
        <UseAppHost>false</UseAppHost><InvariantGlobalization>true</InvariantGlobalization></PropertyGroup></Project>"#;
    let offline = "<configuration><packageSources><clear/></packageSources></configuration>";
    let sandbox =
        Sandbox::with(&[("Program.cs", program), ("app.csproj", project), ("nuget.config", offline)]);
    let dotnet = dotnet_root().join("dotnet");
    let quiet = [
        "DOTNET_CLI_TELEMETRY_OPTOUT",
        "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE",
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT",
    ]
    .map(|name| (name, "1"));
    let built = Run::of(
        sandbox
            .command(&dotnet)
            .args(["build", "--disable-build-servers", "-p:NuGetAudit=false", "-o", "out"])
            .envs(quiet),
    );
    assert_eq!(built.code, Some(0), "{built:#?}");
    let run = |case| crate::both(&sandbox, &[dotnet.to_str().unwrap(), "out/app.dll", case]);

    let inner = run("inner");
    assert_eq!((inner.message(), place(&inner.only()["exception"]["chain"][0]).1), ("wrapped", 2));
    assert!(sandbox.gb(&["last"]).stdout.contains("only to a debugger"));
    assert_eq!(run("aggregate").only()["exception"]["members"][1]["message"], "too many");
    assert_eq!(run("unobserved").only()["source"], "task");
    run("handled").none();
    assert_eq!(run("large").run.code, Some(0));
    let (seen, log) = crate::logged(&sandbox, &dotnet, &["out/app.dll", "inner"]);
    assert!(log.contains("dotnet: armed") && log.contains(seen.only()["id"].as_str().unwrap()), "{log}");
    // The hook is compiled for .NET 8, and an older program must still start.
    for old in old_versions("dotnet-runtime", "lib/dotnet/dotnet") {
        let older = sandbox.project.join("older");
        sandbox.write("older/Main.cs", "class Start { static int Main() { return 3; } }");
        let core = std::fs::read_dir(old.with_file_name("shared/Microsoft.NETCore.App")).unwrap();
        let core = core.flatten().next().unwrap().path().join("System.Private.CoreLib.dll");
        let sdk = std::fs::read_dir(dotnet_root().join("sdk")).unwrap().flatten().next().unwrap().path();
        let mut compile = sandbox.command(&dotnet);
        compile
            .arg(sdk.join("Roslyn/bincore/csc.dll"))
            .args(["-noconfig", "-nostdlib", "Main.cs"])
            .envs(quiet);
        compile.arg(format!("-reference:{}", core.display())).current_dir(&older);
        assert_eq!(Run::of(&mut compile).code, Some(0));
        let settings = r#"{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "6.0.0"},
            "configProperties": {"System.Globalization.Invariant": true}}}"#;
        sandbox.write("older/Main.runtimeconfig.json", settings);
        assert_eq!(crate::both(&sandbox, &[old.to_str().unwrap(), "older/Main.exe"]).run.code, Some(3));
    }
    // It aborts, and the runner sees that too.
    sandbox.observe(sandbox.runner().arg(&dotnet).args(["out/app.dll", "inner"])).only();
}

fn under_runner(program: &str, file: &str, source: &str) -> Observed {
    let sandbox = Sandbox::with(&[(file, source)]);
    sandbox.compare(sandbox.command(program).arg(file), sandbox.runner().args([program, file]))
}

#[test]
fn dart() {
    let dart = versions("dart-sdk", "bin/dart").remove(0);
    let run = |main: &str| {
        under_runner(
            dart.to_str().unwrap(),
            "main.dart",
            &format!("void fail() {{\n  throw StateError('too many');\n}}\nvoid main() async {{ {main} }}"),
        )
    };
    for main in ["fail();", "await Future.delayed(Duration.zero); fail();"] {
        let seen = run(main);
        assert_eq!((seen.message(), place(seen.only())), ("too many", ("fail", 2)));
        assert_eq!(own_frame(seen.only())["source"][1]["is_fail"], true);
    }
    run("try { fail(); } catch (error) { print(error); }").none();
}

#[test]
fn elixir() {
    let module = "defmodule Cart do\n  use GenServer\n  def fail, do: raise(ArgumentError, \"too many\")\n  def init(state), do: {:ok, state}\n  \
        def handle_cast(_, _), do: {:noreply, fail()}\nend\n";
    let seen = under_runner("elixir", "main.exs", &format!("{module}Cart.fail()"));
    assert_eq!((seen.message(), place(seen.only())), ("too many", ("Cart.fail/0", 3)));
    under_runner("elixir", "main.exs", &format!("{module}try do Cart.fail() rescue _ -> System.halt(1) end"))
        .none();

    // The log has times and process ids in it, so there is no comparison.
    for (crash, state) in [
        ("spawn(&Cart.fail/0)", None),
        ("{:ok, cart} = GenServer.start(Cart, %{id: 7}); GenServer.cast(cart, :pay)", Some("%{id: 7}")),
    ] {
        let sandbox =
            Sandbox::with(&[("main.exs", &format!("{module}{crash}\nProcess.sleep(500)\nLogger.flush()"))]);
        let seen = sandbox.observe(sandbox.runner().args(["elixir", "main.exs"]));
        assert_eq!(
            (seen.message(), seen.run.code, own_frame(seen.only())["locals"]["state"].as_str()),
            ("too many", Some(0), state)
        );
    }
}
