// The panel of the chosen level.

const panel = byId("level");
const quiet = (...words) => html("p", { class: "quiet" }, ...words);
// A line may break before an option, and not at its hyphens or before its value.
const code = (command) => html("code", {}, command.split(/( )(?=--)/).map((word) => (word === " " ? word : html("span", {}, word))));
const missing = (words, command) => html("p", { class: "missing" }, `${words} `, code(command));
const number = (name, figure, aside) =>
  html("div", {}, html("dt", {}, name), html("dd", {}, figure, aside && html("small", {}, ` ${aside}`)));

function levelNumbers(level) {
  const source = level.trials ? `cleared by the ${level.profile} bot, ${whole(level.trials)} trials` : "clear rate when tuned";
  const others = data.skills.filter((skill) => skill !== level.profile && level.skills?.[skill]);
  return html("dl", { class: "numbers" },
    "rate" in level && number(source, percent(level.rate), level.interval && span(level.interval)),
    level.band && number("band", span(level.band), level.authored && `for players ${span(level.authored)}`),
    others.map((skill) => number(`${skill}, ${whole(level.skills[skill][1])} trials`, percent(rateOf(level.skills[skill])))),
    level.players && number(`${PLAYERS}, ${whole(level.players[1])} attempts`, percent(rateOf(level.players))),
    "seconds" in level && number(`time to clear${data.secondsNote}`, `${level.seconds} s`),
    (level.extra ?? []).map(({ lever, extra, rate, rescued }) =>
      number(`cleared with ${extra} more ${lever}`, percent(rate), rescued !== null && `wins ${percent(rescued)} of losses`)),
    level.settings.length === 1 && settingNumbers(level));
}

const settingNumbers = ({ settings, salt }) =>
  [...settings.map((setting) => number(setting[0], settingOf(setting))), number("layout seed", String(salt))];

function starNumbers({ metric, better, thresholds, par, shares }) {
  const asked = { more: "least ", less: "most " }[better] ?? "";
  return html("dl", { class: "numbers", id: "level-stars" },
    thresholds.map((threshold, index) =>
      number(`${asked}${metric} for ${index + 2} stars`, threshold, shares && `${percent(shares[index])} of clears`)),
    par !== null && number("par", par));
}

// These are of the level as players had it, which tuning may since have changed.
function populationNumbers({ reach, reach_interval, cohort_rate, cohort_rate_interval, lost }) {
  const share = (name, found, ends) => found !== undefined && number(name, percent(found), ends && span(ends));
  return [
    html("h4", {}, `As ${data.simulatedPopulation ? "simulated " : ""}players had it, of all who begin`),
    html("dl", { class: "numbers", id: "level-population" },
      share("reach it", reach, reach_interval),
      share("quit here", lost),
      share("would clear it first time", cohort_rate, cohort_rate_interval)),
  ];
}

const sweepsOf = ({ level }) =>
  [...document.querySelectorAll(`template[data-sweep="${level}"]`)].map((one) => one.content.cloneNode(true));

function scanPanel(level) {
  if (!level.scan) return [quiet("No record is saved of what the tuner tried.")];
  const hasOthers = level.scan.some(([, salt]) => salt !== level.salt);
  return [
    scanChart(level),
    quiet(
      "Dots are the shipped layout, with 95% intervals. ",
      hasOthers && "Rings are other layouts that were tried. ",
      level.plateau && "The orange strip is the stable range: the tuner aims for the level to stay in band across it. ",
      level.scanMayBeStale && "The game may have changed since then."),
  ];
}

const targetsPanel = (level) => [
  targetsChart(level.targets),
  quiet("The shading is the range, and the dot is the bot's median. ", level.targets.some((one) => one.interval) && "The line is its 95% interval."),
];

function progressPanel({ progress }) {
  const losses = progress.reduce((sum, count) => sum + count);
  return [endingsChart({ clock: "progress", longest: 1, causes: [{ name: "all losses", losses, when: progress }] })];
}

function endingsPanel(level) {
  if (!level.endings) return [missing("Not measured yet. To measure:", `calibrate report --levels ${level.level}`)];
  const losses = level.endings.causes.reduce((sum, cause) => sum + cause.losses, 0);
  if (!losses) return [quiet(`The bot cleared all ${whole(level.runs)} runs.`)];
  return [
    endingsChart(level.endings),
    quiet(`It lost ${whole(losses)} of ${whole(level.runs)} runs. `,
      !level.endings.clock && "The game reports neither seconds nor progress, so when is unknown. ",
      "To replay one: ", code(level.replay)),
  ];
}

function showLevel(level) {
  const part = (id, title, content) => html("div", { id }, html("h4", {}, title), content);
  const hasOneLever = level.settings.length === 1;
  const sweeps = sweepsOf(level);
  const sweepAims = hasOneLever ? "plot the clear rate at each setting" : "map two of its settings";
  panel.replaceChildren();
  filled(panel, {}, [
    html("h3", {}, `Level ${level.level}`, html("span", {}, level.verb), statusLabel(level),
      (level.tags ?? []).map((tag) => html("span", { class: "chip" }, tag))),
    (level.notes ?? []).map((note) => html("p", {}, note)),
    level.status === "undecided" && html("p", { id: "settle" }, "More trials may settle the undecided levels: ", code(data.settle)),
    levelNumbers(level),
    !hasOneLever && html("dl", { class: "numbers", id: "level-settings" }, settingNumbers(level)),
    level.stars && starNumbers(level.stars),
    level.population?.cohort_rate !== undefined && populationNumbers(level.population),
    html("div", { class: "panels" },
      level.targets && part("medians", "Targets", targetsPanel(level)),
      hasOneLever && part("scan", "What the tuner tried", scanPanel(level)),
      level.progress && level.endings.clock !== "progress" && part("progress", "How near the losses came", progressPanel(level)),
      part("endings", "When the bot loses, and to what", endingsPanel(level))),
    sweeps.length ? sweeps : quiet(`To ${sweepAims} here, run this and then the report again: `, code(level.sweep)),
    quiet("To save this level's figure: ", code(`calibrate report --levels ${level.level} --figures figures`)),
  ]);
}
