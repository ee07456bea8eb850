"""Measures what the hooks of Ruby, PHP, Lua and .NET cost, against the unarmed run.

The start of Ruby, PHP and Lua is counted in instructions, and the rest in processor time.
"""

from __future__ import annotations

import os

from common import INSTALLED, WORK, Subject, exports, instructions, run, side_by_side, table

LOOPS = {
    "ruby": ("loop.rb", "300_000.times { begin; raise 'x'; rescue RuntimeError; end }"),
    "php": (
        "loop.php",
        "<?php for ($n = 0; $n < 2e6; $n++) try { throw new Exception('x'); } catch (Exception) {}",
    ),
    "lua5.4": ("loop.lua", "for n = 1, 1e6 do pcall(error, 'x') end"),
}
THREADS = "Array.new(3000) { Thread.new { sleep } }.each { |it| Thread.pass until it.stop? }"
CSHARP = "for (int n = 0; n < int.Parse(args[0]); n++) try { throw new System.Exception(); } catch {}"
PROJECT = """<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType>
<TargetFramework>net8.0</TargetFramework><UseAppHost>false</UseAppHost><NuGetAudit>false</NuGetAudit>
<InvariantGlobalization>true</InvariantGlobalization></PropertyGroup></Project>"""


def main() -> None:
    # `gb env` compiles the .NET hook with the SDK on PATH.
    os.environ["PATH"] += f"{os.pathsep}{INSTALLED / 'dotnet-sdk-8/lib/dotnet'}"
    os.environ |= {"DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
    armed = exports()

    def times(words: list[str], repetitions: int) -> tuple[float, float]:
        costs = side_by_side({"clean": Subject(words, WORK), "gb": Subject(words, WORK, armed)}, repetitions)
        return costs["clean"].cpu_ms, costs["gb"].cpu_ms

    rows = []
    for program, (file, loop) in LOOPS.items():
        (WORK / file).write_text(loop)
        (WORK / "empty").write_text("")
        clean, observed = (instructions([program, WORK / "empty"], env) for env in ({}, armed))
        before, after = times([program, file], 5)
        start = f"{observed / clean:.3f} times, +{(observed - clean) / 1e6:.2f} million instructions"
        rows.append([program, start, f"{after / before:.2f}"])

    project = WORK / "csharp"
    project.mkdir(exist_ok=True)
    (project / "Program.cs").write_text(CSHARP)
    (project / "app.csproj").write_text(PROJECT)
    (project / "nuget.config").write_text(
        "<configuration><packageSources><clear/></packageSources></configuration>"
    )
    run(["dotnet", "build", "--disable-build-servers", "-o", "out"], project)
    idle, busy = (
        times(["dotnet", "csharp/out/app.dll", "0"], 20),
        times(["dotnet", "csharp/out/app.dll", "30000"], 3),
    )
    rows.append(["dotnet", f"+{idle[1] - idle[0]:.0f} ms", f"{busy[1] / busy[0]:.2f}"])
    table("Armed over unarmed", ["Runtime", "Start", "A loop that throws and catches"], rows)
    before, after = times(["ruby", "-e", THREADS], 7)
    table(
        "Ruby starts 3,000 live threads", ["Processor time, armed over unarmed"], [[f"{after / before:.2f}"]]
    )


if __name__ == "__main__":
    main()
