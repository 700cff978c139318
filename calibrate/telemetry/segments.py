"""Compare each platform, build and period with the rest, on the same versions of the same levels.

A player's attempts are alike, so the evidence is counted by players where they are known.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtri

from calibrate.phrases import count
from calibrate.shell import quoted
from calibrate.telemetry.attempts import deal_columns
from calibrate.telemetry.report import Fault
from calibrate.telemetry.rows import Indices

# A fault that matters shows in this many rows, and a huge export then costs no more.
MOST_ROWS_EXAMINED = 1_000_000
# An outcome is missing if none comes of this many expected, or one for each 15 more.
FEWEST_EXPECTED, EXPECTED_FOR_EACH_SEEN = 20, 15
# One expert may really never fail, so it takes five players to expect that many.
MOST_EXPECTED_OF_A_PLAYER = 4
# For all the comparisons of builds together.
FALSE_ALARMS = 0.005
# With no players to count by, retries are taken to halve what the attempts are worth.
DESIGN_EFFECT = 2
# Counting by players takes no account of the slower ones meeting a level in a later build.
GAP_FROM_WHO_PLAYED = 0.03
FEWEST_ATTEMPTS_COMPARED = 10
# Builds nearer than this in clear rate are pointed out, and may still be added up.
LEAST_SERIOUS_GAP = 0.15
FEWEST_LEVELS_MOVED, FURTHEST_MOVE = 3, 10
MOST_NAMED = 5


def compare_segments(attempts: pd.DataFrame) -> Iterator[Fault]:
    names = (attempts[name].cat.categories for name in ("platform", "build"))
    if not any(map(len, names)) and attempts["time"].isna().all():
        return
    rows = _sample(attempts)
    if rows.empty:
        return
    for name in ("platform", "build"):
        if rows[name].nunique() > 1:
            yield from _one_sided_segment(rows, name, attempts[name].cat.categories)
    if rows["time"].notna().any():
        yield from _one_sided_period(rows)
    if rows.loc[rows["build"] >= 0, "build"].nunique() > 1:
        yield from _moved_levels(attempts.iloc[rows["place"]], rows)
        yield from _differing_builds(attempts, rows[rows["build"] >= 0])


def _sample(attempts: pd.DataFrame) -> pd.DataFrame:
    """Some players' rows, with names as codes. `version` numbers each version of each level."""
    players, step = attempts["player"].cat.codes.to_numpy(), len(attempts) // MOST_ROWS_EXAMINED + 1
    is_chosen = (players % step == 0) & (players >= 0)
    is_chosen[::step] |= players[::step] < 0
    places = np.flatnonzero(is_chosen & (attempts["attempts"].to_numpy() > 0))
    some = attempts.iloc[places].reset_index(drop=True)
    versions = some.groupby(
        ["level", "verb", *deal_columns(some.columns)], dropna=False, sort=False
    )
    codes = {name: some[name].cat.codes for name in ("player", "build", "platform")}
    return some[["attempts", "clears", "time"]].assign(
        **codes, version=versions.ngroup(), place=places
    )


def _one_sided_segment(rows: pd.DataFrame, name: str, names: "pd.Index[str]") -> Iterator[Fault]:
    if missing := _missing_outcomes(rows, rows[name].to_numpy()):
        codes, finding = missing
        listed = [f"{names[code]:.40}" if code >= 0 else "" for code in codes]
        subject = " and ".join(f"`{one}`" if one else "(blank)" for one in listed[:MOST_NAMED])
        yield Fault(
            "platforms" if name == "platform" else "builds",
            f"on {name} {subject}, {finding}",
            f"Leave those rows out with --where {quoted(f'{name}!=' + ','.join(listed))}",
        )


def _one_sided_period(rows: pd.DataFrame) -> Iterator[Fault]:
    rows = rows[rows["time"].notna()]
    days = rows["time"].to_numpy().astype("datetime64[D]")
    start = days.min()
    for length in (1, 7):
        if missing := _missing_outcomes(rows, (days - start).astype(np.intp) // length):
            codes, finding = missing
            first, last = start + codes[0] * length, start + (codes[-1] + 1) * length - 1
            when = f"on {first}" if first == last else f"on days from {first} to {last}"
            sides = {
                f"--until {first - 1}": first > start,
                f"--since {last + 1}": last < days.max(),
            }
            flags = " or ".join(flag for flag in sides if sides[flag]) or "--since and --until"
            yield Fault("periods", f"{when}, {finding}", f"Keep other days with {flags}")
            return


def _missing_outcomes(rows: pd.DataFrame, segments: NDArray[Any]) -> tuple[list[int], str] | None:
    """The segments that lack the failures, or the clears, that the rest leads one to expect."""
    segments, labels = pd.factorize(segments, sort=True)
    versions, tried = rows["version"].to_numpy(), rows["attempts"].to_numpy()
    own = _numbered(versions, segments)
    players = rows["player"].to_numpy()
    people = _numbered(players, segments)
    others = _sums(versions, tried) - _sums(own, tried)
    clears, found = rows["clears"].to_numpy(), {}
    for word, seen in ("failure", tried - clears), ("clear", clears):
        seen = seen * (others > 0)
        # The added attempt keeps a version that others hardly played from counting for much.
        expected = tried * (_sums(versions, seen) - _sums(own, seen)) / (others + 1)
        weights = MOST_EXPECTED_OF_A_PLAYER / _sums(people, expected).clip(
            MOST_EXPECTED_OF_A_PLAYER
        )
        weights[players < 0] = 1
        due, got = (np.bincount(segments, one * weights) for one in (expected, seen))
        if (is_short := due >= FEWEST_EXPECTED + EXPECTED_FOR_EACH_SEEN * got).any():
            theirs = is_short[segments]
            found[got[is_short].sum() / due[is_short].sum()] = (
                labels[is_short].tolist(),
                f"{count(int(tried[theirs & (others > 0)].sum()), 'attempt')} have "
                f"{count(int(seen[theirs].sum()), word)}, where the other attempts on the same "
                f"levels lead one to expect about {expected[theirs].sum():,.0f}. "
                f"The game may not log {word}s there",
            )
    return found[min(found)] if found else None


def _differing_builds(attempts: pd.DataFrame, rows: pd.DataFrame) -> Iterator[Fault]:
    """A score test of each build against the others, on each version of a level."""
    counts = ["attempts", "clears"]
    units = rows.groupby(["version", "build", "player"], as_index=False).agg(
        attempts=("attempts", "sum"), clears=("clears", "sum"), place=("place", "first")
    )
    pooled = units.groupby("version")[counts].transform("sum")
    rate = pooled["clears"] / pooled["attempts"]
    units["excess"] = units["clears"] - units["attempts"] * rate
    binomial = units["attempts"] * rate * (1 - rate)
    units["variance"] = (units["excess"] ** 2).where(units["player"] >= 0, binomial * DESIGN_EFFECT)
    own = units.groupby(["version", "build"])[[*counts, "excess", "variance"]].sum()
    rest = own.groupby("version").transform("sum") - own
    share = own["attempts"] / (own["attempts"] + rest["attempts"])
    # A small build's own variance may be low by chance, so the pooled one is a floor.
    variance = np.maximum(
        own["variance"] * (1 - share) ** 2 + rest["variance"] * share**2,
        (own["variance"] + rest["variance"]) * share * (1 - share),
    )
    is_tested = own["attempts"].clip(upper=rest["attempts"]) >= FEWEST_ATTEMPTS_COMPARED
    # Of two builds, each against the other is one test.
    tests = (is_tested.groupby("version").sum() - 1).clip(0).sum()
    limit = -ndtri(FALSE_ALARMS / 2 / max(tests, 1))
    gaps = (own["clears"] / own["attempts"] - rest["clears"] / rest["attempts"]).abs()
    allowance = GAP_FROM_WHO_PLAYED * (rows["player"] >= 0).mean() * own["attempts"] * (1 - share)
    differs = is_tested & (own["excess"].abs() - allowance > limit * variance**0.5)
    gaps = gaps[differs].groupby("version").max()
    if gaps.empty:
        return
    places = units.groupby("version")["place"].first()[gaps.sort_values(ascending=False).index]
    examples = [_rates_by_build(attempts, place) for place in places[:MOST_NAMED]]
    levels = attempts["level"].iloc[places].nunique()
    yield Fault(
        "builds",
        f"the builds differ beyond chance on {count(levels, 'level')}, which may have been "
        f"changed or renumbered. {'. '.join(examples)}",
        _keep_one_build(attempts),
        is_serious=gaps.max() >= LEAST_SERIOUS_GAP,
    )


def _rates_by_build(attempts: pd.DataFrame, place: int) -> str:
    """For the version of the level that the row at `place` played, from all the rows."""
    row = attempts.iloc[place]
    subject = "verb" if pd.isna(row["level"]) else "level"
    same = attempts[attempts[subject] == row[subject]]
    for name in deal_columns(same.columns):
        same = same[same[name].isna() if pd.isna(row[name]) else same[name] == row[name]]
    sums = same.groupby("build")[["attempts", "clears"]].sum().query("attempts > 0")
    rates = ", ".join(
        f"{clears / tried:.0%} of {tried:,} in {build:.40}"
        for build, tried, clears in sums.nlargest(MOST_NAMED, "attempts").sort_index().itertuples()
    )
    return f"Level {row[subject]!s:.40}: {rates}"


def _moved_levels(some: pd.DataFrame, rows: pd.DataFrame) -> Iterator[Fault]:
    """Settings that moved to other levels look like a new tuning, until they move in step."""
    firsts = ~pd.Index(_numbered(rows["version"].to_numpy(), rows["build"].to_numpy())).duplicated()
    deal = [name for name in deal_columns(some.columns) if name != "width"]
    versions = some.loc[firsts, ["build", "level", *deal]].astype({"level": object})
    versions = versions.assign(level=pd.to_numeric(versions["level"], errors="coerce"))
    versions = versions.dropna(subset=["build", "level"]).drop_duplicates()
    versions = versions.drop_duplicates(["build", *deal], keep=False)
    # Each build is held against the one before it.
    order = {build: place for place, build in enumerate(versions["build"].unique())}
    versions["order"] = versions["build"].astype(object).map(order)
    pairs = versions.merge(versions.assign(order=versions["order"] - 1), on=["order", *deal])
    pairs["move"] = pairs["level_y"] - pairs["level_x"]
    pairs = pairs[pairs["move"].abs().between(1, FURTHEST_MOVE)].sort_values("level_x")
    # Neighbouring levels share the difference between their number and their rank.
    pairs["run"] = pairs["level_x"] - pairs.groupby(["order", "move"]).cumcount()
    lengths = pairs.groupby(["order", "move", "run"])["run"].transform("size")
    if lengths.max() >= FEWEST_LEVELS_MOVED:
        first = pairs.iloc[int(lengths.argmax())]
        yield Fault(
            "builds",
            f"levels were renumbered. Level {first['level_x']:.0f} of build {first['build_x']} has "
            f"the settings of level {first['level_y']:.0f} in {first['build_y']}, and the next "
            f"{lengths.max() - 1} levels moved with it",
            _keep_one_build(some),
        )


def _keep_one_build(attempts: pd.DataFrame) -> str:
    """The newest has the highest number or, of builds with other names, is the last to appear."""
    first_seen = attempts.groupby("build")["time"].min().reset_index().astype({"build": str})
    padded = first_seen["build"].str.replace(r"\d+", lambda digits: digits[0].zfill(12), regex=True)
    is_numbered = first_seen["build"].str.fullmatch(r"\D*\d+(\.\d+)*").all()
    keys = ["padded"] if is_numbered else ["time", "padded"]
    newest = first_seen.assign(padded=padded).sort_values(keys)["build"].iloc[-1]
    return f"Keep one build, as in --where {quoted(f'build={newest:.60}')}"


def _numbered(first: NDArray[Any], second: NDArray[Any]) -> Indices:
    """A number for each distinct pair of codes, which are -1 or more."""
    pairs = first.astype(np.int64) * (int(second.max()) + 2) + second
    return np.asarray(pd.factorize(pairs)[0], np.intp)


def _sums(groups: Indices, values: NDArray[Any]) -> NDArray[np.float64]:
    """For each row, the sum over its group."""
    return np.bincount(groups, values).astype(np.float64)[groups]
