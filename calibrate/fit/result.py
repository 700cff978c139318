"""What a fit of the human model finds."""

from typing import Literal

from pydantic import BaseModel

from calibrate.audit.result import Figure, Interval, Rounded
from calibrate.games.interface import Number
from calibrate.measure.runner import Failure
from calibrate.telemetry import ReadingReport

Verdict = Literal["better", "worse", "undecided"]


class ErrorReduction(BaseModel):
    """How much lower the fitted bot's error is than another predictor's, with a 95% interval."""

    gain: Rounded
    interval: Interval
    verdict: Verdict


class HeldOut(BaseModel):
    """Root mean square errors in clear rate, weighted by attempts, on levels not fitted to."""

    levels: int
    bot: Rounded
    verb_offset: Rounded
    fitted: Rounded
    over_bot: ErrorReduction
    over_verb_offset: ErrorReduction


class ParameterFit(BaseModel):
    """`effect` is on the bot's log-odds, for a step up. At 0, none could be measured.

    `estimated` says that the game gave no `present` value, so it was found by playing.
    """

    name: str
    present: Number
    fitted: Number
    estimated: bool
    effect: Rounded
    told_apart: bool


class VerbFit(BaseModel):
    """`values` holds the parameters that moved. They are `recommended` if held-out levels agree."""

    verb: str
    profile: str
    rate: Rounded
    bot_rate: Rounded
    fitted_rate: Rounded
    held_out: HeldOut
    parameters: list[ParameterFit]
    values: dict[str, Number]
    recommended: bool


class Discrepancy(BaseModel):
    """Where players still differ from the fitted bot. Negative log-odds are harder for players."""

    kind: Literal["verb", "tag", "level"]
    name: str
    rate: Rounded
    bot_rate: Rounded
    fitted_rate: Rounded
    log_odds: Figure


class Fitting(BaseModel):
    """`skipped` says why nothing was fitted, and `skipped_verbs` why a verb was not.

    `built_in_bot` says that the game gives only its rules, so that profiles go in its `describe`.
    """

    skipped: str | None = None
    simulated: bool = False
    built_in_bot: bool = False
    rows: ReadingReport | None = None
    held_out: HeldOut | None = None
    verbs: list[VerbFit] = []
    skipped_verbs: dict[str, str] = {}
    unexplained: list[Discrepancy] = []
    warnings: list[str] = []
    failures: list[Failure] = []
    most_trials: int = 0
    trials_played: int = 0
