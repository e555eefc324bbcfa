"""What the scripts share: the program under test, and ways to run things."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parent.parent
LINKPROOF = Path(os.environ.get("LINKPROOF", REPOSITORY / "target/release/linkproof")).resolve()
GIT = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]

# Inside GitHub Actions, the faults that these scripts plant would become annotations.
os.environ.pop("GITHUB_ACTIONS", None)


def run(
    *command: str | Path, cwd: Path, exits: int | None = 0, env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    """Stops the script unless the command exits as expected. `None` expects nothing."""
    done = subprocess.run(
        command,
        cwd=cwd,
        env=os.environ | dict(env or {}),
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if exits is not None and done.returncode != exits:
        sys.exit(f"{command} exited with {done.returncode}:\n{done.stdout[-3000:]}{done.stderr}")
    return done


def report(*arguments: str | Path, cwd: Path, exits: int | None = None) -> dict[str, Any]:
    done = run(LINKPROOF, *arguments, "--format", "json", cwd=cwd, exits=exits)
    return dict(json.loads(done.stdout))


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        sys.exit(f"FAILED {what}:\n  found  {found!r:.3000}\n  wanted {wanted!r:.3000}")
    print(f"ok  {what}", flush=True)


def write(folder: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder).resolve()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def snapshot_repository(copy: Path) -> str:
    """Makes a repository of the working tree's files, and returns its one commit."""
    listed = run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=REPOSITORY).stdout
    for name in filter(lambda name: (REPOSITORY / name).is_file(), listed.split("\0")):
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(REPOSITORY / name, copy / name)
    for step in (["init"], ["add", "."], ["commit", "-m", "snapshot"]):
        run(*GIT, *step, cwd=copy)
    return run("git", "rev-parse", "HEAD", cwd=copy).stdout.strip()
