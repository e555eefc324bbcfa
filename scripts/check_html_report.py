"""Drives the HTML report in Chromium."""

import os
import shutil

from harness import LINKPROOF, expect, run, scratch, write
from playwright.sync_api import Page, sync_playwright

HOSTILE = "</script><img id=injected src=x><!--"
QUIET_BROWSER = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


def site() -> dict[str, str]:
    bulk = "".join(f"<a href=gone-{number}.html>\n" for number in range(10_000))
    return {
        "index.html": f'<a href="{HOSTILE}"><a href="http://localhost/">',
        "bulk/page.html": bulk,
        "docs/deep/page.html": '<a href="/INDEX.html"><a href="#void">',
    }


def drive(page: Page) -> None:
    count = page.get_by_role("status")
    expect("all findings are counted", count.inner_text(), "10,004 findings, 10,004 causes")
    expect("only the first are drawn", page.locator("details").count(), 50)
    page.get_by_role("button", name="Show more").click()
    expect("more are drawn on request", page.locator("details").count(), 100)

    page.keyboard.press("/")
    page.keyboard.type("</script>")
    expect("search, from the keyboard", count.inner_text(), "1 finding, 1 cause")
    expect("a link stays text", page.locator("mark").inner_text(), HOSTILE)
    expect("and makes no element", page.locator("#injected").count(), 0)
    page.get_by_label("Search").fill("")

    page.locator("#rule").select_option("case-mismatch")
    expect("the rule filter", page.locator(".finding p").all_inner_texts(), ["Write /index.html"])
    page.locator("#rule").select_option("")

    page.locator("#map").get_by_role("button", name="docs/").press("Enter")
    expect("the map sets the folder", page.locator("#folder").input_value(), "docs/")
    expect("the folder filter", count.inner_text(), "2 findings, 2 causes")

    backgrounds = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    expect("light and dark differ", len(backgrounds), 2)


def main() -> None:
    with scratch() as folder, sync_playwright() as playwright:
        write(folder / "site", site())
        run(LINKPROOF, "site", "--output", "report.html", cwd=folder, exits=1)
        chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET_BROWSER)
        page = browser.new_page()
        requests: list[str] = []
        errors: list[object] = []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: errors.append(message.text))
        page.goto((folder / "report.html").as_uri())
        drive(page)
        expect("nothing else is loaded", requests, [page.url])
        expect("the console is silent", errors, [])


if __name__ == "__main__":
    main()
