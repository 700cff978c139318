import 'dart:math';

import '../game/bot.dart';
import '../game/crossing.dart';
import '../game/recipe.dart';
import '../game/streams.dart';
import 'calibrate_protocol.dart';

/// Plays to the end, which the game's own clock always brings. Recording only watches.
Trial playTrial(Crossing game, Player player, {bool record = false}) {
  var digest = 0;
  final events = <({String name, double seconds})>[];
  while (!game.isOver) {
    final row = game.row;
    game.step(tap: player(game));
    if (!record) continue;
    digest = _hashed(digest, game);
    if (game.row > row) events.add((name: 'score', seconds: game.tick / ticksASecond));
  }
  return Trial(
    game.isCleared ? Outcome.cleared : Outcome.died,
    seconds: game.tick / ticksASecond,
    progress: (game.isCleared ? game.row : max(0, game.row - 1)) / (game.layout.rows.length - 1),
    cause: game.cause,
    digest: record ? digest.toRadixString(16) : null,
    events: record ? events : null,
  );
}

/// Folds the frog and every vehicle into the digest of the run so far.
int _hashed(int digest, Crossing game) {
  for (final lane in game.layout.rows.nonNulls) {
    for (final start in lane.starts) {
      digest = scramble(digest ^ (lane.offset(start, game.tick) * 1024).round());
    }
  }
  return scramble(digest ^ game.row);
}
