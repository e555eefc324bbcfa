"""Installs linkproof outside the checkout by each route, and has it do its main job."""

import hashlib
import os
import platform
import shutil
import sys
import tarfile
from pathlib import Path

from harness import GIT, LINKPROOF, REPOSITORY, expect, run, scratch, snapshot_repository, write

# The routes are tested here, not the optimiser. Sharing a folder compiles the dependencies once.
BUILD = {
    "CARGO_TARGET_DIR": str(REPOSITORY / "target/install"),
    "CARGO_PROFILE_RELEASE_OPT_LEVEL": "0",
    "CARGO_PROFILE_RELEASE_LTO": "off",
}


def finds_the_demo_faults(route: str, program: Path, work: Path) -> None:
    said = run(program, "demo", cwd=work, exits=1).stdout
    expect(f"{route}: checks a site", "error[case-mismatch]" in said, True)


def cargo_package(source: Path, work: Path) -> None:
    run("cargo", "package", "--locked", "--no-verify", "--target-dir", work / "out", cwd=source)
    with tarfile.open(next((work / "out/package").glob("*.crate"))) as crate:
        crate.extractall(work / "crate", filter="data")
    package = next((work / "crate").iterdir())
    run("cargo", "install", "--locked", "--path", package, "--root", "a", cwd=work, env=BUILD)
    finds_the_demo_faults("cargo package", work / "a/bin/linkproof", work)


def cargo_git(source: Path, work: Path) -> None:
    install = ["cargo", "install", "--locked", "--git", source.as_uri(), "linkproof"]
    run(*install, "--root", "b", cwd=work, env=BUILD)
    finds_the_demo_faults("cargo install --git", work / "b/bin/linkproof", work)


def wheel(source: Path, work: Path) -> Path:
    run("maturin", "build", "--release", "--out", work / "wheels", cwd=source, env=BUILD)
    built = next((work / "wheels").glob("*.whl"))
    run(sys.executable, "-m", "venv", "fresh", cwd=work)
    run(work / "fresh/bin/pip", "install", "--no-index", built, cwd=work)
    finds_the_demo_faults("wheel", work / "fresh/bin/linkproof", work)
    return built


def pre_commit(route: str, repo: str, project: Path) -> None:
    env = BUILD | {"PRE_COMMIT_HOME": str(project.parent / "pre-commit")}
    page = {"site/index.html": "<img src=a.png>", "site/a.png": ""}
    write(project, page | {".pre-commit-config.yaml": f"repos: [{repo}]"})
    for step in (["git", "init"], ["pre-commit", "install"], ["git", "add", "."]):
        run(*step, cwd=project, env=env)
    run(*GIT, "commit", "-m", "good", cwd=project, env=env)
    run("git", "rm", "site/a.png", cwd=project)
    said = run(*GIT, "commit", "-m", "bad", cwd=project, env=env, exits=1).stderr
    blocking = said.count("error[missing-target]")
    expect(f"{route}: each hook blocks a commit that only deletes", blocking, repo.count("id:"))


def action(source: Path, work: Path) -> None:
    """Runs the Action's script against a release that is laid out in a folder."""
    release = work / "owner/linkproof/releases/download/v1"
    release.mkdir(parents=True)
    archive = release / f"linkproof-{platform.machine()}-unknown-linux-musl.tar.gz"
    with tarfile.open(archive, "w:gz") as tar:
        tar.add(LINKPROOF, "linkproof")
    env = BUILD | {
        "RELEASES": (work / "owner/linkproof/releases").as_uri(),
        "GITHUB_ACTION_PATH": str(source),
        "GITHUB_ACTIONS": "true",
        "GITHUB_STEP_SUMMARY": os.devnull,
        "RUNNER_TEMP": str(work),
        "INPUT_PATH": "demo",
        "INPUT_ARGS": "--ignore $(false)\n--ignore *.svg",
    }
    digest = hashlib.sha256(archive.read_bytes()).hexdigest()
    for what, version, checksum, exits, wanted in [
        ("uses a release", "v1", digest, 1, "ignore `$(false)` matches no link"),
        ("refuses a wrong checksum", "v1", "0" * 64, 2, "checksum"),
        ("builds where there is no release", "main", digest, 1, "::error file=demo/"),
    ]:
        write(release, {"SHA256SUMS": f"{checksum}  {archive.name}\n"})
        script = source / "scripts/action.sh"
        done = run("bash", script, cwd=work, env=env | {"VERSION": version}, exits=exits)
        said = done.stdout + done.stderr
        built = "building from source" in said
        expect(f"the Action {what}", (wanted in said, built), (True, version == "main"))


def main() -> None:
    with scratch() as work:
        source = work / "source"
        commit = snapshot_repository(source)
        shutil.copytree(source / "fixtures/demo", work / "demo")
        cargo_package(source, work)
        cargo_git(source, work)
        action(source, work)
        from_wheel = (
            "{id: linkproof, name: linkproof, entry: linkproof site --staged, language: python, "
            f"additional_dependencies: ['{wheel(source, work)}'], "
            "pass_filenames: false, always_run: true}"
        )
        pre_commit("pre-commit, wheel", f"{{repo: local, hooks: [{from_wheel}]}}", work / "c")
        hooks = "{id: linkproof, args: [site]}, {id: linkproof-built, args: [site]}"
        from_clone = f"{{repo: '{source}', rev: '{commit}', hooks: [{hooks}]}}"
        pre_commit("pre-commit, clone", from_clone, work / "d")


if __name__ == "__main__":
    main()
