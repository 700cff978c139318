// Crossing: each tap hops the frog one row forward, and scores. It must reach the far side in time.

import 'recipe.dart';

const _ticksARow = 4 * ticksASecond;

class Crossing {
  Crossing(this.layout);

  final Layout layout;
  int tick = 0;
  int row = 0;

  /// What ended the run, if it was lost.
  String? cause;
  int _landsAtTick = 0;

  bool get isCleared => row == layout.rows.length - 1;
  bool get isOver => isCleared || cause != null;
  bool get canHop => tick >= _landsAtTick;

  /// Advances one tick, whether the tap comes from a player or from a bot.
  void step({required bool tap}) {
    if (tap && canHop) {
      row++;
      _landsAtTick = tick + hopTicks;
    }
    tick++;
    final lane = layout.rows[row];
    if (lane != null && lane.starts.any((start) => lane.offset(start, tick).abs() < lane.reach)) {
      cause = 'traffic';
    } else if (!isCleared && tick >= _ticksARow * layout.rows.length) {
      cause = 'time';
    }
  }
}
