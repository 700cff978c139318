"""Three games as rules alone, with the levels that real people played and how they did.

docs/bot.md credits the data, and says where to get it. Nothing here is tuned for the bot.
"""

import csv
import json
import random
from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from calibrate.games import Deal


class PeoplesResult(NamedTuple):
    """How people did on one level, and its shortest solution as the data gives it."""

    attempts: int
    clears: int
    shortest: float


def _rows(path: Path) -> list[dict[str, str]]:
    csv.field_size_limit(10**7)
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _fixed_levels(name: str, count: int) -> dict[str, Any]:
    return {"name": name, "levels": [{"level": n + 1, "fixed": True} for n in range(count)]}


ROW = 64
DIRECTIONS = {"left": -1, "right": 1, "up": -ROW, "down": ROW}
Cells = tuple[int, ...]


class Warehouse:
    """What never moves in a Sokoban level. Cells are numbered along rows of `ROW`."""

    def __init__(self, layout: str) -> None:
        marks = {
            (y + 1) * ROW + x + 1: mark
            for y, line in enumerate(layout.split("\n"))
            for x, mark in enumerate(line)
        }
        self.floor = {cell for cell, mark in marks.items() if mark != "#"}
        self.goals = {cell for cell, mark in marks.items() if mark in ".*+"}
        self.boxes = tuple(cell for cell, mark in marks.items() if mark in "$*")
        (self.keeper,) = (cell for cell, mark in marks.items() if mark in "@+")
        self.to_goal = {
            cell: min(abs(cell // ROW - g // ROW) + abs(cell % ROW - g % ROW) for g in self.goals)
            for cell in self.floor
        }
        corners = {
            cell
            for cell in self.floor
            if not any({cell - side, cell + side} <= self.floor for side in (1, ROW))
        }
        self.useful = self.floor - (corners - self.goals)

    def reach(self, keeper: int, boxes: Cells) -> set[int]:
        seen, edge = {keeper}, [keeper]
        while edge:
            cell = edge.pop()
            for near in (cell - 1, cell + 1, cell - ROW, cell + ROW):
                if near not in seen and near in self.floor and near not in boxes:
                    seen.add(near)
                    edge.append(near)
        return seen


Store = tuple[Warehouse, int, Cells]


class Sokoban:
    """A move is one push. Nobody pushes a box into a corner that is not a goal."""

    def __init__(self, data: Path) -> None:
        rows = _rows(data / "sokoban" / "full_sokobanonline_df.csv")
        self._layouts = [row["layout_string"] for row in rows]
        self.people = [
            PeoplesResult(int(r["num_played"]), int(r["num_solved"]), float(r["shortest_solution"]))
            for r in rows
        ]
        self._warehouse = lru_cache(maxsize=None)(Warehouse)

    def describe(self) -> dict[str, Any]:
        return _fixed_levels("sokoban", len(self.people))

    def start(self, deal: Deal, dice: random.Random) -> Store:
        room = self._warehouse(self._layouts[deal.level - 1])
        return room, min(room.reach(room.keeper, room.boxes)), room.boxes

    def moves(self, state: Store) -> list[tuple[int, str]]:
        room, keeper, boxes = state
        reach = room.reach(keeper, boxes)
        return [
            (box, name)
            for box in boxes
            for name, ahead in DIRECTIONS.items()
            if box - ahead in reach and box + ahead in room.useful and box + ahead not in boxes
        ]

    def step(self, state: Store, move: tuple[int, str], dice: random.Random) -> Store:
        (room, _, boxes), (pushed, name) = state, move
        moved = tuple(sorted(box + DIRECTIONS[name] if box == pushed else box for box in boxes))
        return room, min(room.reach(pushed, moved)), moved

    def outcome(self, state: Store) -> str | None:
        return "cleared" if state[0].goals.issuperset(state[2]) else None

    def progress(self, state: Store) -> float:
        room, _, boxes = state
        return 1 / (1 + sum(room.to_goal[box] for box in boxes) / len(boxes) / 2)


SIDE, EXIT = 6, 16
# The level's index, and the first cell of each car.
Traffic = tuple[int, Cells]


class RushHour:
    """A move slides one car any distance. The first car must reach the exit."""

    def __init__(self, data: Path) -> None:
        attempts = defaultdict(list)
        for row in _rows(data / "rush_hour" / "paths.csv"):
            attempts[row["instance"]].append(row)
        self.people, self.solves, self._starts, self._shapes = [], [], [], []
        for name, rows in attempts.items():
            solved = [row for row in rows if row["complete"] == "True"]
            shortest = float(rows[0]["optimal_length"]) - 1
            self.people.append(PeoplesResult(len(rows), len(solved), shortest))
            self.solves.append([(int(r["human_length"]), float(r["rt"]) / 1000) for r in solved])
            level = json.loads((data / "rush_hour" / "levels" / f"{name}.json").read_text())
            cars = sorted(level["cars"], key=lambda car: car["id"] != "r")
            self._starts.append(tuple(car["position"] for car in cars))
            strides = {"horizontal": 1, "vertical": SIDE}
            self._shapes.append([(car["length"], strides[car["orientation"]]) for car in cars])

    def describe(self) -> dict[str, Any]:
        return _fixed_levels("rush-hour", len(self.people))

    def start(self, deal: Deal, dice: random.Random) -> Traffic:
        return deal.level - 1, self._starts[deal.level - 1]

    def moves(self, state: Traffic) -> list[tuple[int, int]]:
        taken, moves = self._taken(state), []
        for car, (length, stride) in enumerate(self._shapes[state[0]]):
            place = state[1][car]
            along = place % SIDE if stride == 1 else place // SIDE
            for sign, nose, room in ((-1, 0, along), (1, length - 1, SIDE - length - along)):
                for cells in range(1, room + 1):
                    if place + (nose + sign * cells) * stride in taken:
                        break
                    moves.append((car, place + sign * cells * stride))
        return moves

    def step(self, state: Traffic, move: tuple[int, int], dice: random.Random) -> Traffic:
        (level, places), (car, place) = state, move
        return level, (*places[:car], place, *places[car + 1 :])

    def outcome(self, state: Traffic) -> str | None:
        return "cleared" if state[1][0] == EXIT else None

    def progress(self, state: Traffic) -> float:
        blockers = self._taken(state).intersection(range(state[1][0] + 2, EXIT + 2))
        return 1 if self.outcome(state) else 1 - (len(blockers) + 1) / 5

    def _taken(self, state: Traffic) -> set[int]:
        cars = zip(state[1], self._shapes[state[0]], strict=True)
        return {place + n * stride for place, (length, stride) in cars for n in range(length)}


TRIES = 6
GREY, YELLOW, GREEN = range(3)
# The data's words or shares have typing errors in these.
MISTYPED_CONTESTS = {207, 281, 314, 473, 525, 540, 545}
Clues = tuple[tuple[str, tuple[int, ...]], ...]
# The secret, and each guess with its colours.
Puzzle = tuple[str, Clues]


def colours(guess: str, secret: str) -> tuple[int, ...]:
    spare = [letter for letter, tried in zip(secret, guess, strict=True) if letter != tried]
    shown = []
    for letter, tried in zip(secret, guess, strict=True):
        if letter != tried and tried in spare:
            spare.remove(tried)
            shown.append(YELLOW)
        else:
            shown.append(GREEN if letter == tried else GREY)
    return tuple(shown)


class Wordle:
    """Any of 14,855 words that fits the clues may be guessed, and any may be the secret."""

    def __init__(self, data: Path) -> None:
        self._words = (data / "wordle" / "wordle_words.txt").read_text().split()
        self._letters = np.array([list(word.encode()) for word in self._words])
        self._fitting = lru_cache(maxsize=64)(self._find_fitting)
        with (data / "wordle" / "Problem_C_Data_Wordle.csv").open(encoding="utf-8-sig") as file:
            rows = [row for row in list(csv.reader(file))[2:] if row[1]]
        rows = [row for row in rows if int(row[1]) not in MISTYPED_CONTESTS]
        self.secrets = [row[2].strip() for row in rows]
        # A failure counts as one try more than the limit.
        self.mean_tries = [
            float(np.average(range(1, TRIES + 2), weights=[int(share) for share in row[5:12]]))
            for row in rows
        ]

    def start(self, deal: Deal, dice: random.Random) -> Puzzle:
        return self.secrets[deal.level - 1], ()

    def move_limit(self, deal: Deal) -> int:
        return TRIES

    def moves(self, state: Puzzle) -> list[str]:
        return self._fitting(state[1])[1]

    def step(self, state: Puzzle, move: str, dice: random.Random) -> Puzzle:
        secret, clues = state
        return secret, (*clues, (move, colours(move, secret)))

    def outcome(self, state: Puzzle) -> str | None:
        secret, clues = state
        return "cleared" if clues and clues[-1][0] == secret else None

    def progress(self, state: Puzzle) -> float:
        return sum(state[1][-1][1]) / (GREEN * len(state[0])) if state[1] else 0.0

    def imagine(self, state: Puzzle, dice: random.Random) -> Puzzle:
        return dice.choice(self.moves(state)), state[1]

    def _find_fitting(self, clues: Clues) -> tuple[NDArray[np.intp], list[str]]:
        if not clues:
            return np.arange(len(self._words)), self._words
        rows, (guess, shown) = self._fitting(clues[:-1])[0], clues[-1]
        # Greens rule out most words, and much faster than colouring each.
        greens = self._letters[rows] == list(guess.encode())
        rows = rows[(greens == (np.array(shown) == GREEN)).all(axis=1)]
        for letter in set(guess):
            marks = [colour for tried, colour in zip(guess, shown, strict=True) if tried == letter]
            found, held = len(marks) - marks.count(GREY), self._letters[rows] == ord(letter)
            rows = rows[held.sum(axis=1) == found if GREY in marks else held.sum(axis=1) >= found]
        return rows, [self._words[row] for row in rows]
