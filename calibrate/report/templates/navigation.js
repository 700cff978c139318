// What the reader does. Each change makes a new view, which the browser's history keeps.

const FIRST_VIEW = { ...NO_FILTERS, column: VERDICT_COLUMN, direction: 1, limit: ROWS_AT_A_TIME, level: worstFirst[0].level };
let view = {};
let lastGesture;

function show(next) {
  const hasNewRows = Object.keys(next).some((key) => key !== "level" && next[key] !== view[key]);
  view = next;
  if (hasNewRows) drawRows(view);
  const level = byNumber.get(view.level);
  markRow(view.level);
  showLevel(level);
  showReading(level);
  markOnCurve(level);
}

// A run of one gesture, such as typing, is one step for Back. A key that is held down waits to be
// let go, since browsers limit how often the history may change.
function remember({ gesture, repeat }) {
  if (repeat) return;
  const isSameStep = gesture && gesture === lastGesture;
  if (!isSameStep && JSON.stringify(view) === JSON.stringify(history.state) && location.hash === address()) return;
  history[isSameStep ? "replaceState" : "pushState"](view, "", address());
  lastGesture = gesture;
}

const address = () => (panel.hidden ? "#levels" : `#level-${view.level}`);
const levelAt = (hash) => byNumber.get(Number(hash.match(/#level-(\d+)$/)?.[1]));

// The panel is always of a level that is listed, so filters that hide the chosen one are lifted.
const viewOf = (level) => ({ ...view, ...(filterOf(view)(level) ? {} : NO_FILTERS), level: level.level });

function choose(level, how = {}) {
  show(viewOf(level));
  remember(how);
}

function relist(changes, how = {}) {
  const next = { ...view, limit: ROWS_AT_A_TIME, ...changes };
  const levels = listed(next);
  if (levels.length && !levels.some((one) => one.level === next.level)) next.level = levels[0].level;
  show(next);
  remember(how);
  frame.scrollTop = 0;
}

function goToPanel() {
  centreChosenRow();
  panel.focus({ preventScroll: true });
  // From further down the page, the nearest part of a tall panel would be its end.
  panel.scrollIntoView({ block: panel.getBoundingClientRect().top < 0 ? "start" : "nearest" });
}

function open(level, how) {
  choose(level, how);
  goToPanel();
}

function step(places, repeat) {
  const place = data.levels.indexOf(byNumber.get(view.level)) + places;
  choose(data.levels[Math.min(Math.max(place, 0), data.levels.length - 1)], { gesture: "curve", repeat });
  centreChosenRow();
  byId("curve-reading").scrollIntoView({ block: "nearest" });
}

// An entry with no view is new: it was reached by a link to a section, or by a typed address.
// One that names a level which has gone is from before the report was written again.
function followHistory() {
  lastGesture = undefined;
  const [saved, level] = [history.state, levelAt(location.hash)];
  if (saved && byNumber.has(saved.level) && columns[saved.column]) {
    show(saved);
    centreChosenRow();
    return;
  }
  if (level) {
    show(viewOf(level));
    goToPanel();
  }
  history.replaceState(view, "");
}

for (const [name, input] of Object.entries(filters)) {
  input.addEventListener("input", () => relist({ [name]: input.value }, { gesture: name === "find" && name }));
}
filters.find.addEventListener("keydown", ({ key, isComposing }) => {
  if (key !== "Enter" || isComposing || !findsAny(view.find)) return;
  if (panel.hidden) relist({ verb: "", status: "" }, { gesture: "find" });
  open(listed(view)[0], { gesture: "find" });
  lastGesture = undefined;
});
byId("hint").querySelector("button").addEventListener("click", () => {
  relist(NO_FILTERS);
  filters.find.focus();
});
for (const { cellIndex: column, firstChild: button } of table.tHead.rows[0].cells) {
  button.addEventListener("click", () =>
    relist({ column, direction: view.column === column ? -view.direction : 1 }, { gesture: "sort" }));
}
more.addEventListener("click", () => show({ ...view, limit: view.limit + ROWS_AT_A_TIME }));

table.tBodies[0].addEventListener("keydown", (event) => {
  const row = event.target.closest("tr");
  const next = { ArrowDown: row.nextElementSibling, ArrowUp: row.previousElementSibling }[event.key];
  if (!next) return;
  event.preventDefault();
  choose(byNumber.get(Number(next.dataset.level)), { gesture: "rows", repeat: event.repeat });
  next.querySelector("a").focus();
});
curve.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const places = { ArrowLeft: -1, ArrowRight: 1, PageDown: -10, PageUp: 10, Home: -Infinity, End: Infinity }[event.key];
  if (places) step(places, event.repeat);
  else if (event.key === "Enter") open(byNumber.get(view.level));
  else return;
  event.preventDefault();
});
for (const [element, gesture] of [[table.tBodies[0], "rows"], [curve, "curve"]]) {
  element.addEventListener("keyup", () => lastGesture === gesture && remember({ gesture }));
}

// A finger covers many levels, so a tap only chooses one, and the buttons then step to the right one.
let pointer;
curve.addEventListener("pointerdown", (event) => { pointer = event.pointerType; });
curve.addEventListener("click", (event) => {
  const level = levelUnder(event);
  if (level && pointer === "touch") choose(level, { gesture: "curve" });
  else if (level) open(level);
});
byId("previous").addEventListener("click", () => step(-1));
byId("next").addEventListener("click", () => step(1));

document.addEventListener("click", (event) => {
  const anchor = event.target.closest("a") ?? event.target.closest("tr[data-level]")?.querySelector("a");
  const [level, find] = [levelAt(anchor?.href ?? ""), anchor?.dataset.find];
  if (!(level || find) || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (level) return open(level);
  relist({ ...NO_FILTERS, find });
  byId("levels").scrollIntoView();
  chosenRow()?.querySelector("a").focus({ preventScroll: true });
});
window.addEventListener("popstate", followHistory);
window.addEventListener("resize", () => markOnCurve(byNumber.get(view.level)));
show(FIRST_VIEW);
followHistory();
