// A synthetic game for tests, whose levels are named in test_rules_files.py.

import { serveRules } from "./calibrate_rules.mjs";

class Secretive {
  #door = 1;
}

const DOORS = [0, 1, 2, 3];
let calls = 0;

await serveRules({
  describe: () => ({ capabilities: ["inspect"], levels: [{ level: 1 }] }),
  inspect: (deal) => ({ knobs: deal.knobs }),
  start({ level, intensity }, dice) {
    const state = { level, prize: level === 1 || level === 4 ? dice.below(4) : 0, end: "", intensity };
    if (level === 3) {
      const order = dice.shuffle([0, 1, 2, 3, 4]);
      const rolls = [dice.choice([5, 6, 7]), Number(dice.chance(0.5)), dice.uniform(10, 1000)];
      state.rolls = [...order, ...rolls.map(Math.floor)];
    }
    if (level === 7) state.rolls = [new Secretive()];
    return state;
  },
  moves: ({ level, prize }) => DOORS.map((door) => (level === 4 ? (door + prize) % 4 : door)),
  step(state, door, dice) {
    if (state.level === 5) throw new Error("unlucky");
    if (state.level === 8) state.prize++;
    const prize = state.level === 2 ? dice.below(4) : state.level === 9 ? calls++ : state.prize;
    return { ...state, prize, end: door === prize ? "cleared" : "died" };
  },
  imagine: (state, dice) => ({ ...state, prize: dice.below(4) }),
  outcome: (state) => state.end || null,
  score: (state) => (state.level === 6 ? NaN : -state.intensity / 3),
  show: (state) => (state.rolls ?? []).join(" "),
});
