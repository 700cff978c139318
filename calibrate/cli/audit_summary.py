"""An audit in words, for a designer: the verdict first, then what to act on, then the figures."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from scipy.special import expit

from calibrate.audit.pairing import name_any_levels
from calibrate.audit.result import (
    Audit,
    Interval,
    LevelAudit,
    PlayedDeal,
    Slice,
    TagAudit,
    VerbAudit,
)
from calibrate.cli.audit_metrics import metric_paragraphs
from calibrate.cli.output import columns, printable, prose
from calibrate.cli.telemetry_summary import reading_paragraphs
from calibrate.phrases import count, figure, span
from calibrate.telemetry.names import UNNAMED_VERB

MOST_ROWS = 20
MOST_TAGS = 5
# In log-odds: about five points. A smaller residual only trims an edge of the band.
LEAST_RESIDUAL_NAMED = 0.2
PREDICTORS = {
    "constant": "one rate for every level",
    "bot": "the bot as it is",
    "verb_offset": "the bot, corrected by level type",
    "model": "the bot, corrected by level type, gain and tag",
    "model_with_progress": "the same, with the bot's progress",
}


def paragraphs(audit: Audit, in_full: bool) -> Iterator[str]:
    yield prose(("On simulated players: " if audit.simulated else "") + audit.trust)
    yield prose(_scope(audit))
    yield from _problems(audit)
    has_bot = any(verb.offset is not None for verb in audit.verbs)
    rates = {rate for one in audit.verbs for rate in (one.bot_rate, one.clears / one.attempts)}
    if audit.metrics and rates in ({0}, {1}):
        ending = "clears" if rates == {1} else "loses"
        yield f"Every attempt {ending}, for players and bot, so clear rates say nothing here."
    elif has_bot:
        yield from _agreement(audit)
        yield from _verbs(audit.verbs)
        yield from _slices(audit, in_full)
    yield from metric_paragraphs(audit.metrics, in_full)
    if audit.levels and (in_full or not has_bot):
        header = "level", "type", "attempts", "clears", "rate", "95% interval", "cohort", "bot", ""
        yield _table(header, map(_level_row, audit.levels))
    elif not has_bot:
        yield from _verbs(audit.verbs)
    yield from _deals_that_differ(audit)
    yield from reading_paragraphs(audit.rows)
    said = {*audit.rows.warnings, *map(str, audit.rows.unknown)}
    yield from (prose(f"Note: {warning}") for warning in audit.warnings if warning not in said)
    yield from _corrections(audit)


def _scope(audit: Audit) -> str:
    counted = audit.levels or audit.verbs
    attempts, clears = (sum(getattr(one, n) for one in counted) for n in ("attempts", "clears"))
    by = f" by {count(audit.players, 'player')}" if audit.players else ""
    on = count(len(counted), "level" if audit.levels else "level type")
    against = f", against the bot of {audit.bot}" if audit.bot else ""
    excluded = [one.level for one in audit.levels if one.set_apart == "excluded"]
    aside = f" Excluded: {name_any_levels(excluded)}." if excluded else ""
    return f"{count(attempts, 'attempt')} and {count(clears, 'clear')}{by} on {on}{against}.{aside}"


def _problems(audit: Audit) -> Iterator[str]:
    if audit.unplayable:
        yield _deal_table(
            "Nobody made any progress here. It is likely a bug in the game, so this is left out:",
            audit.unplayable,
        )
    if audit.walls:
        yield _deal_table("Players get stuck here, too often for chance. Play these:", audit.walls)
    yield from map(_blind_spot, audit.blind_spots)
    if audit.prediction.gain is not None and not (audit.walls or audit.blind_spots):
        tags = "Nor does any tag." if audit.tags else "There were no tags to check."
        yield f"No level stands out as one where players get stuck. {tags}"


def _blind_spot(tag: TagAudit) -> str:
    few = f" It comes from {name_any_levels(tag.driven_by)} alone." if tag.driven_by else ""
    return prose(
        f"Players find levels tagged `{tag.tag}` much {'easier' if tag.effect > 0 else 'harder'} "
        f"than the bot does. On those {count(tag.levels, 'level')} they clear {tag.rate:.0%} and "
        f"the bot {tag.bot_rate:.0%}. The tag alone would {_shift(tag.effect)}.{few}"
    )


def _agreement(audit: Audit) -> Iterator[str]:
    correlation, prediction = audit.correlation, audit.prediction
    rate = correlation.clear_rate
    pairs = {
        "clear rate": rate,
        "seconds an attempt": correlation.seconds,
        "the bot's progress, with clear rate": correlation.bot_progress,
        "its best runs, with clear rate": correlation.bot_best_runs,
    }
    rows = [
        (name, _figure(one.r, one.interval), _figure(one.spearman, one.spearman_interval))
        for name, one in pairs.items()
        if one.r is not None
    ]
    if rate.corrected is not None:
        name = "  without sampling noise"
        rows.insert(1, (name, _figure(rate.corrected, rate.corrected_interval), ""))
    if rows:
        yield "Correlation of players with the bot, level by level (1 is perfect):\n" + columns(
            ("", "of values (95%)", "of ranks (95%)"), rows
        )
    if ratio := correlation.seconds.ratio:
        yield f"On a typical level, a player's attempt takes {figure(ratio)} times the bot's."
    if more := rate.more_attempts_to_settle:
        yield f"About {count(more, 'more attempt')} would settle the correlation on these levels."
    elif more is None and rate.corrected is not None:
        yield prose(
            "More telemetry alone would not settle the correlation: the bot's own noise moves it "
            "too much. Give the bot more trials, or audit more levels, and more varied ones."
        )
    if errors := prediction.held_out_mae.model_dump(exclude_none=True):
        rows_ = ((PREDICTORS[name], f"{100 * error:.1f} points") for name, error in errors.items())
        yield "Predicting players' clear rate on levels left out of the fit:\n" + columns(
            ("from", "mean error"), rows_
        )
        yield prose(
            f"Gain: {_figure(prediction.gain, prediction.gain_interval)}. At 1, players' clear "
            "rate changes from level to level as much as the bot's; at 0, it ignores the bot's."
        )


def _verbs(verbs: Sequence[VerbAudit]) -> Iterator[str]:
    def row(one: VerbAudit) -> tuple[object, ...]:
        counts = (
            one.verb,
            one.levels or "",
            f"{one.attempts:,}",
            f"{one.clears / one.attempts:.0%}",
            _share(one.cohort_rate),
        )
        if one.correction is None:
            return *counts, "", "", "", "not compared"
        compared = *counts, _share(one.bot_rate), f"{one.z:+.1f}"
        if not one.correction:
            return *compared, "none", "within chance" if one.margin else "too few attempts"
        side = "easier" if one.correction > 0 else "harder"
        return *compared, f"{one.correction:+.2f}", f"{side} for players"

    header = "type", "levels", "attempts", "players", "cohort", "bot", "z", "correction", ""
    is_moved = any(one.correction for one in verbs)
    unit = " A correction is in log-odds: +0.4 turns a 50% clear rate into 60%." * is_moved
    gates = [one.margin / one.standard_error for one in verbs if one.margin and one.standard_error]
    is_usual = round(max(gates, default=2), 1) == 2
    z = (
        " A z beyond 2 or -2 is more than chance."
        if is_usual
        else " With so few players, a z must be well beyond 2 or -2 to be more than chance."
    )
    z *= bool(gates)
    yield prose(f"Clear rates by level type.{z}{unit}") + "\n" + _table(header, map(row, verbs))


def _group_name(group: Slice) -> str:
    if group.kind == "verdict":
        return f"{group.name.replace('_', ' ')} for the bot"
    return f"{'type' if group.kind == 'verb' else group.kind} {group.name}"


def _slices(audit: Audit, in_full: bool) -> Iterator[str]:
    tags = [one for one in audit.slices if one.kind == "tag"]
    tags.sort(key=lambda one: -one.attempts * (one.rate - one.bot_rate) ** 2)
    shown = [one for one in tags[MOST_TAGS:] if in_full or one.driven_by]
    hidden = len(tags[MOST_TAGS:]) - len(shown)
    verbs = [one for one in audit.slices if one.kind == "verb" and one.driven_by]
    others = [one for one in audit.slices if one.kind not in ("verb", "tag")]
    rows = [
        (
            _group_name(one),
            one.levels,
            f"{one.attempts:,}",
            _share(one.rate),
            _share(one.bot_rate),
            f"the gap comes from {name_any_levels(one.driven_by)}" if one.driven_by else "",
        )
        for one in (*verbs, *tags[:MOST_TAGS], *shown, *others)
    ]
    if rows:
        who = "cohort" if any(one.cohort_rate for one in audit.levels) else "players"
        table = columns(("group", "levels", "attempts", who, "bot", ""), rows)
        rest = f"\n  --all lists {count(hidden, 'more tag')}." if hidden else ""
        yield f"Clear rates by group of levels:\n{table}{rest}"


def _deals_that_differ(audit: Audit) -> Iterator[str]:
    widths: Counter[float | None] = Counter()
    for deal in audit.other_widths:
        widths[deal.width] += deal.attempts
    if widths:
        most = ", ".join(f"{n:,} at {width:g}" for width, n in widths.most_common(MOST_ROWS))
        yield prose(
            f"{count(widths.total(), 'attempt')} came from levels built at a width other than the "
            f"design width ({most}). Those players played a different game from the one tuned."
        )
    if old := audit.no_longer_shipped:
        yield prose(
            f"{count(sum(deal.attempts for deal in old), 'attempt')} came from versions of "
            f"{name_any_levels(deal.level for deal in old)} that no longer ship. They still "
            "count: the bot played the same versions."
        )


def _corrections(audit: Audit) -> Iterator[str]:
    for limit, sign, side in (("floor", 1, "easier"), ("ceiling", -1, "harder")):
        held = [one for one in audit.levels if sign * (one.residual or 0) >= LEAST_RESIDUAL_NAMED]
        if held:
            most = max(abs(one.residual or 0) for one in held)
            yield prose(
                f"The correction for {name_any_levels(one.level for one in held)} is cut short by "
                f"`{limit}` under [audit] in calibrate.toml, so players may find them {side} than "
                f"your band. At most, what is missing would {_shift(sign * most)}."
            )
    moved = count(
        sum(one.target != one.band or bool(one.targets) for one in audit.levels), "played level"
    )
    has_targets = any(one.target for one in audit.levels)
    # Any other reason to withhold is in the first sentence.
    too_little = audit.withheld if audit.withheld not in (audit.rows.doubt, *audit.warnings) else ""
    if audit.written:
        effect = f" It moves the bot's target on {moved}." * has_targets
        advice = (
            "It comes from simulated players, so `calibrate tune` will now fit your levels to "
            "them, and not to real people. Delete it before you tune a table that will ship."
            if audit.simulated
            else "Run `calibrate tune` to apply it."
        )
        yield prose(f"Wrote {audit.written}.{effect} {advice} {too_little or ''}")
    elif not has_targets or (audit.withheld and not too_little):
        return
    elif audit.simulated:
        yield prose(
            "Nothing was written. These players are simulated: corrections from them would move "
            "your levels to suit people who do not exist. Audit real players before you correct "
            f"anything. {too_little or ''}"
        )
    elif too_little:
        rest = " --write would save only the bans and the medians above." * bool(
            audit.walls or any(one.correction is not None for one in audit.metrics)
        )
        yield prose(f"Nothing was written. {too_little}{rest}")
    else:
        yield f"Nothing was written. With --write, the bot's target would be corrected on {moved}."


def _deal_table(title: str, deals: Sequence[PlayedDeal]) -> str:
    rows = [
        (
            one.level,
            _verb(one.verb),
            "" if one.salt is None else one.salt,
            f"{one.clears:,} of {one.attempts:,}",
            _share(one.clears / one.attempts),
            _share(one.cohort_rate),
            _share(one.bot_rate),
        )
        for one in deals[:MOST_ROWS]
    ]
    rest = [one.level for one in deals[MOST_ROWS:]]
    table = _table(("level", "type", "layout seed", "clears", "players", "cohort", "bot"), rows)
    return f"{title}\n{table}" + (f"\n  and {printable(name_any_levels(rest))}" if rest else "")


def _level_row(one: LevelAudit) -> tuple[object, ...]:
    counts = one.level, _verb(one.verb), f"{one.attempts:,}", f"{one.clears:,}"
    rates = _share(one.rate), span(one.interval), _share(one.cohort_rate), _share(one.bot_rate)
    return *counts, *rates, one.set_apart or ""


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Without the columns that have nothing in them."""
    filled = (one for one in zip(header, *rows, strict=True) if any(c != "" for c in one[1:]))
    kept_header, *kept_rows = zip(*filled, strict=True)
    return columns(kept_header, kept_rows)


def _verb(name: str) -> str:
    return "" if name == UNNAMED_VERB else name


def _figure(value: float | None, interval: Interval | None) -> str:
    return f"{value:.2f}" + (f" ({interval[0]:.2f} to {interval[1]:.2f})" if interval else "")


def _shift(log_odds: float) -> str:
    return f"turn a 50% clear rate into {expit(log_odds):.0%}"


def _share(rate: float | None) -> str:
    return "" if rate is None else f"{rate:.0%}"
