"""Small synthetic games, each of a different kind."""

import random
from fractions import Fraction
from itertools import permutations, product
from types import SimpleNamespace

from calibrate.bots import PythonSimulator, RulesBot


def bot_for(rules, level=1, **options):
    deal = SimpleNamespace(level=level, intensity=1.0, salt=0, knobs={})
    return RulesBot(PythonSimulator(rules, deal), **options)


def clear_rate(rules, profile="median", trials=200, level=1, parameters=None):
    played = bot_for(rules, level).play(profile, range(1, trials + 1), parameters)
    return sum(trial.outcome == "cleared" for trial in played) / trials


class Pegs:
    """Move three balls among three pegs to match a goal. The 36 levels are the 36 goals."""

    HEIGHTS = (3, 2, 1)
    GOALS = [
        (balls[:a], balls[a : a + b], balls[a + b :])
        for a, b in [(3, 0), (2, 1), (2, 0), (1, 2), (1, 1), (0, 2)]
        for balls in map("".join, permutations("rgb"))
    ]

    def __init__(self, limit=None):
        self.limit = limit

    def start(self, deal, dice):
        return self.GOALS[6], self.GOALS[deal.level]

    def move_limit(self, deal):
        return self.limit

    def moves(self, state):
        pegs = state[0]
        pairs = permutations(range(3), 2)
        return [(a, b) for a, b in pairs if pegs[a] and len(pegs[b]) < self.HEIGHTS[b]]

    def step(self, state, move, dice):
        (source, target), pegs = move, list(state[0])
        pegs[source], pegs[target] = pegs[source][:-1], pegs[target] + pegs[source][-1]
        return tuple(pegs), state[1]

    def outcome(self, state):
        return "cleared" if state[0] == state[1] else None

    def progress(self, state):
        return sum(a == b for one, two in zip(*state, strict=True) for a, b in zip(one, two)) / 3  # noqa: B905

    def show(self, state):
        return "|".join(state[0])


class Arithmetic:
    """Combine numbers into a target. Nearly every line is a dead end, and there is no progress."""

    def __init__(self, numbers, target=24, deadly=False):
        self.numbers, self.target, self.deadly = numbers, target, deadly

    def start(self, deal, dice):
        return tuple(sorted(map(Fraction, self.numbers)))

    def moves(self, state):
        for i, j in permutations(range(len(state)), 2):
            a, b = state[i], state[j]
            results = [a - b, *([a / b] if b else []), *([a + b, a * b] if i < j else [])]
            yield from ((i, j, result) for result in results)

    def step(self, state, move, dice):
        rest = [number for index, number in enumerate(state) if index not in move[:2]]
        return tuple(sorted([*rest, move[2]]))

    def outcome(self, state):
        if state == (self.target,):
            return "cleared"
        return "died" if self.deadly and len(state) == 1 else None


class Lights:
    """Each press flips a cross of lights. The level is how many presses scrambled the board."""

    def __init__(self, side, layout=0, limit=None):
        self.side, self.layout, self.limit = side, layout, limit
        cells = list(product(range(side), repeat=2))
        self.crosses = [
            sum(1 << n for n, (x, y) in enumerate(cells) if abs(x - a) + abs(y - b) <= 1)
            for a, b in cells
        ]

    def start(self, deal, dice):
        lit = 0
        for cross in random.Random(self.layout).sample(self.crosses, deal.level):
            lit ^= cross
        return lit

    def move_limit(self, deal):
        return self.limit

    def moves(self, state):
        return self.crosses

    def step(self, state, move, dice):
        return state ^ move

    def outcome(self, state):
        return None if state else "cleared"

    def progress(self, state):
        return 1 - state.bit_count() / self.side**2


class Ice:
    """Cross a frozen lake with no sign of progress. One step in five slips sideways."""

    LAKE = ("....o", ".o...", "...o.", "o....", "..o.!")

    def start(self, deal, dice):
        return 0, 0

    def moves(self, state):
        return [(0, 1), (1, 0), (0, -1), (-1, 0)]

    def step(self, state, move, dice):
        down, right = move
        if dice.random() < 0.2:
            down, right = dice.choice([(right, down), (-right, -down)])
        return min(max(state[0] + down, 0), 4), min(max(state[1] + right, 0), 4)

    def outcome(self, state):
        return {"o": "died", "!": "cleared"}.get(self.LAKE[state[0]][state[1]])


class Market:
    """Take one of six cards, which are then dealt afresh, to reach a total. No state repeats."""

    def __init__(self, limit=8, total=600):
        self.limit, self.total = limit, total

    def start(self, deal, dice):
        return 0, (10, 30, 50, 70, 90, 20)

    def move_limit(self, deal):
        return self.limit

    def moves(self, state):
        return state[1]

    def step(self, state, move, dice):
        return state[0] + move, tuple(dice.randrange(100) for _ in range(6))

    def outcome(self, state):
        return "cleared" if state[0] >= self.total else None

    def score(self, state):
        return state[0]


class Guess:
    """Find a secret number from "higher" and "lower". Every number is always a legal move."""

    def __init__(self, numbers=60, limit=6):
        self.numbers, self.limit = numbers, limit

    def start(self, deal, dice):
        return 0, self.numbers - 1, dice.randrange(self.numbers), False

    def move_limit(self, deal):
        return self.limit

    def moves(self, state):
        return range(self.numbers)

    def step(self, state, move, dice):
        low, high, secret, _ = state
        low = max(low, move + 1) if move < secret else low
        high = min(high, move - 1) if move > secret else high
        return low, high, secret, move == secret

    def outcome(self, state):
        return "cleared" if state[3] else None

    def progress(self, state):
        return 1 - (state[1] - state[0]) / self.numbers

    def imagine(self, state, dice):
        return state[0], state[1], dice.randint(state[0], state[1]), False


class Counter:
    """Count up or down. With no goal it never ends."""

    def __init__(self, goal=None, limit=None, scores=False):
        self.goal, self.limit = goal, limit
        self.score = float if scores else None

    def start(self, deal, dice):
        return 0

    def move_limit(self, deal):
        return self.limit

    def moves(self, state):
        return 1, -1

    def step(self, state, move, dice):
        return state + move

    def outcome(self, state):
        return "cleared" if state == self.goal else None
