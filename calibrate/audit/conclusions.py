"""An audit in words: what the bot can be trusted for, and warnings about the figures."""

from collections.abc import Iterator, Sequence
from typing import Literal

from calibrate.audit.analysis import Analysis
from calibrate.audit.result import (
    Correlations,
    Interval,
    MetricAudit,
    Prediction,
    TagAudit,
    VerbAudit,
)
from calibrate.project.corrections import LEAST_GAIN

Answer = Literal["yes", "roughly", "no", "unknown"]

# A correlation whose whole interval is over the first is strong, and under the second is weak.
STRONG = 0.6
WEAK = 0.4
# In log-odds: ten points at a rate of 50%. A verb known to lie within this agrees with the bot.
AGREES_WITHIN = 0.4
# In log-odds. Levels tuned to one ramp of bands spread by about 0.4.
NARROW_SPREAD = 0.6
# Errors clustered over fewer players than this come out too small.
FEW_PLAYERS = 10
OPENINGS: dict[Answer, str] = {
    "yes": "trust the bot for",
    "roughly": "take the bot as a rough guide to",
    "no": "do not trust the bot for",
    "unknown": "there is too little evidence to judge the bot on",
}


def headline(
    doubt: str | None,
    correlation: Correlations,
    prediction: Prediction,
    verbs: Sequence[VerbAudit],
    blind_spots: Sequence[TagAudit],
    metrics: Sequence[MetricAudit],
) -> str:
    if doubt:
        return f"Believe none of these figures yet: {doubt}"
    if all(verb.offset is None for verb in verbs):
        return "Only players are counted here, so this says nothing about any bot."
    ranking = _judge(correlation.clear_rate.corrected_interval)
    is_unrelated = prediction.gain is not None and prediction.gain < LEAST_GAIN
    if is_unrelated and ranking != "yes":
        ranking = "no"
    elif prediction.gain and not prediction.gain_interval and ranking == "no":
        # A kept gain means that corrections have evened out the very differences that r needs.
        ranking = "unknown"
    topics: dict[str, Answer] = {"which levels are harder": ranking}
    corrected = sorted({one.metric for one in metrics if one.correction is not None})
    if correlation.seconds.r is not None:
        only_order = "seconds" in corrected or any(one.bot_is_estimate for one in metrics)
        topic = "which levels take longer" if only_order else "how long a level takes"
        topics[topic] = _judge(correlation.seconds.interval)
    if corrected:
        topics[f"players' median {_listed([f'`{name}`' for name in corrected], 'or')}"] = "no"
    if blind_spots or any(verb.correction and not _agrees(verb) for verb in verbs):
        cure = "" if is_unrelated else " until it is corrected"
        topics[f"players' clear rate{cure}"] = "no"
    else:
        agreed = all(_agrees(verb) for verb in verbs if verb.offset is not None)
        topics["players' average clear rate"] = "yes" if agreed else "unknown"

    clauses = [
        f"{opening} {_listed(own, 'or' if answer == 'no' else 'and')}"
        for answer, opening in OPENINGS.items()
        if (own := [topic for topic in topics if topics[topic] == answer])
    ]
    first, *rest = clauses
    sentence = "; ".join([first, *(clause.replace("the bot", "it") for clause in rest)])
    return f"{sentence[0].upper()}{sentence[1:]}."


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
    return abs(verb.offset or 0) + 2 * (verb.standard_error or 0) <= AGREES_WITHIN


def about_the_fit(analysis: Analysis, prediction: Prediction) -> Iterator[str]:
    players, model = analysis.totals.players, analysis.model
    if players and players.attempts.shape[0] == 1:
        yield "All attempts are one player's, so the figures describe that player and no one else."
    elif players and (player_count := players.attempts.shape[0]) < FEW_PLAYERS:
        yield (
            f"Only {player_count} players are named. So few say little of how much players differ, "
            "and a level type may be corrected for nothing more than their skill."
        )
    if model is None:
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
    if prediction.held_out_mae.bot is not None and (prediction.bot_spread or 0) < NARROW_SPREAD:
        yield (
            "The bot's clear rate varies little over these levels, as is usual once they are "
            "tuned. That lowers the correlation and blurs the gain, which is pulled towards 1."
        )
