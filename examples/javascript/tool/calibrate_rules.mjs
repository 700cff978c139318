// Lets calibrate's built-in bot play a game's rules, in Node.
// Copy this file and calibrate_protocol.mjs unchanged, into one folder.

import { inspect, isDeepStrictEqual } from "node:util";
import { answerRequests } from "./calibrate_protocol.mjs";

const REQUIRED = ["describe", "start", "moves", "step", "outcome"];
const GOLDEN = 0x9e3779b9;
const DEEPEST_STATE = 100;

/**
 * Answer requests until standard input closes. Only `describe` and `inspect` may be async.
 *
 * - `describe()` gives `{ levels: [{ level: 1 }, ...] }`, and whatever else the game lists.
 * - `start(deal, dice)` gives the first state. `deal` has `level`, `intensity`, `salt` and `knobs`.
 * - `moves(state)` gives the legal moves, as any values, always in the same order.
 * - `step(state, move, dice)` gives the next state, and leaves `state` as it was.
 * - `outcome(state)` gives "cleared", "died" or null.
 *
 * Optional:
 * - `progress(state)`, from 0 to 1; `score(state)`; `show(state)`, a picture in text.
 * - `moveLimit(deal)` gives the moves allowed, or null.
 * - `imagine(state, dice)` gives a state that looks the same, with all that is hidden drawn afresh.
 * - `copy(state)`: `step` and `imagine` are then given a copy, which they may change and return.
 * - `key(state)` gives all that matters in a state, as plain data. Needed if a state holds
 *   anything but numbers, strings, arrays, maps, sets and plain objects.
 */
export function serveRules(rules) {
  let opened = null;
  return answerRequests(async (request) => {
    try {
      switch (request.op) {
        case "describe":
          return await describe(rules);
        case "inspect":
          return await rules.inspect({ knobs: {}, ...request });
        case "open":
          opened = new OpenDeal(rules, { knobs: {}, ...request });
          return { move_limit: opened.moveLimit(), hides: Boolean(rules.imagine) };
        default:
          return opened?.answer(request) ?? { error: `unknown op ${request.op}, or no \`open\` yet` };
      }
    } catch (error) {
      if (error instanceof RulesError) return { error: error.message };
      throw error;
    }
  });
}

/** The only source of chance within an attempt. Use it during the call, and do not keep it. */
export class Dice {
  touched = false;
  #state;

  constructor(seed) {
    this.#state = seed;
  }

  /** From 0 up to, but not including, 1. */
  random() {
    let state = this.touched ? this.#state : scramble(this.#state) || GOLDEN;
    this.touched = true;
    state ^= state << 13;
    state ^= state >>> 17;
    return (this.#state = (state ^ (state << 5)) >>> 0) / 2 ** 32;
  }

  uniform(low, high) {
    return low + (high - low) * this.random();
  }

  /** A whole number from 0 to `count` - 1. */
  below(count) {
    return Math.floor(this.random() * count);
  }

  chance(probability) {
    return this.random() < probability;
  }

  choice(items) {
    return items[this.below(items.length)];
  }

  /** In place. */
  shuffle(items) {
    for (let last = items.length - 1; last > 0; last--) {
      const other = this.below(last + 1);
      [items[last], items[other]] = [items[other], items[last]];
    }
    return items;
  }
}

/** A mistake in the rules, which its message explains better than a stack would. */
class RulesError extends Error {}

/** The states of one deal. Calibrate knows each by its index, and equal states share one. */
class OpenDeal {
  #states = [];
  #moves = [];
  #positions = new Map();

  constructor(rules, deal) {
    this.rules = rules;
    this.deal = deal;
  }

  moveLimit() {
    const limit = this.rules.moveLimit?.(this.deal) ?? null;
    if (limit === null || (Number.isInteger(limit) && limit >= 0)) return limit;
    throw badReturn("moveLimit", limit, "a whole number of moves, or null");
  }

  answer({ op, seeds, states, steps, moves: named }) {
    switch (op) {
      case "start":
        return { positions: seeds.map((seed) => this.#play("start", seed, this.deal)) };
      case "moves":
        return { counts: states.map((handle) => this.#movesOf(handle).length) };
      case "step":
        return { positions: steps.map((step) => this.#step(...step)) };
      case "imagine":
        return { positions: states.map((pair) => this.#imagine(...pair)) };
      case "show":
        return { views: states.map((handle) => this.#view(handle, named)) };
    }
  }

  #step(handle, move, seed) {
    return this.#play("step", seed, this.#given(handle), this.#movesOf(handle)[move]);
  }

  #imagine(handle, seed) {
    const world = this.#play("imagine", seed, this.#given(handle));
    const [real, imagined] = [this.#movesOf(handle), this.#movesOf(world.state)];
    // Moves go by index, so an order that followed what is hidden would give it away.
    if (isDeepStrictEqual(real, imagined)) return world;
    throw new RulesError(
      `\`imagine\` changed the legal moves from ${brief(real)} to ${brief(imagined)}. ` +
        "A player sees them, so they must stay the same, in the same order.",
    );
  }

  #view(handle, named) {
    const state = this.#states[handle];
    return {
      key: this.#key(state),
      picture: this.rules.show && String(this.rules.show(state)),
      moves: named ? this.#movesOf(handle).map(nameOf) : undefined,
    };
  }

  #play(method, seed, ...given) {
    const dice = new Dice(seed);
    const state = this.rules[method](...given, dice) ?? null;
    if (state === null) {
      throw badReturn(method, state, "the state. To change a board in place, also add `copy`");
    }
    const key = this.#key(state);
    let position = this.#positions.get(key);
    if (!position) this.#positions.set(key, (position = this.#add(state)));
    return dice.touched ? { ...position, chance: true } : position;
  }

  #add(state) {
    const outcome = this.rules.outcome(state) ?? undefined;
    if (![undefined, "cleared", "died"].includes(outcome)) {
      throw badReturn("outcome", outcome, '"cleared", "died", or null while the game goes on');
    }
    const [progress, score] = [this.#number("progress", state), this.#number("score", state)];
    return { state: this.#states.push(state) - 1, outcome, progress, score };
  }

  #number(method, state) {
    const value = this.rules[method]?.(state);
    // JSON would turn NaN into null, which means that the game has no such method.
    if (!this.rules[method] || Number.isFinite(value)) return value;
    throw badReturn(method, value, "a finite number");
  }

  #movesOf(handle) {
    if (this.#moves[handle]) return this.#moves[handle];
    const moves = this.rules.moves(this.#states[handle]) ?? [];
    if (!moves[Symbol.iterator]) throw badReturn("moves", moves, "an array of moves");
    return (this.#moves[handle] = [...moves]);
  }

  #given(handle) {
    const given = this.rules.copy ? this.rules.copy(this.#states[handle]) : this.#states[handle];
    if (given === undefined) throw badReturn("copy", given, "the copy of the state");
    return given;
  }

  #key(state) {
    const key = this.rules.key ? this.rules.key(state) : state;
    if (key === undefined) throw badReturn("key", key, "all that matters in the state");
    return contents(key, 0);
  }
}

async function describe(rules) {
  const missing = REQUIRED.filter((name) => typeof rules[name] !== "function");
  if (missing.length) throw new RulesError(`The rules have no \`${missing.join("`, `")}\`.`);
  if (rules.move_limit) throw new RulesError("In JavaScript, `move_limit` is `moveLimit`.");
  const description = await rules.describe();
  const capabilities = [...(description.capabilities ?? []), "rules"];
  return { protocol: 1, ...description, capabilities };
}

/** Text that is equal for equal data. JSON would take any two sets, or private fields, as equal. */
function contents(value, depth) {
  if (typeof value === "string") return JSON.stringify(value);
  if (Object(value) !== value) return String(value);
  if (depth < DEEPEST_STATE) {
    const list = (items) => `[${items.map((item) => contents(item, depth + 1)).join()}]`;
    switch (Object.getPrototypeOf(value)) {
      case Array.prototype: {
        // An array may have holes, or properties of its own such as `board.score`.
        const items = Object.values(value);
        return list(items.length === value.length ? items : Object.entries(value));
      }
      case Set.prototype:
      case Map.prototype:
        return list([...value]);
      case Object.prototype:
      case null:
        return list(Object.entries(value));
    }
    if (ArrayBuffer.isView(value)) return `[${value.join()}]`;
  }
  throw new RulesError(
    `The bot cannot tell whether two states are the same, since one holds ${brief(value)}. ` +
      "Give the rules a `key(state)` that returns all that matters in a state, as numbers, " +
      "strings, arrays and plain objects.",
  );
}

function scramble(value) {
  for (let round = 0; round < 2; round++) {
    value = (value + GOLDEN) >>> 0;
    value = (value + (value << 10)) >>> 0;
    value ^= value >>> 6;
    value = (value + (value << 3)) >>> 0;
    value ^= value >>> 11;
    value = (value + (value << 15)) >>> 0;
  }
  return value;
}

function nameOf(move) {
  return typeof move === "string" ? move : inspect(move, { breakLength: Infinity, compact: true });
}

function brief(value) {
  return inspect(value, { breakLength: Infinity, compact: true }).slice(0, 80);
}

function badReturn(method, value, wanted) {
  return new RulesError(`\`${method}\` returned ${brief(value)}. Return ${wanted}.`);
}
