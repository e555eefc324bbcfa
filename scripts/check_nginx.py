"""The `plain` host gives the verdict that a real nginx on loopback gives."""

import http.client
import os
import subprocess
import time
from pathlib import Path
from urllib.parse import urlsplit

from harness import expect, free_port, report, scratch, write

FILES = """file.html folder/index.html both.html both/index.html old/index.htm bare/a.png
caps/Index.html v1.2/index.html žába.html c++.html 100%.html .hidden noext""".split()
PATHS = """/ /index /index.html /file /file/ /file.html /file.html/ /file.html/x /File.html
/folder /folder/ /folder/index /folder/index.html /folder/index.htm /FOLDER/ /both /both/ /old
/old/ /old/index.html /bare /bare/ /bare/a.png /bare//a.png /bare///a.png /folder// /bare%2Fa.png
/bare%5Ca.png /caps/ /caps/Index.html /v1.2 /v1.2/ /%C5%BE%C3%A1ba.html /%9E%E1ba.html
/z%CC%8Ca%CC%81ba.html /c++.html /c%2B%2B.html /c%20%20.html /100%25.html /100%.html /.hidden
/noext /noext/ /file.html?x=/ /file.html%3Fx /file.html%00 /file.html%20 /%66ile.html
/linked/a.png /dangling /again/again/file.html /bare%2F..%2Ffile.html /bare%2F.%2Fa.png
/..%2Ffile.html""".split()
CONFIG = """
daemon off; pid nginx.pid; error_log stderr crit; {user}
events {{}}
http {{
  access_log off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;
  scgi_temp_path .;
  server {{ listen 127.0.0.1:{port}; root site; index index.html index.htm; }}
}}
"""


def is_served(port: int, path: str) -> bool:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=10)
    connection.request("GET", path)
    response = connection.getresponse()
    connection.close()
    if response.status == 301:
        return is_served(port, urlsplit(response.headers["Location"]).path)
    return response.status == 200


def refused_by_nginx(folder: Path) -> set[str]:
    port = free_port()
    user = "user root;" if os.geteuid() == 0 else ""
    write(folder, {"nginx.conf": CONFIG.format(port=port, user=user)})
    with subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
        try:
            for _ in range(100):
                if (folder / "nginx.pid").exists():
                    break
                time.sleep(0.1)
            return {path for path in PATHS if not is_served(port, path)}
        finally:
            nginx.terminate()


def main() -> None:
    with scratch() as folder:
        site = folder / "site"
        page = "".join(f'<a href="{path}">\n' for path in PATHS)
        write(site, dict.fromkeys(FILES, "") | {"index.html": page})
        for link, target in {"linked": "bare", "dangling": "void", "again": "."}.items():
            (site / link).symlink_to(target)
        reported = {finding["href"] for finding in report(site, cwd=folder)["findings"]}
        refused = refused_by_nginx(folder)
        what = f"nginx agrees on {len(PATHS)} paths, {len(refused)} of them broken"
        expect(what, reported ^ refused, set())


if __name__ == "__main__":
    main()
