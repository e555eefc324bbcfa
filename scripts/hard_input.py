"""Runs linkproof on extreme input, each time within 4 GB and 8 seconds of processor time.

Words on the command line choose the cases that have them in their names.
"""

import os
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import LINKPROOF, expect, scratch, write

MEMORY_BYTES = 4 << 30
SECONDS = 8
AT_ONCE = 2
NOBODY = 65534
FAULT = "<a href=void>"
REFERENCE = ["--parser", "html5ever"]

Setup = Callable[[Path], object]
# What is tried, how, with which arguments, the exit status, and what the output must say.
Case = tuple[str, Setup, list[str], int, str]


def file(name: str, text: Callable[[], str]) -> Setup:
    return lambda site: write(site, {name: text()})


def page(text: Callable[[], str]) -> Setup:
    return file("index.html", lambda: text() + FAULT)


def script(code: Callable[[], str]) -> Setup:
    return lambda site: write(site, {"index.html": "<script src=a.js></script>", "a.js": code()})


def chain_of_modules(site: Path) -> None:
    write(site, {f"{number}.js": f"import './{number + 1}.js'" for number in range(5000)})
    write(site, {"index.html": "<script type=module src=0.js></script>"})


def numbered(template: str, count: int) -> str:
    return "".join(template.format(number) for number in range(count))


def doubling_links(site: Path) -> None:
    write(site, {f"{level}/a.html": "" for level in range(31)})
    for level in range(30):
        for name in "ab":
            (site / str(level) / name).symlink_to(f"../{level + 1}")


def cycles(site: Path) -> None:
    write(site, {"a/x.html": FAULT, "b/x.html": ""})
    for link, target in {"a/b": "../b", "b/a": "../a", "self": "self", "up": ".."}.items():
        (site / link).symlink_to(target)


def near_misses(site: Path) -> None:
    letters = random.Random(1)
    names = ["".join(letters.choices("abcdefghijklmnop", k=12)) for _ in range(30_000)]
    write(site, {f"{name}.png": "" for name in names})
    write(site, {"index.html": "".join(f"<img src={name[:6]}x{name[6:]}.png>" for name in names)})


def unreadable(path: str) -> Setup:
    def setup(site: Path) -> None:
        write(site, {"a/b.html": "", "index.html": "<a href=a/b.html#x>"})
        (site / path).chmod(0)

    return setup


def too_large(site: Path) -> None:
    os.truncate(site / "index.html", 1 << 30)


LARGE = page(
    lambda: numbered('<p id="p{0}">Some text, and <a href="#p{0}">a link</a>.\n', 1_700_000)
)
PROSE = page(
    lambda: numbered(f'<p id="p{{0}}">{"Some text. " * 42}<a href="#p{{0}}">on</a>\n', 200_000)
)
NESTED = page(lambda: "<div>" * 200_000)
ATTRIBUTES = page(lambda: f"<p{numbered(' a{}=1', 200_000)}>")
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(30))
BOMB = f'<!DOCTYPE x [<!ENTITY e0 "x">{ENTITIES}]><urlset><url><loc>/&e30;</loc></url></urlset>'
DISTINCT = page(lambda: numbered("<a href=page-{}.html>", 100_000))
NESTS = {
    "brackets": "[" * 100_000 + "]" * 100_000,
    "brackets with closers in strings": "[']'," * 100_000,
    "templates": "`${" * 100_000,
    "additions": "a" + "+a" * 100_000,
    "negations": "!" * 200_000 + "a",
    "properties": "a" + "?.b" * 100_000,
    "branches": "if (a) b; else " * 100_000 + "c",
}
# Each is just within the limit on depth, so the parser needs all the stack that it is given.
DEEPEST = ["[" * 8000 + "]" * 8000, "a=>" * 49_000 + "a", "new " * 99_000 + "a"]
LOST = ";import('./void.js')"

CASES: list[Case] = [
    ("a 100 MB page", LARGE, [], 1, "1,700,001 links"),
    ("100 MB of prose, html5ever", PROSE, REFERENCE, 1, "200,001 links"),
    ("a 1 GB page", too_large, [], 2, "larger than the limit"),
    ("5,000 unclosed fonts", page(lambda: numbered("<font size={}>x", 5000)), REFERENCE, 1, "1 error"),
    ("the same in paragraphs", page(lambda: numbered("<p><font size={}>x", 5000)), REFERENCE, 1, "1 error"),
    ("the same with ids", page(lambda: numbered("<font id={}>x", 5000)), REFERENCE, 1, "1 error"),
    ("both at once", page(lambda: numbered("<p><font id={}>x", 5000)), REFERENCE, 2, "more work"),
    ("200,000 links beside a table", page(lambda: "<table>" + "<a href=#></a>" * 200_000), REFERENCE, 2, "more work"),
    ("200,000 nested elements", NESTED, [], 1, "1 error"),
    ("200,000 nested elements, html5ever", NESTED, REFERENCE, 2, "nested deeper"),
    ("200,000 attributes", ATTRIBUTES, [], 1, "1 error"),
    ("200,000 attributes, html5ever", ATTRIBUTES, REFERENCE, 2, "attributes"),
    ("deeply nested CSS", file("a.css", lambda: "a{b:url(c);" * 200_000), [], 2, "nested deeper"),
    ("deeply nested JSON", file("a.webmanifest", lambda: "[" * 200_000), [], 2, "depth"),
    ("deeply nested XML", file("a.xhtml", lambda: "<a>" * 200_000 + "</a>" * 200_000), [], 0, "2 pages"),
    *((f"a script of nested {name}", script(code.strip), [], 0, "nested deeper") for name, code in NESTS.items()),
    *((f"a script at the limit, {code[:3]}…", script((code + LOST).strip), [], 1, "void.js") for code in DEEPEST),
    ("an inline script of nested brackets", page(lambda: f"<script>{'(' * 100_000}</script>"), [], 1, "nested deeper"),
    ("parentheses that could be parameters", script(lambda: "(a=" * 5000 + "a" + ")" * 5000), [], 0, "more work"),
    ("an 8 MB script of short statements", script(lambda: "a;" * 4_000_000 + LOST), [], 1, "void.js"),
    ("a 20 MB script", script(lambda: "a;" * 10_000_000), [], 0, "larger than the limit"),
    ("200,000 hints", script(lambda: numbered("f('img/{}.png');", 200_000) + LOST), [], 1, "1 error"),
    ("100,000 handlers that do not parse", page(lambda: numbered('''<p onclick="'{}">\n''', 100_000)), [], 1, "1 error"),
    ("a chain of 5,000 modules", chain_of_modules, [], 1, "5000.js"),
    ("deeply nested SVG", file("a.svg", lambda: "<svg>" + "<g>" * 200_000), [], 0, "1 page"),
    ("nested XML entities", file("sitemap.xml", lambda: BOMB), [], 2, "not expanded"),
    *(
        (f"100,000 findings on one line, {name}", DISTINCT, ["--format", name], 1, "void")
        for name in ("concise", "json", "gitlab", "junit", "html")
    ),
    *(
        (f"100,000 findings on one line, {name}", DISTINCT, ["--format", name], 1, "page-0")
        for name in ("text", "github", "sarif")
    ),
    ("200,000 fixes on one line", page(lambda: "<a href=Index.html>" * 200_000), ["--diff"], 1, "index.html>"),
    ("200,000 missing fragments", page(lambda: numbered("<a id=here-{0} href=#there-{0}>", 200_000)), [], 1, "200,001 errors"),
    ("a link of a million segments", page(lambda: f"<a href={'a/' * 1_000_000}>"), [], 1, "2 errors"),
    ("a link of a million slashes", page(lambda: f"<a href=.{'/' * 1_000_000}x>"), [], 1, "2 errors"),
    ("30,000 misses among 30,000 files", near_misses, [], 1, "did you mean"),
    ("random bytes", lambda site: (site / "x.html").write_bytes(random.Random(1).randbytes(20 << 20)), [], 0, "2 pages"),
    ("a FIFO", lambda site: os.mkfifo(site / "x.html"), [], 0, "1 page"),
    ("symbolic links in cycles", cycles, [], 1, "does not exist"),
    ("symbolic links that double", doubling_links, [], 2, "10,000 URLs"),
    ("an unreadable folder", unreadable("a"), [], 2, "Permission denied"),
    ("an unreadable file", unreadable("a/b.html"), [], 2, "Permission denied"),
    ("a full disk", page(str), ["--output", "/dev/full"], 2, "No space left"),
]  # fmt: skip


def try_case(program: str, case: Case) -> tuple[str, object, object]:
    """What was tried, what came of it, and what should have."""
    what, setup, arguments, exits, wanted = case
    # Processor time, so that a busy machine fails no case. The clock only catches a hang.
    caps = f'ulimit -v {MEMORY_BYTES >> 10}; ulimit -t {SECONDS}; exec "$@"'
    with scratch() as folder:
        folder.chmod(0o755)
        write(folder / "site", {"index.html": ""})
        setup(folder / "site")
        started = time.monotonic()
        done = subprocess.run(
            ["sh", "-c", caps, "sh", program, "site", *arguments],
            cwd=folder,
            capture_output=True,
            timeout=SECONDS * 10,
            user=NOBODY if os.geteuid() == 0 else None,
            check=False,
        )
        seconds = time.monotonic() - started
    said = done.stdout + done.stderr
    found = (done.returncode, wanted if wanted.encode() in said else said[-500:])
    return f"{what}: exit {exits} in {seconds:.1f} s", found, (exits, wanted)


def main() -> None:
    chosen = [case for case in CASES if all(word in case[0] for word in sys.argv[1:])]
    expect("there are cases to try", bool(chosen), True)
    with scratch() as tools, ThreadPoolExecutor(AT_ONCE) as pool:
        # Root can read anything, so the program runs as nobody, from where nobody can reach it.
        tools.chmod(0o755)
        program = str(shutil.copy(LINKPROOF, tools))
        for outcome in pool.map(lambda case: try_case(program, case), chosen):
            expect(*outcome)


if __name__ == "__main__":
    main()
