// Text from a page reaches the document only through `append`, which never parses it.

/** @typedef {{file: string, place: string, target: string, excerpt: string[] | null, message?: string, link?: string, suggestion?: string, certain: boolean}} Finding */
/** @typedef {{id: number, rule: string, severity: "error" | "warning", title: string, findings: Finding[]}} Cause */
/** @typedef {{search: string, level: string, rule: string, path: string}} Filters `path` is a file, or a folder with its `/`. */
/** @typedef {{open: Record<number, boolean>, shown: Record<string, number>}} Layout The causes that the reader opened or closed, and how many items each list shows. */

const CAUSES_AT_FIRST = 50;
const CAUSES_OPEN = 3;
const FINDINGS_AT_FIRST = 3;
const MAP_ROWS_AT_FIRST = 14;
const BATCH = 50;
/** So many items are drawn before the browser gets a turn. */
const ITEMS_AT_ONCE = 400;
/** @type {Filters} */
const NO_FILTERS = { search: "", level: "", rule: "", path: "" };

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {{site: string, causes: Cause[]}} */
const report = JSON.parse(byId("data").textContent ?? "");
report.causes.forEach((cause, id) => (cause.id = id));
const controls = {
  search: /** @type {HTMLInputElement} */ (byId("search")),
  level: /** @type {HTMLSelectElement} */ (byId("level")),
  rule: /** @type {HTMLSelectElement} */ (byId("rule")),
  path: /** @type {HTMLSelectElement} */ (byId("path")),
};

// Choosing the findings

/** @param {string} path */
const isFolder = (path) => path === "" || path.endsWith("/");

/**
 * `a/b/c.html` gives `a/` and `a/b/`.
 * @param {string} path
 */
const foldersOf = (path) => [...path.matchAll(/\//g)].map((slash) => path.slice(0, slash.index + 1));

const rootFolders = foldersOf(`${report.site}/`);
/**
 * The folders that a place shares with the site's root.
 * @param {string} place
 */
const rootOf = (place) => rootFolders.findLast((folder) => place.startsWith(folder)) ?? "";

/**
 * The root's folders are in every place, so a word has to match beyond them.
 * @type {(place: string, word: string) => boolean}
 */
const placeHas = (place, word) => place.toLowerCase().includes(word, rootOf(place).length - word.length + 1);

/** @type {(cause: Cause, finding: Finding, word: string) => boolean} */
function mentions({ rule, title }, { file, place, target, excerpt, message, link, suggestion }, word) {
  const texts = [rule, title, file, target, excerpt?.[1], message, link, suggestion];
  return texts.some((text) => text?.toLowerCase().includes(word)) || placeHas(place, word);
}

/**
 * What the filters leave: errors first, then the largest cause.
 * @type {(filters: Filters) => Cause[]}
 */
function filtered({ search, level, rule, path }) {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  /** @param {Finding} finding */
  const isInPath = ({ file }) => (isFolder(path) ? file.startsWith(path) : file === path);
  /** @param {Cause} cause */
  const remaining = (cause) => cause.findings.filter((finding) => isInPath(finding) && words.every((word) => mentions(cause, finding, word)));
  return report.causes
    .filter((cause) => level === "" || cause.severity === level)
    .filter((cause) => rule === "" || cause.rule === rule)
    .map((cause) => ({ ...cause, findings: remaining(cause) }))
    .filter((cause) => cause.findings.length > 0)
    .sort((a, b) => a.severity.localeCompare(b.severity) || b.findings.length - a.findings.length);
}

/**
 * The findings in each file and folder directly under `path`, most first.
 * @param {Cause[]} causes
 * @param {string} path
 */
function tally(causes, path) {
  /** @type {Map<string, {path: string, error: number, warning: number, total: number}>} */
  const rows = new Map();
  for (const { severity, findings } of causes) {
    for (const { file } of findings) {
      const child = file.slice(0, file.indexOf("/", path.length) + 1 || undefined);
      const row = rows.get(child) ?? { path: child, error: 0, warning: 0, total: 0 };
      row[severity] += 1;
      row.total += 1;
      rows.set(child, row);
    }
  }
  return [...rows.values()].sort((a, b) => b.total - a.total);
}

// Drawing them

/** @type {Layout} */
let layout = { open: {}, shown: {} };

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/**
 * @param {() => void} action
 * @param {...(Node | string)} children
 */
function button(action, ...children) {
  const element = make("button", "", ...children);
  element.addEventListener("click", action);
  return element;
}

/** @param {number} number */
const grouped = (number) => number.toLocaleString("en");
/** @type {(number: number, noun: string) => string} */
const count = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
/** @param {string} path */
const lastName = (path) => path.slice(path.lastIndexOf("/", path.length - 2) + 1);

/**
 * Draws the first items, and the rest on request, which keeps 10,000 findings quick.
 * @template T
 * @param {string} name Under this name, the layout keeps how many are shown.
 * @param {T[]} items
 * @param {(item: T, index: number) => HTMLElement} draw
 * @param {number} atFirst
 */
function drawInBatches(name, items, draw, atFirst) {
  const list = make("div", "", ...items.slice(0, atFirst).map(draw));
  if (items.length <= atFirst) return list;
  let drawn = atFirst;
  let wanted = layout.shown[name] ?? atFirst;
  const some = button(() => showUpTo(wanted + BATCH), "Show more");
  const more = make("p", "more", some, button(() => showUpTo(items.length), `Show all ${grouped(items.length)}`));

  /** Draws the next of the wanted items, and leaves the others for later turns. */
  function drawNext() {
    const batch = items.slice(drawn, Math.min(wanted, drawn + ITEMS_AT_ONCE)).map((item, index) => draw(item, drawn + index));
    if (drawn > ITEMS_AT_ONCE) for (const element of batch) element.classList.add("drawn-later");
    more.before(...batch);
    drawn += batch.length;
    some.hidden = items.length - wanted <= BATCH;
    more.hidden = wanted >= items.length;
    if (drawn < Math.min(wanted, items.length)) setTimeout(() => list.isConnected && drawNext());
    return batch;
  }

  /** @param {number} end */
  function showUpTo(end) {
    wanted = layout.shown[name] = end;
    keepLayout();
    // The keyboard goes on from the first new item. A button can take the focus as it is.
    const [first] = drawNext();
    if (first.tabIndex < 0) first.setAttribute("tabindex", "-1");
    first.focus();
  }

  list.append(more);
  drawNext();
  return list;
}

/** @param {Finding} finding */
function drawSuggestion({ suggestion = "", certain }) {
  const link = make("code", "good", suggestion);
  return certain ? make("span", "suggestion", "Write ", link) : make("span", "suggestion", "Did you mean ", link, "?");
}

/** @param {Finding} finding */
function drawFinding(finding) {
  const { place, excerpt, message, link, suggestion } = finding;
  const root = rootOf(place);
  const element = make("div", "finding", make("code", "", make("span", "quiet", root), place.slice(root.length)));
  if (excerpt) element.append(make("pre", "", excerpt[0], make("mark", "", link ?? excerpt[1]), excerpt[2]));
  if (message) element.append(make("p", "quiet", message));
  if (suggestion) element.append(drawSuggestion(finding));
  return element;
}

/** @type {(cause: Cause, index: number) => HTMLElement} */
function drawCause({ id, rule, severity, title, findings }, index) {
  const extent = make("span", "quiet extent", count(findings.length, severity));
  const summary = make("summary", "", extent, make("code", `rule ${severity}`, rule), make("span", "title", title));
  const advised = findings.filter((finding) => finding.suggestion);
  if (advised.length > 0) {
    const alike = advised.filter((finding) => finding.suggestion === advised[0].suggestion).length;
    const share = alike < findings.length ? ` (for ${grouped(alike)} of ${grouped(findings.length)})` : "";
    summary.appendChild(drawSuggestion(advised[0])).append(share);
  }
  const advisedFirst = [...advised, ...findings.filter((finding) => !finding.suggestion)];
  const details = make("details", "cause", summary, drawInBatches(`cause ${id}`, advisedFirst, drawFinding, FINDINGS_AT_FIRST));
  details.toggleAttribute("open", layout.open[id] ?? index < CAUSES_OPEN);
  summary.addEventListener("click", () => {
    layout.open[id] = !details.hasAttribute("open");
    keepLayout();
  });
  return details;
}

/** @type {(causes: Cause[], path: string) => void} */
function drawMap(causes, path) {
  const rows = tally(causes, path);
  /** @param {(typeof rows)[number]} row */
  function drawRow(row) {
    const bar = make("span", "bar");
    for (const severity of /** @type {const} */ (["error", "warning"])) {
      if (row[severity] > 0) bar.appendChild(make("span", severity)).style.width = `${(100 * row[severity]) / rows[0].total}%`;
    }
    const element = button(() => goTo(row.path), make("code", "", lastName(row.path)), make("span", "quiet", grouped(row.total)), bar);
    element.className = "row";
    return element;
  }
  byId("map").replaceChildren(drawInBatches("map", rows, drawRow, MAP_ROWS_AT_FIRST));
  const steps = ["", ...foldersOf(path), ...(isFolder(path) ? [] : [path])];
  byId("trail").replaceChildren(...steps.map((step) => button(() => goTo(step), lastName(step) || "Whole site")));
}

/**
 * The path of a file, or a value from another report's address, is not in the menu yet.
 * @type {(menu: HTMLSelectElement, value: string) => void}
 */
function choose(menu, value) {
  if (![...menu.options].some((option) => option.value === value)) menu.add(new Option(value, value));
  menu.value = value;
}

/** @param {Filters} filters */
function draw(filters) {
  controls.search.value = filters.search;
  choose(controls.level, filters.level);
  choose(controls.rule, filters.rule);
  choose(controls.path, filters.path);
  byId("clear").hidden = !Object.values(filters).some(Boolean);

  const causes = filtered(filters);
  const findings = causes.reduce((sum, cause) => sum + cause.findings.length, 0);
  byId("count").textContent = `${count(findings, "finding")}, ${count(causes.length, "cause")}`;
  byId("causes").replaceChildren(drawInBatches("causes", causes, drawCause, CAUSES_AT_FIRST));
  drawMap(causes, filters.path);
}

// The filters are in the address and the layout is in the history's entry, so that reloading, sharing
// and going back give the same view

/**
 * The control into which the reader is typing. All its keys make one step of the history.
 * @type {string | undefined}
 */
let typingInto;

function keepLayout() {
  history.replaceState(layout, "");
}

function drawFromHistory() {
  const values = new URLSearchParams(location.hash.slice(1));
  /** @param {string} name */
  const value = (name) => values.get(name) ?? "";
  typingInto = undefined;
  layout = history.state ?? { open: {}, shown: {} };
  draw({ search: value("search"), level: value("level"), rule: value("rule"), path: value("path") });
}

/**
 * @param {Partial<Filters>} changes
 * @param {string} [typedInto] The control, if a key in it made the change.
 */
function change(changes, typedInto) {
  const { search, level, rule, path } = controls;
  const filters = { search: search.value, level: level.value, rule: rule.value, path: path.value, ...changes };
  layout = { open: {}, shown: {} };
  draw(filters);
  const values = new URLSearchParams(Object.entries(filters).filter(([, value]) => value));
  history[typedInto && typedInto === typingInto ? "replaceState" : "pushState"](layout, "", `#${values}`);
  typingInto = typedInto;
}

/** @param {string} path */
function goTo(path) {
  change({ path });
  /** @type {HTMLElement} */ (byId("trail").lastElementChild).focus();
}

/** @type {(menu: HTMLSelectElement, values: string[]) => void} */
function offer(menu, values) {
  for (const value of [...new Set(values)].sort()) menu.add(new Option(value, value));
}

offer(controls.rule, report.causes.map((cause) => cause.rule));
offer(controls.path, report.causes.flatMap((cause) => cause.findings.flatMap((finding) => foldersOf(finding.file))));
for (const [name, control] of Object.entries(controls)) {
  // A menu picks an entry at each letter that is typed into it.
  let isTyped = control === controls.search;
  control.addEventListener("keydown", (event) => {
    if (/** @type {KeyboardEvent} */ (event).key === "Enter") typingInto = undefined;
    else isTyped = true;
  });
  control.addEventListener("pointerdown", () => (isTyped = control === controls.search));
  control.addEventListener("blur", () => (typingInto = undefined));
  control.addEventListener("input", () => change({ [name]: control.value }, isTyped ? name : undefined));
}
byId("clear").addEventListener("click", () => {
  change(NO_FILTERS);
  controls.search.focus();
});
document.addEventListener("keydown", (event) => {
  // A path is typed into the search box and into the menu of folders.
  const takesPaths = [controls.search, controls.path].some((control) => control.contains(document.activeElement));
  if (event.key !== "/" || takesPaths) return;
  event.preventDefault();
  // An open menu has no method that closes it, but putting it back in its place does.
  for (const menu of [controls.level, controls.rule]) menu.replaceWith(menu);
  controls.search.focus();
});
addEventListener("popstate", drawFromHistory);
// On a narrow screen the map stands above the findings, so it starts closed.
byId("overview").toggleAttribute("open", matchMedia("(width >= 50rem)").matches);
byId("main").hidden = report.causes.length === 0;
drawFromHistory();
