import 'dart:convert';

import 'levels.dart';

String text(String name) =>
    'x${utf8.encode(name).map((byte) => byte.toRadixString(16).padLeft(2, '0')).join()}';

void main(List<String> arguments) {
  for (var level = 0; level < int.parse(arguments.single); level++) {
    final LevelSetting(:verb, :intensity, :salt, :knobs, :stars, :par) = settingFor(level);
    final levers = knobs.entries.expand((knob) => [text(knob.key), knob.value]);
    print(['row', text(verb), intensity, salt, ...levers].join(' '));
    print(['stars', starsFor(level, 20), par, ...stars].join(' '));
  }
}
