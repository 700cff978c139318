// A synthetic game for tests, whose levels are named in test_rules_files.py.

import 'calibrate_rules.dart';

typedef State = ({int level, int prize, Outcome? end, double intensity, List<int> rolls});

State changed(State state, int prize, [Outcome? end]) =>
    (level: state.level, prize: prize, end: end, intensity: state.intensity, rolls: state.rolls);

var calls = 0;

Future<void> main() => Rules<State, int>(
  describe: () => {
    'capabilities': ['inspect'],
    'levels': [
      {'level': 1},
    ],
  },
  inspect: (deal) => {'knobs': deal.knobs},
  start: (deal, dice) => (
    level: deal.level,
    prize: deal.level == 1 || deal.level == 4 ? dice.below(4) : 0,
    end: null,
    intensity: deal.intensity,
    rolls: [
      if (deal.level == 3) ...[
        ...dice.shuffle([0, 1, 2, 3, 4]),
        dice.choice([5, 6, 7]),
        dice.chance(0.5) ? 1 : 0,
        dice.uniform(10, 1000).floor(),
      ],
    ],
  ),
  moves: (state) => Iterable.generate(4, (door) => (door + (state.level == 4 ? state.prize : 0)) % 4),
  step: (state, door, dice) {
    if (state.level == 5) throw StateError('unlucky');
    if (state.level == 8) state.rolls.add(door);
    final prize = switch (state.level) {
      2 => dice.below(4),
      9 => calls++,
      _ => state.prize,
    };
    return changed(state, prize, door == prize ? Outcome.cleared : Outcome.died);
  },
  imagine: (state, dice) => changed(state, dice.below(4)),
  outcome: (state) => state.end,
  score: (state) => state.level == 6 ? double.nan : -state.intensity / 3,
  show: (state) => state.rolls.join(' '),
  key: (state) => state.level == 7 ? state : [state.prize, state.end, state.rolls],
).serve();
