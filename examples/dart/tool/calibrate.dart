// What calibrate runs. It builds each level from the request, never from the exported table.

import '../game/bot.dart';
import '../game/crossing.dart';
import '../game/recipe.dart';
import 'calibrate_protocol.dart';
import 'trial.dart';

const verb = 'crossing';

Future<void> main() => serve(
  description: {
    'name': 'crossing',
    'design_width': designWidth,
    'capabilities': ['knobs', 'width', 'parameters', 'inspect', 'record'],
    'profiles': [...profiles.keys, 'clumsy', 'idle'],
    'verbs': [verb],
    'tags': ['lorries'],
    'knobs': {verb: listed(knobRanges)},
    'parameters': listed(parameterRanges),
    'levels': [
      for (var level = 1; level <= levelCount; level++)
        {
          'level': level,
          'verb': verb,
          'tags': [if (hasLorries(level)) 'lorries'],
        },
    ],
  },
  play: (request, seed) {
    final player = playerFor(request.profile, seed, request.parameters);
    return playTrial(Crossing(build(request)), player, record: request.record);
  },
  inspect: (deal) {
    final layout = build(deal);
    return {'width': layout.width, 'knobs': layout.knobs, 'problems': layout.problems};
  },
);

Layout build(Deal deal) => Layout(
  deal.level,
  intensity: deal.intensity,
  salt: deal.salt,
  overrides: deal.knobs,
  width: deal.width ?? designWidth,
);

List<Json> listed(Map<String, (num, num)> ranges) => [
  for (final MapEntry(key: name, value: (min, max)) in ranges.entries)
    {'name': name, 'min': min, 'max': max},
];
