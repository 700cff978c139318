// Which levels the Find box and the two menus ask for.

const filters = { find: byId("find"), verb: byId("verb"), status: byId("status") };
const NO_FILTERS = { find: "", verb: "", status: "" };
const verbs = [...new Set(data.levels.map((one) => one.verb))];
const NUMBER = String.raw`(?:levels?|lvl|l)?[\s#-]*(\d+)`;
const RANGE = new RegExp(String.raw`${NUMBER}(?:\s*(?:[-–—]|\.\.|to)\s*${NUMBER})?`, "g");
const plain = (words) => words.normalize("NFKC").toLowerCase().trim();

const verdictsFor = (part) =>
  [...filters.status.options].filter(({ text, value }) => value && ` ${text}`.includes(` ${part}`));

// A part is levels and ranges, a verdict, or words from a level type, tag or note.
function testOf(part) {
  const names = (one) => [one.verb, ...(one.tags ?? [])].map(plain);
  if (!part.replace(RANGE, "").trim()) {
    const ranges = [...part.matchAll(RANGE)].map(([, first, last = first]) => [first, last].sort((a, b) => a - b));
    const isName = (one) => /^[a-z]/.test(part) && names(one).includes(part);
    if (!data.levels.some(isName)) return (one) => ranges.some(([first, last]) => first <= one.level && one.level <= last);
  }
  const verdicts = verdictsFor(part);
  return (one) => verdicts.some(({ value }) => value.split(" ").includes(one.status)) ||
    names(one).some((name) => name.includes(part)) ||
    (!verdicts.length && (one.notes ?? []).some((note) => plain(note).includes(part)));
}

function filterOf({ find, verb, status }) {
  const tests = plain(find).split(/[,;]/).map(plain).filter(Boolean).map(testOf);
  return (one) => (!tests.length || tests.some((test) => test(one))) &&
    (!verb || one.verb === verbs[verb]) && (!status || status.split(" ").includes(one.status));
}

const findsAny = (find) => data.levels.some(filterOf({ find }));

function hintFor({ find }) {
  if (findsAny(find)) return "No level has this level type and verdict.";
  const verdicts = verdictsFor(plain(find));
  if (verdicts.length) return `No level is ${verdicts.map(({ text }) => text).join(" or ")}.`;
  const [first, last] = [data.levels[0].level, data.levels.at(-1).level];
  return `No level matches “${find.trim()}”. Try a level from ${first} to ${last}, a range such as ${first}-${last}, ` +
    "a verdict such as “undecided”, a level type or a tag.";
}

function showFilters(view, found) {
  for (const [name, input] of Object.entries(filters)) {
    if (input.value !== view[name]) input.value = view[name];
  }
  byId("shown").textContent = `${found} of ${data.levels.length}`;
  byId("hint").hidden = found > 0;
  byId("hint").firstChild.textContent = found ? "" : hintFor(view);
}

filters.verb.append(...verbs.map((verb, index) => html("option", { value: index }, verb)));
