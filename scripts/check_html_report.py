"""Drives the HTML report in Chromium."""

import os
import shutil
from collections.abc import Callable

from harness import LINKPROOF, expect, run, scratch, write
from playwright.sync_api import Browser, Locator, Page, sync_playwright

HOSTILE = "</script><img id=injected src=x><!--"
LONG_LINK = "far/" + "and-further-" * 20 + "end.html"
LONG_FOLDER = "varieties/" + "of-apples-and-pears/" * 5
ROOT = "orchard/public"
EVERYTHING = "10,333 findings, 10,008 causes"
QUIET_BROWSER = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


def site() -> dict[str, str]:
    # Each port is a cause of its own.
    bulk = "".join(f'<a href="http://localhost:{port}/">\n' for port in range(10_000, 20_000))
    shelves = {f"shelf/{number}.html": "<img src=/lost.png>" for number in range(20)}
    return shelves | {
        "index.html": f'<a href="{HOSTILE}"><a href="{LONG_LINK}"><a href="www.pears.org/a">',
        "pears.html": '<a href="/www.pears.org/a">' + "<img src=/lost.png>" * 300,
        "bulk/page.html": bulk,
        "docs/pears.html": "<img src=/lost.png>" + '<a href="orchard.html">' * 4,
        "docs/deep/page.html": '<a href="/INDEX.html"><a href="#void"><a href="grafting.html">',
        "docs/trees/grafting.html": "<a href=https://other.example/>",
        f"{LONG_FOLDER}page.html": "<img src=/lost.png>",
    }


def status(page: Page) -> str:
    return page.get_by_role("status").inner_text()


def search(page: Page, words: str) -> None:
    page.get_by_label("Search").fill(words)


def bar(page: Page, name: str) -> Locator:
    return page.locator("#map button").filter(has=page.get_by_text(name, exact=True))


def view(page: Page) -> list[str]:
    controls = [page.locator(f"#{name}").input_value() for name in ("search", "rule", "path")]
    return [*controls, status(page), *page.locator(".title").all_inner_texts()[:3]]


def draws_on_request(page: Page) -> None:
    expect("all findings are counted", status(page), EVERYTHING)
    expect("only the first causes are drawn", page.locator(".cause").count(), 50)
    page.locator("#causes > div > .more").get_by_text("Show more").click()
    expect("more are drawn on request", page.locator(".cause").count(), 100)


def keeps_a_link_as_text(page: Page) -> None:
    search(page, "</script>")
    expect("a link stays text", page.locator("mark").inner_text(), HOSTILE)
    expect("and makes no element", page.locator("#injected").count(), 0)


def keeps_the_view_in_the_address(page: Page) -> None:
    whole = view(page)
    page.locator("#rule").select_option("missing-target")
    bar(page, "docs/").press("Enter")
    in_docs = view(page)
    page.get_by_label("Search").press_sequentially("lost png")
    found = view(page)
    wanted = ["lost png", "missing-target", "docs/", "1 finding, 1 cause"]
    expect("the filters combine", found[:4], wanted)

    page.reload()
    expect("a reload gives the same view", view(page), found)
    other = page.context.new_page()
    other.goto(page.url)
    expect("so does the address in another tab", view(other), found)
    other.close()
    page.go_back()
    expect("Back undoes the whole search, in the controls and the list", view(page), in_docs)
    page.go_back()
    page.go_back()
    expect("and then each filter", view(page), whole)
    page.go_forward()
    expect("Forward sets one again", view(page)[:3], ["", "missing-target", ""])


def filters_by_one_file(page: Page) -> None:
    bar(page, "pears.html").click()
    files = {place.split(":")[0] for place in page.locator(".finding > code").all_inner_texts()}
    expect("a file's bar leaves that file alone", files, {f"{ROOT}/pears.html"})
    expect("with all its findings", status(page), "301 findings, 2 causes")


def clears_all_filters(page: Page) -> None:
    clear = page.get_by_role("button", name="Clear filters")
    expect("there is nothing to clear at first", clear.is_visible(), False)
    page.locator("#rule").select_option("case-mismatch")
    page.locator("#path").select_option("docs/")
    search(page, "index")
    clear.click()
    expect("one control clears all filters", view(page)[:4], ["", "", "", EVERYTHING])


def heads_a_cause_with_what_is_shared(page: Page) -> None:
    search(page, "www.pears")
    titles = page.locator(".title").all_inner_texts()
    expect("a heading is true of every link", titles, ["/www.pears.org/a does not exist"])
    hinted = page.locator(".finding", has_text="lacks `https://`").locator("> code")
    expect("a hint stays with its link", hinted.inner_text().split(":")[0], f"{ROOT}/index.html")


def shows_and_finds_suggestions(page: Page) -> None:
    closed = page.locator(".cause:not([open])", has_text="/docs/deep/grafting.html")
    wanted = "Did you mean ../trees/grafting.html?"
    expect("a closed cause shows its suggestion", wanted in closed.inner_text(), True)
    search(page, "../trees/")
    shown = page.locator(".suggestion:visible").all_inner_texts()
    expect("a search finds a suggestion", (status(page), shown), ("1 finding, 1 cause", [wanted]))


def cuts_nothing_off(page: Page) -> None:
    largest = page.locator(".cause").first
    largest.get_by_role("button", name="Show all 322").click()
    expect("every link of a cause can be reached", largest.locator(".finding:visible").count(), 322)
    search(page, "further-end")
    expect("a long link is whole", page.locator("mark").inner_text(), LONG_LINK)
    search(page, "")
    bar(page, "shelf/").click()
    page.locator("#map").get_by_role("button", name="Show all").click()
    expect("so is the map", page.locator("#map .row").count(), 20)


def sorts_what_remains(page: Page) -> None:
    expect("the largest cause is first", view(page)[4], "/lost.png does not exist")
    page.locator("#path").select_option("docs/")
    expect("also after a filter", view(page)[4], "/docs/orchard.html does not exist")


def does_not_search_the_root(page: Page) -> None:
    search(page, "orchard")
    expect("a word of the root's path finds real matches", status(page), "4 findings, 1 cause")
    search(page, f"{ROOT}/docs/deep/page.html:1:10")
    expect("a pasted place is found", status(page), "1 finding, 1 cause")


def goes_to_the_search_box(page: Page) -> None:
    for state, reach in {"focused": Locator.focus, "open": Locator.click}.items():
        reach(page.locator("#rule"))
        page.keyboard.type("/void")
        expect(f"`/` leaves a menu that is {state}", view(page)[:2], ["void", ""])
        expect("and no menu stays open", page.locator("select:open").count(), 0)
        search(page, "")


def goes_back_one_search_at_a_time(page: Page) -> None:
    box = page.get_by_label("Search")
    box.press_sequentially("lost")
    box.press("Enter")
    for _ in "lost":
        box.press("Backspace")
    box.press_sequentially("void")
    page.go_back()
    expect("Back gives the first search", view(page)[0], "lost")
    page.go_back()
    expect("and then the whole report", status(page), EVERYTHING)


def takes_a_path_in_the_folder_menu(page: Page) -> None:
    page.locator("#path").focus()
    page.keyboard.type("docs/de")
    expect("a typed path picks its folder", view(page)[:3], ["", "", "docs/deep/"])
    page.go_back()
    expect("in one step of the history", status(page), EVERYTHING)


def keeps_the_place_over_a_reload(page: Page) -> None:
    page.locator("#causes > div > .more").get_by_text("Show more").click()
    page.locator(".cause > summary").first.click()
    page.locator(".cause > summary").nth(70).click()
    states = "causes => [scrollY, ...causes.map(cause => cause.open)]"
    before = page.locator(".cause").evaluate_all(states)
    page.reload()
    page.evaluate("new Promise(requestAnimationFrame)")
    expect("a reload keeps the place", page.locator(".cause").evaluate_all(states), before)


def filters_by_level(page: Page) -> None:
    page.get_by_label("Level").select_option("warning")
    expect("only warnings remain", status(page), "10,000 findings, 10,000 causes")


def shows_all_in_turns(page: Page) -> None:
    show_all = page.locator("#causes > div > .more").get_by_text("Show all")
    at_once = show_all.evaluate("e => (e.click(), document.querySelectorAll('.cause').length)")
    expect("one turn draws only a part", at_once < 1_000, True)
    page.locator(".cause").nth(10_007).wait_for(state="attached")


def follows_the_colour_scheme(page: Page) -> None:
    backgrounds = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    expect("light and dark differ", len(backgrounds), 2)


ON_A_DESKTOP: list[Callable[[Page], None]] = [
    draws_on_request,
    keeps_a_link_as_text,
    keeps_the_view_in_the_address,
    filters_by_one_file,
    clears_all_filters,
    heads_a_cause_with_what_is_shared,
    shows_and_finds_suggestions,
    cuts_nothing_off,
    sorts_what_remains,
    does_not_search_the_root,
    goes_to_the_search_box,
    goes_back_one_search_at_a_time,
    takes_a_path_in_the_folder_menu,
    keeps_the_place_over_a_reload,
    filters_by_level,
    shows_all_in_turns,
    follows_the_colour_scheme,
]


def on_a_desktop(browser: Browser, address: str) -> None:
    page = browser.new_context().new_page()
    requests: set[str] = set()
    errors: list[object] = []
    page.on("request", lambda request: requests.add(request.url.partition("#")[0]))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))
    for check in ON_A_DESKTOP:
        page.goto("about:blank")
        page.goto(address)
        check(page)
    expect("nothing else is loaded", requests, {address})
    expect("the console is silent", errors, [])


def on_a_phone(browser: Browser, address: str) -> None:
    page = browser.new_page(viewport={"width": 360, "height": 640}, is_mobile=True, has_touch=True)
    page.goto(address)
    bottom = page.locator(".finding").first.evaluate("e => e.getBoundingClientRect().bottom")
    expect("a phone has a finding in sight", bottom <= 640, True)
    expect("and nothing sticks out", page.evaluate("document.documentElement.scrollWidth"), 360)
    page.get_by_text("Where the findings are").click()
    expect("the map opens on request", bar(page, "docs/").is_visible(), True)
    targets = page.locator("button:visible, input, select, summary")
    heights = targets.evaluate_all("all => all.map(e => e.getBoundingClientRect().height)")
    expect("a finger fits each control", min(heights) >= 44, True)
    is_whole = "e => e.scrollWidth <= e.clientWidth && e.getBoundingClientRect().right <= 360"
    page.locator("#path").click()
    longest = page.get_by_role("option", name=LONG_FOLDER)
    expect("the folder menu shows a long name whole", longest.evaluate(is_whole), True)
    longest.click()
    expect("also once it is chosen", page.locator("#path").evaluate(is_whole), True)


def without_scripts(browser: Browser, address: str) -> None:
    page = browser.new_page(java_script_enabled=False)
    page.goto(address)
    expect(
        "the title has the site and the verdict",
        page.title(),
        "public: Broken links found · linkproof report",
    )
    text = page.locator("body").inner_text()
    for wanted in (
        "Broken links found",
        "were not asked",
        ROOT,
        "/lost.png does not exist (322 errors",
    ):
        expect(f"without scripts the page says `{wanted}`", wanted in text, True)
    expect("and a link makes no element there either", page.locator("#injected").count(), 0)


def main() -> None:
    with scratch() as folder, sync_playwright() as playwright:
        write(folder / ROOT, site())
        run(LINKPROOF, ROOT, "--output", "report.html", cwd=folder, exits=1)
        chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET_BROWSER)
        for reader in (on_a_desktop, on_a_phone, without_scripts):
            reader(browser, (folder / "report.html").as_uri())


if __name__ == "__main__":
    main()
