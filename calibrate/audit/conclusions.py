"""An audit in words: what the bot can be trusted for, and warnings about the figures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from calibrate.audit.analysis import Analysis
from calibrate.audit.model import EXTREME_WITHIN, NARROW_SPREAD, ClearRateModel, both_extreme
from calibrate.audit.pairing import Pairing
from calibrate.audit.result import (
    Correlations,
    Interval,
    MetricAudit,
    Prediction,
    TagAudit,
    VerbAudit,
)
from calibrate.audit.totals import DealTotals
from calibrate.phrases import figure
from calibrate.project.audit_settings import AuditSettings
from calibrate.project.corrections import LEAST_GAIN

Answer = Literal["yes", "roughly", "no", "unknown"]

# A correlation whose whole interval is over the first is strong, and under the second is weak.
STRONG = 0.6
WEAK = 0.4
# In log-odds: ten points at a rate of 50%. A verb known to lie within this agrees with the bot.
AGREES_WITHIN = 0.4
# Times that are further apart than this ratio are not the same.
SAME_TIME_WITHIN = 1.25
# A gain that owes more than this share to its prior is pointed out.
MUCH_OF_THE_GAIN = 1 / 3
FEW_PLAYERS = 10
# On fewer levels, even a bot that players do not follow at all would seldom be found out.
LEVELS_TO_TEST_RANKING = 10
OPENINGS: dict[Answer, str] = {
    "yes": "trust the bot for",
    "roughly": "take the bot as a rough guide to",
    "no": "do not trust the bot for",
    "unknown": "it is too early to judge the bot on",
}


@dataclass(frozen=True)
class AuditEvidence:
    """What the verdict is drawn from."""

    paired: Pairing
    model: ClearRateModel | None
    correlation: Correlations
    prediction: Prediction
    verbs: Sequence[VerbAudit]
    blind_spots: Sequence[TagAudit]
    metrics: Sequence[MetricAudit]

    def headline(self) -> str:
        if doubt := self.paired.rows.doubt:
            return f"Believe none of these figures yet: {doubt}"
        if self.model is None:
            return "Only players are counted here, so this says nothing about any bot."
        topics = dict([("which levels are harder", self._ranking()), *self._times(), self._rate()])
        # "Too little evidence" is kept for the audits from which nothing can be corrected.
        unknown: dict[Answer, str] = {"unknown": "there is too little evidence to judge the bot on"}
        openings = {**OPENINGS, **unknown} if self._rate()[1] == "unknown" else OPENINGS
        clauses = [
            f"{opening} {_listed(own, 'or' if answer == 'no' else 'and')}"
            for answer, opening in openings.items()
            if (own := [topic for topic in topics if topics[topic] == answer])
        ]
        first, *rest = clauses
        sentence = "; ".join([first, *(clause.replace("the bot", "it") for clause in rest)])
        if self.paired.open_question:
            opening = "The verdict turns on how abandoned attempts are counted (--abandoned)."
            return f"{opening} With them left out: {sentence}."
        return f"{sentence[0].upper()}{sentence[1:]}."

    def reason_to_withhold(self) -> str | None:
        """Why no clear rate is to be corrected."""
        if reason := self.paired.rows.doubt or self.paired.open_question:
            return reason
        if self.model is None or self._rate()[1] != "unknown":
            return None
        return (
            "There is too little evidence to correct any clear rate. Have more people play more "
            "levels: `calibrate playtest` says which."
        )

    @property
    def _is_unrelated(self) -> bool:
        return self.prediction.gain is not None and self.prediction.gain < LEAST_GAIN

    def _ranking(self) -> Answer:
        ranking = _judge(self.correlation.clear_rate.corrected_interval)
        if self._is_unrelated and ranking != "yes":
            return "no"
        # A kept gain means that corrections have evened out the very differences that r needs.
        return "unknown" if ranking == "no" and self.model and self.model.gain_is_kept else ranking

    def _times(self) -> Iterator[tuple[str, Answer]]:
        """Seconds an attempt, and the medians that have targets."""
        seconds = self.correlation.seconds
        corrected = sorted({one.metric for one in self.metrics if one.correction is not None})
        if seconds.r is not None:
            order, ratio = _judge(seconds.interval), seconds.ratio or 1
            if "seconds" in corrected or any(one.bot_is_estimate for one in self.metrics):
                yield "which levels take longer", order
            elif order != "unknown" and max(ratio, 1 / ratio) > SAME_TIME_WITHIN:
                slower, times = ("players take", ratio) if ratio > 1 else ("it takes", 1 / ratio)
                yield "which levels take longer", order
                yield f"how long a level takes ({slower} {figure(times)} times as long)", "no"
            else:
                yield "how long a level takes", order
        if corrected:
            yield f"players' median {_listed([f'`{name}`' for name in corrected], 'or')}", "no"

    def _rate(self) -> tuple[str, Answer]:
        compared = [verb for verb in self.verbs if verb.offset is not None]
        is_off = self.blind_spots or any(one.correction and not _agrees(one) for one in compared)
        if not is_off and all(map(_agrees, compared)):
            return "players' average clear rate", "yes"
        if is_off or self._levels_can_be_corrected():
            cure = "" if self._is_unrelated else " until it is corrected"
            return f"players' clear rate{cure}", "no"
        is_moved = any(one.correction for one in compared)
        return "players' average clear rate", "roughly" if is_moved else "unknown"

    def _levels_can_be_corrected(self) -> bool:
        """A level is corrected by moving the bot's target, so players must follow the bot."""
        if not (model := self.model):
            return False
        ranking, is_tested = self._ranking(), model.fit.counts.level_count >= LEVELS_TO_TEST_RANKING
        follows = ranking in ("yes", "roughly") or (ranking == "unknown" and is_tested)
        return follows and (model.gain_differs or model.levels_stray)


def _listed(topics: list[str], last_join: str) -> str:
    return f" {last_join} ".join(filter(None, (", ".join(topics[:-1]), topics[-1])))


def _judge(interval: Interval | None) -> Answer:
    if interval is None:
        return "unknown"
    low, high = interval
    if high < WEAK:
        return "no"
    return "yes" if low >= STRONG else "roughly" if low > 0 else "unknown"


def _agrees(verb: VerbAudit) -> bool:
    if verb.margin is None:
        return False
    rates = np.array([verb.clears / verb.attempts]), np.array([verb.bot_rate])
    is_extreme = verb.attempts >= 1 / EXTREME_WITHIN and both_extreme(*rates).item()
    return is_extreme or abs(verb.offset or 0) + verb.margin <= AGREES_WITHIN


def about_the_players(analysis: Analysis, settings: AuditSettings) -> Iterator[str]:
    players = analysis.counts.player_count
    if players == 1:
        yield "All attempts are one player's, so the figures describe that player and no one else."
    elif 1 < players < FEW_PLAYERS:
        yield (
            f"Only {players} players are named. So few may all be strong, or all weak, so a level "
            "type must differ from the bot by more than usual before it is corrected."
        )
    whose = (
        "everyone who began. If they are meant for those who get to each level, pass "
        "`--bands-for survivors`"
        if settings.bands_for == "cohort"
        else "those who get to each level, so the corrections allow for their greater skill"
    )
    for note in about_the_cohort(analysis.totals):
        yield f"{note} Your bands are taken to describe {whose}." if analysis.model else note


def about_the_cohort(totals: DealTotals) -> Iterator[str]:
    if len(deals := totals.deals.dropna(subset="cohort_rate")):
        overstated = deals["clears"] - deals["cohort_rate"] * deals["attempts"]
        most = deals.iloc[np.argmax(overstated / (deals["attempts"] + FEW_PLAYERS))]
        yield (
            "Weaker players leave along the way, so later levels look easier than they are. Level "
            f"{most['level']} counts {most['clears'] / most['attempts']:.0%}, but if everyone who "
            f"began the game played it, {most['cohort_rate']:.0%} would clear it at a first "
            "attempt. That is the cohort's rate, and the bot is held against it on every level."
        )


def about_the_fit(analysis: Analysis, prediction: Prediction) -> Iterator[str]:
    if (model := analysis.model) is None:
        return
    levels = analysis.compared.query("~wall").groupby("verb")["level"].nunique()
    moved = [analysis.totals.verbs[i] for i in model.offsets.verbs[model.offsets.correction != 0]]
    if alone := [f"`{verb}`" for verb in moved if levels[verb] == 1]:
        yield (
            f"The correction for {', '.join(alone)} rests on one level, which may be unlike "
            "the rest of its type. Have more levels played before you rely on it."
        )
    gain = f"The gain (how strongly players' clear rate follows the bot's) is {model.gain:.2f}"
    if model.gain_is_kept:
        yield (
            f"{gain}, kept from the last audit: these levels were already corrected for players, "
            "which hides it and lowers the correlation. It is measured again once most levels "
            "have been played in two versions, so keep the earlier telemetry beside the new."
        )
    elif model.runs_backwards():
        yield (
            f"{gain}: within a level type, players do worse where the bot does better. A "
            "correction would move levels the wrong way, so no target is moved. Improve the bot."
        )
    elif prediction.gain is not None and prediction.gain < LEAST_GAIN:
        yield (
            f"{gain}: within a level type, the bot does not predict players. Only whole level "
            "types are corrected, and even that may not help players. Improve the bot."
        )
    if prediction.held_out_mae.bot is None:
        return
    if (share := prediction.gain_prior_share or 0) > MUCH_OF_THE_GAIN:
        yield (
            f"{gain}, but that is {'mostly' if share > 0.5 else 'partly'} assumed, not measured: "
            f"the data says so little that a starting guess of 1 has {share:.0%} of the weight. "
            "Do not read it as a sign that the bot predicts players."
        )
    if (prediction.bot_spread or 0) < NARROW_SPREAD:
        yield (
            "The bot's clear rate varies little over these levels, as is usual once they are "
            "tuned. That lowers the correlation and blurs the gain, which is pulled towards 1."
        )
