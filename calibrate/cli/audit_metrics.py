"""An audit's medians in words: the table, and then what to do about each target."""

from collections.abc import Iterator, Sequence

from calibrate.audit.conclusions import WEAK
from calibrate.audit.median_gap import FEWEST_CLUSTERS
from calibrate.audit.result import MetricAudit
from calibrate.cli.output import columns, prose
from calibrate.phrases import RUNS, count, figure
from calibrate.telemetry.names import UNNAMED_VERB

MOST_ROWS = 20


def metric_paragraphs(metrics: Sequence[MetricAudit], in_full: bool) -> Iterator[str]:
    targets = [one for one in metrics if one.is_target]
    others = [one for one in metrics if not one.is_target and (in_full or _is_usual(one, metrics))]
    shown = targets + (others if in_full else others[:MOST_ROWS])
    if not shown:
        return
    header = "type", "median", "attempts", "players", "bot", "players to bot (95%)", "ranks (95%)"
    start = all(one.verb == UNNAMED_VERB for one in shown)
    table = columns(header[start:], (_row(one)[start:] for one in shown))
    if hidden := len(metrics) - len(shown):
        table += f"\n  --all lists {count(hidden, 'more median')}."
    opening = (
        "Players' medians against the bot's, on a typical level. Ranks correlate at 1 if both "
        "put the levels in the same order."
    )
    if any(one.scale == "odds" for one in shown):
        opening += " A share is compared by its odds: odds ×2 turns 0.5 into 0.67."
    if any(one.bot_is_estimate for one in shown):
        opening += " The bot's seconds (~) are estimates, and were not timed."
    yield f"{prose(opening)}\n{table}"
    yield from (prose(_advice(one)) for one in targets)


def _is_usual(one: MetricAudit, metrics: Sequence[MetricAudit]) -> bool:
    """A metric with no target gets one row: the first, which is of clears if it can be."""
    same = [other for other in metrics if (other.verb, other.metric) == (one.verb, one.metric)]
    return one is same[0] and not any(other.is_target for other in same)


def _row(one: MetricAudit) -> tuple[str, ...]:
    interval = (
        one.interval and f" ({_number(one, one.interval[0])} to {_number(one, one.interval[1])})"
    )
    order = "" if one.spearman is None else f"{one.spearman:.2f}"
    if one.spearman_interval:
        order += " ({:.2f} to {:.2f})".format(*one.spearman_interval)
    return (
        one.verb,
        f"{one.metric} of {RUNS[one.of]}",
        f"{one.attempts:,}",
        figure(one.median),
        "~" * one.bot_is_estimate + figure(one.bot_median),
        {"ratio": "×", "odds": "odds ×", "difference": ""}[one.scale]
        + _number(one, one.gap)
        + (interval or ""),
        order,
    )


def _number(one: MetricAudit, gap: float) -> str:
    if one.scale == "difference":
        return "+" * (gap > 0) + figure(gap)
    return f"{gap:.2f}" if gap >= 0.1 else figure(gap)


def _advice(one: MetricAudit) -> str:
    where = "" if one.verb == UNNAMED_VERB else f" on `{one.verb}` levels"
    target = f"Target `{one.metric}` of {RUNS[one.of]}{where}"
    if one.interval is None:
        return (
            f"{target}: there is too little to judge by, so it stays. Collect more attempts, by "
            f"at least {FEWEST_CLUSTERS} players on at least {FEWEST_CLUSTERS} levels."
        )
    if one.correction is None:
        advice = f"{target}: players do not differ clearly enough from the bot to move it."
    else:
        is_higher = one.correction > (0 if one.scale == "difference" else 1)
        side, aim = ("higher", "lower") if is_higher else ("lower", "higher")
        advice = (
            f"{target}: players' median is {side} than the bot's. The correction aims the bot "
            f"{aim}, so that players land in your range."
        )
    if one.spearman_interval and one.spearman_interval[1] < WEAK:
        advice += (
            " The bot does not order these levels as players do, so single levels may miss "
            "your range even if the average is right. Improve the bot."
        )
    return advice
