// The table of levels: its columns, and its rows as they are sorted and filtered.

const ROWS_AT_A_TIME = 500;
const MOST_LEVER_COLUMNS = 8;
const SEVERITY = ["refused", "too_hard", "too_easy", "off_target", "undecided", "unmeasured", "in_band"];
const [frame, table, more] = ["level-frame", "level-table", "more"].map(byId);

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

const VERDICT_COLUMN = 2;
const worstFirst = [...data.levels].sort((a, b) =>
  SEVERITY.indexOf(a.status) - SEVERITY.indexOf(b.status) || Math.abs(miss(b) ?? 0) - Math.abs(miss(a) ?? 0) ||
  targetMiss(b) - targetMiss(a));

function listed(view) {
  const { value } = columns[view.column];
  const order = (a, b) => {
    const [first, second] = [value(a), value(b)];
    if (first === undefined || second === undefined) return (first === undefined) - (second === undefined);
    return view.direction * (typeof first === "string" ? first.localeCompare(second) : first - second);
  };
  return (view.column === VERDICT_COLUMN ? worstFirst : data.levels).filter(filterOf(view)).sort(order);
}

function drawRows(view) {
  const levels = listed(view);
  const cell = (one, { value, show }) => html("td", {}, value(one) === undefined ? "–" : show(value(one), one));
  table.tBodies[0].replaceChildren(...levels.slice(0, view.limit).map((one) =>
    html("tr", { "data-level": one.level }, columns.map((each) => cell(one, each)))));
  for (const heading of table.tHead.rows[0].cells) {
    heading.ariaSort = heading.cellIndex !== view.column ? null : view.direction > 0 ? "ascending" : "descending";
  }
  more.hidden = levels.length <= view.limit;
  frame.hidden = panel.hidden = !levels.length;
  showFilters(view, levels.length);
}

// The table is one stop for the Tab key, and the arrow keys move within it.
function markRow(level) {
  const rows = [...table.tBodies[0].rows];
  const chosen = rows.find((row) => Number(row.dataset.level) === level);
  for (const row of rows) {
    row.ariaCurrent = row === chosen ? "true" : null;
    row.querySelector("a").tabIndex = row === (chosen ?? rows[0]) ? 0 : -1;
  }
}

const chosenRow = () => table.querySelector("tr[aria-current]");

function centreChosenRow() {
  if (chosenRow()) frame.scrollTop = chosenRow().offsetTop - frame.clientHeight / 2;
}

table.tHead.append(html("tr", {}, columns.map((each) =>
  html("th", { scope: "col" }, html("button", { type: "button" }, html("span", each.heading ?? {}, each.name))))));
