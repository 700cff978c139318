"""The names of levels, verbs and players, and how they match the game's."""

import difflib
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from calibrate.errors import InputError
from calibrate.project.level_set import LevelSet
from calibrate.tabular import Flags, plain_label
from calibrate.telemetry.report import NameKind, UnknownName
from calibrate.telemetry.rows import Reason, Rows, respell

LevelName = int | str

MOST_UNKNOWN_NAMES = 20
# The verb of a game that names none, which says nothing against a file that does.
UNNAMED_VERB = "main"


class KnownLevel(NamedTuple):
    """A level that the game or the bot has. `levers` are tuned in place of intensity."""

    verb: str | None
    levers: tuple[str, ...] = ()


def player_name(text: str) -> str:
    # A numeric column with one blank in it is often exported as floats.
    return text.removesuffix(".0")


def build_name(text: str) -> str:
    # A spreadsheet with decimal commas saves build 1.4 as 1,4.
    return re.sub(r"^(\d+),(\d+)$", r"\1.\2", text)


def as_level(name: str) -> LevelName:
    return int(name) if re.fullmatch(r"[0-9]{1,15}", name) else name


def one_case(names: pd.Categorical, known: Iterable[str]) -> pd.Categorical:
    """Spell each name as the game does, or else as most rows do."""
    exact = set(known)
    commonest_last = pd.Series(names).value_counts(sort=False).sort_values(kind="stable").index
    spelling = {name.casefold(): name for name in (*commonest_last, *sorted(exact))}
    return respell(names, {one: spelling[one.casefold()] for one in set(names.categories) - exact})


def numbers_in_paths(levels: Iterable[str], known: Collection[str]) -> dict[str, str]:
    """`World1:Level3` as level 3, if the game has that and no two worlds share a number."""
    paths = [name for name in levels if ":" in name and name not in known]
    last = {path: plain_label(path.rpartition(":")[2]) for path in paths}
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


def spell_levels(rows: Rows, known: Collection[str]) -> list[str]:
    """Spell each row's level as the game does, and return any warning."""
    levels = one_case(rows.names["level"], known)
    numbers = numbers_in_paths(levels.categories, known)
    rows.names["level"] = respell(levels, numbers)
    return [
        f"Levels are matched by their last part: `{path}` is level {number}."
        for path, number in list(numbers.items())[:1]
    ]


def keep_levels(rows: Rows, written: Sequence[str]) -> None:
    levels = rows.names["level"]
    rows.skip(~levels.isin(matching_levels(written, list(levels.categories))), Reason.FILTERED_OUT)


def matching_levels(written: Iterable[str], names: list[str]) -> list[str]:
    """Each of `written` is a name, a pattern or a range, and must match one of `names`."""
    kept = []
    for text in written:
        pattern = re.escape(plain_label(text)).replace(r"\*", ".*")
        found = [name for name in names if re.fullmatch(pattern, name, re.IGNORECASE)]
        with suppress(ValueError):
            span = LevelSet.parse(text)
            found = found or [
                name for name in names if isinstance(at := as_level(name), int) and at in span
            ]
        if not found:
            nearest = nearest_name(text, names) or next(iter(names), "")
            raise InputError(
                f"--levels: the data has no level `{text}`. One that it has is `{nearest}`."
            )
        kept += found
    return kept


def check_names(rows: Rows, known: Mapping[str, KnownLevel]) -> list[UnknownName]:
    """Skip the rows that name what the game lacks, and give each row its level's verb."""
    levels, unknown = rows.names["level"], []
    names = sorted({level.verb for level in known.values() if level.verb})
    verbs = rows.names["verb"] = one_case(rows.names["verb"], names)
    if known:
        unknown += skip_unknown(rows, "level", levels, ~levels.isin(list(known)), known)
    if not names:
        return unknown
    verb_of = {name: known[name].verb if name in known else None for name in levels.categories}
    categories = verbs.categories.union(pd.Index(names, dtype="str"))
    expected = respell(levels, verb_of).set_categories(categories)
    verbs = verbs.set_categories(categories)
    if names != [UNNAMED_VERB]:
        unknown += skip_unknown(rows, "verb", verbs, ~verbs.isin(names), names)
        misplaced = pd.notna(verbs) & pd.notna(expected) & (verbs.codes != expected.codes)
        rows.skip(misplaced, Reason.VERB_OF_ANOTHER_LEVEL)
    codes = np.where(pd.notna(expected), expected.codes, verbs.codes)
    rows.names["verb"] = pd.Categorical.from_codes(codes, categories)
    return unknown


def skip_unknown(
    rows: Rows, kind: NameKind, names: pd.Categorical, strange: Flags, known: Iterable[str]
) -> list[UnknownName]:
    """Skip the `strange` rows. Give their commonest names, each with the nearest known one."""
    counts = pd.Series(names[strange & pd.notna(names) & rows.used()]).value_counts(sort=False)
    counts = counts.sort_values(ascending=False, kind="stable")
    rows.skip(strange & pd.notna(names), Reason[f"UNKNOWN_{kind.upper()}"])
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
