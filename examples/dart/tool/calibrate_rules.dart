// Lets calibrate's built-in bot play a game's rules, in Dart.
// Copy this file and calibrate_protocol.dart unchanged, into one folder.

import 'dart:async';
import 'dart:convert';

import 'calibrate_protocol.dart';

export 'calibrate_protocol.dart' show Deal, Json, Outcome;

/// A game whose states are of type [S], and whose moves are of type [M].
class Rules<S extends Object, M> {
  const Rules({
    required this.describe,
    required this.start,
    required this.moves,
    required this.step,
    required this.outcome,
    this.progress,
    this.moveLimit,
    this.imagine,
    this.score,
    this.show,
    this.copy,
    this.key,
    this.inspect,
  });

  /// Has `levels`, and whatever else the game lists.
  final FutureOr<Json> Function() describe;

  /// The first state of an attempt. The layout comes from the deal.
  final S Function(Deal deal, Dice dice) start;

  /// The legal moves, always in the same order. Each is known by its `toString`.
  final Iterable<M> Function(S state) moves;

  /// The next state. Without [copy], it leaves `state` as it was.
  final S Function(S state, M move, Dice dice) step;

  /// [Outcome.cleared], [Outcome.died], or null while the game goes on.
  final Outcome? Function(S state) outcome;

  /// How near the goal it looks to a player, from 0 to 1.
  final num Function(S state)? progress;
  final int? Function(Deal deal)? moveLimit;

  /// A state that looks the same to the player, with all that is hidden drawn afresh.
  final S Function(S state, Dice dice)? imagine;
  final num Function(S state)? score;

  /// A picture in text.
  final String Function(S state)? show;

  /// With this, [step] and [imagine] are given a copy, which they may change and return.
  final S Function(S state)? copy;

  /// All that matters in a state, as numbers, strings, enums, lists, sets and maps.
  /// Needed if a state holds anything else, such as a record or a class of your own.
  final Object Function(S state)? key;

  /// Called only if the game lists that capability.
  final FutureOr<Json> Function(Deal deal)? inspect;

  /// Answers requests until standard input closes.
  Future<void> serve() {
    _OpenDeal<S, M>? opened;
    return answerRequests((request) async {
      try {
        switch (request['op']) {
          case 'describe':
            final description = await describe();
            final capabilities = [...?description['capabilities'] as Iterable?, 'rules'];
            return {'protocol': 1, ...description, 'capabilities': capabilities};
          case 'inspect' when inspect != null:
            return await inspect!(Deal.fromJson(request));
          case 'open':
            final deal = Deal.fromJson(request);
            opened = _OpenDeal(this, deal);
            return {'move_limit': moveLimit?.call(deal), 'hides': imagine != null};
          case final op:
            return opened?.answer(request) ?? {'error': 'unknown op $op, or no `open` yet'};
        }
      } on _RulesError catch (error) {
        return {'error': error.message};
      }
    });
  }
}

/// The only source of chance within an attempt. Use it during the call, and do not keep it.
class Dice {
  Dice(int seed) : _state = seed;

  static const _mask = 0xFFFFFFFF;
  static const _golden = 0x9E3779B9;
  int _state;
  bool _touched = false;

  /// From 0 up to, but not including, 1.
  double random() {
    if (!_touched) _state = _scramble(_state);
    _touched = true;
    _state ^= (_state << 13) & _mask;
    _state ^= _state >> 17;
    return (_state ^= (_state << 5) & _mask) / 4294967296;
  }

  double uniform(double low, double high) => low + (high - low) * random();

  /// A whole number from 0 to [count] - 1.
  int below(int count) => (random() * count).floor();

  bool chance(double probability) => random() < probability;

  T choice<T>(List<T> items) => items[below(items.length)];

  /// In place.
  List<T> shuffle<T>(List<T> items) {
    for (var last = items.length - 1; last > 0; last--) {
      final (item, other) = (items[last], below(last + 1));
      items[last] = items[other];
      items[other] = item;
    }
    return items;
  }

  static int _scramble(int value) {
    for (var round = 0; round < 2; round++) {
      value = (value + _golden) & _mask;
      value = (value + (value << 10)) & _mask;
      value ^= value >> 6;
      value = (value + (value << 3)) & _mask;
      value ^= value >> 11;
      value = (value + (value << 15)) & _mask;
    }
    return value == 0 ? _golden : value;
  }
}

/// A mistake in the rules, which its message explains better than a stack would.
class _RulesError implements Exception {
  _RulesError(this.message);

  final String message;
}

/// The states of one deal. Calibrate knows each by its index, and equal states share one.
class _OpenDeal<S extends Object, M> {
  _OpenDeal(this.rules, this.deal);

  final Rules<S, M> rules;
  final Deal deal;
  final _states = <S>[];
  final _moves = <int, List<M>>{};
  final _positions = <String, Json>{};

  Json? answer(Json request) {
    List<Object> each<T>(String name, Object Function(T item) answer) =>
        (request[name] as List).cast<T>().map(answer).toList();
    return switch (request['op']) {
      'start' => {'positions': each('seeds', _start)},
      'moves' => {'counts': each('states', (int handle) => _movesOf(handle).length)},
      'step' => {'positions': each('steps', (List step) => _step(step[0], step[1], step[2]))},
      'imagine' => {'positions': each('states', (List pair) => _imagine(pair[0], pair[1]))},
      'show' => {'views': each('states', (int handle) => _view(handle, request['moves'] == true))},
      _ => null,
    };
  }

  Json _start(int seed) => _play(seed, (dice) => rules.start(deal, dice));

  Json _step(int handle, int move, int seed) =>
      _play(seed, (dice) => rules.step(_given(handle), _movesOf(handle)[move], dice));

  Json _imagine(int handle, int seed) {
    final world = _play(seed, (dice) => rules.imagine!(_given(handle), dice));
    final (real, imagined) = (_namesOf(handle), _namesOf(world['state'] as int));
    // Moves go by index, so an order that followed what is hidden would give it away.
    if (real.join('\n') == imagined.join('\n')) return world;
    throw _RulesError(
      '`imagine` changed the legal moves from ${real.take(20)} to ${imagined.take(20)}. '
      'A player sees them, so they must stay the same, in the same order.',
    );
  }

  Json _view(int handle, bool named) => {
    'key': _key(_states[handle]),
    'picture': rules.show?.call(_states[handle]),
    if (named) 'moves': _namesOf(handle),
  };

  Json _play(int seed, S Function(Dice dice) play) {
    final dice = Dice(seed);
    final state = play(dice);
    final position = _positions[_key(state)] ??= _add(state);
    return dice._touched ? {...position, 'chance': true} : position;
  }

  Json _add(S state) {
    _states.add(state);
    return {
      'state': _states.length - 1,
      if (rules.outcome(state) case final outcome?) 'outcome': outcome.name,
      if (rules.progress case final progress?) 'progress': _finite('progress', progress(state)),
      if (rules.score case final score?) 'score': _finite('score', score(state)),
    };
  }

  List<M> _movesOf(int handle) => _moves[handle] ??= rules.moves(_states[handle]).toList();

  List<String> _namesOf(int handle) => [for (final move in _movesOf(handle)) '$move'];

  S _given(int handle) => rules.copy?.call(_states[handle]) ?? _states[handle];

  String _key(S state) => _contents(rules.key?.call(state) ?? state);
}

num _finite(String method, num value) =>
    value.isFinite ? value : throw _RulesError('`$method` returned $value. Return a finite number.');

/// Text that is equal for equal data. A class's `toString` or `toJson` may leave out what matters.
String _contents(Object? value) => switch (value) {
  null || num() || bool() || BigInt() => '$value',
  String() => jsonEncode(value),
  Enum() => '${value.runtimeType}.${value.index}',
  List() || Set() => '[${(value as Iterable).map(_contents).join(',')}]',
  Map() => _contents([...value.keys, ...value.values]),
  _ => throw _RulesError(
    'The bot cannot tell whether two states are the same, since one holds a ${value.runtimeType}. '
    'Give the rules a `key` that returns all that matters in a state, as a list of numbers, '
    'strings, enums and other lists.',
  ),
};
