// The game's side of calibrate's protocol, for Dart. Copy this file unchanged.

import 'dart:async';
import 'dart:convert';
import 'dart:io';

typedef Json = Map<String, Object?>;

/// Everything that a level is built from.
class Deal {
  // A JSON `1` is not a `double`, so each number is read as a `num`.
  Deal.fromJson(Json json)
    : level = (json['level'] as num).toInt(),
      intensity = (json['intensity'] as num).toDouble(),
      salt = (json['salt'] as num).toInt(),
      knobs = _numbers(json['knobs']),
      width = (json['width'] as num?)?.toDouble();

  final int level;
  final double intensity;
  final int salt;
  final Map<String, num> knobs;

  /// Null for the game's design width.
  final double? width;
}

/// A deal, and who plays it.
class Play extends Deal {
  Play._(super.json)
    : profile = json['profile'] as String,
      parameters = _numbers(json['parameters']),
      record = json['record'] == true,
      super.fromJson();

  final String profile;
  final Map<String, num> parameters;
  final bool record;
}

enum Outcome { cleared, died, stalled, stuck }

/// One run. Give [digest] and [events] when the request asks for a record.
class Trial {
  const Trial(
    this.outcome, {
    this.seconds,
    this.progress,
    this.cause,
    this.place,
    this.digest,
    this.events,
  });

  final Outcome outcome;
  final double? seconds;
  final double? progress;
  final String? cause;
  final (double, double)? place;
  final String? digest;
  final List<({String name, double seconds})>? events;
}

/// Answers requests until standard input closes.
///
/// [description] has `levels`, and whatever else the game lists. [play] plays one trial.
/// [inspect] is called only if the game lists that capability.
Future<void> serve({
  required Json description,
  required FutureOr<Trial> Function(Play request, int seed) play,
  FutureOr<Json> Function(Deal deal)? inspect,
}) => answerRequests(
  (request) async => switch (request['op']) {
    'describe' => {'protocol': 1, ...description},
    'inspect' when inspect != null => await inspect(Deal.fromJson(request)),
    'play' => _columns([
      for (final seed in (request['seeds'] as List).cast<num>())
        await play(Play._(request), seed.toInt()),
    ]),
    final op => {'error': 'unknown op $op'},
  },
);

/// The loop alone. [answer] gives a reply without its `id`.
Future<void> answerRequests(Future<Json> Function(Json request) answer) async {
  await for (final line in stdin.transform(utf8.decoder).transform(const LineSplitter())) {
    if (line.trim().isEmpty) continue;
    final request = jsonDecode(line) as Json;
    String reply;
    try {
      reply = jsonEncode({'id': request['id'], ...await answer(request)});
    } catch (error, stack) {
      reply = jsonEncode({'id': request['id'], 'error': '$error\n$stack'});
    }
    stdout.add(utf8.encode('$reply\n'));
    await stdout.flush();
  }
}

Json _columns(List<Trial> trials) {
  Json column(String name, Object? Function(Trial) read) => {
    if (trials.any((trial) => read(trial) != null)) name: trials.map(read).toList(),
  };
  return {
    'outcomes': [for (final trial in trials) trial.outcome.name],
    'causes': [for (final trial in trials) trial.cause],
    ...column('seconds', (trial) => trial.seconds),
    ...column('progress', (trial) => trial.progress),
    ...column(
      'places',
      (trial) => switch (trial.place) {
        (final x, final y) => [x, y],
        null => null,
      },
    ),
    ...column('digests', (trial) => trial.digest),
    ...column(
      'events',
      (trial) => trial.events?.map((one) => {'name': one.name, 'seconds': one.seconds}).toList(),
    ),
  };
}

Map<String, num> _numbers(Object? json) => Map.from(json as Map? ?? const {});
