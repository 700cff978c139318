// Forked xorshift32 streams that match calibrate.kit.streams bit for bit.
// Dart's integers are 64 bits wide, hence each mask.

import 'dart:convert';

const _mask = 0xFFFFFFFF;
const _golden = 0x9E3779B9;
const _fourBytesSpread = 147.80054127099805;

int scramble(int value) {
  for (var round = 0; round < 2; round++) {
    value = (value + _golden) & _mask;
    value = (value + (value << 10)) & _mask;
    value ^= value >> 6;
    value = (value + (value << 3)) & _mask;
    value ^= value >> 11;
    value = (value + (value << 15)) & _mask;
  }
  return value;
}

int _childSeed(int seed, int label) {
  final child = scramble(seed ^ scramble(label));
  return child == 0 ? _golden : child;
}

class RandomStream {
  RandomStream(this.seed) : _state = seed;
  RandomStream.forLevel(int level, int salt) : this(_childSeed(level, salt));

  final int seed;
  int _state;

  /// A child stream, which depends on this one's seed and not on what has been drawn.
  RandomStream fork(String name) {
    final label = utf8.encode(name).fold(5381, (label, byte) => (label * 33 + byte) & _mask);
    return RandomStream(_childSeed(seed, label));
  }

  int bits() {
    _state ^= (_state << 13) & _mask;
    _state ^= _state >> 17;
    return _state ^= (_state << 5) & _mask;
  }

  double uniform([double low = 0, double high = 1]) => low + (high - low) * (bits() / 4294967296);

  int below(int count) => (uniform() * count).floor();

  bool chance(double probability) => uniform() < probability;

  /// Mean 0 and variance 1, nearly normal, and never past 3.5.
  double normal() {
    final drawn = bits();
    final total = (drawn & 255) + ((drawn >> 8) & 255) + ((drawn >> 16) & 255) + (drawn >> 24);
    return (total - 510) * (1 / _fourBytesSpread);
  }
}
