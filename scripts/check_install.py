"""Installs linkproof outside the checkout, and has it do its main job: check_install.py [ROUTE...]

The routes are npm, action, cargo-package, cargo-git, wheel and pre-commit. The default is all.
"""

import functools
import hashlib
import http.server
import json
import os
import platform
import shutil
import sys
import tarfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from harness import GIT, LINKPROOF, REPOSITORY, expect, run, scratch, snapshot_repository, write

FEATURES = {"with": [], "without": ["--no-default-features"]}
LINUX_TARGET = f"{platform.machine()}-unknown-linux-musl"
GUIDE = {"README.md": "[Care](guide.md#care)\n", "guide.md": "# Care\n"}


def build_cheaply(work: Path) -> None:
    """Has every route use the debug profile and the dependencies that the tests compiled."""
    os.environ["CARGO_TARGET_DIR"] = str(REPOSITORY / "target")
    os.environ["CARGO_INCREMENTAL"] = "0"
    # pre-commit and the Action call `cargo install` themselves, and it has no setting for this.
    shim = f'[ "$1" != install ] || set -- "$@" --debug\nexec "{shutil.which("cargo")}" "$@"\n'
    write(work, {"shim/cargo": f"#!/bin/sh\n{shim}"})
    (work / "shim/cargo").chmod(0o755)
    os.environ["PATH"] = f"{work / 'shim'}{os.pathsep}{os.environ['PATH']}"


def finds_the_demo_faults(route: str, *program: str | Path, cwd: Path) -> None:
    shutil.copytree(REPOSITORY / "fixtures/demo", cwd / "demo", dirs_exist_ok=True)
    said = run(*program, "demo", cwd=cwd, exits=1).stdout
    expect(f"{route}: checks a site", "error[case-mismatch]" in said, True)


def works(route: str, features: str, program: Path, work: Path) -> None:
    route = f"{route}, {features} the optional features"
    finds_the_demo_faults(route, program, cwd=work)
    # With no link on the page, nothing is contacted.
    write(work, {"blank/index.html": "<title>Blank</title>"})
    for flag in ("--external", "--browser"):
        done = run(program, "blank", flag, cwd=work, exits=0 if features == "with" else 2)
        expect(f"{route}: {flag}", "feature" in done.stderr, features == "without")


def cargo_install(route: str, origin: list[str], work: Path) -> None:
    for features, flags in FEATURES.items():
        run("cargo", "install", "--locked", *origin, *flags, "--root", features, cwd=work)
        works(route, features, work / features / "bin/linkproof", work)


def cargo_package(source: Path, work: Path) -> None:
    run("cargo", "package", "--locked", "--no-verify", "--target-dir", work / "out", cwd=source)
    with tarfile.open(next((work / "out/package").glob("*.crate"))) as crate:
        crate.extractall(work / "crate", filter="data")
    cargo_install("cargo package", ["--path", str(next((work / "crate").iterdir()))], work)


def cargo_git(source: Path, work: Path) -> None:
    cargo_install("cargo install --git", ["--git", source.as_uri(), "linkproof"], work)


def wheel(source: Path, work: Path) -> None:
    for features, flags in FEATURES.items():
        folder = work / features
        run("maturin", "build", "--strip", *flags, "--out", folder, cwd=source)
        built = next(folder.glob("*.whl"))
        run(sys.executable, "-m", "venv", "fresh", cwd=folder)
        run(folder / "fresh/bin/pip", "install", "--no-index", built, cwd=folder)
        works("wheel", features, folder / "fresh/bin/linkproof", work)
        hook = (
            "{id: linkproof, name: linkproof, entry: linkproof site --staged, language: python, "
            f"additional_dependencies: ['{built}'], pass_filenames: false, always_run: true}}"
        )
        hooked(f"{{repo: local, hooks: [{hook}]}}", folder / "project")
        blocks_a_deletion(f"a hook from the wheel {features} them", folder / "project", hooks=1)


def commit(project: Path, exits: int) -> str:
    env = {"PRE_COMMIT_HOME": str(project.parent / "pre-commit")}
    return run(*GIT, "commit", "-am", "change", cwd=project, env=env, exits=exits).stderr


def hooked(repo: str, project: Path) -> None:
    """Makes a repository with pre-commit's hooks, and a first commit that passes them."""
    site = {"site/index.html": "<img src=a.png>", "site/a.png": "picture"}
    write(project, site | GUIDE | {".pre-commit-config.yaml": f"repos: [{repo}]"})
    for step in (["git", "init"], ["pre-commit", "install"], ["git", "add", "."]):
        run(*step, cwd=project, env={"PRE_COMMIT_HOME": str(project.parent / "pre-commit")})
    commit(project, exits=0)


def blocks_a_deletion(route: str, project: Path, hooks: int) -> None:
    run("git", "rm", "site/a.png", cwd=project)
    blocking = commit(project, exits=1).count("error[missing-target]")
    expect(f"{route}: a commit that only deletes is blocked", blocking, hooks)
    run("git", "reset", "--hard", cwd=project)


def pre_commit(source: Path, work: Path) -> None:
    revision = run("git", "rev-parse", "HEAD", cwd=source).stdout.strip()
    of_site = "{id: linkproof, args: [site]}, {id: linkproof-built, args: [site]}"
    hooks = f"{of_site}, {{id: linkproof-markdown, args: [--exclude, site]}}"
    project = work / "project"
    hooked(f"{{repo: '{source}', rev: '{revision}', hooks: [{hooks}]}}", project)
    blocks_a_deletion("pre-commit", project, hooks=2)
    write(project, {"guide.md": "# Upkeep\n"})
    blocking = commit(project, exits=1).count("error[missing-fragment]")
    expect("pre-commit: a heading that another file links to cannot be reworded", blocking, 1)


def action(source: Path, work: Path) -> None:
    """Runs the Action's script against a release that is laid out in a folder."""
    release = work / "owner/linkproof/releases/download/v1"
    release.mkdir(parents=True)
    archive = release / f"linkproof-{LINUX_TARGET}.tar.gz"
    with tarfile.open(archive, "w:gz", compresslevel=1) as tar:
        tar.add(LINKPROOF, "linkproof")
    shutil.copytree(source / "fixtures/demo", work / "demo")
    write(work / "notes", GUIDE | {"guide.md": "# Upkeep\n"})
    env = {
        "RELEASES": (work / "owner/linkproof/releases").as_uri(),
        "VERSION": "v1",
        "GITHUB_ACTION_PATH": str(source),
        "GITHUB_ACTIONS": "true",
        "GITHUB_STEP_SUMMARY": os.devnull,
        "GITHUB_OUTPUT": str(work / "outputs"),
        "RUNNER_TEMP": str(work),
        "INPUT_PATH": "demo",
        "INPUT_ARGS": "--ignore $(false)\n--ignore *.svg",
    }
    digest = hashlib.sha256(archive.read_bytes()).hexdigest()
    of_notes = {"INPUT_MARKDOWN": "true", "INPUT_PATH": "notes"}
    for what, inputs, checksum, exits, wanted in [
        ("uses a release", {}, digest, 1, "ignore `$(false)` matches no link"),
        ("checks Markdown", of_notes, digest, 1, "::error file=notes/README.md"),
        (
            "can pass on errors",
            {"INPUT_FAIL": "false", "INPUT_OUTPUT": "r.md"},
            digest,
            0,
            "::error",
        ),
        ("refuses an unclear switch", {"INPUT_MARKDOWN": "docs"}, digest, 2, "true or false"),
        ("refuses a wrong checksum", {}, "0" * 64, 2, "checksum"),
        ("builds where there is no release", {"VERSION": "main"}, digest, 1, "::error file=demo/"),
    ]:
        write(release, {"SHA256SUMS": f"{checksum}  {archive.name}\n"})
        done = run("bash", source / "scripts/action.sh", cwd=work, env=env | inputs, exits=exits)
        said = done.stdout + done.stderr
        built = "building from source" in said
        expect(f"the Action {what}", (wanted in said, built), (True, "VERSION" in inputs))
    outputs = (work / "outputs").read_text(encoding="utf-8")
    expect("the Action has outputs", "exit-code=1\nreport=r.md\n" in outputs, True)


class QuietFiles(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def npm_registry(folder: Path) -> Iterator[str]:
    """Serves the folder's tarballs on loopback, and gives the address."""
    files = functools.partial(QuietFiles, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        address = f"http://127.0.0.1:{server.server_port}/"
        for tarball in list(folder.glob("*.tgz")):
            text = run("tar", "-xzOf", tarball, "package/package.json", cwd=folder).stdout
            manifest = json.loads(text) | {"dist": {"tarball": address + tarball.name}}
            name, version = manifest["name"], manifest["version"]
            listing = {
                "name": name,
                "dist-tags": {"latest": version},
                "versions": {version: manifest},
            }
            write(folder, {name: json.dumps(listing)})
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield address
        server.shutdown()


def npm(source: Path, work: Path) -> None:
    others = {"x86_64-apple-darwin/linkproof": "", "x86_64-pc-windows-msvc/linkproof.exe": ""}
    write(work / "binaries", others | {f"{LINUX_TARGET}/linkproof": ""})
    shutil.copyfile(LINKPROOF, work / "binaries" / LINUX_TARGET / "linkproof")
    run("node", source / "npm/pack.mjs", "binaries", "packed", cwd=work)
    settings = f"cache={work / 'cache'}\nnoproxy=127.0.0.1\naudit=false\nupdate-notifier=false\n"
    npx = ["npx", "--no-install", "linkproof"]
    with npm_registry(work / "packed") as registry:
        for name, flags in {"site": [], "bare": ["--omit=optional"]}.items():
            write(work / name, {"package.json": "{}", ".npmrc": settings})
            install = ["npm", "install", "--registry", registry, "--ignore-scripts", *flags]
            run(*install, "linkproof", cwd=work / name)
    installed = sorted(path.name.split("-")[:2] for path in work.glob("site/node_modules/link*"))
    expect("npm: one platform is installed", installed, [["linkproof"], ["linkproof", "linux"]])
    finds_the_demo_faults("npm", *npx, cwd=work / "site")
    said = run(*npx, cwd=work / "bare", exits=2).stderr
    expect("npm: a missing platform package is named", "linkproof-linux-" in said, True)


ROUTES: dict[str, Callable[[Path, Path], None]] = {
    "npm": npm,
    "action": action,
    "cargo-package": cargo_package,
    "cargo-git": cargo_git,
    "wheel": wheel,
    "pre-commit": pre_commit,
}


def main() -> None:
    with scratch() as folder:
        snapshot_repository(folder / "source")
        build_cheaply(folder)
        for name in sys.argv[1:] or ROUTES:
            start = time.monotonic()
            (folder / name).mkdir()
            ROUTES[name](folder / "source", folder / name)
            print(f"    {name} took {time.monotonic() - start:.0f} s", flush=True)


if __name__ == "__main__":
    main()
