"""Times linkproof beside its peers with hyperfine. docs/performance.md has the method."""

import argparse
import json
import random
import shlex
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from bench_growth import CASES, FLAGS
from bench_servers import loopback_hosts
from harness import LINKPROOF, REPOSITORY, run, scratch, write

ROUNDS = 9
PER_HOST = 4
MARKDOWN_PAGES = 4_000
STARLIGHT = "import s from '@astrojs/starlight'; export default {integrations: [s({title: 'x'})]}"
# For each generator: its config, its folder of pages, and the form of a link to another page.
MARKDOWN_PROJECTS: dict[str, tuple[dict[str, str], str, str]] = {
    "GitHub": ({}, "docs", "../{}.md"),
    "MkDocs": ({"mkdocs.yml": "site_name: x"}, "docs", "../{}.md"),
    "Hugo": ({"hugo.toml": "baseURL = '/'"}, "content", "/{}/"),
    "Starlight": ({"astro.config.mjs": STARLIGHT}, "src/content/docs", "/{}/"),
}
Commands = dict[str, list[str | Path]]


def compare(title: str, commands: Commands, cwd: Path, rounds: int = ROUNDS) -> None:
    """Prints each command's median time and peak memory, and its ratio to the first command."""
    lines = [shlex.join(map(str, command)) for command in commands.values()]
    times: list[list[float]] = [[] for _ in lines]
    with scratch() as folder:
        # One run of each to a round, so that a busy moment of the machine falls on all alike.
        for _ in range(1 + rounds):
            run("hyperfine", "-N", "-i", "-r1", "--export-json", folder / "times", *lines, cwd=cwd)
            for own, result in zip(
                times, json.loads((folder / "times").read_text())["results"], strict=True
            ):
                own.append(result["mean"])
    print(f"\n{title}\n\n| Command | Seconds | Ratio | Peak MB |\n|---|---|---|---|")
    for (name, command), own in zip(commands.items(), times, strict=True):
        ratio = statistics.median(a / b for a, b in zip(own[1:], times[0][1:], strict=True))
        peak = int(run("time", "-f", "%M", *command, cwd=cwd, exits=None).stderr.split()[-1]) / 1000
        print(
            f"| {name} | {statistics.median(own[1:]):.3f} | {ratio:.2f} | {peak:.0f} |", flush=True
        )


def peers(site: Path, with_lychee: bool = False) -> None:
    run("cargo", "build", "--release", "--example", "read_floor", cwd=REPOSITORY)
    commands: Commands = {
        "linkproof": [LINKPROOF, site],
        "hyperlink --check-anchors": ["hyperlink", "--check-anchors", site],
        "hyperlink": ["hyperlink", site],
        "listing and reading only": [REPOSITORY / "target/release/examples/read_floor", site],
    }
    if with_lychee:
        flags = ["--offline", "--no-progress", "--include-fragments", "--root-dir", str(site)]
        commands["lychee"] = ["lychee", *flags, site]
    compare(str(site), commands, site)


def rules(site: Path) -> None:
    """A third of the rules are fixed, a third have a splat, and a third a placeholder."""
    folders = sorted(path.name for path in site.iterdir() if path.is_dir())
    forms = ["/{0}/old-{1}.html /index.html 301!", "/{0}/old-{1}-* /{0}/:splat", "/:a/old-{1} /:a/"]
    lines = (forms[n % 3].format(folders[n % len(folders)], n) for n in range(10_000))
    with scratch() as folder:
        for copy in ("plain", "ruled"):
            shutil.copytree(site, folder / copy, symlinks=True)
        write(folder, {"ruled/_redirects": "\n".join(lines)})
        commands: Commands = {"no rules": [LINKPROOF, "plain"], "10,000": [LINKPROOF, "ruled"]}
        compare("Redirect rules", commands, folder)


def staged(site: Path) -> None:
    with scratch() as folder:
        shutil.copytree(site, folder / "site", symlinks=True)
        for step in (["init"], ["add", "."]):
            run("git", *step, cwd=folder)
        plain: list[str | Path] = [LINKPROOF, "site"]
        compare("--staged", {"plain": plain, "--staged": [*plain, "--staged"]}, folder, 30)


def since(site: Path) -> None:
    """The change renames one page. A tree without an index.html is checked as Markdown."""
    with scratch() as folder:
        shutil.copytree(site, folder / "site", symlinks=True, ignore=shutil.ignore_patterns(".git"))
        identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.org"]
        for step in (["init"], ["add", "."], [*identity, "commit", "-m", "first"]):
            run("git", *step, cwd=folder)
        is_built = (site / "index.html").exists()
        page = random.Random(0).choice(sorted(folder.rglob("*.html" if is_built else "*.md")))
        run("git", "mv", page, page.with_name(f"renamed-{page.name}"), cwd=folder)
        plain: list[str | Path] = [LINKPROOF, "site" if is_built else "--markdown"]
        compare("--since", {"plain": plain, "--since": [*plain, "--since", "HEAD"]}, folder)


def generate(site: Path, pages: int, faulty: bool = False) -> None:
    """A seeded site with 100 pages to a folder, and 20 anchors and 22 links to a page."""
    choices = random.Random(pages)
    write(site, {"index.html": "", "site.css": ""})
    for number in range(pages):
        others = [choices.randrange(pages) for _ in range(10)]
        links = [f"../s{n // 100}/page-{n}.html#part-{n % 20}" for n in others]
        links += [f"page-{number // 100 * 100 + n}.html" for n in range(10)]
        if faulty:
            links[:3] = [f"gone-{number}.html", f"PAGE-{number}.html", f"#gone-{number}"]
        body = (
            f'<h2 id="part-{n}">Part</h2><p><a href="{to}">on</a>\n' for n, to in enumerate(links)
        )
        head = '<!doctype html><link rel="stylesheet" href="/site.css"><a href="/">Home</a>\n'
        write(site, {f"s{number // 100}/page-{number}.html": head + "".join(body)})


def scale() -> None:
    sites = {"50,000": (50_000, False), "500,000": (500_000, False), "faulty": (50_000, True)}
    with scratch() as folder:
        for name, (pages, faulty) in sites.items():
            generate(folder / name, pages, faulty)
        compare("Generated pages", {name: [LINKPROOF, name] for name in sites}, folder, 5)


def growth() -> None:
    for case, size in CASES.items():
        with scratch() as folder:
            commands: Commands = {}
            for part in (size // 4, size):
                write(folder / str(part), case(part))
                flags = FLAGS.get(case, [])
                commands[f"{part:,}"] = ["env", "-C", str(part), LINKPROOF, "site", *flags]
                done = run(*commands[f"{part:,}"], cwd=folder, exits=None)
                if done.returncode > 1:
                    raise SystemExit(f"{case.__name__}: {done.stderr}")
            compare(case.__name__, commands, folder, 5)


def markdown(tree: Path) -> None:
    commands: Commands = {
        "linkproof": [LINKPROOF, "--markdown"],
        "lychee": [
            "lychee",
            "--offline",
            "--no-progress",
            "--include-fragments",
            f"{tree}/**/*.md",
        ],
        "rumdl": ["rumdl", "check", "--no-cache", "--enable", "MD051,MD057", tree],
    }
    compare(str(tree), commands, tree)


def watch_edits(folder: Path, arguments: list[str], suffix: str) -> None:
    """Adds a broken link to one page after another, and prints what --watch says of its time."""
    compare("A full check", {"linkproof": [LINKPROOF, *arguments]}, folder)
    pages = random.Random(0).sample(sorted(folder.rglob(f"*{suffix}")), ROUNDS)
    command: list[str | Path] = [LINKPROOF, *arguments, "--watch"]
    with scratch() as elsewhere:
        with (elsewhere / "log").open("w") as log:
            watcher = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
            time.sleep(3)
            for page in pages:
                link = b"\n[x](gone.md)\n" if suffix == ".md" else b'<a href="gone.html">'
                page.write_bytes(page.read_bytes() + link)
                time.sleep(1)
            watcher.terminate()
            watcher.wait()
        lines = (elsewhere / "log").read_text().splitlines()
    print("\n".join(line for line in lines if line.startswith(("Failed", "Passed"))))


def watch(site: Path) -> None:
    with scratch() as folder:
        shutil.copytree(site, folder / "site", symlinks=True)
        watch_edits(folder, ["site"], ".html")


def watch_markdown() -> None:
    """Seeded projects with 100 pages to a folder, and 10 headings and 10 links to a page."""
    for name, (config, sources, link) in MARKDOWN_PROJECTS.items():
        choices = random.Random(0)
        files = dict(config)
        for number in range(MARKDOWN_PAGES):
            others = [choices.randrange(MARKDOWN_PAGES) for _ in range(10)]
            links = [link.format(f"s{n // 100}/page-{n}") + f"#part-{n % 10}" for n in others]
            body = "".join(f"## Part {n}\n\nRead [on]({to}).\n\n" for n, to in enumerate(links))
            files[f"{sources}/s{number // 100}/page-{number}.md"] = f"---\ntitle: x\n---\n{body}"
        print(f"\n{name}")
        with scratch() as folder:
            write(folder, files)
            watch_edits(folder, ["--markdown"], ".md")


def external() -> None:
    with scratch() as folder, loopback_hosts(20, delay=0.05) as hosts:
        urls = (f"{host.origin}/{{tool}}/{number}" for host in hosts for number in range(100))
        page = "".join(f'<a href="{url}">x</a>\n' for url in urls)
        write(folder, {f"{tool}/index.html": page.format(tool=tool) for tool in ("ours", "peer")})
        write(
            folder, {"linkproof.toml": f"[external]\nallow-private = true\nper-host = {PER_HOST}"}
        )
        # The page names only the servers above, so lychee has nothing else to reach.
        limits = ["--host-concurrency", str(PER_HOST), "--host-request-interval", "0s"]
        commands: Commands = {
            "linkproof": [LINKPROOF, "ours", "--external", "--config", "linkproof.toml"],
            "lychee": ["lychee", "--no-progress", *limits, folder / "peer/index.html"],
        }
        compare("2,000 URLs on 20 hosts", commands, folder, 5)
        for tool in ("ours", "peer"):
            most = max(host.most_at_once[tool] for host in hosts)
            asked = sum(host.requests[tool] for host in hosts)
            print(f"{tool}: {asked} requests in all runs, at most {most} at once to one host")


def main() -> None:
    alone = {
        "scale": scale,
        "growth": growth,
        "external": external,
        "watch-markdown": watch_markdown,
    }
    on_site: dict[str, Callable[[Path], None]] = {
        "peers": peers,
        "lychee": lambda site: peers(site, with_lychee=True),
        "rules": rules,
        "staged": staged,
        "since": since,
        "markdown": markdown,
        "watch": watch,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=[*on_site, *alone])
    parser.add_argument("sites", nargs="*", type=lambda path: Path(path).resolve(strict=True))
    arguments = parser.parse_args()
    if arguments.what in alone:
        alone[arguments.what]()
    elif not arguments.sites:
        parser.error(f"{arguments.what} needs a site's folder")
    else:
        for site in arguments.sites:
            on_site[arguments.what](site)


if __name__ == "__main__":
    main()
