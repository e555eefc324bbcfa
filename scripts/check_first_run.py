"""Checks built projects with no flags: first as they are, then with faults planted in a copy.

Usage: check_first_run.py PROJECT... Each has a site with no broken link, freshly built.
A site under a sub-path is given as PROJECT=/path/.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from harness import LINKPROOF, run, scratch

# The copy needs the config and the output, not what made them.
BULK = shutil.ignore_patterns("node_modules", ".cache", ".next", ".nuxt", ".svelte-kit")


def first_run(project: Path) -> dict[str, Any]:
    done = run(LINKPROOF, "--format", "json", cwd=project, exits=None)
    if not done.stdout:
        raise ValueError(done.stderr.strip())
    return dict(json.loads(done.stdout))


def findings(report: dict[str, Any]) -> set[tuple[str, str, str]]:
    return {(found["rule"], found["file"], found["href"]) for found in report["findings"]}


def plant(site: Path, prefix: str) -> set[tuple[str, str, str]]:
    page = min(site.rglob("index.html"), key=lambda path: len(path.parts))
    label = page.relative_to(site).as_posix()
    (site / "planted.png").write_bytes(b"png")
    faults = [
        ("missing-target", f"{prefix}harvest/", "a href"),
        ("missing-target", f"{prefix}harvest.png", "img src"),
        ("case-mismatch", f"{prefix}Planted.png", "img src"),
        ("missing-fragment", f"{prefix}{label}#harvest", "a href"),
    ]
    if prefix != "/":
        faults.append(("missing-prefix", "/planted.png", "img src"))
    with page.open("a", encoding="utf-8") as file:
        file.writelines(f'<{start}="{href}">' for _, href, start in faults)
    return {(rule, label, href) for rule, href, _ in faults}


def check(project: Path, prefix: str) -> tuple[bool, str]:
    clean = first_run(project)
    planted = plant(project / clean["root"], prefix)
    found = findings(first_run(project))
    wrong = (findings(clean) | found) - planted
    base_url = clean["base_url"] or "/"
    has_path = urlsplit(base_url).path == prefix
    said = (
        f"{clean['root']} at {base_url}: "
        f"{len(found & planted)} of {len(planted)} faults found, {len(wrong)} other findings"
    )
    details = "".join(f"\n    {finding}" for finding in sorted(wrong)[:5] + clean["failures"])
    return has_path and planted <= found and not wrong and not clean["failures"], said + details


def main() -> None:
    passed = 0
    for argument in sys.argv[1:]:
        project, _, prefix = argument.partition("=")
        with scratch() as folder:
            shutil.copytree(project, folder / "project", symlinks=True, ignore=BULK)
            try:
                is_right, said = check(folder / "project", prefix or "/")
            except ValueError as refusal:
                is_right, said = False, str(refusal)
        print("ok    " if is_right else "FAILED", project, said, flush=True)
        passed += is_right
    print(f"{passed} of {len(sys.argv) - 1} first runs are right")
    sys.exit(passed == 0 or passed != len(sys.argv) - 1)


if __name__ == "__main__":
    main()
