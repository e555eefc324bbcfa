"""Builds with profile-guided optimization: build_trained.py PROGRAM COMMAND...

COMMAND builds PROGRAM, and is run twice. The first program counts what it does on some sites, and
the second is compiled for those counts. Needs `llvm-profdata` of rustc's LLVM version, from
`rustup component add llvm-tools` or on the path.
"""

import shutil
import sys
from pathlib import Path

from harness import REPOSITORY, run

WORK = REPOSITORY / "target/training"
# The manual is small, and the compiler favours what runs most.
MARKDOWN_RUNS = 50
BROKEN_PAGE_IN = 10


def find_profdata() -> str:
    libraries = Path(run("rustc", "--print", "target-libdir", cwd=REPOSITORY).stdout.strip())
    name = "llvm-profdata"
    found = shutil.which(name, path=libraries.parent / "bin") or shutil.which(name)
    # Another version would fail only after the first build.
    major = run("rustc", "-vV", cwd=REPOSITORY).stdout.split("LLVM version: ")[1].split(".")[0]
    if found and f"version {major}." in run(found, "merge", "--version", cwd=REPOSITORY).stdout:
        return found
    sys.exit(f"{name} {major} is missing: run `rustup component add llvm-tools`")


def build(command: list[str], flag: str) -> None:
    # Unlike RUSTFLAGS, this one takes a path with spaces.
    run(*command, cwd=REPOSITORY, env={"CARGO_ENCODED_RUSTFLAGS": flag})


def own_api_docs() -> Path:
    flags = ["--lib", "--no-deps", "--document-private-items", "--no-default-features"]
    run("cargo", "doc", "--locked", *flags, "--target-dir", WORK, cwd=REPOSITORY)
    return WORK / "doc"


def train(program: Path, site: Path, counts: Path) -> None:
    def check(*arguments: str | Path) -> None:
        env = {"LLVM_PROFILE_FILE": str(counts / "%m.profraw")}
        done = run(program, *arguments, cwd=REPOSITORY, exits=None, env=env)
        if done.returncode not in (0, 1):
            sys.exit(f"The check of {arguments} was incomplete:\n{done.stderr}")

    for _ in range(MARKDOWN_RUNS):
        check("--markdown")
    check("fixtures/demo")
    check(site)
    check(site, "--parser", "html5ever")
    for page in sorted(site.rglob("*.html"))[::BROKEN_PAGE_IN]:
        page.rename(page.with_stem(page.stem.swapcase()))
    check(site)
    check(site, "--format", "json")


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    program, command, profdata = REPOSITORY / sys.argv[1], sys.argv[2:], find_profdata()
    shutil.rmtree(WORK, ignore_errors=True)
    site, counts, profile = own_api_docs(), WORK / "counts", WORK / "linkproof.profdata"
    # Build scripts count too, so theirs go to another folder.
    build(command, f"-Cprofile-generate={WORK / 'unused'}")
    train(program, site, counts)
    run(profdata, "merge", "--output", profile, counts, cwd=REPOSITORY)
    build(command, f"-Cprofile-use={profile}")


if __name__ == "__main__":
    main()
