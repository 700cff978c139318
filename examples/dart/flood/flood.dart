// Flood: recolour the patch in the top left corner until it covers the board.

import '../tool/calibrate_rules.dart';

const size = 6;
const colours = ['R', 'G', 'B', 'Y'];
const lever = {'name': 'moves', 'min': 4, 'max': 30, 'step': 1, 'default': 8};

typedef Board = List<String>;

List<int> patch(Board board) {
  final cells = [0];
  for (var index = 0; index < cells.length; index++) {
    final cell = cells[index];
    final left = cell % size > 0 ? cell - 1 : cell;
    final right = cell % size < size - 1 ? cell + 1 : cell;
    for (final next in [left, right, cell - size, cell + size]) {
      final inside = next >= 0 && next < board.length;
      if (inside && board[next] == board[0] && !cells.contains(next)) cells.add(next);
    }
  }
  return cells;
}

Future<void> main() => Rules<Board, String>(
  describe: () => {
    'name': 'flood',
    'levels': [
      for (var level = 1; level <= 10; level++) {'level': level, 'lever': lever},
    ],
  },

  // The layout comes from the deal, not from the dice, so that every attempt gets the same one.
  start: (deal, dice) {
    var bits = (deal.level * 7919 + deal.salt) % 2147483646 + 1;
    return List.generate(size * size, (_) {
      bits = bits * 48271 % 2147483647;
      return colours[bits % colours.length];
    });
  },

  moves: (board) => colours.where((colour) => colour != board[0]),

  // With a `copy`, `step` may change the board that it is given.
  copy: (board) => [...board],
  step: (board, colour, dice) {
    for (final cell in patch(board)) {
      board[cell] = colour;
    }
    return board;
  },

  outcome: (board) => board.every((colour) => colour == board[0]) ? Outcome.cleared : null,
  progress: (board) => patch(board).length / board.length,
  moveLimit: (deal) => deal.knobs['moves']!.toInt(),
  show: (board) =>
      List.generate(size, (row) => board.skip(row * size).take(size).join()).join('\n'),
).serve();
