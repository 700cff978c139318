import 'dart:convert';
import 'dart:io';

import '../game/bot.dart';
import '../game/shipped.dart';
import '../game/streams.dart';
import '../tool/trial.dart';

void main() {
  for (final vector in vectorsIn('generated_tables/vectors.json')) {
    for (final (index, seed) in (vector['seeds'] as List).indexed) {
      final player = playerFor(vector['profile'], seed);
      final trial = playTrial(startLevel(vector['level']), player, record: true);
      expect(
        [trial.outcome.name, trial.digest],
        [vector['outcomes'][index], vector['digests'][index]],
        'level ${vector['level']}, seed $seed, differs from what was measured',
      );
    }
  }
  for (final vector in vectorsIn('../streams.json')) {
    final stream = RandomStream.forLevel(vector['level'], vector['salt']).fork(vector['name']);
    final draws = [stream.seed, stream.bits(), stream.below(1000), stream.chance(0.5) ? 1 : 0];
    draws.addAll([(stream.uniform(-2, 3) * 1e12).floor(), (stream.normal() * 1e12).floor()]);
    expect(draws, vector['draws'], "the stream ${vector['name']} differs from the kit's");
  }
  print("The shipping build plays what was measured, and its streams match the kit's.");
}

List<dynamic> vectorsIn(String path) => jsonDecode(File(path).readAsStringSync())['vectors'];

void expect(Object found, Object expected, String failure) {
  if (jsonEncode(found) != jsonEncode(expected)) throw StateError('$failure: $found, $expected');
}
