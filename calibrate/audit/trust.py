"""One sentence on what the bot can be trusted for."""

from collections.abc import Sequence
from typing import Literal

from calibrate.audit.result import Correlations, Interval, Prediction, TagAudit, VerbAudit
from calibrate.project.corrections import LEAST_GAIN

Trust = Literal["yes", "roughly", "no", "unknown"]

# A correlation whose whole interval is over the first is strong, and under the second is weak.
STRONG = 0.6
WEAK = 0.4
# In log-odds: ten points at a rate of 50%. A verb known to lie within this agrees with the bot.
AGREES_WITHIN = 0.4
OPENINGS: dict[Trust, str] = {
    "yes": "trust the bot for",
    "roughly": "take the bot as a rough guide to",
    "no": "do not trust the bot for",
    "unknown": "there is too little evidence to judge the bot on",
}


def trust(
    doubt: str | None,
    correlation: Correlations,
    prediction: Prediction,
    verbs: Sequence[VerbAudit],
    blind_spots: Sequence[TagAudit],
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
    topics: dict[str, Trust] = {"which levels are harder": ranking}
    if correlation.seconds.r is not None:
        topics["how long a level takes"] = _judge(correlation.seconds.interval)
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


def _judge(interval: Interval | None) -> Trust:
    if interval is None:
        return "unknown"
    low, high = interval
    if high < WEAK:
        return "no"
    return "yes" if low >= STRONG else "roughly" if low > 0 else "unknown"


def _agrees(verb: VerbAudit) -> bool:
    return abs(verb.offset or 0) + 2 * (verb.standard_error or 0) <= AGREES_WITHIN
