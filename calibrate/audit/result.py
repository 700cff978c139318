"""What an audit finds. A figure that the data cannot give is None."""

import math
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel

from calibrate.measure.runner import Failure
from calibrate.project.bands import Runs
from calibrate.project.target_corrections import Scale
from calibrate.stats.band import Band
from calibrate.telemetry import LevelName, ReadingReport

DECIMALS = 4
DIGITS = 4


def _tidy(figure: float | None) -> float | None:
    return round(figure, DECIMALS) + 0.0 if figure is not None and math.isfinite(figure) else None


Rounded = Annotated[float, AfterValidator(_tidy)]
# A metric may be of any size, so it keeps digits and not decimals.
Precise = Annotated[float, AfterValidator(lambda figure: float(f"{figure:.{DIGITS}g}") + 0.0)]
Figure = Annotated[float | None, AfterValidator(_tidy)]
Interval = tuple[Rounded, Rounded]
SliceKind = Literal["verb", "tag", "levels", "verdict"]
SetApart = Literal["excluded", "unplayable"]


class Correlation(BaseModel):
    """Pearson's and Spearman's, unweighted, over levels, with 95% intervals."""

    levels: int = 0
    r: Figure = None
    interval: Interval | None = None
    spearman: Figure = None
    spearman_interval: Interval | None = None


class RateCorrelation(Correlation):
    """`corrected` has sampling noise taken out."""

    corrected: Figure = None
    corrected_interval: Interval | None = None
    more_attempts_to_settle: int | None = None


class SecondsCorrelation(Correlation):
    """`ratio` is players' seconds an attempt over the bot's, on the middle level."""

    ratio: Precise | None = None


class Correlations(BaseModel):
    """The last two hold the bot's progress against the players' clear rate."""

    clear_rate: RateCorrelation = RateCorrelation()
    seconds: SecondsCorrelation = SecondsCorrelation()
    bot_progress: Correlation = Correlation()
    bot_best_runs: Correlation = Correlation()


class LevelAudit(BaseModel):
    """One level, over all the deals that were played. Seconds are the mean of an attempt.

    `predicted_rate` leaves out the level's own `effect`. `target` is the bot's corrected band.
    `targets` has the bot's range for each median that a correction moves.
    `rate` is as counted. Where weaker players left, the bot is held against `cohort_rate`.
    """

    level: LevelName
    verb: str
    tags: list[str]
    deals: int
    players: int | None
    attempts: int
    clears: int
    rate: Rounded
    cohort_rate: Figure = None
    interval: Interval
    seconds: Figure
    bot_rate: Figure
    bot_seconds: Figure
    predicted_rate: Figure
    effect: Figure
    set_apart: SetApart | None
    band: Band | None = None
    target: Band | None = None
    residual: Figure = None
    never_harder: bool = False
    targets: dict[str, tuple[float, float]] = {}


class VerbAudit(BaseModel):
    """`offset` is players' log-odds less the bot's, and `correction` is that, gated and shrunk.

    `margin` is the largest offset that is put down to chance, or None with too few attempts.
    """

    verb: str
    levels: int
    attempts: int
    clears: int
    cohort_rate: Figure = None
    bot_rate: Figure = None
    offset: Figure = None
    standard_error: Figure = None
    z: Figure = None
    margin: Figure = None
    correction: Figure = None


class MetricAudit(BaseModel):
    """`gap` is players' median over the bot's, or less it, as `scale` says.

    `bot_median` is that of the middle level, and `median` is that, moved by the gap.
    `correction` is the gap, shrunk, for a target on which it is more than chance.
    """

    verb: str
    metric: str
    of: Runs
    is_target: bool
    is_whole: bool
    levels: int
    attempts: int
    players: int | None
    median: Precise
    bot_median: Precise
    bot_is_estimate: bool = False
    scale: Scale
    gap: Precise
    interval: tuple[Precise, Precise] | None
    correction: Precise | None
    spearman: Figure
    spearman_interval: Interval | None


class TagAudit(BaseModel):
    """`effect` is in log-odds, beyond the verb and the gain. Negative is harder for players."""

    tag: str
    levels: int
    rate: Rounded
    bot_rate: Rounded
    effect: Rounded
    standard_error: Rounded
    adjusted_p: float
    blind_spot: bool
    driven_by: list[LevelName]


class Slice(BaseModel):
    """Pooled attempts. `driven_by` names the few levels without which most of the gap is gone."""

    kind: SliceKind
    name: str
    levels: int
    attempts: int
    clears: int
    rate: Rounded
    bot_rate: Rounded
    driven_by: list[LevelName]


class PlayedDeal(BaseModel):
    """`knobs` has each lever's value, where it is known. `lever` repeats an only one."""

    level: LevelName
    verb: str
    intensity: Figure
    salt: int | None
    lever: Figure
    knobs: dict[str, float] = {}
    width: Figure
    attempts: int
    clears: int
    cohort_rate: Figure = None
    bot_rate: Figure


class Wall(PlayedDeal):
    """`chance` is that of so many failures at `expected_rate`, for this one deal."""

    expected_rate: Rounded
    chance: float


class HeldOutError(BaseModel):
    constant: Figure = None
    bot: Figure = None
    verb_offset: Figure = None
    model: Figure = None
    model_with_progress: Figure = None


class Prediction(BaseModel):
    """`gain` is shrunk towards 1, and has no interval if it is kept from earlier telemetry.

    `gain_prior_share` is how much of it is assumed.
    The spreads are standard deviations, in log-odds.
    """

    held_out_mae: HeldOutError = HeldOutError()
    gain: Figure = None
    gain_interval: Interval | None = None
    gain_prior_share: Figure = None
    bot_spread: Figure = None
    level_spread: Figure = None
    attempts_per_independent_attempt: Figure = None


class Audit(BaseModel):
    """`trust` is one sentence on what the bot is good for. `bot` names the game or the file.

    `withheld` says why no clear rate can be corrected from this data.
    """

    trust: str
    withheld: str | None = None
    simulated: bool
    bot: str | None
    rows: ReadingReport
    players: int | None
    levels: list[LevelAudit]
    correlation: Correlations
    verbs: list[VerbAudit]
    metrics: list[MetricAudit] = []
    prediction: Prediction
    tags: list[TagAudit]
    blind_spots: list[TagAudit]
    walls: list[Wall]
    unplayable: list[PlayedDeal]
    slices: list[Slice]
    other_widths: list[PlayedDeal]
    no_longer_shipped: list[PlayedDeal]
    warnings: list[str]
    written: str | None
    failures: list[Failure]
    trials_played: int
