"""Players' medians against the bot's, for each level type, metric and kind of run."""

from collections.abc import Collection, Iterator, Mapping

import numpy as np
import pandas as pd

from calibrate.audit.correlation import correlate
from calibrate.audit.median_gap import MedianGap, Sample, median_gap, weighted_quantiles
from calibrate.audit.pairing import Pairing
from calibrate.audit.result import MetricAudit
from calibrate.audit.totals import DealTotals
from calibrate.games.metrics import Metric
from calibrate.phrases import RUNS
from calibrate.project.bands import Bands
from calibrate.project.target_corrections import TargetCorrection, moved

# A move of under 2% is not worth re-tuning a level for.
LEAST_MOVE = 0.02
# A metric with no target changes nothing, so of a huge file it gets an evenly spaced sample.
MOST_ATTEMPTS_WITH_NO_TARGET = 100_000
RUNS_IN_ORDER = ("clears", "losses", "all")

Targets = Mapping[str, Collection[Metric]]


def targets_by_verb(totals: DealTotals, bands: Bands) -> dict[str, set[Metric]]:
    """What the played levels of each type aim at."""
    found: dict[str, set[Metric]] = {}
    deals = totals.deals[~totals.excluded]
    for level, verb in set(zip(deals["level"], deals["verb"], strict=True)):
        if isinstance(level, int) and (own := bands.targets_at(level)):
            found.setdefault(verb, set()).update(Metric(*one) for one in own)
    return found


def compare_metrics(paired: Pairing, totals: DealTotals, targets: Targets) -> list[MetricAudit]:
    """`totals` are the pairing's, with the deals that the analysis set apart."""
    found, deals = [], totals.deals
    is_estimated = bool(paired.plan and paired.plan.game.seconds_are_estimates)
    for metric, medians in paired.bot_medians.items():
        players = paired.values
        if not players or metric.name not in players.values:
            continue
        bot = pd.Series(medians, deals.index, float).mask(totals.excluded).to_numpy()
        has_both = players.having(metric) & ~np.isnan(bot)[players.deal]
        for verb in totals.verbs:
            own = np.flatnonzero(has_both & (deals["verb"] == verb).to_numpy()[players.deal])
            if not (is_target := metric in targets.get(verb, ())):
                own = own[:: len(own) // MOST_ATTEMPTS_WITH_NO_TARGET + 1]
            deal, value = players.deal[own], players.values[metric.name][own]
            sample = Sample(value, bot[deal], deals["code"].to_numpy()[deal], players.player[own])
            if gap := median_gap(sample, may_be_a_share=metric.name != "seconds"):
                audit = _audit(verb, metric, gap, is_target=is_target)
                audit.bot_is_estimate = is_estimated and metric.name == "seconds"
                found.append(audit)
    return sorted(found, key=lambda one: (one.verb, one.metric, RUNS_IN_ORDER.index(one.of)))


def corrections_for_targets(
    metrics: list[MetricAudit],
) -> dict[str, dict[str, TargetCorrection]] | None:
    found: dict[str, dict[str, TargetCorrection]] = {}
    for one in metrics:
        if one.correction is not None:
            found.setdefault(one.verb, {})[str(Metric(one.metric, one.of))] = TargetCorrection(
                scale=one.scale, gap=one.correction, whole=one.is_whole or None
            )
    return found or None


def about_metrics(paired: Pairing, metrics: list[MetricAudit], targets: Targets) -> Iterator[str]:
    """Why a target, or a column, was not compared."""
    given = paired.values.values if paired.values else {}
    compared = {(one.verb, Metric(one.metric, one.of)) for one in metrics}
    left = [(verb, one) for verb in targets for one in targets[verb] if (verb, one) not in compared]
    for metric in sorted({metric for _, metric in left}, key=str) if paired.bot else ():
        opening = f"The target for `{metric.name}` of {RUNS[metric.of]} is not checked"
        if len(given.get(metric.name, ())):
            verbs = sorted(f"`{verb}`" for verb, one in left if one == metric)
            where = f" for {', '.join(verbs)}" * (len(targets) > 1)
            yield (
                f"{opening}{where}: players or the bot have too few such runs, or a median at "
                "the very end of its scale, such as a `progress` of 1."
            )
        else:
            yield (
                f"{opening} against players. That needs one row for each attempt, with a column "
                f"`metrics.{metric.name}`, from both the players and the bot."
            )
    if any(one.correction is not None and one.players is None for one in metrics):
        yield (
            "The attempts name no `player`, so the intervals for medians take each to be another "
            "person's. If a few people made them all, the intervals are too narrow."
        )


def _audit(verb: str, metric: Metric, gap: MedianGap, *, is_target: bool) -> MetricAudit:
    sample = gap.sample
    levels = pd.DataFrame({"value": sample.value, "bot": sample.bot}).groupby(sample.level).median()
    order = correlate(levels["bot"].to_numpy(), levels["value"].to_numpy())
    (typical,) = weighted_quantiles(sample.bot, sample.weight, [0.5])
    least = LEAST_MOVE * (abs(typical) if gap.scale == "difference" else 1)
    return MetricAudit(
        verb=verb,
        metric=metric.name,
        of=metric.of,
        is_target=is_target,
        is_whole=not np.any(sample.value % 1) and not np.any(sample.bot % 0.5),
        levels=len(levels),
        attempts=len(sample.value),
        players=len(np.unique(sample.player[sample.player >= 0])) or None,
        median=moved(typical, gap.readable(gap.shift), gap.scale),
        bot_median=typical,
        scale=gap.scale,
        gap=gap.readable(gap.shift),
        interval=gap.interval and (gap.readable(gap.interval[0]), gap.readable(gap.interval[1])),
        correction=gap.readable(gap.shrunk) if is_target and abs(gap.shrunk) > least else None,
        spearman=order.spearman,
        spearman_interval=order.spearman_interval,
    )
