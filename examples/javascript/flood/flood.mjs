// Flood: recolour the patch in the top left corner until it covers the board.

import { serveRules } from "../tool/calibrate_rules.mjs";

const SIZE = 6;
const COLOURS = ["R", "G", "B", "Y"];
const MOVES = { name: "moves", min: 4, max: 30, step: 1, default: 8 };

function patch(board) {
  const cells = new Set([0]);
  for (const cell of cells) {
    const left = cell % SIZE > 0 ? cell - 1 : cell;
    const right = cell % SIZE < SIZE - 1 ? cell + 1 : cell;
    for (const next of [left, right, cell - SIZE, cell + SIZE]) {
      if (board[next] === board[0]) cells.add(next);
    }
  }
  return cells;
}

await serveRules({
  describe: () => ({
    name: "flood",
    levels: Array.from({ length: 10 }, (_, index) => ({ level: index + 1, lever: MOVES })),
  }),

  // The layout comes from the deal, not from the dice, so that every attempt gets the same one.
  start(deal) {
    let bits = ((deal.level * 7919 + deal.salt) % 2147483646) + 1;
    return Array.from({ length: SIZE * SIZE }, () => {
      bits = (bits * 48271) % 2147483647;
      return COLOURS[bits % COLOURS.length];
    });
  },

  moves: (board) => COLOURS.filter((colour) => colour !== board[0]),

  // With a `copy`, `step` may change the board that it is given.
  copy: (board) => [...board],
  step(board, colour) {
    for (const cell of patch(board)) board[cell] = colour;
    return board;
  },

  outcome: (board) => (board.every((colour) => colour === board[0]) ? "cleared" : null),
  progress: (board) => patch(board).size / board.length,
  moveLimit: (deal) => deal.knobs.moves,
  show: (board) => board.join("").match(new RegExp(`.{${SIZE}}`, "g")).join("\n"),
});
