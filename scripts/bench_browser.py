"""Measures --browser on a built site that is served at `/`, against Playwright with one tab.

speed      Times both on the site's first pages.
deletions  Deletes each file that Chromium loads, in turn, and counts how many are noticed.
"""

import argparse
import json
import os
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from harness import report, scratch
from playwright.sync_api import Page, sync_playwright

# The default of `[browser] wait`.
QUIET_MS = 300
ONLY_OUR_SERVER = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


class Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def one_tab(site: Path) -> Iterator[tuple[Page, str]]:
    """A tab, and the address at which it gets the site."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=str(site)))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    with server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=[ONLY_OUR_SERVER])
        yield browser.new_page(), f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def pages_with_scripts(site: Path) -> list[str]:
    pages = (page for page in sorted(site.rglob("*.html")) if b"<script" in page.read_bytes())
    return [page.relative_to(site).as_posix() for page in pages]


def faults(site: Path, flags: list[str], browsed: list[str]) -> set[tuple[str, str]]:
    """Each finding's rule and target. The browser loads the `browsed` pages, if there are any."""
    with scratch() as folder:
        table = f"[browser]\nenabled = {json.dumps(bool(browsed))}\npages = {json.dumps(browsed)}"
        (folder / "linkproof.toml").write_text(table)
        result = report(site, "--base-url", "/", *flags, cwd=folder)
    if result["failures"]:
        raise SystemExit(f"linkproof failed: {result['failures']}")
    return {(finding["rule"], finding["target"]) for finding in result["findings"]}


def loop(site: Path, pages: list[str], wait_ms: int) -> None:
    with one_tab(site) as (tab, address):
        for page in pages:
            tab.goto(address + quote(page))
            tab.wait_for_timeout(wait_ms)
            tab.content()


def speed(site: Path, flags: list[str], most_pages: int) -> None:
    pages = pages_with_scripts(site)[:most_pages]
    contestants: dict[str, Callable[[], object]] = {
        "linkproof --browser": partial(faults, site, flags, pages),
        f"one tab, {QUIET_MS} ms after each load": partial(loop, site, pages, QUIET_MS),
        "one tab, no wait": partial(loop, site, pages, 0),
    }
    print(
        f"{len(pages)} pages\n\n| Command | Seconds | Pages a second | Ratio |\n|---|---|---|---|"
    )
    times = []
    for name, work in contestants.items():
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
        rate, ratio = len(pages) / times[-1], times[-1] / times[0]
        print(f"| {name} | {times[-1]:.1f} | {rate:.1f} | {ratio:.2f} |", flush=True)


def loaded_files(site: Path) -> dict[str, str]:
    """Each file other than a page that Chromium loads, with a page that loads it."""
    urls: list[str] = []
    loaders: dict[str, str] = {}
    with one_tab(site) as (tab, address):
        tab.on("request", lambda request: urls.append(request.url))
        for page in pages_with_scripts(site):
            tab.goto(address + quote(page.removesuffix("index.html")), wait_until="networkidle")
            tab.wait_for_timeout(1000)
            for name in (
                unquote(urlsplit(url).path[1:]) for url in urls if url.startswith(address)
            ):
                if not name.endswith(".html") and (site / name).is_file():
                    loaders.setdefault(name, page)
            urls.clear()
    return loaders


def deletions(original: Path, flags: list[str]) -> None:
    with scratch() as folder:
        site = shutil.copytree(original, folder / "site")
        loaders = loaded_files(site)
        print("before any deletion:", sorted(faults(site, flags, ["*"])) or "no findings")

        def is_noticed(name: str, browsed: list[str]) -> bool:
            return any(target == f"/{name}" for _, target in faults(site, flags, browsed))

        by_reading = by_browser = 0
        for name, page in sorted(loaders.items()):
            (site / name).rename(folder / "deleted")
            if is_noticed(name, []):
                by_reading += 1
            elif is_noticed(name, [page]):
                by_browser += 1
                print(f"only with --browser: {name}", flush=True)
            else:
                print(f"NOT NOTICED: {name}, which {page} loads", flush=True)
            (folder / "deleted").rename(site / name)
    print(f"{len(loaders)} files: {by_reading} noticed, {by_reading + by_browser} with --browser")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="Other flags go to linkproof.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("measure", choices=["speed", "deletions"])
    parser.add_argument("site", type=Path)
    parser.add_argument("--pages", type=int, default=200, help="how many to time")
    arguments, flags = parser.parse_known_args()
    if arguments.measure == "speed":
        speed(arguments.site.resolve(), flags, arguments.pages)
    else:
        deletions(arguments.site.resolve(), flags)


if __name__ == "__main__":
    main()
