// The table of levels: sorting, filtering, and choosing a level from anywhere on the page.

const ROWS_AT_A_TIME = 500;
const MOST_LEVER_COLUMNS = 8;
const SEVERITY = ["too_hard", "too_easy", "off_target", "undecided", "unmeasured", "in_band"];
const [find, verbFilter, statusFilter, frame, table, more] =
  ["find", "verb", "status", "level-frame", "level-table", "more"].map((id) => document.getElementById(id));

const miss = ({ rate, band: [low, high] = [0, 1] }) =>
  rate === undefined ? undefined : rate - Math.min(Math.max(rate, low), high);
const targetMiss = ({ targets = [] }) => Math.max(0, ...targets.map((one) => Math.abs(one.miss)));
const link = (level) => html("a", { href: `#level-${level}`, tabindex: -1 }, level);

// `value` sorts, and `show` fills a cell that has one. A column with no value at all is dropped.
const column = (name, value, show = (found) => found) => ({ name, value, show });

// A name from the game may be of any length, and the heading must leave room for the rows.
const namedColumn = (...parts) => ({ ...column(...parts), heading: { class: "named", title: parts[0] } });

const targetColumns = data.targets.map((name, index) => {
  const target = (one) => one.targets?.find((each) => each.index === index);
  return namedColumn(name, (one) => target(one)?.median ?? undefined, (_, one) => {
    const { verdict, written: [median, range] } = target(one);
    return html("span", { class: `status ${verdict}`, title: `The median is ${data.medianVerdicts[verdict]}. Target: ${range}` }, median);
  });
});

// Levels with several levers get a column for each, unless the game has too many in all.
function settingColumns() {
  const inWords = ({ settings }) =>
    settings.map((setting) => (setting[0] === "intensity" ? settingOf(setting) : setting.join(" "))).join(", ");
  if (data.levers.length > MOST_LEVER_COLUMNS || data.levels.every((one) => one.settings.length === 1)) {
    return [column("Setting", (one) => one.settings[0][1], (_, one) => html("span", { title: inWords(one) }, inWords(one)))];
  }
  return data.levers.map((name) =>
    namedColumn(name, (one) => one.settings.find(([own]) => own === name)?.[1], (value) => settingOf([name, value])));
}

const columns = [
  column("Level", (one) => one.level, link),
  column("Level type", (one) => one.verb),
  column("Verdict", (one) => SEVERITY.indexOf(one.status), (_, one) => statusLabel(one)),
  column("Clear rate", (one) => one.rate, percent),
  column("95% interval", (one) => one.interval?.[0], (_, one) => span(one.interval)),
  column("Band", (one) => one.band?.[0], (_, one) => span(one.band)),
  column("Points off band", (one) => points(miss(one) ?? 0) || undefined, (out) => (out > 0 ? `+${out}` : `−${-out}`)),
  ...targetColumns,
  ...data.skills.map((skill) => column(capital(skill), (one) => rateOf(one.skills?.[skill]), percent)),
  column(capital(PLAYERS), (one) => rateOf(one.players), percent),
  column(`Seconds${data.secondsNote}`, (one) => (data.hasSecondsTarget ? undefined : one.seconds), (seconds) => seconds.toFixed(1)),
  ...settingColumns(),
  column("Stars", (one) => one.stars?.thresholds[0], (_, one) => one.stars.thresholds.join(" / ")),
  column("Layout seed", (one) => one.salt),
].filter(({ value }) => data.levels.some((one) => value(one) !== undefined));

const byNumber = new Map(data.levels.map((one) => [one.level, one]));
const verbs = [...new Set(data.levels.map((one) => one.verb))];
const worstFirst = [...data.levels].sort((a, b) =>
  SEVERITY.indexOf(a.status) - SEVERITY.indexOf(b.status) || Math.abs(miss(b) ?? 0) - Math.abs(miss(a) ?? 0) ||
  targetMiss(b) - targetMiss(a));
const state = { column: columns[2], direction: 1, limit: ROWS_AT_A_TIME, chosen: worstFirst[0] };

// Each part between commas is a level, a range of them, or words from a verb, tag or note.
function matcher(query) {
  const tests = query.toLowerCase().split(",").map((part) => part.trim()).filter(Boolean).map((part) => {
    const [, first, last = first] = part.match(/^(\d+)(?:\s*[-–]\s*(\d+))?$/) ?? [];
    if (first) return (one) => Number(first) <= one.level && one.level <= Number(last);
    return (one) => [one.verb, one.tags ?? [], one.notes ?? []].flat().some((words) => words.toLowerCase().includes(part));
  });
  return (one) => !tests.length || tests.some((test) => test(one));
}

function listed() {
  const { value } = state.column;
  const order = (a, b) => {
    const [first, second] = [value(a), value(b)];
    if (first === undefined || second === undefined) return (first === undefined) - (second === undefined);
    return state.direction * (typeof first === "string" ? first.localeCompare(second) : first - second);
  };
  return (state.column === columns[2] ? worstFirst : data.levels)
    .filter(matcher(find.value))
    .filter((one) => !verbFilter.value || one.verb === verbs[verbFilter.value])
    .filter((one) => !statusFilter.value || statusFilter.value.split(" ").includes(one.status))
    .sort(order);
}

function drawRows() {
  const levels = listed();
  const cell = (one, { value, show }) => html("td", {}, value(one) === undefined ? "–" : show(value(one), one));
  table.tBodies[0].replaceChildren(...levels.slice(0, state.limit).map((one) =>
    html("tr", { "data-level": one.level }, columns.map((each) => cell(one, each)))));
  columns.forEach((each, index) => {
    const heading = table.tHead.rows[0].cells[index];
    heading.ariaSort = each !== state.column ? null : state.direction > 0 ? "ascending" : "descending";
  });
  more.hidden = levels.length <= state.limit;
  document.getElementById("shown").textContent = `${levels.length} of ${data.levels.length}`;
  markChosen();
}

// The table is one stop for the Tab key, and the arrow keys move within it.
function markChosen() {
  const rows = [...table.tBodies[0].rows];
  const chosen = rows.find((row) => Number(row.dataset.level) === state.chosen.level);
  for (const row of rows) {
    row.ariaCurrent = row === chosen ? "true" : null;
    row.querySelector("a").tabIndex = row === (chosen ?? rows[0]) ? 0 : -1;
  }
  return chosen;
}

function choose(level) {
  state.chosen = level;
  showLevel(level);
  return markChosen();
}

function open(level) {
  history.replaceState(null, "", `#level-${level.level}`);
  const row = choose(level);
  if (row) frame.scrollTop = row.offsetTop - frame.clientHeight / 2;
  const panel = document.getElementById("level");
  panel.focus({ preventScroll: true });
  panel.scrollIntoView({ block: "nearest" });
}

function sortBy(each) {
  state.direction = state.column === each ? -state.direction : 1;
  state.column = each;
  refresh();
}

function refresh() {
  state.limit = ROWS_AT_A_TIME;
  frame.scrollTop = 0;
  drawRows();
}

const levelAt = (address) => byNumber.get(Number(address.match(/#level-(\d+)$/)?.[1]));

function nearestOnCurve(event) {
  const area = document.getElementById("curve-area").getBoundingClientRect();
  const x = scale(...data.curveLimits, area.left, area.right);
  const y = scale(-0.03, 1.03, area.bottom, area.top);
  const distance = (one) => Math.hypot(x(one.level) - event.clientX, y(one.rate ?? one.band?.[0] ?? 0) - event.clientY);
  return data.levels.reduce((best, one) => (distance(one) < distance(best) ? one : best));
}

table.tHead.append(html("tr", {}, columns.map((each) => {
  const button = html("button", { type: "button" }, html("span", each.heading ?? {}, each.name));
  button.addEventListener("click", () => sortBy(each));
  return html("th", { scope: "col" }, button);
})));
verbFilter.append(...verbs.map((verb, index) => html("option", { value: index }, verb)));
for (const filter of [find, verbFilter, statusFilter]) filter.addEventListener("input", refresh);
more.addEventListener("click", () => {
  state.limit += ROWS_AT_A_TIME;
  drawRows();
});
table.tBodies[0].addEventListener("keydown", (event) => {
  const row = event.target.closest("tr");
  const next = { ArrowDown: row.nextElementSibling, ArrowUp: row.previousElementSibling }[event.key];
  if (!next) return;
  event.preventDefault();
  choose(byNumber.get(Number(next.dataset.level))).querySelector("a").focus();
});
document.addEventListener("click", (event) => {
  const anchor = event.target.closest("a") ?? event.target.closest("tr[data-level]")?.querySelector("a");
  const level = event.target.closest("#curve-figure") ? nearestOnCurve(event) : levelAt(anchor?.href ?? "");
  if (!level) return;
  event.preventDefault();
  open(level);
});
for (const list of document.querySelectorAll("a[data-find]")) {
  list.addEventListener("click", () => {
    [find.value, verbFilter.value, statusFilter.value] = [list.dataset.find, "", ""];
    refresh();
  });
}
const curve = document.getElementById("curve-figure");
curve.addEventListener("mousemove", (event) => {
  const one = nearestOnCurve(event);
  curve.title = `Level ${one.level} (${one.verb}): ${data.statuses[one.status]}`;
});

function followAddress() {
  const level = levelAt(location.hash);
  if (level) open(level);
}
window.addEventListener("hashchange", followAddress);
drawRows();
choose(state.chosen);
followAddress();
