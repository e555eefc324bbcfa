"""Shows that a move loses nothing: not to a second move, not to a save, and not to a kill.

Each is tried 50 times at a random instant, half of them in a git repository. Needs Linux or macOS.
"""

import random
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from harness import LINKPROOF, expect, run, scratch, write

TRIES = 50
PAGES = [f"part{number % 4}/page{number}.html" for number in range(40)]
SAVED_TEXT = "<p>new words\n"
FINE = "fine: "

Files = dict[str, str]


def site(pear: str = "pear.png", plum: str = "plum.png") -> Files:
    """The site, with its two pictures under these names."""
    pages = {name: f'<h1>{name}</h1><img src="../{pear}"><img src="../{plum}">\n' for name in PAGES}
    return pages | {"index.html": "<p>home\n", pear: "a pear", plum: "a plum"}


def files_in(folder: Path) -> Files:
    paths = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in paths}


def start_move(folder: Path, old: str, new: str) -> subprocess.Popen[bytes]:
    command = [str(LINKPROOF), ".", "--move", old, new]
    return subprocess.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )


def wait_for_first_write(folder: Path, move: subprocess.Popen[bytes]) -> None:
    journals = [folder / ".linkproof-move.json", folder / ".git/linkproof-move.json"]
    while move.poll() is None and not any(journal.exists() for journal in journals):
        time.sleep(0.0002)


def time_of_writing() -> float:
    """How long a move takes here from its first write to its end, in seconds."""
    times = []
    for _ in range(3):
        with scratch() as folder:
            write(folder, site())
            move = start_move(folder, "pear.png", "nashi.png")
            wait_for_first_write(folder, move)
            started = time.monotonic()
            move.wait()
            times.append(time.monotonic() - started)
    return sorted(times)[1]


def two_moves(folder: Path, delay: float) -> str:
    first = start_move(folder, "pear.png", "nashi.png")
    time.sleep(delay)
    second = start_move(folder, "plum.png", "sloe.png")
    if [first.wait(), second.wait()] != [0, 0]:
        return "a move failed"
    is_whole = files_in(folder) == site("nashi.png", "sloe.png")
    return FINE + "both were made" if is_whole else "an edit was lost"


def save_during_move(folder: Path, delay: float, time_to_write: float = 0) -> str:
    move = start_move(folder, "pear.png", "nashi.png")
    wait_for_first_write(folder, move)
    time.sleep(delay)
    saved_page = random.choice(PAGES)
    with (folder / saved_page).open("a") as page:
        time.sleep(time_to_write)
        page.write(SAVED_TEXT)
    status = move.wait()
    expected = site("nashi.png") if status == 0 else site()
    expected[saved_page] += SAVED_TEXT
    if files_in(folder) != expected:
        return f"the save or an edit was lost, with status {status}"
    return FINE + ("moved, and the save kept" if status == 0 else "put back, and the save kept")


def slow_save_during_move(folder: Path, delay: float) -> str:
    """On a busy machine, a page can be replaced after an editor opens it and before it writes."""
    return save_during_move(folder, delay, time_to_write=0.1)


def kill_during_move(folder: Path, delay: float) -> str:
    move = start_move(folder, "pear.png", "nashi.png")
    wait_for_first_write(folder, move)
    time.sleep(delay)
    move.kill()
    move.wait()
    before, after, found = site(), site("nashi.png"), files_in(folder)
    has_journal_in_site = found.pop(".linkproof-move.json", None) is not None
    if has_journal_in_site and (folder / ".git").exists():
        return "the journal was left in the site"
    if any(text not in (before.get(name), after.get(name)) for name, text in found.items()):
        return "a stray or damaged file was left"
    if found == after and not has_journal_in_site:
        return FINE + "the move was done"
    is_half_done = found not in (before, after)
    if is_half_done and "--move" not in run(LINKPROOF, ".", cwd=folder, exits=1).stderr:
        return "a check did not name the move"
    run(LINKPROOF, ".", "--move", "pear.png", "nashi.png", cwd=folder)
    if files_in(folder) != after:
        return "the move could not be finished"
    return FINE + ("half done, then finished" if is_half_done else "run again")


def try_often(what: str, attempt: Callable[[Path, float], str], longest_delay: float) -> None:
    outcomes: Counter[str] = Counter()
    for number in range(TRIES):
        with scratch() as folder:
            write(folder, site())
            if number % 2:
                run("git", "init", "--quiet", cwd=folder)
            # Early instants are more likely, since a move ends with a wait for late saves.
            outcomes[attempt(folder, longest_delay * random.random() ** 2)] += 1
    print(f"{what}: {dict(outcomes)}")
    losses = [outcome for outcome in outcomes if not outcome.startswith(FINE)]
    expect(f"{what} loses nothing in {TRIES} tries", losses, [])


def main() -> None:
    writing = time_of_writing()
    try_often("a second move", two_moves, writing)
    try_often("a save during a move", save_during_move, writing)
    if sys.platform == "linux":
        try_often("a slow save during a move", slow_save_during_move, writing)
    try_often("a kill during a move", kill_during_move, writing)


if __name__ == "__main__":
    main()
