// Forked xorshift32 streams that match calibrate.kit.streams bit for bit.
// JavaScript's bitwise operators are signed, hence each `>>>`.

const GOLDEN = 0x9e3779b9;
const FOUR_BYTES_SPREAD = 147.80054127099805;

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

function childSeed(seed, label) {
  return scramble(seed ^ scramble(label)) || GOLDEN;
}

export class Stream {
  #state;

  constructor(seed) {
    this.seed = this.#state = seed;
  }

  static forLevel(level, salt) {
    return new Stream(childSeed(level, salt));
  }

  /** A child stream, which depends on this one's seed and not on what has been drawn. */
  fork(name) {
    let label = 5381;
    for (const byte of new TextEncoder().encode(name)) label = (label * 33 + byte) >>> 0;
    return new Stream(childSeed(this.seed, label));
  }

  bits() {
    let state = this.#state;
    state ^= state << 13;
    state ^= state >>> 17;
    return (this.#state = (state ^ (state << 5)) >>> 0);
  }

  uniform(low = 0, high = 1) {
    return low + (high - low) * (this.bits() / 4294967296);
  }

  below(count) {
    return Math.floor(this.uniform() * count);
  }

  chance(probability) {
    return this.uniform() < probability;
  }

  /** Mean 0 and variance 1, nearly normal, and never past 3.5. */
  normal() {
    const bits = this.bits();
    const total = (bits & 255) + ((bits >>> 8) & 255) + ((bits >>> 16) & 255) + (bits >>> 24);
    return (total - 510) * (1 / FOUR_BYTES_SPREAD);
  }
}
