"""What earlier exports showed, so that replacing one with the next does not start afresh."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field
from scipy import sparse

from calibrate.audit.analysis import Analysis
from calibrate.audit.counts import PlayerCounts
from calibrate.audit.totals import DealTotals
from calibrate.fingerprints import digest_of
from calibrate.phrases import count
from calibrate.plan import LevelPlan, ProjectPlan
from calibrate.project.corrections import Corrections
from calibrate.project.files import read_generated, write_atomically
from calibrate.project.folder import Project
from calibrate.telemetry import deal_columns
from calibrate.telemetry.folder import DEALS_FOLDER, TELEMETRY_FOLDER

HISTORY_FILE = Path(TELEMETRY_FOLDER, DEALS_FOLDER, "totals.json")
HISTORY_FORMAT = 1
MOST_EARLIER_EXPORTS = 4
# An export is still there, and must not count twice, if the telemetry has this share of its
# versions, or the very same counts for this share of them.
SHARE_OF_VERSIONS = 0.9
SHARE_OF_COUNTS = 0.25
CHECKSUM_LENGTH = 8


class PlayedVersion(BaseModel):
    """Players and the bot on one version of a level, `age` exports before the latest.

    `game` and `version` are checksums: of the level's fingerprint and profile, and of its setting.
    """

    age: int = Field(default=0, ge=0)
    game: str
    version: str
    attempts: int = Field(gt=0)
    clears: float = Field(ge=0)
    bot_trials: int = Field(gt=0)
    bot_clears: int = Field(ge=0)


History = dict[int, tuple[PlayedVersion, ...]]


class _SavedHistory(BaseModel):
    """It belongs to the `corrections` that were made from it, so deleting those starts afresh."""

    format: int = HISTORY_FORMAT
    corrections: str
    levels: History


def read_history(project: Project, corrections: Corrections) -> History:
    if not (path := project.root / HISTORY_FILE).exists():
        return {}
    saved = read_generated(path, _SavedHistory, HISTORY_FORMAT)
    return saved.levels if saved.corrections == _checksum_of(corrections) else {}


def write_history(project: Project, corrections: Corrections, history: History) -> None:
    saved = _SavedHistory(corrections=_checksum_of(corrections), levels=history)
    write_atomically(project.root / HISTORY_FILE, saved.model_dump_json() + "\n")


def history_of(analysis: Analysis, plan: ProjectPlan, old: History) -> History:
    """The versions in this telemetry, and those of `old` from exports that it has replaced.

    A gap measured with another game or bot says nothing of this one, and is dropped.
    """
    now = _played(analysis, plan)
    games = {level: own[0].game for level, own in now.items()}
    latest = {one.version: one for own in now.values() for one in own}
    valid = [(n, one) for n in old for one in old[n] if one.game == games.get(n)]
    found, age = dict(now), 0
    for export in sorted({one.age for _, one in valid}):
        own = [(level, one) for level, one in valid if one.age == export]
        again = [(one, latest[one.version]) for _, one in own if one.version in latest]
        alike = sum((a.attempts, a.clears) == (b.attempts, b.clears) for a, b in again)
        is_there = len(again) >= SHARE_OF_VERSIONS * len(own) or alike >= SHARE_OF_COUNTS * len(own)
        if not is_there and (age := age + 1) <= MOST_EARLIER_EXPORTS:
            for level, one in own:
                found[level] += (one.model_copy(update={"age": age}),)
    return found


def with_earlier_exports(totals: DealTotals, history: History) -> DealTotals | None:
    """`totals` with a row for each version from an earlier export, or None if there is none."""
    earlier = [(level, one) for level, own in history.items() for one in own if one.age]
    if not earlier:
        return None
    first = totals.deals[~totals.excluded].drop_duplicates("level").set_index("level", drop=False)
    rows = first.loc[[level for level, _ in earlier]].assign(
        attempts=[one.attempts for _, one in earlier],
        clears=[one.clears for _, one in earlier],
        bot_trials=[one.bot_trials for _, one in earlier],
        bot_clears=[one.bot_clears for _, one in earlier],
        cohort_rate=np.nan,
        progress_max=np.nan,
    )
    deals, players = pd.concat([totals.deals, rows], ignore_index=True), totals.players
    if players:
        nobody = sparse.csc_array((players.attempts.shape[0], len(rows)))
        widened = (
            sparse.hstack([one, nobody], "csc") for one in (players.attempts, players.clears)
        )
        players = PlayerCounts(*widened)
    return replace(totals, deals=deals, players=players).having(pd.DataFrame())


def about_the_history(history: History) -> Iterator[str]:
    if attempts := sum(one.attempts for own in history.values() for one in own if one.age):
        yield (
            f"The corrections also count {count(attempts, 'attempt')} from earlier telemetry that "
            "is no longer in the folder, but whose totals were saved. The figures above "
            "do not. To use this telemetry alone, name it: `calibrate audit telemetry`."
        )


def _played(analysis: Analysis, plan: ProjectPlan) -> History:
    deals = analysis.compared.assign(clears=analysis.counts.clears).query("~wall")
    parts = deal_columns(deals.columns)
    found: History = {}
    for deal in deals.to_dict("records"):
        if game := _game(plan.by_level[level := deal["level"]]):
            setting = [(part, float(deal[part])) for part in parts if pd.notna(deal[part])]
            played = PlayedVersion(
                game=game,
                version=_checksum(level, *setting),
                attempts=deal["attempts"],
                clears=round(deal["clears"], 1),
                bot_trials=deal["bot_trials"],
                bot_clears=deal["bot_clears"],
            )
            found[level] = (*found.get(level, ()), played)
    return found


def _game(level: LevelPlan) -> str | None:
    """With no fingerprint, nothing would show that the game had changed."""
    fingerprint = level.tuned_for.fingerprint
    return fingerprint and _checksum(fingerprint, level.profile, level.verb)


def _checksum_of(corrections: Corrections) -> str:
    return _checksum(corrections.model_dump_json(include={"verbs", "levels"}))


def _checksum(*parts: object) -> str:
    return digest_of(*parts)[:CHECKSUM_LENGTH]
