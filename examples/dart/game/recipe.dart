// Deals a level: roads of two lanes, with a safe verge before and after each.

import 'dart:math';

import 'streams.dart';

const levelCount = 10;
const designWidth = 412.0;
const ticksASecond = 60;
const hopTicks = 12;
const lanesARoad = 2;
const frogWidth = 20.0;
const knobRanges = {'speed': (40, 400), 'spacing': (90, 300)};

// Traffic leaves the screen by this much before it comes round again.
const _offScreen = 100.0;

bool hasLorries(int level) => level >= 6;

class Lane {
  Lane(RandomStream stream, this.loop, this.velocity, double spacing, this.vehicleLength) {
    final count = max(1, (loop / spacing).round());
    final phase = stream.uniform(0, loop);
    starts = [
      for (var index = 0; index < count; index++)
        phase + (index + stream.uniform(-0.15, 0.15)) * loop / count,
    ];
  }

  final double loop;
  final double velocity;
  final double vehicleLength;
  late final List<double> starts;

  /// How near a vehicle's middle must come to hit the frog.
  double get reach => (vehicleLength + frogWidth) / 2;

  /// How far the vehicle that began at [start] is to the right of the frog.
  double offset(double start, int tick) => wrap(start + velocity * tick / ticksASecond);

  double wrap(double offset) => offset - loop * (offset / loop).roundToDouble();

  double get longestGapSeconds {
    final ends = [...starts, starts.first + loop];
    final spans = [for (var index = 1; index < ends.length; index++) ends[index] - ends[index - 1]];
    return (spans.reduce(max) - 2 * reach) / velocity.abs();
  }
}

class Layout {
  Layout(
    int level, {
    required double intensity,
    required int salt,
    Map<String, num> overrides = const {},
    this.width = designWidth,
  }) : knobs = {'speed': (110 + 2 * level) * intensity, 'spacing': 170, ...overrides} {
    RangeError.checkValueInInterval(level, 1, levelCount, 'level');
    final stream = RandomStream.forLevel(level, salt).fork('traffic');
    for (var road = 0; road < 2 + level ~/ 4; road++) {
      for (var lane = 0; lane < lanesARoad; lane++) {
        final velocity = knobs['speed']! * stream.uniform(0.75, 1.25) * (lane.isEven ? 1 : -1);
        final length = hasLorries(level) && stream.chance(0.3) ? 60.0 : 40.0;
        rows.add(Lane(stream, width + _offScreen, velocity, knobs['spacing']!.toDouble(), length));
      }
      rows.add(null);
    }
  }

  final double width;
  final Map<String, num> knobs;

  /// From the start to the goal. A verge is null.
  final rows = <Lane?>[null];

  List<String> get problems => [
    for (final (row, lane) in rows.indexed)
      if (lane != null && lane.longestGapSeconds < hopTicks / ticksASecond)
        'row $row has no gap that lasts a hop',
  ];
}
