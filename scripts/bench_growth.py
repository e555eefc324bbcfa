"""Sites whose one hard feature has a given size. Four times the size must not cost sixteen."""

import json
from collections.abc import Callable

Files = dict[str, str]


def page(hrefs: list[str]) -> str:
    return "".join(f'<a href="{href}">x</a>\n' for href in hrefs)


def old_addresses(size: int) -> Files:
    return {"site/index.html": page([f"/old-{n}/a" for n in range(size)])}


def query_rules(size: int) -> Files:
    return {
        "site/_redirects": "".join(f"/p id={n} / 301\n" for n in range(size)),
        "site/index.html": page([f"/p?id={n}" for n in range(size)]),
    }


def vercel_patterns(size: int) -> Files:
    rules = [{"source": f"/old-{n}/:rest(.*)", "destination": "/"} for n in range(size)]
    return old_addresses(size) | {"site/vercel.json": json.dumps({"redirects": rules})}


def firebase_patterns(size: int) -> Files:
    rules = [{"source": f"/old-{n}/**", "destination": "/", "type": 301} for n in range(size)]
    config = {"hosting": {"public": "site", "redirects": rules}}
    return old_addresses(size) | {"firebase.json": json.dumps(config)}


def ignores_by_page(size: int) -> Files:
    entry = '[[ignore]]\ntarget = "/gone-{0}"\npages = ["p{0}.html"]\n'
    pages = {f"site/p{n}.html": page([f"/gone-{n}"]) for n in range(size)}
    return pages | {"linkproof.toml": "".join(map(entry.format, range(size)))}


def ignores_by_host(size: int) -> Files:
    entry = '[[ignore]]\ntarget = "*name{0}.example/*"\n'
    links = [link for n in range(size) for link in (f"https://name{n}.example/a", f"/gone-{n}")]
    config = "".join(map(entry.format, range(size)))
    return {"site/index.html": page(links), "linkproof.toml": config}


def missing_fragments(size: int) -> Files:
    anchors = "".join(f'<p id="section-{n}">\n' for n in range(size))
    return {"site/index.html": anchors + page([f"#sectoin-{n}" for n in range(size)])}


def missing_headings(size: int) -> Files:
    parts = "".join(f"## Section {n}\n\n[x](#sectoin-{n})\n\n" for n in range(size))
    return {"site/README.md": f"---\ntitle: Kite\n---\n{parts}"}


def missing_headings_in_mkdocs(size: int) -> Files:
    page_text = missing_headings(size)["site/README.md"]
    return {"site/mkdocs.yml": "site_name: Kite", "site/docs/index.md": page_text}


def misses_in_one_folder(size: int) -> Files:
    images = {f"site/photo-{n}.jpg": "" for n in range(size)}
    return images | {"site/index.html": page([f"phoot-{n}.jpg" for n in range(size)])}


def sources(size: int) -> Files:
    built = {f"site/p{n}/index.html": page([f"/gone-{n}/"]) for n in range(size)}
    written = {f"content/p{n}.md": f"[x](/gone-{n}/)\n" for n in range(size)}
    return built | written | {"linkproof.toml": 'sources = ["content"]\n'}


def shared_import_map(size: int) -> Files:
    html = '<script type=importmap>{"imports":{"lib/":"/js/"}}</script>'
    html += "<script type=module src=/js/0.js></script>"
    files = {f"site/d{n}/index.html": html for n in range(size)}
    for n in range(size):
        files[f"site/js/{n}.js"] = "".join(f"import 'lib/{(2 * n + k) % size}.js';" for k in (1, 2))
    return files


def search_index(size: int) -> Files:
    paths = [f"d{n}/index.html" for n in range(size)]
    pages = {f"site/{path}": "<script src=/search.js></script>" for path in paths}
    return pages | {"site/search.js": f"var pages = {json.dumps(paths)}"}


def rewrite_rules_with_words(size: int) -> Files:
    rules = "".join(f"RewriteRule ^old-{n}/([\\w-]+)$ / [R=301,NC,L]\n" for n in range(size))
    return old_addresses(size) | {"site/.htaccess": "RewriteEngine On\n" + rules}


def definitions_in_every_chapter(size: int) -> Files:
    files = {
        "site/book.toml": "[book]\n",
        "site/src/SUMMARY.md": "".join(f"- [c](c{n}.md)\n" for n in range(size)),
        "site/src/links.md": "".join(f"[l{n}]: c{n}.md\n" for n in range(size)),
    }
    for n in range(size):
        files[f"site/src/c{n}.md"] = f"[x][l{(n + 1) % size}]\n\n{{{{#include links.md}}}}\n"
    return files


# The flags of the cases that need any.
FLAGS: dict[Callable[[int], Files], list[str]] = {
    missing_headings: ["--markdown"],
    missing_headings_in_mkdocs: ["--markdown"],
    definitions_in_every_chapter: ["--markdown"],
}
CASES: dict[Callable[[int], Files], int] = {
    query_rules: 10_000,
    vercel_patterns: 4_000,
    firebase_patterns: 4_000,
    ignores_by_page: 5_000,
    ignores_by_host: 3_300,
    missing_fragments: 30_000,
    missing_headings: 8_000,
    missing_headings_in_mkdocs: 8_000,
    misses_in_one_folder: 20_000,
    sources: 5_000,
    shared_import_map: 400,
    search_index: 500,
    rewrite_rules_with_words: 1_500,
    definitions_in_every_chapter: 2_000,
}
