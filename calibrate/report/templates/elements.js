// Build the page from nodes and never from markup, so that a name can only ever be text.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const byNumber = new Map(data.levels.map((one) => [one.level, one]));

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

const html = (tag, attributes, ...children) =>
  filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// A half goes to the even number, as it does wherever Python writes the same figure.
const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0, roundingMode: "halfEven" });
const whole = WHOLE.format;
const points = (share) => Number(whole(100 * share));
const percent = (rate) => `${points(rate)}%`;
const span = ([low, high]) => `${points(low)}–${percent(high)}`;
const rateOf = (counts) => counts && counts[0] / counts[1];
const capital = (word) => word[0].toUpperCase() + word.slice(1);
const statusLabel = (level) =>
  html("span", { class: `status ${level.status}` }, data.statuses[level.status]);
const settingOf = ([name, value]) => (name === "intensity" ? value.toFixed(3) : value);
const shortened = (name, most) => [...name].slice(0, most).join("");
const PLAYERS = data.simulated ? "simulated players" : "players";
