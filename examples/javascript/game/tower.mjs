// Tower: a block slides over the tower, and a tap drops it. Whatever overhangs is sliced off.

import { Stream } from "./streams.mjs";

export const LEVEL_COUNT = 10;
export const TICKS_A_SECOND = 60;
const FIRST_WIDTH = 70;
const SWING = 160;
// A drop this close is forgiven, and loses nothing.
const SNAP = 3;
const MOST_PASSES = 4;

export class Tower {
  tick = 0;
  floor = 0;
  width = FIRST_WIDTH;
  /** Null while the run lasts, and then `cleared` or `died`. */
  outcome = null;
  cause = null;
  #passes = 0;

  constructor(level, { intensity, salt }) {
    if (!(level >= 1 && level <= LEVEL_COUNT)) throw new RangeError(`no level ${level}`);
    const stream = Stream.forLevel(level, salt).fork("floors");
    const speed = (165 + 3 * level) * intensity;
    this.velocities = Array.from(
      { length: 8 + Math.floor(level / 3) },
      () => speed * stream.uniform(0.7, 1.3) * (stream.chance(0.5) ? 1 : -1),
    );
    this.#nextBlock();
  }

  /** Advance one tick, whether the tap comes from a player or from a bot. */
  step(tap) {
    this.tick++;
    if (tap) return this.#drop();
    this.offset += this.velocity / TICKS_A_SECOND;
    if (this.offset * Math.sign(this.velocity) < SWING) return;
    this.velocity = -this.velocity;
    if (++this.#passes === MOST_PASSES) this.#lose("hesitated");
  }

  #drop() {
    const overhang = Math.abs(this.offset);
    if (overhang > SNAP) this.width -= overhang;
    if (this.width <= 0) this.#lose("missed");
    else if (++this.floor === this.velocities.length) this.outcome = "cleared";
    else this.#nextBlock();
  }

  #nextBlock() {
    this.velocity = this.velocities[this.floor];
    this.offset = -SWING * Math.sign(this.velocity);
    this.#passes = 0;
  }

  #lose(cause) {
    this.outcome = "died";
    this.cause = cause;
  }
}
