"""Real projects in the compiled languages, from the registries that this machine is set up for."""

from __future__ import annotations

import json
import shutil
import tarfile
import zipfile
from pathlib import Path

from common import fetched, run


def debian_source(name: str) -> Path:
    """The upstream source of a Debian package. apt gets a state of its own, so root is not needed."""

    def options(state: Path) -> list[str]:
        settings = [f"Dir::Etc::SourceList={state}/sources.list", f"Dir::State::Lists={state}/lists"]
        return [
            word
            for it in [*settings, f"Dir::Cache={state}", f"Dir::Etc::SourceParts={state}/lists/partial"]
            for word in ("-o", it)
        ]

    def update(state: Path) -> None:
        listed = [
            "apt-get",
            "indextargets",
            "--no-release-info",
            "--format",
            "$(REPO_URI) $(RELEASE) $(COMPONENT)",
        ]
        main = next(line for line in run(listed).splitlines() if line.split()[0].endswith("/debian/"))
        (state / "sources.list").write_text(f"deb-src {main}\n")
        (state / "lists/partial").mkdir(parents=True)
        run(["apt-get", *options(state), "update"])

    def download(folder: Path) -> None:
        run(
            ["apt-get", *options(fetched("apt-state", [], update)), "source", "--download-only", name],
            cwd=folder,
        )
        with tarfile.open(next(it for it in folder.glob("*.orig.tar.*") if it.suffix != ".asc")) as archive:
            archive.extractall(folder / "source", filter="data")

    source = fetched(f"debian-{name}", [name], download) / "source"
    tops = list(source.iterdir())
    return tops[0] if len(tops) == 1 else source


def maven_jar(coordinates: str, classifier: str = "") -> Path:
    """An unpacked jar: the classes of `group:artifact:version`, or with "sources" their source."""

    def download(folder: Path) -> None:
        artifact = f"{coordinates}:jar:{classifier}" if classifier else coordinates
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy"
        run(
            ["mvn", "--quiet", "--batch-mode", goal, f"-Dartifact={artifact}", f"-DoutputDirectory={folder}"],
            cwd=folder,
        )
        with zipfile.ZipFile(next(folder.glob("*.jar"))) as jar:
            jar.extractall(folder / "unpacked")

    return fetched(f"maven-{coordinates.split(':')[1]}", [coordinates, classifier], download) / "unpacked"


def maven_class_path(name: str, artifacts: list[str]) -> str:
    """A class path of each `group:artifact:version` and of what it depends on."""

    def download(folder: Path) -> None:
        named = "<groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>"
        listed = "".join(f"<dependency>{named.format(*it.split(':'))}</dependency>" for it in artifacts)
        (folder / "pom.xml").write_text(
            f"<project><modelVersion>4.0.0</modelVersion>{named.format('bench', name, 1)}"
            f"<dependencies>{listed}</dependencies></project>"
        )
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
        run(["mvn", "--quiet", "--batch-mode", goal, f"-DoutputDirectory={folder}/jars"], cwd=folder)

    return f"{fetched(f'jars-{name}', artifacts, download)}/jars/*"


def go_module(module: str, version: str) -> Path:
    """A writable copy of a Go module."""

    def download(folder: Path) -> None:
        found = json.loads(run(["go", "mod", "download", "-json", f"{module}@{version}"], cwd=folder))
        shutil.copytree(found["Dir"], folder / "module", copy_function=shutil.copyfile)
        for path in [folder / "module", *(folder / "module").rglob("*/")]:
            path.chmod(0o755)

    return fetched(f"go-{module.rsplit('/', 1)[-1]}", [module, version], download) / "module"


def crate(name: str, version: str) -> Path:
    """A crate's published source."""

    def download(folder: Path) -> None:
        manifest = '[package]\nname = "fetch"\nedition = "2021"\n[lib]\npath = "lib.rs"\n'
        manifest += f'[dependencies]\n{name} = "={version}"\n'
        (folder / "Cargo.toml").write_text(manifest)
        (folder / "lib.rs").touch()
        packages = json.loads(run(["cargo", "metadata", "--format-version", "1"], cwd=folder))["packages"]
        source = next(Path(it["manifest_path"]).parent for it in packages if it["name"] == name)
        shutil.copytree(source, folder / name)

    return fetched(f"crate-{name}", [name, version], download) / name
