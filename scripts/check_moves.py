"""Makes moves in a copy of a real project, and judges each by the site that its generator builds.

    check_moves.py PROJECT --build 'mkdocs build -d "$OUT"' --sources docs --moves 10

PROJECT is a git checkout, which is not changed. The build command runs in the copy's root, and must
write the site to the folder `$OUT`. Each Markdown source gets a mark at its end, by which its page
is known at any address. A move is

- right, if the built site has no new broken link, loses no text, and each link whose label is
  unique on its page reaches the same page or picture as before;
- named, if something broke and the move reported a new error;
- unnamed, if something broke and the move reported none;
- a wrong edit, if a link reaches other content than it did;
- or refused.

Each move is then taken back, which must give the same bytes. The script fails on a wrong edit, an
unnamed break or other bytes, and if under 95% of the moves are right.
"""

import argparse
import hashlib
import json
import random
import re
import shutil
import sys
from collections import Counter
from dataclasses import dataclass, field
from html.parser import HTMLParser
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urljoin, urlsplit

from harness import GIT, LINKPROOF, report, run, scratch

MARK = re.compile(r"sourcemark\d+x")
PAGES = {".md", ".mdx", ".markdown"}
PICTURES = {".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp"}
ASSETS = PICTURES | {".css", ".pdf"}
# Generators give these names a meaning, so that moving one changes the site on purpose.
RESERVED = {"index", "readme", "summary", "404", "favicon"}
RESERVED_FOLDERS = {"public", "static", "assets", "theme", "layouts", "overrides", "src"}


@dataclass(frozen=True)
class Move:
    old: PurePosixPath
    new: PurePosixPath

    def overlaps(self, other: "Move") -> bool:
        pairs = ((a, b) for a in (self.old, self.new) for b in (other.old, other.new))
        return any(a.is_relative_to(b) or b.is_relative_to(a) for a, b in pairs)


@dataclass
class BuiltSite:
    """A page goes by its mark here, or by its path if it has none."""

    broken: Counter[tuple[str, str]] = field(default_factory=Counter)
    examples: dict[tuple[str, str], str] = field(default_factory=dict)
    marks: dict[str, set[str]] = field(default_factory=dict)
    # By a page and a link's label, the content that the link reaches.
    reached: dict[tuple[str, str], str] = field(default_factory=dict)


class LabelledLinks(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.links: list[tuple[str, str]] = []
        self.open_href: str | None = None
        self.label = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = dict(attrs)
        if tag == "a":
            self.open_href = values.get("href")
            self.label = ""
        elif tag == "img":
            self.links.append((f"picture {values.get('alt')}", values.get("src") or ""))

    def handle_data(self, data: str) -> None:
        self.label += data

    def handle_endtag(self, tag: str) -> None:
        if tag == "a" and self.open_href and self.label.strip():
            self.links.append((" ".join(self.label.split()), self.open_href))
        if tag == "a":
            self.open_href = None


class Project:
    def __init__(self, folder: Path, options: argparse.Namespace) -> None:
        self.root = folder / "project"
        self.output = folder / "output"
        self.options = options
        shutil.copytree(options.project, self.root, symlinks=True)
        for number, path in enumerate(self.sources()):
            if path.suffix in PAGES and path.stem.lower() != "summary":
                with (self.root / path).open("a", encoding="utf-8") as page:
                    page.write(f"\n\nsourcemark{number}x\n")
        self.git("add", "-A")
        self.git("commit", "-qm", "marks", "--no-verify")
        self.errors = self.errors_in(report("--markdown", cwd=self.root))

    def git(self, *arguments: str) -> str:
        return run(*GIT, *arguments, cwd=self.root).stdout

    def sources(self) -> list[PurePosixPath]:
        names = self.git("ls-files", "-z", "--", *self.options.sources).split("\0")
        return [PurePosixPath(it) for it in names if it and not (self.root / it).is_symlink()]

    @staticmethod
    def errors_in(result: dict[str, list[dict[str, str]]]) -> int:
        return sum(finding["severity"] == "error" for finding in result["findings"])

    def move_with_translations(self, old: PurePosixPath, new: PurePosixPath) -> int | str:
        """Repeats the move in each translation that has the file, as an author would."""
        outcome = self.move(old, new)
        original, *copies = map(PurePosixPath, self.options.translations or ["."])
        for copy in copies if old.is_relative_to(original) else []:
            old_copy = copy / old.relative_to(original)
            if isinstance(outcome, int) and (self.root / old_copy).exists():
                outcome = self.move(old_copy, copy / new.relative_to(original))
        return outcome

    def move(self, old: PurePosixPath, new: PurePosixPath) -> int | str:
        """The number of errors after the move, or why it was refused."""
        arguments = ["--markdown", "--format", "json", "--move", str(old), str(new)]
        done = run(LINKPROOF, *arguments, cwd=self.root, exits=None)
        if (self.root / old).exists():
            return done.stderr.strip()
        return self.errors_in(json.loads(done.stdout))

    def build(self) -> BuiltSite | str:
        """The built site, or the end of a failed build's output."""
        shutil.rmtree(self.output, ignore_errors=True)
        self.git("add", "-A")
        environment = {"OUT": str(self.output)}
        done = run("sh", "-c", self.options.build, cwd=self.root, exits=None, env=environment)
        self.git("clean", "-fdq")
        return (done.stdout + done.stderr)[-600:] if done.returncode else self.read_output()

    def read_output(self) -> BuiltSite:
        site = BuiltSite()
        pages = filter(Path.is_file, self.output.rglob("*.html"))
        texts = {page: page.read_text("utf-8", "replace") for page in pages}
        marks = {path: MARK.findall(text) for path, text in texts.items()}
        # A page's own mark follows those of the parts that it includes. Lists repeat other pages'.
        owners = Counter(found[-1] for found in marks.values() if found)
        names = {path: it[-1] for path, it in marks.items() if it and owners[it[-1]] == 1}
        for path, name in names.items():
            site.marks[name] = set(marks[path])
            parser = LabelledLinks()
            parser.feed(texts[path])
            labels = Counter(label for label, _ in parser.links)
            for label, href in parser.links:
                content = self.content_at(path, href, names) if labels[label] == 1 else None
                if content:
                    site.reached[name, label] = content
        site.marks["the site"] = {mark for found in marks.values() for mark in found}
        arguments = ["--base-url", self.options.base_url, "--clean-urls", "--host", "plain"]
        for finding in report(self.output, *arguments, cwd=self.output)["findings"]:
            if finding["severity"] == "error":
                key = (names.get(self.output / finding["file"], "other pages"), finding["rule"])
                site.broken[key] += 1
                site.examples[key] = f"{finding['file']}: {finding['message']}"
        return site

    def content_at(self, page: Path, href: str, names: dict[Path, str]) -> str | None:
        base = urljoin("https://site.invalid/", self.options.base_url)
        url = urljoin(base + page.relative_to(self.output).as_posix(), href)
        if not url.startswith(base):
            return None
        path = unquote(urlsplit(url).path).removeprefix(urlsplit(base).path)
        for candidate in (path, f"{path}.html", f"{path}/index.html"):
            file = self.output / candidate.lstrip("/")
            if file.is_file() and file.suffix in PICTURES:
                return hashlib.sha256(file.read_bytes()).hexdigest()
            if file.is_file():
                return names.get(file)
        return None

    def reset(self) -> None:
        self.git("reset", "-q", "--hard")
        self.git("clean", "-fdq")


def possible_moves(project: Project) -> list[list[Move]]:
    """One list for each kind of move. Only what some other file names is worth moving."""
    sources = project.sources()
    tracked = [project.root / it for it in project.git("ls-files", "-z").split("\0") if it]
    texts = [it.read_text("utf-8", "replace") for it in tracked if is_text(it)]
    files = [
        path
        for path in sources
        if not path.name.startswith(("_", "."))
        and path.name.split(".")[0].lower() not in RESERVED
        and any(path.name.split(".")[0] in text for text in texts)
    ]
    pages = [path for path in files if path.suffix in PAGES]
    assets = [path for path in files if path.suffix in ASSETS]
    tops = [PurePosixPath(it) for it in project.options.sources]
    folders = sorted(
        {
            path.parent
            for path in files
            if path.parent not in tops
            and path.parent.name not in RESERVED_FOLDERS
            and not path.parent.name.startswith(("_", "."))
        }
    )
    index = project.options.index
    return [
        [Move(it, it.with_name(it.name.replace(".", "-renamed.", 1))) for it in pages],
        [Move(it, it.parent / "deeper" / it.name) for it in pages],
        [Move(it, it.parent.parent / it.name) for it in pages if it.parent in folders],
        [Move(it, it.with_suffix("") / f"{index}{it.suffix}") for it in pages if index],
        [Move(it, it.parent / "moved" / f"new-{it.name}") for it in assets],
        [Move(it, it.with_name(f"{it.name}-renamed")) for it in folders],
        [Move(it, it.parent / "group" / it.name) for it in folders],
    ]


def is_text(path: Path) -> bool:
    return path.is_file() and path.suffix not in PICTURES and path.stat().st_size < 1 << 20


def pick_batches(project: Project) -> list[list[Move]]:
    """Takes the kinds in turn. The moves of one batch share a build, and touch no common path."""
    chooser = random.Random(project.options.seed)
    kinds = possible_moves(project)
    for kind in kinds:
        kind[:] = [move for move in kind if not (project.root / move.new).exists()]
        chooser.shuffle(kind)
    chooser.shuffle(kinds)
    turns = range(max(map(len, kinds)))
    moves = [kind[turn] for turn in turns for kind in kinds if turn < len(kind)]
    batches: list[list[Move]] = []
    for move in moves[: project.options.moves]:
        for batch in batches:
            if len(batch) < project.options.per_build and not any(map(move.overlaps, batch)):
                batch.append(move)
                break
        else:
            batches.append([move])
    return batches


def damage(before: BuiltSite, after: BuiltSite | str) -> tuple[str, str] | None:
    """Whether the build shows a `wrong edit` or is `broken`, with an example."""
    if isinstance(after, str):
        return "broken", f"the build fails: {after}"
    for key, content in before.reached.items():
        if after.reached.get(key, content) != content:
            return "wrong edit", f"the link {key} reaches other content"
    for key in after.broken - before.broken:
        return "broken", after.examples[key]
    for name, marks in before.marks.items():
        if lost := marks - after.marks.get(name, marks):
            return "broken", f"{name} has lost the text of {sorted(lost)}"
    return None


def judge(project: Project, before: BuiltSite, batch: list[Move]) -> Counter[str]:
    """If a batch does damage, each half of it is judged alone."""
    outcomes = {move: project.move_with_translations(move.old, move.new) for move in batch}
    made = [move for move in batch if isinstance(outcomes[move], int)]
    found = damage(before, project.build()) if made else None
    for move in reversed(made):
        project.move_with_translations(move.new, move.old)
    project.git("add", "-A")
    changed = project.git("status", "--porcelain")
    project.reset()
    if found and len(batch) > 1:
        half = len(batch) // 2
        return judge(project, before, batch[:half]) + judge(project, before, batch[half:])

    tally: Counter[str] = Counter()
    errors = project.errors
    for move, outcome in outcomes.items():
        if isinstance(outcome, str):
            verdict, detail = "refused", outcome
        elif found is None:
            has_error = outcome > errors
            verdict, detail = "right", "with a new error all the same" if has_error else ""
        elif found[0] == "broken":
            verdict, detail = "named" if outcome > errors else "unnamed", found[1]
        else:
            verdict, detail = found
        errors = outcome if isinstance(outcome, int) else errors
        tally[verdict] += 1
        print(f"{verdict:10} {move.old} -> {move.new} {detail}", flush=True)
    if changed:
        tally["other bytes"] += 1
        print(f"moving back gives other bytes:\n{changed}", flush=True)
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("project", type=Path)
    parser.add_argument("--build", required=True, help="a shell command that builds into $OUT")
    parser.add_argument("--sources", nargs="+", required=True, help="the folders to move in")
    parser.add_argument("--base-url", default="/", help="the address that the build is made for")
    parser.add_argument("--index", default="index", help="a folder's page, or '' to make none")
    parser.add_argument("--translations", nargs="+", help="a folder, and then its translations")
    parser.add_argument("--moves", type=int, default=10)
    parser.add_argument("--per-build", type=int, default=1, help="moves between two builds")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    with scratch() as folder:
        project = Project(folder, options)
        before = project.build()
        if isinstance(before, str):
            sys.exit(f"the project does not build:\n{before}")
        project.reset()
        print(f"{len(before.marks) - 1} pages, {len(before.reached)} links followed", flush=True)
        tally = sum((judge(project, before, it) for it in pick_batches(project)), Counter[str]())
    print(dict(tally))
    moves = tally.total() - tally["other bytes"]
    is_unsafe = tally["wrong edit"] or tally["unnamed"] or tally["other bytes"]
    if not moves or is_unsafe or tally["right"] < 0.95 * moves:
        sys.exit("FAILED")


if __name__ == "__main__":
    main()
