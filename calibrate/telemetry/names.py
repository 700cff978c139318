"""The names of levels, verbs and players, and how they match the game's."""

import difflib
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import BaseModel

from calibrate.telemetry.reasons import Reason, Reasons, skip
from calibrate.telemetry.sheet import is_among

LevelName = int | str

MOST_UNKNOWN_NAMES = 20
LONGEST_NAME_SHOWN = 80
# The verb of a game that names none, which says nothing against a file that does.
UNNAMED_VERB = "main"
COUNTED_FROM_ZERO = "If the telemetry counts from 0, every level is off by one: add 1 to them."

_NUMBERED = re.compile(
    r"(?:(?:level|lvl|lv|l|stage|mission)[\s_#.:-]*|#)?"
    r"(?:([1-9]\d{0,2}(?:[,\s]\d{3}){1,2})|(\d{1,15})(?:[.,](?:00?|0{4,}))?)",
    re.IGNORECASE | re.ASCII,
)


class KnownLevel(NamedTuple):
    """A level that the game or the bot has. `lever` names the knob tuned in place of intensity."""

    verb: str | None
    lever: str | None


class UnknownName(BaseModel):
    kind: Literal["level", "verb", "outcome", "event"]
    name: str
    rows: int
    nearest: str | None

    def __str__(self) -> str:
        name, rows = self.name[:LONGEST_NAME_SHOWN], f"{self.rows:,} row{'s' * (self.rows != 1)}"
        nearest = f" The nearest is `{self.nearest}`." if self.nearest else ""
        is_word = self.kind in ("outcome", "event")
        fix = f" Give it a meaning with --outcome '{name}=MEANING'." if is_word else ""
        if (self.kind, self.name) == ("level", "0"):
            fix = f" {COUNTED_FROM_ZERO}"
        sentence = f"Unknown {self.kind} `{name}` in {rows}.{nearest}{fix}"
        return "".join(char if char.isprintable() else " " for char in sentence)


def plain_name(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def level_name(text: str) -> str:
    """`9` for 9, 09, 9.0 and level_9."""
    name = plain_name(text)
    if number := _NUMBERED.fullmatch(unicodedata.normalize("NFKC", name)):
        return str(int(re.sub(r"\D", "", number[1] or number[2])))
    return name


def player_name(text: str) -> str:
    # A numeric column with one blank in it is often exported as floats.
    return text.removesuffix(".0")


def as_level(name: str) -> LevelName:
    return int(name) if re.fullmatch(r"[0-9]{1,15}", name) else name


def respell(names: pd.Categorical, spelling: Mapping[str, str | None]) -> pd.Categorical:
    """Rename the categories in `spelling`, merging those that become one."""
    spelled = pd.array([spelling.get(name, name) for name in names.categories], dtype="str")
    return pd.Categorical(spelled).take(names.codes, allow_fill=True)


def one_case(names: pd.Categorical, known: Iterable[str]) -> pd.Categorical:
    """Spell each name as the game does, or else as most rows do."""
    exact = set(known)
    commonest_last = pd.Series(names).value_counts(sort=False).sort_values(kind="stable").index
    spelling = {name.casefold(): name for name in (*commonest_last, *sorted(exact))}
    return respell(names, {one: spelling[one.casefold()] for one in set(names.categories) - exact})


def numbers_in_paths(levels: Iterable[str], known: Collection[str]) -> dict[str, str]:
    """`World1:Level3` as level 3, if the game has that and no two worlds share a number."""
    paths = [name for name in levels if ":" in name and name not in known]
    last = {path: level_name(path.rpartition(":")[2]) for path in paths}
    numbers = {path: name for path, name in last.items() if name in known}
    return numbers if len(set(numbers.values())) == len(numbers) else {}


def spelled_like(tallies: pd.DataFrame, column: str, known: Iterable[LevelName]) -> pd.DataFrame:
    """`tallies`, with the names in `column` matched to `known` as they would be to a game's."""
    exact = set(map(str, known))
    folded = {name.casefold(): name for name in sorted(exact)}
    own = [one for one in tallies[column].unique() if isinstance(one, str) and one not in exact]
    spelling: dict[str, LevelName] = {
        name: folded[name.casefold()] for name in own if name.casefold() in folded
    }
    if column == "level":
        numbers = numbers_in_paths((name for name in own if name not in spelling), exact)
        spelling |= {path: as_level(number) for path, number in numbers.items()}
    if not spelling:
        return tallies
    spelled = [spelling.get(name, name) for name in tallies[column]]
    return tallies.assign(**{column: pd.Series(spelled, tallies.index, dtype=object)})


def check_levels(
    levels: pd.Categorical, reasons: Reasons, known: Mapping[str, KnownLevel]
) -> list[UnknownName]:
    strange = pd.notna(levels) & ~is_among(levels, known) & (reasons == Reason.USED)
    skip(reasons, strange, Reason.UNKNOWN_LEVEL)
    return unknown_names("level", levels[strange], known)


def check_verbs(
    levels: pd.Categorical, verbs: pd.Categorical, reasons: Reasons, known: Mapping[str, KnownLevel]
) -> tuple[pd.Categorical, list[UnknownName]]:
    """Each row's verb: its level's where that is known, and else its own."""
    names = sorted({level.verb for level in known.values() if level.verb})
    verbs = one_case(verbs, names)
    if not names:
        return verbs, []
    verb_of = {name: known[name].verb if name in known else None for name in levels.categories}
    categories = verbs.categories.union(pd.Index(names, dtype="str"))
    expected = respell(levels, verb_of).set_categories(categories)
    verbs = verbs.set_categories(categories)
    strange = np.zeros(len(reasons), bool)
    if names != [UNNAMED_VERB]:
        strange = pd.notna(verbs) & ~is_among(verbs, names) & (reasons == Reason.USED)
        skip(reasons, strange, Reason.UNKNOWN_VERB)
        misplaced = pd.notna(verbs) & pd.notna(expected) & (verbs.codes != expected.codes)
        skip(reasons, misplaced, Reason.VERB_OF_ANOTHER_LEVEL)
    codes = np.where(pd.notna(expected), expected.codes, verbs.codes)
    settled = pd.Categorical.from_codes(codes, categories)
    return settled, unknown_names("verb", verbs[strange], names)


def unknown_names(
    kind: Literal["level", "verb", "outcome", "event"], names: pd.Categorical, known: Iterable[str]
) -> list[UnknownName]:
    """The commonest of `names`, each with the known name that is most like it."""
    counts = pd.Series(names).value_counts(sort=False).sort_values(ascending=False, kind="stable")
    choices = list(known)
    return [
        UnknownName(kind=kind, name=str(name), rows=rows, nearest=nearest_name(str(name), choices))
        for name, rows in counts[counts > 0].head(MOST_UNKNOWN_NAMES).items()
    ]


def nearest_name(name: str, choices: list[str]) -> str | None:
    numbers = [level for level in map(as_level, choices) if isinstance(level, int)]
    if numbers and isinstance(number := as_level(name), int):
        return str(min(numbers, key=lambda level: abs(level - number)))
    folded = {choice.casefold(): choice for choice in choices}
    nearest = difflib.get_close_matches(name.casefold()[:100], folded, n=1)
    return folded[nearest[0]] if nearest else None
