// The kinds of player. All but `idle` and `clumsy` are one bot with different faults.

import 'dart:math';

import 'crossing.dart';
import 'recipe.dart';
import 'streams.dart';

/// Says whether to tap on this tick.
typedef Player = bool Function(Crossing game);

const parameterRanges = {
  'reaction_seconds': (0, 1),
  'speed_error': (0, 0.3),
  'timing_seconds': (0, 0.15),
  'drop_rate': (0, 0.4),
};

// In the order of [parameterRanges]. Each error is a standard deviation.
const profiles = <String, List<double>>{
  'perfect': [0, 0, 0, 0],
  'expert': [0.25, 0.07, 0.025, 0.03],
  'median': [0.4, 0.12, 0.04, 0.08],
  'novice': [0.55, 0.18, 0.06, 0.15],
};

Player playerFor(String profile, int seed, [Map<String, num> overrides = const {}]) {
  final noise = RandomStream(seed).fork('bot');
  if (profile == 'idle') return (_) => false;
  if (profile == 'clumsy') return _clumsy(noise);
  final values = profiles[profile] ?? (throw ArgumentError('no profile $profile'));
  return _Bot({...Map.fromIterables(parameterRanges.keys, values), ...overrides}, noise).taps;
}

int _ticks(num seconds) => (seconds * ticksASecond).round();

/// Someone who has not yet understood the game, and taps without looking.
Player _clumsy(RandomStream noise) {
  var tapTick = _ticks(noise.uniform(1.5, 2.5));
  return (game) {
    if (game.tick < tapTick) return false;
    tapTick += _ticks(noise.uniform(1.5, 2.5));
    return true;
  };
}

/// Waits on a verge for a gap that looks safe, and then hops the road without looking again.
class _Bot {
  _Bot(Map<String, num> parameters, this._noise)
    : _reactionTicks = _ticks(parameters['reaction_seconds']!),
      _speedError = parameters['speed_error']!.toDouble(),
      _timingSeconds = parameters['timing_seconds']!.toDouble(),
      _dropRate = parameters['drop_rate']!.toDouble();

  static const _lookTicks = 12;
  static const _repeatTicks = 9;
  // It wants this much time to spare at first, and settles for less as it loses patience.
  static const _cautionSeconds = 0.12;
  static const _patienceTicks = 5 * ticksASecond;

  final int _reactionTicks;
  final double _speedError;
  final double _timingSeconds;
  final double _dropRate;
  final RandomStream _noise;
  int? _tapTick;
  int _waitedTicks = 0;

  bool taps(Crossing game) {
    if (_tapTick == null && game.canHop && _waitedTicks++ % _lookTicks == 0) _look(game);
    final tapTick = _tapTick;
    if (tapTick == null || game.tick < tapTick || !game.canHop) return false;
    if (_noise.chance(_dropRate)) {
      _tapTick = game.tick + _repeatTicks;
      return false;
    }
    final reachesVerge = game.layout.rows[game.row + 1] == null;
    _tapTick = reachesVerge ? null : game.tick + hopTicks + _slipTicks();
    _waitedTicks = 0;
    return true;
  }

  int _slipTicks() => _ticks(_timingSeconds * _noise.normal());

  void _look(Crossing game) {
    final seen = [
      for (final lane in game.layout.rows.skip(game.row + 1).take(lanesARoad).nonNulls)
        (lane: lane, velocity: lane.velocity * max(0.1, 1 + _speedError * _noise.normal())),
    ];
    var best = _cautionSeconds * max(0, 1 - _waitedTicks / _patienceTicks);
    int? chosen;
    for (var delay = _reactionTicks; delay < _reactionTicks + _lookTicks; delay++) {
      var spare = double.infinity;
      for (final (index, (:lane, :velocity)) in seen.indexed) {
        spare = min(spare, _spareSeconds(lane, velocity, game.tick, delay + index * hopTicks));
      }
      if (spare > best) (best, chosen) = (spare, delay);
    }
    if (chosen != null) _tapTick = game.tick + chosen + _slipTicks();
  }

  /// By how long the nearest vehicle would miss a hop through [lane] in [delay] ticks' time.
  double _spareSeconds(Lane lane, double velocity, int tick, int delay) {
    const halfHopSeconds = (hopTicks + 1) / 2 / ticksASecond;
    final travel = velocity * (delay / ticksASecond + halfHopSeconds);
    final distances = lane.starts.map(
      (start) => lane.wrap(lane.offset(start, tick) + travel).abs(),
    );
    return (distances.reduce(min) - lane.reach) / velocity.abs() - halfHopSeconds;
  }
}
