// A player who must commit to a tap before the block arrives, and misjudges when it will.

import { Stream } from "./streams.mjs";
import { TICKS_A_SECOND } from "./tower.mjs";

const MOST_TICKS = 120 * TICKS_A_SECOND;

// Each error is a standard deviation. `idle` gives no input.
export const PROFILES = {
  median: { reactionSeconds: 0.3, speedError: 0.12, timingSeconds: 0.035, dropRate: 0.05 },
  idle: null,
};

class Bot {
  #tapTick = null;

  constructor(profile, seed) {
    this.profile = profile;
    this.noise = new Stream(seed).fork("bot");
  }

  taps(tower) {
    const { reactionSeconds, speedError, timingSeconds, dropRate } = this.profile;
    const arrivalSeconds = -tower.offset / tower.velocity;
    if (this.#tapTick === null && arrivalSeconds > 0 && arrivalSeconds <= reactionSeconds) {
      const judged = arrivalSeconds / (1 + speedError * this.noise.normal());
      const meant = judged + timingSeconds * this.noise.normal();
      this.#tapTick = tower.tick + Math.round(meant * TICKS_A_SECOND);
    }
    if (this.#tapTick === null || tower.tick < this.#tapTick) return false;
    this.#tapTick = null;
    return !this.noise.chance(dropRate);
  }
}

export function playTrial(tower, profile, seed) {
  if (!Object.hasOwn(PROFILES, profile)) throw new RangeError(`no profile ${profile}`);
  const bot = PROFILES[profile] && new Bot(PROFILES[profile], seed);
  while (!tower.outcome && tower.tick < MOST_TICKS) tower.step(bot?.taps(tower));
  return {
    outcome: tower.outcome ?? "stalled",
    seconds: tower.tick / TICKS_A_SECOND,
    progress: tower.floor / tower.velocities.length,
    cause: tower.cause,
  };
}
