// Text from a page reaches the document only through `append`, which never parses it.

/** @typedef {{file: string, place: string, target: string, excerpt: string[] | null, suggestion: string | null, certain: boolean}} Finding */
/** @typedef {{rule: string, severity: "error" | "warning", title: string, findings: Finding[]}} Cause */
/** @typedef {{site: string, passed: boolean, summary: string, settings: string, failures: string[], causes: Cause[]}} Report */

const CAUSES_AT_ONCE = 50;
const FINDINGS_AT_FIRST = 3;
const FINDINGS_AT_ONCE = 100;
const CAUSES_OPEN = 3;
const MAP_ROWS = 14;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {Report} */
const report = JSON.parse(byId("data").textContent ?? "");
const search = /** @type {HTMLInputElement} */ (byId("search"));
const rule = /** @type {HTMLSelectElement} */ (byId("rule"));
const folder = /** @type {HTMLSelectElement} */ (byId("folder"));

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

/** @type {(number: number, noun: string) => string} */
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/**
 * Draws the first items, and the rest on request, which keeps 10,000 findings quick.
 * @template T
 * @param {HTMLElement} parent
 * @param {T[]} items
 * @param {(item: T, index: number) => HTMLElement} draw
 * @param {[number, number]} sizes of the first batch, and of each later one
 */
function drawInBatches(parent, items, draw, [first, later]) {
  let shown = 0;
  const more = button(() => drawBatch(later)?.focus());
  more.className = "more";
  /** @param {number} size */
  function drawBatch(size) {
    const batch = items.slice(shown, shown + size).map((item, index) => draw(item, shown + index));
    shown += batch.length;
    more.before(...batch);
    more.textContent = `Show more (${(items.length - shown).toLocaleString("en")} left)`;
    more.hidden = shown === items.length;
    batch[0]?.setAttribute("tabindex", "-1");
    return batch[0];
  }
  parent.append(more);
  drawBatch(first);
}

/** @param {Finding} finding */
function drawFinding({ place, excerpt, suggestion, certain }) {
  const element = make("div", "finding", make("code", "", place));
  if (excerpt) element.append(make("pre", "", excerpt[0], make("mark", "", excerpt[1]), excerpt[2]));
  if (suggestion) {
    element.append(make("p", "", certain ? "Write " : "Did you mean ", make("code", "good", suggestion), certain ? "" : "?"));
  }
  return element;
}

/** @type {(cause: Cause, index: number) => HTMLElement} */
function drawCause(cause, index) {
  const extent = make("span", "quiet", count(cause.findings.length, cause.severity));
  const details = make("details", "", make("summary", "", extent, make("code", cause.severity, cause.rule), cause.title));
  drawInBatches(details, cause.findings, drawFinding, [FINDINGS_AT_FIRST, FINDINGS_AT_ONCE]);
  details.toggleAttribute("open", index < CAUSES_OPEN);
  return details;
}

/**
 * `a/b/c.html` gives `a/` and `a/b/`.
 * @param {string} path
 */
const foldersOf = (path) => [...path.matchAll(/\//g)].map((slash) => path.slice(0, slash.index + 1));

/** @param {string} path of a folder, or of a file */
function goTo(path) {
  if (path === "" || path.endsWith("/")) folder.value = path;
  else search.value = path;
  draw();
  /** @type {HTMLElement} */ (byId("trail").lastElementChild).focus();
}

/** @param {Cause[]} causes */
function drawMap(causes) {
  /** @type {Map<string, {error: number, warning: number}>} */
  const rows = new Map();
  for (const { severity, findings } of causes) {
    for (const { file } of findings) {
      const path = file.slice(0, file.indexOf("/", folder.value.length) + 1 || undefined);
      const row = rows.get(path) ?? { error: 0, warning: 0 };
      row[severity] += 1;
      rows.set(path, row);
    }
  }
  const ranked = [...rows].map(([path, row]) => ({ path, ...row, total: row.error + row.warning }));
  ranked.sort((a, b) => b.total - a.total);
  const items = ranked.slice(0, MAP_ROWS).map((row) => {
    const bar = make("span", "bar");
    for (const severity of /** @type {const} */ (["error", "warning"])) {
      if (row[severity] === 0) continue;
      bar.appendChild(make("span", severity)).style.width = `${(100 * row[severity]) / ranked[0].total}%`;
    }
    const name = make("code", "", row.path.slice(folder.value.length));
    return make("li", "", button(() => goTo(row.path), name, make("span", "quiet", row.total.toLocaleString("en")), bar));
  });
  if (ranked.length > MAP_ROWS) items.push(make("li", "quiet", `and ${count(ranked.length - MAP_ROWS, "other")}`));
  byId("map").replaceChildren(...items);
  const steps = foldersOf(folder.value).map((path) => button(() => goTo(path), `${path.split("/").at(-2)}/`));
  byId("trail").replaceChildren(button(() => goTo(""), "Whole site"), ...steps);
}

function draw() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  /** @type {(cause: Cause, finding: Finding) => boolean} */
  const matches = (cause, { file, place, target, excerpt }) => {
    const text = words.length ? [cause.rule, cause.title, file, place, target, excerpt?.[1]].join("\n").toLowerCase() : "";
    return file.startsWith(folder.value) && words.every((word) => text.includes(word));
  };
  const causes = report.causes
    .filter((cause) => rule.value === "" || cause.rule === rule.value)
    .map((cause) => ({ ...cause, findings: cause.findings.filter((finding) => matches(cause, finding)) }))
    .filter((cause) => cause.findings.length > 0);
  const findings = causes.reduce((sum, cause) => sum + cause.findings.length, 0);
  byId("count").textContent = `${count(findings, "finding")}, ${count(causes.length, "cause")}`;
  byId("causes").replaceChildren();
  drawInBatches(byId("causes"), causes, drawCause, [CAUSES_AT_ONCE, CAUSES_AT_ONCE]);
  drawMap(causes);
}

/** @type {(select: HTMLSelectElement, values: string[]) => void} */
function offer(select, values) {
  for (const value of [...new Set(values)].sort()) select.add(new Option(value, value));
}

byId("verdict").append(make("span", report.passed ? "good" : "error", report.passed ? "passed" : "failed"));
byId("summary").append(report.summary);
byId("settings").append(`${report.site}, ${report.settings}`);
for (const failure of report.failures) byId("failures").append(make("li", "", `Not checked: ${failure}`));
byId("main").hidden = report.causes.length === 0;
offer(rule, report.causes.map((cause) => cause.rule));
offer(folder, report.causes.flatMap((cause) => cause.findings.flatMap((finding) => foldersOf(finding.file))));
for (const control of [search, rule, folder]) control.addEventListener("input", draw);
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search) return;
  event.preventDefault();
  search.focus();
});
draw();
