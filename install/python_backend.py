"""What `pip install .` runs, and so how pre-commit installs the hooks.

In an unchanged git checkout of a release's tag, it fetches that release's program and verifies its
checksum. Anywhere else, or if the release has no program for this system, maturin compiles it.

`LINKPROOF_RELEASES` replaces the address `<origin>/releases`. If it is empty, nothing is fetched.
This file runs on Python 3.8, with the standard library alone.
"""

from __future__ import annotations

import base64
import hashlib
import importlib
import io
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import urllib.error
import urllib.request
import zipfile
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

REPOSITORY = Path(__file__).resolve().parent.parent
MATURIN = "maturin>=1.8,<2"
TIMEOUT_SECONDS = 60
TARGETS = {
    ("Linux", "x86_64"): "x86_64-unknown-linux-musl",
    ("Linux", "aarch64"): "aarch64-unknown-linux-musl",
    ("Darwin", "arm64"): "aarch64-apple-darwin",
    ("Darwin", "x86_64"): "x86_64-apple-darwin",
    ("Windows", "AMD64"): "x86_64-pc-windows-msvc",
}
# git sets these for a hook, and they would point at the user's repository.
HOOK_VARIABLES = {"GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_PREFIX"}


class ReleaseArchive(NamedTuple):
    url: str
    sha256: str


def git(*arguments: str) -> str | None:
    """The output, or None if git fails or is missing."""
    env = {name: value for name, value in os.environ.items() if name not in HOOK_VARIABLES}
    env["GIT_TERMINAL_PROMPT"] = "0"
    try:
        output = subprocess.check_output(
            ["git", *arguments], cwd=REPOSITORY, env=env, timeout=TIMEOUT_SECONDS
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return output.decode(errors="replace").strip()


def crate_version() -> str:
    manifest = (REPOSITORY / "Cargo.toml").read_text(encoding="utf-8")
    return str(re.findall(r'^version = "(.+)"', manifest, re.MULTILINE)[0])


def releases_address() -> str:
    """Empty if the checkout came from a folder, and not from a server."""
    if "LINKPROOF_RELEASES" in os.environ:
        return os.environ["LINKPROOF_RELEASES"].rstrip("/")
    origin = re.sub(r"(\.git)?/?$", "", git("config", "remote.origin.url") or "")
    origin = re.sub(r"^(?:ssh://)?git@([^:/]+)(?::\d+/|[:/])", r"https://\1/", origin)
    # A token in the address is git's, and must not reach a message.
    origin = re.sub(r"://[^/]*@", "://", origin)
    return f"{origin}/releases" if origin.startswith(("https://", "http://")) else ""


def is_checkout_of(tag: str) -> bool:
    if git("diff", "--quiet", "HEAD") is None:
        return False
    # pre-commit's clone has no tags. The line with `^{}` gives the commit of an annotated tag.
    tagged = git("ls-remote", "origin", f"refs/tags/{tag}", f"refs/tags/{tag}^{{}}") or ""
    return git("rev-parse", "HEAD") in tagged.split()


def download(url: str) -> bytes | None:
    """None if the server has no such file."""
    try:
        with urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as response:
            return bytes(response.read())
    except OSError as error:
        if isinstance(error, urllib.error.HTTPError) and error.code == 404:
            return None
        sys.exit(f"cannot download {url}: {error}; to compile instead, set LINKPROOF_RELEASES=''")


def find_archive(settings: object) -> ReleaseArchive | None:
    target = TARGETS.get((platform.system(), platform.machine()))
    has_build_options = settings or os.environ.get("MATURIN_PEP517_ARGS")
    if not target or has_build_options or not (REPOSITORY / ".git").exists():
        return None
    tag = f"v{crate_version()}"
    releases = releases_address()
    if not releases or not is_checkout_of(tag):
        return None
    release = f"{releases}/download/{tag}"
    archive = f"linkproof-{target}.tar.gz"
    for line in (download(f"{release}/SHA256SUMS") or b"").decode(errors="replace").splitlines():
        sha256, _, name = line.partition("  ")
        if name == archive:
            return ReleaseArchive(f"{release}/{archive}", sha256)
    return None


def fetch_program(archive: ReleaseArchive, name: str) -> bytes:
    content = download(archive.url)
    if content is None or hashlib.sha256(content).hexdigest() != archive.sha256:
        sys.exit(f"{archive.url} does not have the checksum that its release lists")
    with tarfile.open(fileobj=io.BytesIO(content)) as tar:
        program = tar.extractfile(name)
        if program is None:
            sys.exit(f"{archive.url} does not hold the program")
        return program.read()


def write_wheel(folder: Path, program_name: str, program: bytes) -> str:
    """The wheel is for this machine alone, so its tag names no platform. Returns its name."""
    version = crate_version()
    package = f"linkproof-{version}"
    metadata = f"Metadata-Version: 2.1\nName: linkproof\nVersion: {version}\n"
    about_wheel = "Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-any\n"
    files = {
        f"{package}.data/scripts/{program_name}": program,
        f"{package}.dist-info/METADATA": metadata.encode(),
        f"{package}.dist-info/WHEEL": about_wheel.encode(),
    }
    record_name = f"{package}.dist-info/RECORD"
    record = f"{record_name},,\n"
    for name, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        record += f"{name},sha256={digest},{len(content)}\n"
    files[record_name] = record.encode()

    wheel_name = f"{package}-py3-none-any.whl"
    with zipfile.ZipFile(folder / wheel_name, "w") as wheel:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if content is program else 0o100644) << 16
            wheel.writestr(entry, content)
    return wheel_name


def maturin() -> ModuleType:
    os.environ["MATURIN_NO_MISSING_BUILD_BACKEND_WARNING"] = "1"
    return importlib.import_module("maturin")


# The rest is the interface that pip calls, from PEP 517 and PEP 660.


def get_requires_for_build_wheel(config_settings: object = None) -> list[str]:
    if find_archive(config_settings):
        return []
    return get_requires_for_build_sdist()


def get_requires_for_build_sdist(config_settings: object = None) -> list[str]:
    # Where there is no Rust, maturin installs one for the build with this package.
    return [MATURIN] if shutil.which("cargo") else [MATURIN, "puccinialin"]


get_requires_for_build_editable = get_requires_for_build_sdist


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    archive = find_archive(config_settings)
    if not archive:
        print("No release has a program for this checkout and system; compiling it.", flush=True)
        return str(maturin().build_wheel(wheel_directory, config_settings))
    name = "linkproof.exe" if os.name == "nt" else "linkproof"
    return write_wheel(Path(wheel_directory), name, fetch_program(archive, name))


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    return str(maturin().build_sdist(sdist_directory, config_settings))


def build_editable(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    return str(maturin().build_editable(wheel_directory, config_settings))
