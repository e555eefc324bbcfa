"""Builds the sites in fixtures/generators, clean and with nine faults, and checks with no flags."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from harness import REPOSITORY, expect, report, run, scratch


@dataclass
class Generator:
    name: str
    build: str
    post: str
    style_sheet: str
    # How a post links to another, and how it holds raw HTML.
    page_link: str
    link: str
    html: str


MARKDOWN = "[x]({})"
GENERATORS = [
    Generator(
        "hugo", "hugo --minify", "content/posts/grafting.md", "static/site.css",
        "../{}/", MARKDOWN, "{}",
    ),
    Generator(
        "mkdocs", "mkdocs build", "docs/posts/grafting.md", "docs/site.css",
        "../{}/", MARKDOWN, "{}",
    ),
    Generator(
        "sphinx", "sphinx-build -M html . _build", "posts/grafting.rst", "_static/site.css",
        "{}.html", "`x <{}>`__", ".. raw:: html\n\n   {}",
    ),
]  # fmt: skip


def faults(site: Generator) -> list[tuple[str, str, str]]:
    """For each fault: the rule that it breaks, a source file, and the text to add to that."""
    # MkDocs rewrites a link to a Markdown file.
    pruning = "pruning.md" if site.name == "mkdocs" else site.page_link.format("pruning")
    links = [
        ("case-mismatch", site.page_link.format("Pruning")),
        ("missing-target", site.page_link.format("harvest")),
        ("missing-fragment", pruning + "#in-spring"),
        ("missing-target", "https://orchard.example/blog/gone/"),
        ("localhost-link", "http://localhost:8000/draft/"),
        ("missing-prefix", "/index.html"),
    ]
    markup = [
        '<img alt="" srcset="/blog/pear-2x.png 2x">',
        '<meta property="og:image" content="https://orchard.example/blog/card.png">',
    ]
    return [
        *((rule, site.post, site.link.format(href)) for rule, href in links),
        *(("missing-target", site.post, site.html.format(html)) for html in markup),
        ("missing-target", site.style_sheet, "@font-face { src: url(fonts/serif.woff2); }"),
    ]


def plant(site: Generator, project: Path) -> list[tuple[str, int, str]]:
    planted = []
    for rule, file, addition in faults(site):
        text = (project / file).read_text() + f"\n{addition}\n"
        (project / file).write_text(text)
        planted.append((file, text.count("\n"), rule))
    return sorted(planted)


def check(site: Generator, project: Path) -> None:
    run(*site.build.split(), cwd=project)
    clean = report(cwd=project)
    expect(f"{site.name}: base URL", clean["base_url"], "https://orchard.example/blog/")
    expect(f"{site.name}: clean", clean["findings"] + clean["failures"], [])

    planted = plant(site, project)
    run(*site.build.split(), cwd=project)
    rules = sorted(finding["rule"] for finding in report(cwd=project, exits=1)["findings"])
    expect(f"{site.name}: nine faults found", rules, sorted(rule for _, _, rule in planted))

    def placed(*arguments: str) -> list[tuple[str, int, str]]:
        findings = report("--sources", ".", *arguments, cwd=project)["findings"]
        sources = [(f["source"] or {"file": f["href"], "line": 0}, f["rule"]) for f in findings]
        return sorted((source["file"], source["line"], rule) for source, rule in sources)

    expect(f"{site.name}: each is placed on its source line", placed(), planted)

    placed("--fix", "--base-url", clean["base_url"])
    run(*site.build.split(), cwd=project)
    # The prefix is never written to a source.
    left = [fault for fault in planted if fault[2] != "case-mismatch"]
    expect(f"{site.name}: the certain fixes survive a rebuild", placed(), left)


def main() -> None:
    for site in GENERATORS:
        with scratch() as folder:
            shutil.copytree(REPOSITORY / "fixtures/generators" / site.name, folder / site.name)
            check(site, folder / site.name)


if __name__ == "__main__":
    main()
