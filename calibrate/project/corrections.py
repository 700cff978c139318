"""generated_tables/corrections.json: how players differ from the bot, and so where it must aim."""

import json
import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from calibrate.fingerprints import text_digest
from calibrate.project.audit_settings import AuditSettings
from calibrate.project.files import read_generated, write_atomically
from calibrate.project.folder import TABLES_FOLDER, Project
from calibrate.project.target_corrections import TargetCorrection
from calibrate.stats.band import Band

CORRECTIONS_FORMAT = 1
# Under this gain the bot hardly predicts players, and dividing by it would magnify noise.
LEAST_GAIN = 0.3
# In log-odds. A smaller move is two points at most, and not worth re-tuning a level for.
LEAST_MOVE = 0.08
# The least width of a corrected band at a rate of 50%. Towards 0 and 1 a rate is measured more
# closely, so widths are compared as angles, which cost the same number of trials everywhere.
CONFIRMABLE_WIDTH = 0.14


class Aim(NamedTuple):
    """The bot's target for one level.

    `residual` is the part of the correction that the floor (positive) or the ceiling (negative)
    refused, in players' log-odds. `never_harder` says that players already find it too hard.
    """

    band: Band
    residual: float
    never_harder: bool


class _CorrectionsPart(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class LevelCorrection(_CorrectionsPart):
    """A level's own term, and the rates on the easiest of its deals that people have played."""

    effect: float = 0
    bot_rate: float = Field(ge=0, le=1)
    player_rate: float = Field(ge=0, le=1)


class BannedDeal(_CorrectionsPart):
    """A wall as people played it. Its salt is never dealt again, at any intensity."""

    level: int
    salt: int
    intensity: float | None = None
    attempts: int
    clears: int


class Corrections(_CorrectionsPart):
    """In log-odds, players = verb + gain × bot + tags + level. Other verbs are left as authored."""

    format: Literal[1] = 1
    simulated: bool = False
    gain: float = Field(default=1, ge=LEAST_GAIN)
    # True if the gain is from earlier telemetry, since the latest could not measure it.
    gain_is_kept: bool | None = None
    # How far levels stray from the model. Where they do, it matters where in its band one lands.
    level_spread: float = Field(default=0, ge=0)
    verbs: dict[str, float] = {}
    tags: dict[str, float] = {}
    walls: tuple[BannedDeal, ...] = ()
    levels: dict[int, LevelCorrection] = {}
    # By verb, and then by a name such as `seconds of clears`.
    targets: dict[str, dict[str, TargetCorrection]] | None = None
    # These come from calibrate.toml, so that a new floor needs no new audit.
    settings: AuditSettings = Field(default=AuditSettings(), exclude=True)

    def aim(self, level: int, verb: str, tags: Sequence[str], authored: Band) -> Aim:
        """The band in which the bot must land for players to land in the authored one."""
        played = self.levels.get(level)
        wanted = self._translated(authored, verb, tags, played.effect if played else 0)
        never_harder = played is not None and played.player_rate < authored.low
        # The limits hold back a correction. They never move a band that was authored past them.
        limits = Band(
            min(self.settings.floor, authored.low), max(self.settings.ceiling, authored.high)
        )
        refused = _log_odds(max(wanted.low, limits.low)) - _log_odds(wanted.low)
        refused += _log_odds(min(wanted.high, limits.high)) - _log_odds(wanted.high)
        band = _confirmable(wanted, limits, authored)
        if played and never_harder and band.middle < played.bot_rate:
            rate = min(played.bot_rate, limits.high)
            reach = min((band.high - band.low) / 2, limits.high - rate)
            band = _confirmable(Band(rate - reach, rate + reach), limits, authored)
        return Aim(band.rounded(), round(self.gain * refused, 3), never_harder)

    def aim_target(
        self, verb: str, name: str, authored: tuple[float, float]
    ) -> tuple[float, float]:
        """As `aim`, for the range of a median."""
        correction = (self.targets or {}).get(verb, {}).get(name)
        return correction.aim(authored) if correction else authored

    def depend_on_tags(self, verb: str) -> bool:
        return bool(self.tags) and verb in self.verbs

    def banned_salts(self, level: int) -> frozenset[int]:
        return frozenset(wall.salt for wall in self.walls if wall.level == level)

    def warnings(self) -> list[str]:
        simulated = "The corrections from player data come from simulated players, not real ones."
        return [simulated] if self.simulated else []

    def digest(self) -> str | None:
        if not (self.verbs or self.levels or self.walls or self.targets):
            return None
        return text_digest(f"{self.text()}{self.settings.floor}/{self.settings.ceiling}".encode())

    def text(self) -> str:
        """JSON with one verb, tag, wall or level a line, so that a diff shows what changed."""
        parts = self.model_dump(mode="json", exclude_none=True).items()
        return "{\n" + ",\n".join(f'  "{key}": {_lines(part)}' for key, part in parts) + "\n}\n"

    def _translated(self, authored: Band, verb: str, tags: Sequence[str], effect: float) -> Band:
        if verb not in self.verbs:
            return authored
        offset = self.verbs[verb] + effect + sum(self.tags.get(tag, 0) for tag in sorted({*tags}))
        moves = {
            edge: (_log_odds(edge) - offset) / self.gain - _log_odds(edge)
            for edge in authored
            if 0 < edge < 1
        }
        if all(abs(move) < LEAST_MOVE for move in moves.values()):
            return authored
        band = Band(*(_rate(_log_odds(e) + moves[e]) if e in moves else e for e in authored))
        return _centred(band) if self.level_spread and len(moves) == 2 else band


def _centred(band: Band) -> Band:
    """The widest part of `band` whose middle is the band's middle in log-odds.

    The tuner aims at the middle, and the model's errors fall evenly about it in log-odds.
    """
    middle = _rate((_log_odds(band.low) + _log_odds(band.high)) / 2)
    reach = min(middle - band.low, band.high - middle)
    return Band(middle - reach, middle + reach)


def _confirmable(wanted: Band, limits: Band, authored: Band) -> Band:
    """`wanted`, cut to the limits, and then widened within them if it has become too narrow."""
    floor, ceiling = map(_angle, limits)
    low, high = (min(max(_angle(edge), floor), ceiling) for edge in wanted)
    least = min(math.asin(CONFIRMABLE_WIDTH), _angle(authored.high) - _angle(authored.low))
    if high - low < least:
        low = min(max((low + high - least) / 2, floor), ceiling - least)
        high = low + least
    return Band(math.sin(low) ** 2, math.sin(high) ** 2)


def _angle(rate: float) -> float:
    return math.asin(math.sqrt(rate))


def _log_odds(rate: float) -> float:
    rate = min(max(rate, 1e-6), 1 - 1e-6)
    return math.log(rate / (1 - rate))


def _rate(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


def _lines(part: object) -> str:
    inline = partial(json.dumps, ensure_ascii=False)
    if part and isinstance(part, dict):
        entries = (f"    {inline(key)}: {inline(value)}" for key, value in part.items())
        return "{\n" + ",\n".join(entries) + "\n  }"
    if part and isinstance(part, list):
        return "[\n" + ",\n".join(f"    {inline(value)}" for value in part) + "\n  ]"
    return inline(part)


def corrections_path(project: Project) -> Path:
    return project.root / TABLES_FOLDER / "corrections.json"


def read_corrections(project: Project) -> Corrections:
    """The project's corrections, or empty ones, which change nothing."""
    path = corrections_path(project)
    found = (
        read_generated(path, Corrections, CORRECTIONS_FORMAT) if path.exists() else Corrections()
    )
    return found.model_copy(update={"settings": project.config.audit})


def write_corrections(project: Project, corrections: Corrections) -> None:
    write_atomically(corrections_path(project), corrections.text())
