"""Crawls built sites that nginx serves on loopback: bench_crawl.py [--runs N] FOLDER...

Each crawl must give the findings of its folder, for the pages that it reaches. If LINKINATOR names
that program, it is timed too, and told to skip every other host. This needs nginx and Linux.
"""

import argparse
import os
import re
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from harness import LINKPROOF, expect, free_port, report, run, scratch, write

CONFIG = """
daemon off; pid nginx.pid; error_log stderr crit; {user}
worker_rlimit_nofile 8192;
events {{ worker_connections 4096; }}
http {{
  access_log off;
  types {{ text/html html; text/css css; text/javascript js; image/svg+xml svg; text/xml xml; }}
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;
  scgi_temp_path .;
  server {{ listen 127.0.0.1:{port} backlog=4096; root "{site}"; }}
}}
"""


@contextmanager
def served(site: Path, work: Path) -> Iterator[str]:
    port = free_port()
    user = "user root;" if os.geteuid() == 0 else ""
    write(work, {"nginx.conf": CONFIG.format(port=port, user=user, site=site)})
    with subprocess.Popen(["nginx", "-p", work, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
        try:
            for _ in range(100):
                if (work / "nginx.pid").exists():
                    break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/"
        finally:
            nginx.terminate()


def places(checked: dict[str, Any]) -> set[tuple[str, ...]]:
    keys = ("file", "line", "column", "rule", "href")
    return {tuple(str(finding.get(key)) for key in keys) for finding in checked["findings"]}


def compare(site: Path, url: str, work: Path) -> None:
    crawled = report(url, cwd=work)
    listed = run(LINKPROOF, url, "--list-links", cwd=work).stdout
    reached = set(re.findall(r"^[^/]+/([^\t]+):\d+:\d+\t", listed, re.MULTILINE))
    in_folder = places(report(site, "--base-url", "/", cwd=work))
    wanted = {place for place in in_folder if place[0] in reached}
    pages = crawled["summary"]["pages"]
    what = f"{pages} pages give {len(wanted)} of the folder's {len(in_folder)} findings"
    expect(f"{site.name}: {what}", places(crawled), wanted)


def measure(command: list[str], work: Path, runs: int) -> tuple[float, float]:
    """The median time in seconds, and the peak memory in MB."""
    times = []
    peak = 0
    for _ in range(runs):
        started = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=work, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        times.append(time.perf_counter() - started)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 1):
            raise SystemExit(f"{command} exited with {process.returncode}")
        peak = max(peak, usage.ru_maxrss)
    return statistics.median(times), peak / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("sites", type=Path, nargs="+")
    arguments = parser.parse_args()
    for site in (site.resolve() for site in arguments.sites):
        with scratch() as work, served(site, work) as url:
            compare(site, url, work)
            own, memory = measure([str(LINKPROOF), url], work, arguments.runs)
            print(f"    linkproof   {own:6.2f} s {memory:5.0f} MB")
            if linkinator := os.environ.get("LINKINATOR"):
                others = f"^(?!{re.escape(url)})"
                flags = ["--recurse", "--check-css", "--check-fragments", "--skip", others]
                peer, memory = measure([linkinator, url, *flags], work, arguments.runs)
                print(
                    f"    linkinator  {peer:6.2f} s {memory:5.0f} MB, {peer / own:.1f} times as long"
                )


if __name__ == "__main__":
    main()
