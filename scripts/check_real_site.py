"""Tries whole workflows on copies of real sites: check_real_site.py SITE..."""

import re
import shutil
import sys
from pathlib import Path

from harness import LINKPROOF, expect, report, run, scratch, write

RENAMED_PAGES = 200
# Larger sites are only read in place.
MOST_PAGES_COPIED = 2000


def parsers_agree(site: Path) -> int:
    fast, exact = (report(site, "--parser", parser, cwd=site) for parser in ("auto", "html5ever"))
    expect(f"{site}: both parsers give {len(fast['findings'])} findings", fast, exact)
    lists = (
        hash(run(LINKPROOF, ".", "--list-links", "--parser", parser, cwd=site).stdout)
        for parser in ("auto", "html5ever")
    )
    expect(f"{site}: and {fast['summary']['links']} links", len(set(lists)), 1)
    return int(fast["summary"]["pages"])


def is_adopted(site: Path) -> None:
    run(LINKPROOF, site, "--update-baseline", cwd=site.parent)
    expect("  green once adopted", report(site, cwd=site.parent, exits=0)["findings"], [])
    write(site, {"new-page.html": "<a href=new-fault.html>"})
    found = [finding["href"] for finding in report(site, cwd=site.parent, exits=1)["findings"]]
    expect("  red with one new fault alone", found, ["new-fault.html"])
    (site / "new-page.html").unlink()


def is_fixed(site: Path) -> None:
    files = sorted(path for path in site.rglob("*") if path.is_file())
    pages = [path for path in files if path.suffix == ".html" and path.stem != "index"]
    renamed = pages[:: max(1, len(pages) // RENAMED_PAGES)][:RENAMED_PAGES]
    for path in renamed + [path for path in files if path.suffix != ".html"]:
        path.rename(path.with_name(path.name.swapcase()))
    before = {path: path.read_bytes() for path in site.rglob("*") if path.is_file()}
    fixed = report(site, "--fix", cwd=site.parent, exits=0)
    expect(f"  clean after {len(fixed['fixed'])} fixes", fixed["findings"], [])
    link = re.compile(rb'\b(?:href|src|data)="[^"]*"|url\([^)]*\)')
    changed = [
        p for p, old in before.items() if link.sub(b"", old) != link.sub(b"", p.read_bytes())
    ]
    expect("  and only links changed", changed, [])


def main() -> None:
    for site in (Path(argument).resolve() for argument in sys.argv[1:]):
        if parsers_agree(site) > MOST_PAGES_COPIED:
            continue
        with scratch() as folder:
            shutil.copytree(site, folder / "site", symlinks=True)
            if report(site, cwd=folder)["findings"]:
                is_adopted(folder / "site")
            else:
                is_fixed(folder / "site")


if __name__ == "__main__":
    main()
