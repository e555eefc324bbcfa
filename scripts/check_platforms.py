"""Tests for macOS and Windows, on Linux: check_platforms.py [PART...]

folding   runs the trials on an exFAT disk, which folds case. It needs root, to mount the disk.
macos     type-checks all code and tests for macOS.
msvc      type-checks them for Windows.
wine      builds for Windows, and runs the tests under Wine, with no network but loopback.

The default is all. Missing tools are installed with apt and micromamba. The exit status is 1 if
a part fails, and 2 if one cannot be run here.
"""

import os
import re
import resource
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from harness import REPOSITORY, run, scratch, write

WORK = REPOSITORY / "target/platforms"
RUST = WORK / "rust"
RUST_VERSION = "1.96.0"
MACOS = "aarch64-apple-darwin"
MSVC = "x86_64-pc-windows-msvc"
MINGW = "x86_64-pc-windows-gnu"
WINE = "/usr/lib/wine/wine64"
WINE_SERVER = "/usr/lib/wine/wineserver"

# Runs the command that follows in a network of its own, which has only loopback.
OFFLINE = ["unshare", "--net", "--map-root-user", "sh", "-c", 'ip link set lo up && "$@"', "sh"]

# A type-check links nothing, so a C compiler or an archiver only has to leave its output file.
EMPTY_OUTPUT_TOOL = """#!/bin/sh
while [ $# -gt 0 ]; do
  case $1 in
    -o) : >"$2" ;;
    -Fo?*) : >"${1#-Fo}" ;;
    -out:*) : >"${1#-out:}" ;;
  esac
  shift
done
"""

# Rust's standard library takes its random numbers from a function that Wine 8 lacks.
PROCESS_PRNG = """#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) {
  return SystemFunction036(data, (ULONG)size);
}
"""

# A part of a test's name, and why such tests are left out under Wine.
NOT_UNDER_WINE = {
    "invariants::": "these properties use no system call, and take minutes",
    "fix_property::": "Wine takes minutes to start the program so often",
    "an_updated_check_equals_a_fresh_one": "Wine takes minutes for its 2,400 checks",
}


class CannotRun(Exception):
    """The machine lacks something that a part needs."""


def prepare(*command: str | Path, env: Mapping[str, str] | None = None) -> str:
    """Runs a step of the set-up, and gives its output."""
    if not shutil.which(command[0]):
        raise CannotRun(f"there is no {command[0]}")
    done = run(*command, cwd=WORK, exits=None, env=env)
    if done.returncode != 0:
        raise CannotRun(f"{' '.join(map(str, command))}: {done.stderr.strip()}")
    return done.stdout.strip()


def install(*packages: str) -> None:
    if shutil.which("dpkg") and run("dpkg", "-s", *packages, cwd=WORK, exits=None).returncode == 0:
        return
    apt = ["apt-get"] if os.geteuid() == 0 else ["sudo", "apt-get"]
    prepare(*apt, "update", "-qq")
    prepare(*apt, "install", "-y", "-qq", "--no-install-recommends", *packages)


def cross_rust() -> dict[str, str]:
    """The environment for conda-forge's Rust, which leaves the contributor's own as it is."""
    if not (RUST / "bin/cargo").exists():
        names = ["rust", "rust-src", f"rust-std-{MACOS}", f"rust-std-{MSVC}"]
        packages = [f"{name}={RUST_VERSION}" for name in names]
        prepare("micromamba", "create", "-q", "-y", "-p", RUST, "-c", "conda-forge", *packages)
    return {
        "PATH": f"{RUST / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "CARGO_TARGET_DIR": str(WORK / "build"),
        "CARGO_INCREMENTAL": os.environ.get("CARGO_INCREMENTAL", "0"),
        "CARGO_PROFILE_DEV_DEBUG": "0",
    }


def cargo(
    *arguments: str, env: Mapping[str, str], wrapper: Sequence[str] = ()
) -> subprocess.CompletedProcess[str]:
    """Shows the compiler's messages as they come, and keeps the output of tests."""
    return subprocess.run(
        [*wrapper, "cargo", *arguments],
        cwd=REPOSITORY,
        env=os.environ | dict(env),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
        errors="replace",
        check=False,
    )


def print_results(output: str, excuses: Mapping[str, str], if_ignored: str) -> bool:
    """Names each test that was skipped or failed. Returns True if some passed and none failed.

    A test whose failure has a key of `excuses` in its text counts as skipped, for that reason.
    """
    results = re.findall(r"^test (.+?) +\.\.\. (ok|FAILED|ignored)[ ,(]*(.*?)\)?$", output, re.M)
    details = dict(
        re.findall(r"^---- (.+?)(?: stdout)? ----$((?s:.*?))^(?=---- |failures:)", output, re.M)
    )
    skipped = defaultdict(list)
    failed = []
    for name, result, reason in results:
        excuse = next((why for text, why in excuses.items() if text in details.get(name, "")), None)
        if result == "ignored":
            skipped[reason or if_ignored].append(name)
        elif result == "FAILED" and excuse:
            skipped[excuse].append(name)
        elif result == "FAILED":
            failed.append(name)
    for reason, names in skipped.items():
        print(f"skipped {len(names)}: {reason}", *names, sep="\n    ")
    for name in failed:
        print(f"FAILED {name}{details.get(name, ''):.3000}")
    passed = sum(result == "ok" for _, result, _ in results)
    print(f"{passed} passed, {len(failed)} failed, {sum(map(len, skipped.values()))} skipped")
    # A test program that crashes prints no result.
    started = len(re.findall(r"^running \d+ test", output, re.M))
    return passed > 0 and not failed and started == output.count("\ntest result: ")


@contextmanager
def folding_disk() -> Iterator[Path]:
    if os.geteuid() != 0:
        raise CannotRun("only root may mount a disk")
    install("exfat-fuse", "exfatprogs", "fuse3")
    with scratch() as folder, ExitStack() as undo:
        prepare("truncate", "-s", "1G", folder / "image")
        prepare("mkfs.exfat", folder / "image")
        device = prepare("losetup", "--find", "--show", folder / "image")
        undo.callback(prepare, "losetup", "--detach", device)
        (folder / "disk").mkdir()
        prepare("mount.exfat-fuse", device, folder / "disk")
        undo.callback(prepare, "umount", "--lazy", folder / "disk")
        yield folder / "disk"


def folding() -> bool:
    trials = ["test", "--quiet", "--locked", "--test", "trials"]
    with folding_disk() as disk:
        # The compiler must not keep its own temporary files on that disk.
        if cargo(*trials, "--no-run", env={}).returncode != 0:
            return False
        done = cargo(*trials, "--", "--format=pretty", env={"TMPDIR": str(disk)})
    return print_results(done.stdout, {}, "they need a tool besides git and bash")


def type_check(target: str) -> bool:
    write(WORK, {"empty-output": EMPTY_OUTPUT_TOOL})
    tool = WORK / "empty-output"
    tool.chmod(0o755)
    suffix = target.replace("-", "_")
    env = cross_rust() | {
        f"CC_{suffix}": str(tool),
        f"CXX_{suffix}": str(tool),
        f"AR_{suffix}": "ar" if target == MACOS else str(tool),
        "SDKROOT": "/",
    }
    print("skipped: linking and running, and the C code of dependencies, which need that system")
    check = ["check", "--quiet", "--locked", "--all-targets", "--target", target]
    return cargo(*check, env=env).returncode == 0


def wine_environment() -> dict[str, str]:
    install("wine", "wine64", "gcc-mingw-w64-x86-64-win32", "g++-mingw-w64-x86-64-win32")
    install("iproute2")
    # conda-forge has no standard library for MinGW, so it is built from source.
    env = cross_rust() | {"RUSTC_BOOTSTRAP": "1"}
    libraries = RUST / "lib/rustlib" / MINGW / "lib"
    libraries.mkdir(parents=True, exist_ok=True)
    for name in ("rsbegin", "rsend"):
        source = RUST / f"lib/rustlib/src/rust/library/rtstartup/{name}.rs"
        rustc = [str(RUST / "bin/rustc"), "--target", MINGW, "--emit=obj", "-O"]
        prepare(*rustc, "-o", libraries / f"{name}.o", source, env=env)
    write(WORK, {"dll/prng.c": PROCESS_PRNG})
    prepare("x86_64-w64-mingw32-gcc", "-shared", "-o", "dll/bcryptprimitives.dll", "dll/prng.c")
    return env | {
        "CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER": WINE,
        "WINEPREFIX": str(WORK / "wine"),
        "WINEPATH": f"Z:{WORK / 'dll'}",
        "WINEDEBUG": "-all",
        # Wine would offer to download .NET and a browser engine.
        "WINEDLLOVERRIDES": "mscoree=;mshtml=",
    }


def wine() -> bool:
    env = wine_environment()
    prepare(*OFFLINE, "true")
    print("skipped: the trials, which need bash")
    for name, reason in NOT_UNDER_WINE.items():
        print(f"skipped {name}: {reason}")
    tests = ["test", "--quiet", "--locked", "-Zbuild-std", "--target", MINGW, "--no-fail-fast"]
    tests += ["--lib", "--test", "cli", "--test", "sites"]
    if cargo(*tests, "--no-run", env=env).returncode != 0:
        return False
    skips = [f"--skip={name}" for name in NOT_UNDER_WINE]
    try:
        done = cargo(*tests, "--", "--format=pretty", *skips, env=env, wrapper=OFFLINE)
    finally:
        # This ends only the programs of our own WINEPREFIX.
        run(WINE_SERVER, "--kill", cwd=WORK, exits=None, env=env)
    print("The CPU time leaves out the programs that tests start, since Wine detaches them.")
    excuses = {
        "program not found": "there is no git for Windows here",
        "(os error 234)": "Wine 8 cannot resolve a path of over 260 characters",
    }
    unix_only = "they need symbolic links, or a name that Windows cannot hold"
    return print_results(done.stdout, excuses, unix_only)


PARTS: dict[str, Callable[[], bool]] = {
    "folding": folding,
    "macos": partial(type_check, MACOS),
    "msvc": partial(type_check, MSVC),
    "wine": wine,
}


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    names = sys.argv[1:] or list(PARTS)
    if not set(names) <= set(PARTS):
        sys.exit(__doc__)
    WORK.mkdir(parents=True, exist_ok=True)
    outcomes = {}
    for name in names:
        print(f"\n== {name}", flush=True)
        start = cpu_seconds()
        try:
            outcomes[name] = "passed" if PARTS[name]() else "FAILED"
        except CannotRun as cause:
            outcomes[name] = f"NOT RUN: {cause}"
        print(f"{name} took {cpu_seconds() - start:.0f} s of CPU time", flush=True)
    print()
    for name, outcome in outcomes.items():
        print(f"{name}: {outcome}")
    if set(outcomes.values()) != {"passed"}:
        sys.exit(1 if "FAILED" in outcomes.values() else 2)


if __name__ == "__main__":
    main()
