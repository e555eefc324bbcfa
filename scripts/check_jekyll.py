"""`github-pages-branch` serves the files that a real Jekyll writes, and no others.

One set of sources is built under several configs. Every file that any build writes is then asked
of each site, and so is every source's own path.
"""

from pathlib import Path
from urllib.parse import quote

from harness import expect, report, run, scratch, write


def page(front_matter: str = "") -> str:
    return f"---\n{front_matter}\n---\n"


SOURCES = {
    "index.md": page(),
    "about.md": page("permalink: /who/we-are/\nredirect_from: [/team/, /old.html, crew]"),
    "bare.html": page("permalink: /no-slash"),
    "contact.html": page(),
    "old.htm": page(),
    "plain.html": "",
    "notes.md": "# Notes\n",
    "long.markdown": "# Long\n",
    "CONTRIBUTING.md": "# Help\n",
    "hidden.md": page("published: false"),
    "away.md": page("redirect_to: https://elsewhere.example/"),
    "crlf.md": "---\r\npermalink: /windows/\r\n---\r\n",
    "marked.md": "\ufeff" + page("permalink: /with-bom/"),
    "search.json": page(),
    "feeds.xml": page("permalink: /atom.xml"),
    "css/site.scss": page() + "p { color: red }",
    "css/raw.scss": "p { color: red }",
    "guide/readme.md": "# Guide\n",
    "guide/v1.2.md": page(),
    "guide/žába a b.md": page(),
    "api/README.md": "# API\n",
    "api/index.md": page(),
    "tool/README.md": page(),
    "tests.html": "",
    "test/a.txt": "",
    "art/deep/a.psd": "",
    "vendor/a.js": "",
    "vendor/bundle/a.js": "",
    "node_modules/a/a.js": "",
    "_pages/cv.md": page("permalink: /cv/"),
    "_pages/_part.md": page(),
    ".well-known/a.txt": "",
    "v2/_static/a.css": "",
    "backup.html~": "",
    "_drafts/soon.md": page(),
    "_posts/2024-01-05-First Post, really.md": page(),
    "_posts/2024-2-9-short.md": "No front matter\n",
    "_posts/2023-12-31-late.md": page("date: 2023-12-31 22:30:00 -0800\ncategories: Web CSS"),
    "_posts/old/2020-03-01-nested.html": page("category: Long Reads\nslug: Other Name"),
    "_posts/2022-06-01-own.md": page("permalink: /:year/:slug\nredirect_from: /2022/was/"),
    "_posts/2022-06-02-draft.md": page("published: false"),
    "_posts/undated.md": page(),
    "blog/_posts/2021-01-03-inner.md": page("categories: [News, 2021]"),
    "_recipes/Apple Pie.md": page(),
    "_recipes/soups/leek.md": page(),
    "_recipes/index.md": page(),
    "_recipes/soups/leek.png": "",
    "_people/ann.md": page(),
}
RECIPES = "collections:\n  people:\n  recipes:\n    output: true\n"
CONFIGS = [
    "",
    "permalink: pretty\ninclude: [_pages, .well-known, _static]\n" + RECIPES,
    "permalink: /:title.html\nexclude: [test, '*.psd', guide/]\n" + RECIPES,
    "permalink: /:short_year/:i_month/:i_day/:slug/\n" + RECIPES + "    permalink: /r/:name/\n",
    "permalink: weekdate\nreadme_index: {with_frontmatter: true}\nfeed: {path: rss.xml}\n",
    "permalink: ordinal\n"
    + RECIPES
    + """defaults:
  - {scope: {path: guide}, values: {permalink: "/manual/:basename/"}}
  - {scope: {path: "", type: posts}, values: {category: all}}
  - {scope: {path: "_recipes/s*", type: recipes}, values: {permalink: "/soup/:title"}}
""",
]
# As GitHub Pages sets Jekyll up.
COMMON = """
future: true
timezone: UTC
sass: {sourcemap: never}
plugins: [jekyll-optional-front-matter, jekyll-readme-index, jekyll-redirect-from, jekyll-feed]
"""


def build(site: Path, config: str) -> set[str]:
    write(site, SOURCES | {"_config.yml": config + COMMON})
    built = site.with_suffix(".built")
    run("jekyll", "build", "--disable-disk-cache", "--destination", built, cwd=site)
    return {f"/{file.relative_to(built)}" for file in built.rglob("*") if file.is_file()}


def is_served(path: str, files: set[str]) -> bool:
    folder = path.removesuffix("/")
    names = [f"{folder}/index.{ending}" for ending in ("html", "htm", "json", "xml")]
    names += [] if path.endswith("/") else [path, f"{path}.html"]
    return not files.isdisjoint(names)


def main() -> None:
    with scratch() as folder:
        builds = [build(folder / f"site{n}", config) for n, config in enumerate(CONFIGS)]
        files = {f"/{name}" for name in SOURCES}.union(*builds)
        clean = {file.removesuffix(".html").removesuffix("index") for file in files}
        paths = sorted(files | clean | {f"{path.removesuffix('/')}/" for path in clean})
        links = "".join(f'<a href="{quote(path)}">\n' for path in paths)
        for number, built in enumerate(builds):
            write(folder / f"site{number}", {"links.html": links})
            found = report(f"site{number}", "--host", "github-pages-branch", cwd=folder)["findings"]
            reported = {paths[f["line"] - 1] for f in found if f["file"] == "links.html"}
            missing = {path for path in paths if not is_served(path, built)}
            what = f"Jekyll agrees on {len(paths)} requests, {len(missing)} of them broken"
            expect(what, (reported - missing, missing - reported), (set(), set()))
        print(f"{len(paths) * len(builds)} requests compared")


if __name__ == "__main__":
    main()
