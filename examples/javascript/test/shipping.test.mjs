import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { playTrial } from "../game/bot.mjs";
import { startLevel } from "../game/shipped.mjs";
import { Stream } from "../game/streams.mjs";

const read = (path) => JSON.parse(readFileSync(new URL(path, import.meta.url), "utf8"));

test("the shipping build plays the trials that were measured", () => {
  for (const vector of read("../generated_tables/vectors.json").vectors) {
    vector.seeds.forEach((seed, index) => {
      const { outcome, seconds } = playTrial(startLevel(vector.level), vector.profile, seed);
      assert.deepEqual(
        [outcome, seconds],
        [vector.outcomes[index], vector.seconds[index]],
        `level ${vector.level}, seed ${seed}, differs from what was measured`,
      );
    });
  }
});

test("the random streams match the kit's", () => {
  for (const { level, salt, name, draws } of read("../../streams.json").vectors) {
    const stream = Stream.forLevel(level, salt).fork(name);
    const found = [stream.seed, stream.bits(), stream.below(1000), Number(stream.chance(0.5))];
    found.push(Math.floor(stream.uniform(-2, 3) * 1e12), Math.floor(stream.normal() * 1e12));
    assert.deepEqual(found, draws, `the stream ${name} differs from the kit's`);
  }
});
