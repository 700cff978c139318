// The charts of the chosen level.

const WIDTH = 520;

const scale = (low, high, from, to) => (value) => from + ((value - low) / (high - low)) * (to - from);
const chart = (height, name, ...shapes) =>
  svg("svg", { class: "chart", viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": name }, ...shapes);
const text = (x, y, anchor, words, style = "") =>
  svg("text", { x, y, "text-anchor": anchor, class: style }, words);
const line = (style, x1, y1, x2, y2) => svg("line", { class: style, x1, y1, x2, y2 });
const box = (style, left, top, right, bottom, ...children) =>
  svg("rect", { class: style, x: left, y: top, width: right - left, height: bottom - top }, ...children);

// Up to seven round values between two others.
function ticks(low, high) {
  const power = 10 ** Math.floor(Math.log10((high - low) / 6));
  const step = power * [1, 2, 5, 10].find((factor) => (high - low) / (power * factor) <= 6);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return Array.from({ length }, (_, index) => Number(((first + index) * step).toPrecision(10)));
}

function scanChart(level) {
  const [left, right, top, bottom] = [48, WIDTH - 14, 24, 224];
  const [[knob, shippedValue]] = level.settings;
  const values = [...level.scan.map(([value]) => value), ...(level.plateau ?? [])];
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const margin = Math.max((most - least) / 15, Math.abs(shippedValue) / 20) || 1;
  const x = scale(least - margin, most + margin, left, right);
  const y = scale(0, 1, bottom, top);
  const reading = ([value, salt, clears, trials, low, high]) => {
    const own = salt === level.salt;
    const tip = `${knob} ${value}, layout seed ${salt}: cleared ${clears} of ${trials}`;
    const dot = { class: own ? "own" : "other", cx: x(value), cy: y(clears / trials), r: own ? 4 : 3 };
    return svg("g", {}, own && line("error-bar", x(value), y(low), x(value), y(high)),
      svg("circle", dot, svg("title", {}, tip)));
  };
  const shipped = x(shippedValue);
  return chart(266, "The clear rate at each setting that the tuner tried",
    [0, 0.25, 0.5, 0.75, 1].flatMap((rate) => [
      line("rule", left, y(rate), right, y(rate)),
      text(left - 6, y(rate) + 4, "end", percent(rate)),
    ]),
    ticks(least - margin, most + margin).map((value) => text(x(value), bottom + 19, "middle", value)),
    text((left + right) / 2, bottom + 37, "middle", knob),
    level.band && box("band", left, y(level.band[1]), right, y(level.band[0])),
    level.plateau && box("plateau", x(Math.min(...level.plateau)), top, x(Math.max(...level.plateau)), bottom),
    line("shipped", shipped, top, shipped, bottom),
    text(Math.min(shipped, WIDTH - 60), top - 8, "middle", `ships at ${shippedValue}`, "strong"),
    level.scan.map(reading));
}

// One row a target, each on a scale of its own: the range, the median and its interval.
function targetsChart(targets) {
  const [left, right, row] = [8, WIDTH - 16, 68];
  const rows = targets.map(({ index, range, median, interval, verdict, written }, place) => {
    const [top, bottom] = [place * row + 24, place * row + 44];
    const middle = (top + bottom) / 2;
    const ends = [...range, ...(interval ?? []), median ?? range[0]];
    const [least, most] = [Math.min(...ends), Math.max(...ends)];
    const margin = (most - least) / 6 || Math.abs(most) / 10 || 1;
    const x = scale(least - margin, most + margin, left, right);
    return svg("g", {},
      text(left, top - 7, "start", shortened(data.targets[index], 44), "strong"),
      text(right, top - 7, "end", verdict ? `${written[0]}, ${data.medianVerdicts[verdict]}` : "no median", "strong"),
      line("rule", left, middle, right, middle),
      box("band", x(range[0]) - 1, top, x(range[1]) + 1, bottom),
      text(x((range[0] + range[1]) / 2), bottom + 14, "middle", written[1]),
      interval && line("interval", x(interval[0]), middle, x(interval[1]), middle),
      verdict && svg("circle", { class: `median ${verdict}`, cx: x(median), cy: middle, r: 5 }));
  });
  return chart(row * targets.length, "Each target's median, against its range", rows);
}

// One strip a cause, all on one scale, so that no cause needs a colour of its own.
function endingsChart({ clock, longest, causes }) {
  const [left, right] = [8, WIDTH - 24];
  const strip = clock ? Math.min(150, Math.max(52, 216 / causes.length)) : 44;
  const x = scale(0, longest, left, right);
  const losses = causes.reduce((sum, cause) => sum + cause.losses, 0);
  const tallest = Math.max(...causes.flatMap((cause) => cause.when));
  const moment = (value) => (clock === "seconds" ? `${Number(value.toPrecision(3))} s` : percent(value));
  const strips = causes.map((cause, index) => {
    const [top, bottom] = [index * strip + 24, (index + 1) * strip - 4];
    const y = scale(0, tallest, bottom, top);
    const edge = (slice) => (slice * longest) / cause.when.length;
    const bars = cause.when.map((count, slice) => count > 0 &&
      box("losses", x(edge(slice)) + 1, y(count), x(edge(slice + 1)) - 1, bottom,
        svg("title", {}, `${count} from ${moment(edge(slice))} to ${moment(edge(slice + 1))}`)));
    const share = cause.losses / losses;
    return svg("g", {},
      text(left, top - 7, "start", shortened(cause.name ?? "other causes", 36), "strong"),
      text(right, top - 7, "end", `${cause.losses} (${percent(share)})`),
      line("rule", left, bottom, right, bottom),
      clock ? bars : box("losses", left, top, x(share * longest), bottom));
  });
  const floor = strip * causes.length;
  const axis = clock && [
    ...ticks(0, longest).map((value) => text(x(value), floor + 14, value ? "middle" : "start", moment(value))),
    text(WIDTH / 2, floor + 34, "middle", clock === "seconds" ? `time into the run${data.secondsNote}` : "progress through the level"),
  ];
  return chart(floor + (clock ? 40 : 4), "The bot's losses, by cause and by when they came", strips, axis);
}
