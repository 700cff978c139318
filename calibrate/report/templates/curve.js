// Where each level is on the curve, and the mark on the chosen one.

const curve = byId("curve-control");
// In pixels: a point on the edge of the plot may be missed by this much.
const SLACK = 8;

// The page has a wide curve and a narrow one, and shows one of them.
const plotArea = () => ["curve-area", "phone-curve-area"].map((id) => byId(id).getBoundingClientRect())
  .reduce((wide, narrow) => (wide.width ? wide : narrow));

const placeIn = (area, one) => [
  scale(...data.curveLimits, area.left, area.right)(one.level),
  scale(-0.03, 1.03, area.bottom, area.top)(one.rate ?? one.band?.[0] ?? 0),
];

// Nothing, over the legend or the axes.
function levelUnder({ clientX, clientY }) {
  const area = plotArea();
  const outside = Math.max(area.left - clientX, clientX - area.right, area.top - clientY, clientY - area.bottom);
  if (outside > SLACK) return undefined;
  const distance = (one) => Math.hypot(...placeIn(area, one).map((at, axis) => at - [clientX, clientY][axis]));
  return data.levels.reduce((best, one) => (distance(one) < distance(best) ? one : best));
}

const rateInWords = ({ rate, interval }) =>
  (rate === undefined ? "" : `${percent(rate)}${interval ? ` (${span(interval)})` : ""}`);
const levelInWords = (one) => `Level ${one.level}, ${one.verb}: ${data.statuses[one.status]} ${rateInWords(one)}`;

function markOnCurve(one) {
  const [x, y] = placeIn(plotArea(), one);
  const { left, top } = curve.getBoundingClientRect();
  Object.assign(byId("curve-cursor").style, { left: `${x - left}px`, top: `${y - top}px` });
  byId("curve-cursor").hidden = false;
  [curve.ariaValueNow, curve.ariaValueText] = [one.level, levelInWords(one)];
}

const showReading = (one) => byId("curve-reading").replaceChildren(
  html("a", { href: `#level-${one.level}` }, `Open level ${one.level}`), " ",
  html("span", {}, one.verb), " ", statusLabel(one), " ", html("span", {}, rateInWords(one)));

curve.addEventListener("mousemove", (event) => {
  const one = levelUnder(event);
  curve.title = one ? levelInWords(one) : "";
  curve.classList.toggle("pointing", Boolean(one));
});
