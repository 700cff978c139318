"""Small synthetic games that give only their rules."""

from itertools import product

STEPS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


def levels(count, **each):
    return {"levels": [{"level": number, **each} for number in range(1, count + 1)]}


class Crates:
    """Push the crate (■) on to the goal (·). The third room cannot be cleared."""

    ROOMS = {1: ("@■ ·",), 2: ("@    ", " ■█  ", "    ·"), 3: ("■@ ·",)}

    def describe(self):
        return levels(3)

    def start(self, deal, dice):
        return deal.level, self._find(deal.level, "@")[0], self._find(deal.level, "■")[0]

    def moves(self, state):
        floor = self._find(state[0], "@■· ")
        return [move for move in STEPS if all(at in floor for at in self.step(state, move)[1:])]

    def step(self, state, move, dice=None):
        (level, (y, x), crate), (down, right) = state, STEPS[move]
        player = y + down, x + right
        return level, player, (y + 2 * down, x + 2 * right) if player == crate else crate

    def outcome(self, state):
        return "cleared" if state[2] in self._find(state[0], "·") else None

    def progress(self, state):
        [(y, x)] = self._find(state[0], "·")
        return 1 - (abs(state[2][0] - y) + abs(state[2][1] - x)) / 8

    def show(self, state):
        rows = [list(row.replace("@", " ").replace("■", " ")) for row in self.ROOMS[state[0]]]
        for (y, x), mark in zip(state[1:], "@■", strict=True):
            rows[y][x] = mark
        edge = "─" * len(rows[0])
        return "\n".join([f"┌{edge}┐", *(f"│{''.join(row)}│" for row in rows), f"└{edge}┘"])

    def _find(self, level, marks):
        rows = enumerate(self.ROOMS[level])
        return [(y, x) for y, row in rows for x, mark in enumerate(row) if mark in marks]


class Sum:
    """Reach 9 in steps of 2 and 3, within a limit. It has no `show`."""

    def describe(self):
        return levels(2, lever={"name": "moves", "min": 1, "max": 9, "step": 1, "default": 4})

    def move_limit(self, deal):
        return deal.knobs["moves"]

    def start(self, deal, dice):
        return 0

    def moves(self, state):
        return [3, 2]

    def step(self, state, move, dice):
        return state + move

    def outcome(self, state):
        return "cleared" if state == 9 else "died" if state > 9 else None

    def score(self, state):
        return 10 * state


class Gamble(Sum):
    """The dice come in only after the first move."""

    def move_limit(self, deal):
        return None

    def step(self, state, move, dice):
        return state + move + (dice.randrange(2) if state else 0)


class Safe:
    """Twelve digits of a code, with no search long enough to try them all."""

    def describe(self):
        return levels(2) | {"search_states": 200}

    def start(self, deal, dice):
        return deal.level, ""

    def moves(self, state):
        return "0123456789"

    def step(self, state, move, dice):
        return state[0], state[1] + move

    def outcome(self, state):
        if len(state[1]) == 12:
            return "cleared" if state[1] == "7" * 12 else "died"
        return None

    def progress(self, state):
        """Only the first level lets on which digits are right."""
        return state[1].count("7") / 12 if state[0] == 1 and not state[1].strip("7") else 0


class Words:
    """Guess a hidden word among thousands, one of which is `quit`."""

    WORDS = tuple(map("".join, product("aeiqstu", repeat=4)))

    def describe(self):
        return levels(1)

    def move_limit(self, deal):
        return 4

    def start(self, deal, dice):
        return dice.choice(self.WORDS), ()

    def moves(self, state):
        return self.WORDS

    def step(self, state, move, dice):
        return state[0], (*state[1], (move, self._marks(state[0], move)))

    def outcome(self, state):
        return "cleared" if state[1] and state[1][-1][0] == state[0] else None

    def imagine(self, state, dice):
        while True:
            word = dice.choice(self.WORDS)
            if all(self._marks(word, guess) == marks for guess, marks in state[1]):
                return word, state[1]

    def show(self, state):
        return "\n".join(f"{guess} {marks}" for guess, marks in state[1]) or "????"

    def _marks(self, word, guess):
        return "".join("🟩" if a == b else "⬛" for a, b in zip(word, guess, strict=True))
