import 'calibrate_protocol.dart';

Future<void> main() => serve(
  description: {
    'name': 'echo',
    'levels': [
      {'level': 3},
    ],
  },
  inspect: (deal) => {'width': deal.width, 'knobs': deal.knobs},
  play: (request, seed) async {
    if (request.level == 13) throw StateError('unlucky');
    return Trial(
      seed == 1 ? Outcome.cleared : Outcome.died,
      cause: seed == 1 ? null : request.profile,
      seconds: request.intensity,
      place: (1.5, -2),
      progress: request.parameters['aim']?.toDouble(),
      digest: '${request.level}/${request.salt}/$seed',
      events: request.record ? [(name: 'score', seconds: 0.25)] : null,
    );
  },
);
