"""Checks that a project's Markdown gives the same broken links as the site that is built from it.

    check_markdown.py GENERATOR...

The generators must be on the PATH: mkdocs, mdbook, jekyll, hugo, sphinx-build (for myst), vitepress
or docusaurus. The last two also need NODE_MODULES, the folder that they are installed in.
`hugo-hooks` is Hugo with its embedded render hook.
"""

import os
import sys
from dataclasses import dataclass
from html.parser import HTMLParser
from pathlib import Path

from harness import expect, report, run, scratch, write

HEADINGS = "# Title\n\n## Café & tea\n\n## Step\n\n## Step\n\n## 2. What's `new`?\n\n## A {#own}\n"
FRAGMENTS = "#step #step-1 #step_1 #Step #café--tea #cafe-tea #2-whats-new #_2-what-s-new #own #no"


@dataclass
class Project:
    files: dict[str, str]
    # The page that gets the links, as a source and as it is built.
    source: str
    built: str
    command: str
    output: str
    # Each is planted as a Markdown link, and each of `raw` as an HTML link too.
    links: list[str]
    raw: list[str]
    options: str = ""


def with_fragments(page: str) -> list[str]:
    return [page + fragment for fragment in FRAGMENTS.split()]


HUGO = {
    "layouts/single.html": "<main>{{ .Content }}</main>",
    "layouts/list.html": "<main>{{ .Content }}</main>",
    "content/A/Two.md": "---\naliases: [/Old, near]\ntags: [Big Cats]\n---\n" + HEADINGS,
    "content/A/my page.md": "---\nslug: Mine\n---\n",
    "content/A/draft.md": "---\ndraft: true\n---\n",
    "content/A/list.txt": "",
    "content/A/deep/far.md": '---\nurl: /Far/away\n---\n<a id="raw"></a>\n',
    "content/b/Box/index.md": "",
    "content/b/Box/Saw.png": "",
    "content/b/Box/inner.md": "",
    "content/posts/news.md": '+++\ntitle = "Hi, A/B!"\ndate = 2020-02-03\n+++\n',
    "static/open.txt": "",
    "assets/kept.txt": "",
}
HUGO_CONFIG = (
    'baseURL = "https://site.example/sub/"\nrefLinksErrorLevel = "warning"\n'
    'refLinksNotFoundURL = "/sub/not-found"\npermalinks.posts = "/:year/:title/"\n'
    "markup.goldmark.renderer.unsafe = true\n"
)
HUGO_REFS = (
    *("two", "TWO.md", "./two/", "/a/two.md#step-1", "a/two#no", "../b/box", "b/Box/_index.md"),
    *("far", "deep/far.md#raw", "./far", "deep", "my page", "draft", "b/box/inner.md", "/b", "no"),
)
HUGO_PATHS = [
    *("Two.md", "two", "../two", "../Two/", "/a/two/", "/sub/a/two/", "/sub/Old/", "/sub/old/"),
    *("../near/", "../mine/", "../my-page/", "../draft/", "../deep/", "../", "/sub/Far/away/"),
    *("list.txt", "../list.txt", "/sub/open.txt", "/open.txt", "/sub/a/index.xml"),
    *("../../b/box/Saw.png", "../../b/Box/Saw.png", "../../b/box/inner/", "../b/Box/index.md"),
    *("/sub/tags/big-cats/", "/sub/tags/dogs/", "/sub/2020/hi-a/b/", "/sub/posts/news/"),
]


def hugo(config: str) -> Project:
    return Project(
        files=HUGO | {"hugo.toml": HUGO_CONFIG + config},
        source="content/A/one.md",
        built="a/one/index.html",
        command="hugo",
        output="public",
        links=[*with_fragments("../two/"), *(f'{{{{< relref "{ref}" >}}}}' for ref in HUGO_REFS)],
        raw=HUGO_PATHS,
        options="--base-url /sub/",
    )


PROJECTS = {
    "hugo": hugo(""),
    "hugo-hooks": hugo('markup.goldmark.renderHooks.link.useEmbedded = "always"\n'),
    "myst": Project(
        files={
            "conf.py": 'extensions = ["myst_parser"]\nmyst_heading_anchors = 2\n'
            'exclude_patterns = ["_build"]\nhtml_static_path = ["_static"]\n',
            "index.md": "# Home\n\n```{toctree}\na/one\na/two\nb\n```\n",
            "a/two.md": HEADINGS + "\n(My_Label)=\n### 3. Deep\n",
            "b.rst": ".. _in-rst:\n\nTitle\n=====\n",
            "a/list.txt": "",
            "_static/open.txt": "",
        },
        source="a/one.md",
        built="a/one.html",
        command="sphinx-build -q . _build",
        output="_build",
        links=[
            *with_fragments("two.md"),
            *("two.md#3-deep", "two.md#deep", "two.md#my-label", "my_label", "#MY_LABEL"),
            *("in-rst", "#in-rst", "#no-label", "two", "Two", "Two.md", "/a/two.md", "/a/two"),
            *("../b.rst", "../b", "../b.md", "list.txt", "no.txt", "no.md", "project:two.md"),
        ],
        raw=[],
    ),
    "mkdocs": Project(
        files={
            "mkdocs.yml": "site_name: x\nsite_url: https://site.example/sub/\n"
            "markdown_extensions: [attr_list, pymdownx.snippets]\nexclude_docs: old.md\n"
            "theme: material\nplugins: [blog]\n",
            "part.txt": "## Part\n",
            "docs/whole.md": '--8<-- "part.txt"\n',
            "docs/blog/index.md": "",
            "docs/blog/posts/a.md": "---\ndate: 2020-02-03\n---\n# Café & tea\n",
            "docs/a/plot.html": "<p id=rows>",
            "README.md": "",
            "docs/index.md": "",
            "docs/old.md": "",
            "docs/a/two.md": HEADINGS,
            "docs/a/my page.md": "",
            "docs/b/README.md": "",
            "docs/a/list.txt": "",
        },
        source="docs/a/one.md",
        built="a/one/index.html",
        command="mkdocs build",
        output="site",
        links=[
            *with_fragments("two.md"),
            *("my page.md", "my%20page.md", "Two.md", "../index.md", "../old.md", "no.md"),
            *("../b/README.md", "../b/index.md", "../../README.md", "/a/two.md", "../b/"),
            *("two.md/#step", "two.md/#no", "plot.html#rows", "plot.html#no"),
            *("../whole.md#part", "../whole.md#no", "../blog/posts/a.md", "/sub/blog/posts/a/"),
            *("/sub/blog/2020/02/03/café--tea/", "/sub/blog/2020/02/03/a/"),
        ],
        raw=["two.md", "two/", "../two/", "list.txt", "../list.txt", "/sub/a/two/", "/a/two/"],
        options="--base-url /sub/",
    ),
    "mdbook": Project(
        files={
            "book.toml": '[output.html.redirect]\n"/old.html" = "a/two.html"\n',
            "src/SUMMARY.md": "- [a](first.md)\n- [b](a/one.md)\n- [c](a/two.md)\n"
            "- [d](b/README.md)\n",
            "src/first.md": "{{#include part.md}}\n\n## Part\n",
            "src/part.md": "## Part\n",
            "src/draft.md": "",
            "src/a/two.md": HEADINGS,
            "src/b/README.md": "# Here\n",
            "src/a/list.txt": "",
        },
        source="src/a/one.md",
        built="a/one.html",
        command="mdbook build",
        output="book",
        links=[
            *with_fragments("two.md"),
            *("../first.md#part", "../first.md#part-1", "../first.md#no", "../old.md"),
            *("../b/README.md", "../b/index.md#here", "../b/index.md#no", "../b/README.html"),
            *("/a/two.md", "/a/no.md", "../index.html#part", "../print.html", "../draft.html"),
        ],
        raw=["two.md", "two.html", "two", "Two.md", "../draft.md", "../b/", "list.txt", "no.txt"],
    ),
    "jekyll": Project(
        files={
            "_config.yml": "baseurl: /sub\nplugins: [jekyll-relative-links]\nexclude: [old.md]\n",
            "old.md": "---\n---\n",
            "a/two.md": "---\npermalink: /moved/\n---\n" + HEADINGS,
            "a/three.md": "---\n---\n{% include part.md %}\n",
            "_includes/part.md": "## Part\n",
            "_posts/2020-02-03-news.md": "---\ncategories: x\n---\n" + HEADINGS,
            "a/list.txt": "",
        },
        source="a/one.md",
        built="a/one.html",
        command="jekyll build",
        output="_site",
        links=[
            *with_fragments("two.md"),
            *("/a/two.md", "Two.md", "../old.md", "no.md", "{% link a/two.md %}#no"),
            *("{% link a/two.md %}#own", "{% post_url 2020-02-03-news %}#step-1"),
            *("three.md#part", "three.md#no"),
        ],
        raw=[
            *("two.md", "two.html", "three.html", "three", "../moved/", "/moved/", "/sub/moved/"),
            *("{{ site.baseurl }}/moved/", "{{ site.baseurl }}/no/", "list.txt", "no.txt"),
            "{{ '/x/2020/02/03/news.html' | relative_url }}",
            "{{ '/2020/02/03/news.html' | relative_url }}",
        ],
        options="--base-url /sub/ --host github-pages",
    ),
    "vitepress": Project(
        files={
            "package.json": '{"type": "module"}',
            ".vitepress/config.mjs": "export default { base: '/sub/', ignoreDeadLinks: true, "
            "rewrites: { 'old/:rest*': 'new/:rest*' } }",
            "old/page.md": "<!--@include: @/part.md-->",
            "part.md": "## Part",
            "public/run.sh": "",
            "index.md": "",
            "a/two.md": HEADINGS,
            "b/index.md": "",
            "a/list.txt": "",
            "public/open.txt": "",
        },
        source="a/one.md",
        built="a/one.html",
        command="vitepress build",
        output=".vitepress/dist",
        links=[
            *with_fragments("two"),
            *("/a/two.md", "/a/no.md", "../b/index.md", "Two", "/", "/b", "/run.sh"),
            *("../old/page.md", "../new/page.md", "/new/page#part", "/new/page#no", "/old/page"),
        ],
        raw=[
            *("two.md", "two.html", "two/", "../b/", "/a/two", "/sub/a/two", "no"),
            *("list.txt", "/open.txt", "../open.txt", "/public/open.txt"),
        ],
        options="--base-url /sub/ --host github-pages",
    ),
    "docusaurus": Project(
        files={
            "package.json": "{}",
            "docusaurus.config.js": "export default { title: 'x', url: 'https://site.example', "
            "baseUrl: '/sub/', onBrokenLinks: 'ignore', presets: [['classic', { docs: "
            "{ lastVersion: 'current' } }]], plugins: [['client-redirects', { redirects: "
            "[{ from: '/former', to: '/docs/a/two' }] }]] }",
            "versions.json": '["1.0"]',
            "versioned_docs/version-1.0/past.md": "",
            "docs/c/_category_.json": '{"label": "Q & A", "link": {"type": "generated-index"}}',
            "docs/c/whole.mdx": "import Part from './_part.mdx'\n\n<Part />\n",
            "docs/c/_part.mdx": "## Part\n",
            "docs/01-a/02-two.md": HEADINGS,
            "docs/01-a/three.md": "---\nslug: /moved\n---\n",
            "docs/01-a/four.md": "---\nid: named\n---\n",
            "docs/01-a/_part.md": "",
            "docs/01-a/list.txt": "",
            "docs/b/b.md": "",
            "blog/2020-02-03-news.md": "# News\n",
            "src/pages/about.md": "",
            "static/open.txt": "",
        },
        source="docs/01-a/one.md",
        built="docs/a/one/index.html",
        command="docusaurus build --no-minify",
        output="build",
        links=[
            *with_fragments("./02-two.md"),
            *("two", "./02-two", "three", "../moved", "named", "four", "two#title", "no.md"),
            *("b/b.md", "./b/b.md", "/b/b.md", "@site/docs/b/b.md", "_part.md", "list.txt"),
            *("/docs/b", "/docs/b/b", "/blog", "/blog/2020/02/03/news", "/blog/news", "/about"),
            *("/docs/1.0/past", "/docs/past", "/docs/next/a/two", "/former", "/sub/docs/a/two"),
            *("/docs/category/q--a", "/docs/category/c", "/docs/a/two.html", "/blog/archive"),
            *("../c/whole.mdx#part", "../c/whole.mdx#no", "../../blog/2020-02-03-news.md"),
        ],
        raw=["/docs/a/two", "/sub/docs/a/two", "/open.txt", "/sub/open.txt", "/sub/no.txt"],
        options="--base-url /sub/",
    ),
}


class Hrefs(HTMLParser):
    """Where each link leads, by its text."""

    def __init__(self, page: Path) -> None:
        super().__init__()
        self.by_text: dict[str, str] = {}
        self.open = ""
        self.feed(page.read_text(encoding="utf-8").replace("\0", ""))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a":
            self.open = dict(attrs).get("href") or ""

    def handle_data(self, data: str) -> None:
        self.by_text.setdefault(data, self.open)


def compare(name: str, project: Project) -> None:
    links = [f"[TEXT]({href})" for href in project.links + project.raw]
    links += [f'Raw <a href="{href}">TEXT</a>' for href in project.raw]
    lines = [link.replace("TEXT", f"link{number}") for number, link in enumerate(links)]
    page = ["---", "title: One", "---", *(part for line in lines for part in (line, ""))]
    with scratch() as folder:
        write(folder, project.files | {project.source: "\n".join(page)})
        findings = report("--markdown", cwd=folder, exits=1)["findings"]
        in_sources = {page[finding["line"] - 1] for finding in findings}

        if "package.json" in project.files:
            (folder / "node_modules").symlink_to(os.environ["NODE_MODULES"])
        # That cache is in node_modules, which other projects share.
        run(*project.command.split(), cwd=folder, env={"DOCUSAURUS_NO_PERSISTENT_CACHE": "true"})
        findings = report(project.output, *project.options.split(), cwd=folder)["findings"]
        broken = {
            finding["href"] for finding in findings if finding["file"].endswith(project.built)
        }
        hrefs = Hrefs(folder / project.output / project.built).by_text
        in_build = {line for number, line in enumerate(lines) if hrefs[f"link{number}"] in broken}
    differences = {
        "only in the sources": sorted(in_sources - in_build),
        "only in the build": sorted(in_build - in_sources),
    }
    what = f"{name}: the same {len(in_build)} of {len(lines)} links are broken"
    expect(what, differences, {side: [] for side in differences})


if __name__ == "__main__":
    for generator in sys.argv[1:] or sys.exit(__doc__):
        compare(generator, PROJECTS[generator])
