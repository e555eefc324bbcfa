"""Installs linkproof outside the checkout, and has it do its main job: check_install.py [ROUTE...]

These fetch LINKPROOF from a release that is served on loopback: script, action, pre-commit, npm.
These compile: action-build, pre-commit-build, cargo-package, cargo-git, wheel. The default is all.
"""

import functools
import hashlib
import http.server
import json
import os
import platform
import re
import shutil
import sys
import tarfile
import threading
import time
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import yaml
from harness import GIT, LINKPROOF, REPOSITORY, expect, run, scratch, snapshot_repository, write

FEATURES = {"with": [], "without": ["--no-default-features"]}
LINUX_TARGET = f"{platform.machine()}-unknown-linux-musl"
CRATE = tomllib.loads((REPOSITORY / "Cargo.toml").read_text(encoding="utf-8"))["package"]
TAG = f"v{CRATE['version']}"
ARCHIVE = f"linkproof-{LINUX_TARGET}.tar.gz"
OTHER_PROGRAMS = [
    "aarch64-apple-darwin/linkproof",
    "x86_64-apple-darwin/linkproof",
    "aarch64-unknown-linux-musl/linkproof",
    "x86_64-unknown-linux-musl/linkproof",
    "x86_64-pc-windows-msvc/linkproof.exe",
]
GUIDE = {"README.md": "[Care](guide.md#care)\n", "guide.md": "# Care\n"}


def build_cheaply(work: Path) -> None:
    """Has every route use the debug profile and the dependencies that the tests compiled."""
    os.environ["CARGO_TARGET_DIR"] = str(REPOSITORY / "target")
    os.environ["CARGO_INCREMENTAL"] = "0"
    # The Action calls `cargo install` itself, and it has no setting for this.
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


class QuietFiles(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def served(folder: Path) -> Iterator[str]:
    """Serves the folder on loopback, and gives the address."""
    files = functools.partial(QuietFiles, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@dataclass
class Forge:
    """A server with the git repository and a release, laid out as on GitHub."""

    server: str
    release_folder: Path
    tagged_commit: str
    later_commit: str

    @property
    def repository(self) -> str:
        return f"{self.server}/owner/linkproof"

    @property
    def release(self) -> str:
        return f"{self.repository}/releases/download/{TAG}"

    @contextmanager
    def with_wrong_checksum(self) -> Iterator[None]:
        right = (self.release_folder / "SHA256SUMS").read_text()
        write(self.release_folder, {"SHA256SUMS": f"{'0' * 64}  {ARCHIVE}\n"})
        yield
        write(self.release_folder, {"SHA256SUMS": right})

    def recipe(self, pattern: str) -> str:
        """The commands in docs/ci.md that the pattern finds, with this server for GitHub."""
        (found,) = re.findall(pattern, (REPOSITORY / "docs/ci.md").read_text(), re.DOTALL)
        return str(found).replace("https://github.com/OWNER/linkproof", self.repository)


@contextmanager
def forge_with_release(source: Path, folder: Path) -> Iterator[Forge]:
    repository = folder / "owner/linkproof"
    run("git", "clone", "--bare", source, repository, cwd=source)
    run(*GIT, "tag", "--annotate", "--message", TAG, TAG, cwd=repository)
    tagged = run("git", "rev-parse", "HEAD", cwd=repository).stdout.strip()
    commit_tree = ["commit-tree", "-p", "HEAD", "-m", "later", "HEAD^{tree}"]
    later = run(*GIT, *commit_tree, cwd=repository).stdout.strip()
    for step in (["update-ref", "HEAD", later], ["repack", "-ad"], ["update-server-info"]):
        run("git", *step, cwd=repository)

    release = repository / "releases/download" / TAG
    release.mkdir(parents=True)
    with tarfile.open(release / ARCHIVE, "w:gz", compresslevel=1) as tar:
        tar.add(LINKPROOF, "linkproof")
    digest = hashlib.sha256((release / ARCHIVE).read_bytes()).hexdigest()
    write(release, {"SHA256SUMS": f"{digest}  {ARCHIVE}\n"})
    shutil.copy(source / "install/install.sh", release)
    with served(folder) as server:
        yield Forge(server, release, tagged, later)


@contextmanager
def timed(what: str) -> Iterator[None]:
    start = time.monotonic()
    cpu_at_start = sum(os.times()[:4])
    yield
    cpu = sum(os.times()[:4]) - cpu_at_start
    print(f"    {what} took {time.monotonic() - start:.1f} s ({cpu:.1f} s of CPU)", flush=True)


def script(forge: Forge, source: Path, work: Path) -> None:
    netlify = forge.recipe(r'command = """\n(RELEASE=.*?) &&\nhugo')
    with forge.with_wrong_checksum():
        said = run("sh", "-c", netlify, cwd=work, exits=2).stderr
    expect("the script refuses a wrong checksum", "checksum" in said, True)
    expect("and installs nothing", list(work.iterdir()), [])
    run("sh", source / "install/install.sh", f"{forge.release}-none", ".", cwd=work, exits=3)
    with timed("installing and checking the demo"):
        run("sh", "-c", netlify, cwd=work)
        finds_the_demo_faults("the script", work / ".tools/linkproof", cwd=work)

    binstall = CRATE["metadata"]["binstall"]["pkg-url"].replace(" ", "")
    url = binstall.format(repo=forge.repository, target=LINUX_TARGET, **CRATE)
    expect("cargo binstall is sent to the same archive", url, f"{forge.release}/{ARCHIVE}")


def commit(project: Path, exits: int) -> str:
    env = {"PRE_COMMIT_HOME": str(project.parent / "pre-commit")}
    return run(*GIT, "commit", "-am", "change", cwd=project, env=env, exits=exits).stderr


def hooked(repo: str, project: Path, exits: int = 0) -> str:
    """Makes a repository with pre-commit's hooks, and a first commit that has no broken link."""
    site = {"site/index.html": "<img src=a.png>", "site/a.png": "picture"}
    write(project, site | GUIDE | {".pre-commit-config.yaml": f"repos: [{repo}]"})
    for step in (["git", "init"], ["pre-commit", "install"], ["git", "add", "."]):
        run(*step, cwd=project, env={"PRE_COMMIT_HOME": str(project.parent / "pre-commit")})
    return commit(project, exits)


def blocks_a_deletion(route: str, project: Path, hooks: int) -> None:
    run("git", "rm", "site/a.png", cwd=project)
    blocking = commit(project, exits=1).count("error[missing-target]")
    expect(f"{route}: a commit that only deletes is blocked", blocking, hooks)
    run("git", "reset", "--hard", cwd=project)


def all_hooks(repository: str | Path, revision: str) -> str:
    of_site = "{id: linkproof, args: [site]}, {id: linkproof-built, args: [site]}"
    hooks = f"{of_site}, {{id: linkproof-markdown, args: [--exclude, site]}}"
    return f"{{repo: '{repository}', rev: '{revision}', hooks: [{hooks}]}}"


def hook_program(work: Path) -> Path:
    (program,) = work.glob("pre-commit/repo*/py_env*/bin/linkproof")
    return program


def pre_commit(forge: Forge, source: Path, work: Path) -> None:
    project = work / "tag/project"
    with timed("installing, a first commit and checking the demo"):
        hooked(all_hooks(forge.repository, TAG), project)
        finds_the_demo_faults("pre-commit", hook_program(work / "tag"), cwd=work)
    is_same = hook_program(work / "tag").read_bytes() == LINKPROOF.read_bytes()
    expect("pre-commit: the program is the release's", is_same, True)
    blocks_a_deletion("pre-commit", project, hooks=2)
    write(project, {"guide.md": "# Upkeep\n"})
    blocking = commit(project, exits=1).count("error[missing-fragment]")
    expect("pre-commit: a heading that another file links to cannot be reworded", blocking, 1)

    with forge.with_wrong_checksum():
        frozen = all_hooks(forge.repository, forge.tagged_commit)
        said = hooked(frozen, work / "frozen/project", exits=1)
    expect("pre-commit: a wrong checksum is refused", "does not have the checksum" in said, True)

    run("git", "clone", forge.repository, "later", cwd=work)
    ask = "import python_backend as it; print(it.get_requires_for_build_wheel())"
    needs = run(sys.executable, "-c", ask, cwd=work / "later/install").stdout
    expect("pre-commit: a commit after the release is to be compiled", "maturin" in needs, True)


def pre_commit_build(source: Path, work: Path) -> None:
    revision = run("git", "rev-parse", "HEAD", cwd=source).stdout.strip()
    with patch.dict(os.environ, MATURIN_PEP517_ARGS="--profile dev"):
        hooked(all_hooks(source, revision), work / "project")
    blocks_a_deletion("pre-commit, with no release", work / "project", hooks=2)


class ActionRunner:
    """Runs the steps of action.yml as GitHub does, with a folder for its cache."""

    def __init__(self, forge: Forge, source: Path, work: Path) -> None:
        self.forge = forge
        self.source = source
        self.work = work
        shutil.copytree(source / "fixtures/demo", work / "demo")
        write(work, {"rust-toolchain.toml": '[toolchain]\npath = "/no/such/toolchain"\n'})

    def run(self, ref: str, exits: int, **inputs: str) -> str:
        """Runs one job, and gives what it printed."""
        context = {f"inputs.{name}": value for name, value in inputs.items()}
        context["github.server_url"] = self.forge.server
        context["github.action_repository"] = "owner/linkproof"
        context["github.action_ref"] = ref
        shutil.rmtree(self.work / "temp", ignore_errors=True)
        said = ""
        status = 0
        for step in yaml.safe_load((self.source / "action.yml").read_text())["runs"]["steps"]:
            if status != 0 or "if" in step and not self.holds(step["if"], context):
                continue
            values = {
                name: re.sub(r"\$\{\{ (\S+) \}\}", lambda it: context.get(it[1], ""), text)
                for name, text in (step.get("env") or step["with"]).items()
            }
            write(self.work, {"temp/output": ""})
            if "uses" in step:
                self.use_cache(step["uses"], values["key"], Path(values["path"]))
            else:
                env = values | self.environment()
                done = run("bash", "-c", step["run"], cwd=self.work, env=env, exits=None)
                said += done.stdout + done.stderr
                status = done.returncode
            for line in (self.work / "temp/output").read_text().splitlines():
                name, _, value = line.partition("=")
                context[f"steps.{step['id']}.outputs.{name}"] = value
        if status != exits:
            sys.exit(f"the Action exited with {status}:\n{said}")
        return said

    @staticmethod
    def holds(condition: str, context: dict[str, str]) -> bool:
        terms = (term.partition(" != ") for term in condition.split(" && "))
        return all(context.get(name, "") != unwanted.strip("'") for name, _, unwanted in terms)

    def use_cache(self, action: str, key: str, path: Path) -> None:
        if action.startswith("actions/cache/save@"):
            shutil.copytree(path, self.work / "cache" / key)
        elif (self.work / "cache" / key).exists():
            shutil.copytree(self.work / "cache" / key, path)
            write(self.work, {"temp/output": "cache-hit=true\n"})

    def environment(self) -> dict[str, str]:
        return {
            "GITHUB_ACTION_PATH": str(self.source),
            "GITHUB_ACTIONS": "true",
            "GITHUB_OUTPUT": str(self.work / "temp/output"),
            "GITHUB_STEP_SUMMARY": os.devnull,
            "RUNNER_TEMP": str(self.work / "temp"),
        }


def action(forge: Forge, source: Path, work: Path) -> None:
    # This `cargo` shows when the Action builds, and where. `action-build` has the real one.
    cargo = f'echo "building in $PWD"; install -D "{LINKPROOF}" "$LINKPROOF_HOME/bin/linkproof"'
    write(work, {"tools/cargo": f"#!/bin/sh\n{cargo}\n", "notes/README.md": "[a](gone.md)\n"})
    (work / "tools/cargo").chmod(0o755)
    runner = ActionRunner(forge, source, work)
    with patch.dict(os.environ, PATH=f"{work / 'tools'}{os.pathsep}{os.environ['PATH']}"):
        for what, ref, builds in [
            ("uses a tag's release", TAG, False),
            ("uses the release of a tag's commit", forge.tagged_commit, False),
            ("builds a later commit, outside the checkout", forge.later_commit, True),
            ("takes the same sources from its cache", "main", False),
        ]:
            with timed("a job"):
                said = runner.run(ref, exits=1, path="demo")
            found = ("::error file=demo/" in said, f"building in {source}" in said)
            expect(f"the Action {what}", found, (True, builds))
        for what, inputs, exits, wanted in [
            ("expands nothing", {"path": "demo", "args": "--ignore $(false)\n-j 1"}, 1, "$(false)"),
            ("checks Markdown", {"markdown": "true", "path": "notes"}, 1, "file=notes/README.md"),
            ("refuses an unclear switch", {"markdown": "docs"}, 2, "true or false"),
        ]:
            expect(f"the Action {what}", wanted in runner.run(TAG, exits, **inputs), True)
        runner.run(TAG, exits=0, path="demo", fail="false", output="r.md")
        outputs = (work / "temp/output").read_text()
        expect(
            "the Action can pass on errors, and has outputs", outputs, "exit-code=1\nreport=r.md\n"
        )
        with forge.with_wrong_checksum():
            said = runner.run(TAG, exits=2, path="demo")
        expect("the Action refuses a wrong checksum", "::error::" + ARCHIVE in said, True)


def action_build(forge: Forge, source: Path, work: Path) -> None:
    said = ActionRunner(forge, source, work).run("main", exits=1, path="demo")
    expect("the Action builds where there is no release", "::error file=demo/" in said, True)


def list_as_npm_registry(folder: Path, address: str) -> None:
    """Adds what makes a served folder of tarballs a registry."""
    for tarball in list(folder.glob("*.tgz")):
        text = run("tar", "-xzOf", tarball, "package/package.json", cwd=folder).stdout
        manifest = json.loads(text) | {"dist": {"tarball": f"{address}/{tarball.name}"}}
        name = manifest["name"]
        version = manifest["version"]
        listing = {"name": name, "dist-tags": {"latest": version}, "versions": {version: manifest}}
        write(folder, {name: json.dumps(listing)})


def npm(forge: Forge, source: Path, work: Path) -> None:
    write(work / "binaries", dict.fromkeys(OTHER_PROGRAMS, ""))
    shutil.copyfile(LINKPROOF, work / "binaries" / LINUX_TARGET / "linkproof")
    run("node", source / "npm/pack.mjs", "binaries", forge.release_folder, cwd=work)
    settings = f"cache={work / 'cache'}\nnoproxy=127.0.0.1\naudit=false\nupdate-notifier=false\n"
    for name in ("recipe", "site", "bare"):
        write(work / name, {"package.json": "{}", ".npmrc": settings})
    npx = ["npx", "--no-install", "linkproof"]

    # This registry has no package yet.
    with patch.dict(os.environ, npm_config_registry=forge.release):
        with timed("the recipe and checking the demo"):
            run("bash", "-ec", forge.recipe(r"```sh\n(release=.*?)npx "), cwd=work / "recipe")
            finds_the_demo_faults("npm, from a release", *npx, cwd=work / "recipe")
        run("npm", "ci", "--os=darwin", "--cpu=arm64", cwd=work / "recipe")
        installed = sorted(path.name for path in work.glob("recipe/node_modules/link*"))
        expect("npm: `npm ci` works for a Mac", installed, ["linkproof", "linkproof-darwin-arm64"])

        list_as_npm_registry(forge.release_folder, forge.release)
        run("npm", "install", "--ignore-scripts", "linkproof", cwd=work / "site")
        run("npm", "install", "--omit=optional", "linkproof", cwd=work / "bare")
    platforms = [path.name.split("-")[1] for path in work.glob("site/node_modules/linkproof-*")]
    expect("npm: one platform is installed", platforms, ["linux"])
    finds_the_demo_faults("npm, from a registry", *npx, cwd=work / "site")
    said = run(*npx, cwd=work / "bare", exits=2).stderr
    expect("npm: a missing platform package is named", "linkproof-linux-" in said, True)


def main() -> None:
    os.environ["no_proxy"] = f"127.0.0.1,{os.environ.get('no_proxy', '')}"
    with scratch() as folder:
        source = folder / "source"
        snapshot_repository(source)
        build_cheaply(folder)
        with forge_with_release(source, folder / "forge") as forge:
            routes: dict[str, Callable[[Path, Path], None]] = {
                "script": functools.partial(script, forge),
                "action": functools.partial(action, forge),
                "pre-commit": functools.partial(pre_commit, forge),
                "npm": functools.partial(npm, forge),
                "action-build": functools.partial(action_build, forge),
                "pre-commit-build": pre_commit_build,
                "cargo-package": cargo_package,
                "cargo-git": cargo_git,
                "wheel": wheel,
            }
            for name in sys.argv[1:] or routes:
                (folder / name).mkdir()
                with timed(f"all of {name}"):
                    routes[name](source, folder / name)


if __name__ == "__main__":
    main()
