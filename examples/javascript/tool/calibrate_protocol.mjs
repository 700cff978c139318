// The game's side of calibrate's protocol, for Node. Copy this file unchanged.

import { createInterface } from "node:readline";

// What a trial may report, and the list that it joins in the reply.
const COLUMNS = {
  outcome: "outcomes",
  seconds: "seconds",
  progress: "progress",
  cause: "causes",
  place: "places",
  digest: "digests",
  events: "events",
};

/**
 * Answer requests until standard input closes. Each of the game's methods may be async.
 *
 * - `describe()` gives `{ levels: [{ level: 1 }, ...] }`, and whatever else the game lists.
 * - `play(request, seed)` plays one trial, and gives `{ outcome }` with any other key above.
 * - `inspect(request)` is called only if the game lists that capability.
 */
export function serve(game) {
  return answerRequests((request) => answer(game, request));
}

/** The loop alone. `answer(request)` is async, and gives a reply without its `id`. */
export async function answerRequests(answer) {
  for await (const line of createInterface({ input: process.stdin })) {
    if (!line.trim()) continue;
    const request = JSON.parse(line);
    const reply = await answer(request).catch((error) => ({
      error: String(error?.stack ?? error),
    }));
    process.stdout.write(`${JSON.stringify({ id: request.id, ...reply })}\n`);
  }
  // A game's own timers would keep Node running.
  process.stdout.write("", () => process.exit());
}

async function answer(game, request) {
  const complete = { knobs: {}, parameters: {}, record: false, ...request };
  switch (request.op) {
    case "describe":
      return { protocol: 1, ...(await game.describe()) };
    case "inspect":
      return game.inspect(complete);
    case "play":
      return play(game, complete);
    default:
      return { error: `unknown op ${request.op}` };
  }
}

async function play(game, request) {
  const trials = [];
  for (const seed of request.seeds) trials.push(await game.play(request, seed));
  const reply = { outcomes: [] };
  for (const [key, column] of Object.entries(COLUMNS)) {
    const values = trials.map((trial) => trial[key] ?? null);
    // A batch with no losses still has `causes`, so long as its trials give `cause: null`.
    if (trials.some((trial) => trial[key] !== undefined)) reply[column] = values;
  }
  return reply;
}
