"""The `apache` host gives the verdict, and the file, that a real Apache on loopback gives.

Each site has `.htaccess` files put together from the usual recipes. An argument sets the number
of sites that mix several. Further sites each have one line that Apache may refuse.
"""

import http.client
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from harness import expect, free_port, report, scratch, write

FILES = """all.html index.html page.html both.html both/index.html start.html app.php form.php logo.png
bare/a.png new/a.html new/index.html htm/index.htm posts/7.html shop/index.php shop/start.html sub/index.html
sub/page.html sub/deep/x.html sub/app.html public/only.html notes.txt žába.html""".split()
PATHS = """/ /index.html /index /page /page/ /page.html /page.html/x /Page.html /both /both/ /form
/form.php/x /form/x /logo.png /logo /void.png /void /void/ /void/deep/er /bare /bare/ /bare//a.png
/old /old/ /old/a.html /old/void /older /OLD /old.html /news/7 /news/8 /news/7/ /new /new/ /new/a
/htm/ /shop /shop/ /sub /sub/ /sub/page /sub/page.html /sub/old /sub/void /sub/deep/ /sub/deep/x
/sub/news/7 /only.html /notes.txt /.htaccess /p?id=7 /p?id=8 /p /a /b /%C5%BE%C3%A1ba""".split()
# The first file, which rules for the whole site answer with.
CATCH_ALL = "#f0"
NO_FILE = "RewriteCond %{REQUEST_FILENAME} !-f\nRewriteCond %{REQUEST_FILENAME} !-d\n"
ROOT_RECIPES = [
    "DirectoryIndex start.html index.php",
    "DirectoryIndex disabled",
    "DirectoryIndex void.html\nDirectoryIndex index.html /start.html",
    "DirectorySlash Off",
    "Options +Indexes",
    "Options +MultiViews",
    "Options Indexes FollowSymLinks",
    "FallbackResource /all.html",
    "ErrorDocument 404 /start.html",
    "Redirect 301 /old /new",
    "Redirect /old/ /new/",
    'RedirectPermanent "/old.html" "/page.html"',
    "Redirect gone /page.html",
    "Redirect /index.html /",
    "Redirect /new /new/new",
    "Redirect /a /b\nRedirect /b /a",
    "Redirect /old https://elsewhere.example/",
    r"RedirectMatch 301 ^/news/(\d+)/?$ /posts/$1.html",
    r"RedirectMatch 404 \.txt$",
    "RedirectMatch (?i)^/old$ /page.html",
    "<IfModule !mod_alias.c>\nRedirect /old /page.html\n</IfModule>",
    '<FilesMatch "\\.(txt|png)$">\nRequire all denied\n</FilesMatch>',
    "<Files *.txt>\nOrder allow,deny\nDeny from all\n</Files>",
    "RewriteBase /\nRewriteRule ^old$ page.html [R=301,L]",
    "RewriteRule ^old$ page.html [R=301,L]",
    "RewriteRule ^/old$ /page.html [R=301,L]",
    "RewriteRule ^old/(.*)$ /new/$1 [R,NC]",
    "RewriteRule ^old/(.*)$ new/$1",
    r"RewriteRule ^news/([0-9]+)/?$ posts/$1.html [L]",
    "RewriteRule ^news/(.+)$ app.php?n=$1 [QSA,L]",
    "RewriteRule ^old - [G]\nRewriteRule ^bare/ - [F]",
    "RewriteRule ^a$ b\nRewriteRule ^b$ page.html",
    "RewriteRule ^a$ b [C]\nRewriteRule ^b$ page.html",
    "RewriteRule ^a$ - [S=1]\nRewriteRule ^[ab]$ page.html [L]",
    "RewriteRule ^a$ b [END]\nRewriteRule ^b$ page.html [L]",
    r"RewriteRule ^index\.html$ / [R=301,L]",
    "RewriteCond %{QUERY_STRING} ^id=(\\d+)$\nRewriteRule ^p$ /posts/%1.html? [R,L]",
    "RewriteCond %{REQUEST_URI} =/a [OR]\nRewriteCond %{REQUEST_URI} ^/B$ [NC]\n"
    "RewriteRule . /page.html [L]",
    "RewriteCond %{REQUEST_FILENAME} !-d\nRewriteCond %{REQUEST_FILENAME}.html -f\n"
    "RewriteRule ^(.*)$ $1.html [L]",
    "RewriteCond %{DOCUMENT_ROOT}/$1.php -f\nRewriteRule ^(.+?)/?$ $1.php [L]",
    NO_FILE + r"RewriteRule ^([^.]+)$ $1.html [NC,L]",
    "RewriteCond %{THE_REQUEST} \\s/([^.]+)\\.html[\\s?]\nRewriteRule ^ /%1 [R=301,L]\n"
    "RewriteCond %{REQUEST_FILENAME}\\.html -f\nRewriteRule ^ %{REQUEST_URI}.html [L]",
    "RewriteCond %{ENV:REDIRECT_STATUS} ^$\nRewriteRule ^page\\.html$ /a [R,L]\n"
    "RewriteRule ^a$ page.html [L]",
    "RewriteCond %{REQUEST_FILENAME} !-d\nRewriteRule ^(.+)/$ /$1 [R=301,L]",
    "RewriteRule ^(.+)/$ /$1 [R=301,L]",
    "RewriteCond %{REQUEST_URI} !^/public/\nRewriteRule ^(.*)$ public/$1 [L]",
    "RewriteCond %{HTTP_HOST} ^www\\.(.+)$ [NC]\nRewriteRule ^(.*)$ http://%1/$1 [R=301,L]",
    'RewriteCond %{HTTP_HOST} \\.example$\nRewriteRule ^old$ "http\\:\\/\\/%{HTTP_HOST}\\/new" [R,L]',
    "RewriteRule ^all\\.html$ - [L]\n" + NO_FILE + "RewriteRule . /all.html [L]",
    "RewriteRule .* - [E=TO:page.html]\nRewriteRule ^a$ %{ENV:TO} [L]",
]
SUBFOLDER_RECIPES = [
    "DirectoryIndex page.html",
    "Options -Indexes -MultiViews",
    "Options +Indexes +MultiViews",
    "Require all denied\n<Files page.html>\nRequire all granted\n</Files>",
    "Deny from all",
    "FallbackResource /sub/app.html",
    "FallbackResource disabled",
    "Redirect /sub/old /sub/page.html",
    "RewriteEngine Off",
    "RewriteRule ^old$ page.html [L]",
    "RewriteBase /sub/\nRewriteRule ^old$ page.html [R,L]",
    "RewriteOptions Inherit",
    NO_FILE + "RewriteRule ^ app.html [L]",
]
# With each of these as its `.htaccess`, a site either answers 500 everywhere or loads.
DOUBTFUL_FILES = [
    "\ufeff# c",
    "\ufeff",
    "<IfModule mod_rewrite.c>\nRewriteEngine On",
    "<IfModule !mod_rewrite.c>\nRewriteEngine On",
    "<Files a>\nRequire all denied",
    "</IfModule>",
    "<Files a>\n</FilesMatch>",
    "<IfModule mod_rewrite.c>\n</Files>",
    "<IfModule mod_rewrite.c\n</IfModule>",
    "<IfModule mod_rewrite.c> # c\n</IfModule>",
    "<IfModule mod_rewrite.c>\n</IfModule> # c",
    "<IfModule !mod_rewrite.c>\n// x\n</IfModule>",
    "RewriteEngine On # c",
    "RewriteEngine yes",
    "RewriteEngine",
    "RewriteBase x",
    "RewriteBase / # c",
    "RewriteRule a b # c",
    "RewriteRule a b [L] # c",
    "RewriteRule a b [X]",
    "RewriteRule a b []",
    "RewriteRule a b [L,]",
    "RewriteRule a b [L,,NC]",
    "RewriteRule a b [R=999]",
    "RewriteRule a b [R=200]",
    "RewriteRule a b [R=foo]",
    'RewriteRule a b "[R=301, L]"',
    "RewriteRule a b [L;NC]",
    "RewriteRule a b [301,L]",
    "RewriteRule *.x b",
    "RewriteRule (a b",
    "RewriteRule a) b",
    "RewriteRule [a b",
    "RewriteRule ^*$ b",
    "RewriteRule ?a b",
    "RewriteRule ^(*.)$ b",
    "RewriteCond %{A} b [L]",
    "RewriteCond %{A} b [NC, OR]",
    "RewriteCond %{A} b [NV,NC,OR]",
    "RewriteCond %{A} (b",
    "RewriteCond %{A} ! -f",
    "RewriteCond %{A}",
    'RewriteCond expr "true"',
    "Redirect /a b.html",
    "Redirect a /b",
    "Redirect 301 /a /b # c",
    "Redirect /a /b # c",
    "Redirect 301 /a",
    "Redirect /a",
    "Redirect 410 /a /b",
    "Redirect 200 /a",
    "Redirect gone",
    "RedirectMatch ^/zz b.html",
    "RedirectMatch (a /b",
    "RedirectPermanent /a",
    "Redirect 301 /a b /c",
    "Options -Indexes # c",
    "Options Indexes -MultiViews",
    "Options All -Indexes",
    "Options None +Indexes",
    "Options -Indexes All",
    "Options +All",
    "Options -Index",
    "Options",
    "Options +RunScripts +IncludesNOEXEC",
    "ErrorDocument 404",
    "ErrorDocument 404 not found",
    'ErrorDocument 404 "not found"',
    "ErrorDocument 404 /a # c",
    "ErrorDocument 999 /a",
    "ErrorDocument /a 404",
    "DirectorySlash On # c",
    "DirectorySlash no",
    "FallbackResource /a /b",
    "AcceptPathInfo yes",
    "Order allow, deny",
    "Order Deny,Allow",
    "Deny all",
    "Deny from",
    "Require all",
    "Require all granted # c",
    "DirectoryIndex",
    "<Files *.(a>\n</Files>",
    "<FilesMatch *.a>\n</FilesMatch>",
    "<Directory />\n</Directory>",
    "<Location />\n</Location>",
    "<VirtualHost *>\n</VirtualHost>",
    "AllowOverride All",
    "ServerTokens Prod",
    "ServerSignature Off",
    "TraceEnable off",
    "Alias /a /b",
    "RewriteMap a int:tolower",
    "RewriteLog x",
    "LogLevel warn",
    "# a\rRewriteEngine x",
    "RewriteEngine On\rRewriteRule a b",
    "\xa0RewriteEngine On",
    "RewriteEngine\xa0On",
    "Deny from 192.0.2.1 # c",
    "RewriteEngin On",
    "RewriteRule a b\n[L]",
    "<<<<<<< ours",
    "// a comment",
    "RedirectMatch 404 /zz",
    "<RequireAll>\nRequire all granted\n</RequireAll>",
    "RewriteRule ^(?:a|[])])+?$ b [B,QSL,NE]",
]
MODULES = "mpm_event authz_core access_compat alias autoindex dir mime negotiation rewrite".split()
CONFIG = """
Listen 127.0.0.1:{port}
ServerName localhost
PidFile httpd.pid
ErrorLog errors.log
TypesConfig /dev/null
AddType text/html .html .htm .php
AddType text/plain .txt .png
DirectoryIndex index.html index.htm index.php index.shtml
<Directory {folder}>
  AllowOverride All
  Options FollowSymLinks
</Directory>
<Files *.php>
  AcceptPathInfo On
</Files>
<Files .ht*>
  Require all denied
</Files>
"""


def sites(mixed: int) -> list[dict[str, str]]:
    chance = random.Random(1)
    recipes: list[tuple[list[str], list[str]]]
    recipes = [([recipe], []) for recipe in ROOT_RECIPES] + [([], [r]) for r in SUBFOLDER_RECIPES]
    for _ in range(mixed):
        recipes.append((chance.sample(ROOT_RECIPES, 4), chance.sample(SUBFOLDER_RECIPES, 1)))
    return [
        {".htaccess": "\n".join(["RewriteEngine On", *root]), "sub/.htaccess": "\n".join(inner)}
        for root, inner in recipes
    ]


@contextmanager
def apache(folder: Path, names: list[str]) -> Iterator[int]:
    port = free_port()
    lines = [f"LoadModule {m}_module /usr/lib/apache2/modules/mod_{m}.so" for m in MODULES]
    lines += ["User nobody", "Group nogroup"] if os.geteuid() == 0 else []
    lines.append(CONFIG.format(port=port, folder=folder))
    for name in names:
        lines.append(f"<VirtualHost *>\nServerName {name}\nDocumentRoot {name}\n</VirtualHost>")
    write(folder, {"httpd.conf": "\n".join(lines)})
    folder.chmod(0o755)
    command = ["apache2", "-d", str(folder), "-f", "httpd.conf", "-DFOREGROUND"]
    with subprocess.Popen(command, start_new_session=True) as server:
        try:
            for _ in range(100):
                if (folder / "httpd.pid").exists():
                    break
                time.sleep(0.1)
            yield port
        finally:
            server.terminate()


def served(port: int, host: str, path: str) -> str | None:
    """The fragment that names the file served: empty for a listing or another site."""
    url = f"http://{host}{path}"
    for _ in range(21):
        if urlsplit(url).netloc != host:
            return ""
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=10)
        connection.request("GET", url.removeprefix(f"http://{host}"), headers={"Host": host})
        response = connection.getresponse()
        body = response.read().decode()
        connection.close()
        if response.status == 200:
            return "#" + body.removeprefix("<p id=")[:-1] if body.startswith("<p id=") else ""
        if response.status not in range(300, 400):
            return None
        url = urljoin(url, response.headers["Location"])
    return None


def differences(folder: Path, host: str, port: int) -> list[str]:
    answers = {path: served(port, host, path) for path in PATHS}
    anchors = {path: "" if it in (None, CATCH_ALL) else it for path, it in answers.items()}
    links = "".join(f'<a href="{path}{anchor}">\n' for path, anchor in anchors.items())
    write(folder / host, {"links.html": links})
    findings = report(host, "--base-url", f"http://{host}/", cwd=folder)["findings"]
    rules = {PATHS[f["line"] - 1]: f["rule"] for f in findings if f["file"] == "links.html"}

    def agrees(path: str) -> bool:
        if answers[path] == CATCH_ALL:
            # Such a rule hides nothing, so only what the files answer passes.
            return path in rules or (folder / host / path[1:]).exists()
        return (answers[path] is None) == (path in rules)

    return [f"{p}: Apache {answers[p]}, linkproof {rules.get(p)}" for p in PATHS if not agrees(p)]


def refusal_difference(folder: Path, host: str, port: int) -> list[str]:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=10)
    connection.request("GET", "/index.html", headers={"Host": host})
    status = connection.getresponse().status
    connection.close()
    rules = [finding["rule"] for finding in report(host, cwd=folder)["findings"]]
    agrees = (status == 500) == ("invalid-host-config" in rules)
    return [] if agrees else [f"Apache {status}, linkproof {rules}"]


def compare_refusals() -> None:
    files = {f"file{number}.example": text for number, text in enumerate(DOUBTFUL_FILES)}
    with scratch() as folder:
        for host, text in files.items():
            write(folder / host, {".htaccess": text + "\n", "index.html": "<p>"})
        with apache(folder, list(files)) as port:
            found = [
                f"{text!r}: {line}"
                for host, text in files.items()
                for line in refusal_difference(folder, host, port)
            ]
    expect(f"Apache agrees on which of {len(files)} files it cannot load", found, [])


def main() -> None:
    compare_refusals()
    mixed = int(sys.argv[1]) if len(sys.argv) > 1 else 40
    all_sites = {f"site{number}.example": site for number, site in enumerate(sites(mixed))}
    pages = {name: f"<p id=f{number}>" for number, name in enumerate(FILES)}
    with scratch() as folder:
        for host, site in all_sites.items():
            write(folder / host, pages | site)
        with apache(folder, list(all_sites)) as port:
            found = {host: differences(folder, host, port) for host in all_sites}
    for host, lines in found.items():
        if lines:
            print(*all_sites[host].values(), *lines, sep="\n", end="\n\n")
    what = f"Apache agrees on {len(all_sites) * len(PATHS)} requests to {len(all_sites)} sites"
    expect(what, sum(map(len, found.values())), 0)


if __name__ == "__main__":
    main()
