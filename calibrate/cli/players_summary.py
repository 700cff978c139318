"""What `players` found, in words: first what costs the most, and last what the data cannot tell."""

from collections.abc import Callable, Iterator, Sequence

from scipy.special import expit

from calibrate.audit.pairing import name_any_levels
from calibrate.cli.output import columns, prose
from calibrate.cli.telemetry_summary import reading_paragraphs
from calibrate.phrases import count, duration, figure, share
from calibrate.players.result import Change, LevelLoss, LevelPlayers, Players, SkillSpread

MOST_LEVELS_LISTED = 40
MOST_HARDEST = 5


def paragraphs(result: Players, in_full: bool) -> Iterator[str]:
    if result.rows.doubt:
        yield prose(f"These figures may be wrong: {result.rows.doubt}")
    yield prose(_who(result))
    if result.change:
        yield from _change(result.change, in_full)
    else:
        yield from _costliest(result) if result.costliest else _hardest(result.levels)
        if result.skill:
            yield prose(_skill(result.skill))
        yield from _levels(result.levels, in_full)
    yield from reading_paragraphs(
        result.rows.model_copy(update={"warnings": result.warnings, "unknown": []})
    )


def _who(result: Players) -> str:
    attempts = sum(level.attempts for level in result.levels)
    people = f" by {count(result.players, 'player')}" if result.players else ""
    words = f"{count(attempts, 'attempt')}{people} on {count(len(result.levels), 'level')}"
    words += " (simulated)." if result.simulated else "."
    if result.quit_after_days and result.still_playing is not None:
        words += (
            f" {result.still_playing:,} played in the last {duration(result.quit_after_days)} of "
            "the data, and may still be playing. Only the others count as gone."
        )
    return words


def _costliest(result: Players) -> Iterator[str]:
    by_level = {level.level: level for level in result.levels}
    yield "The levels that cost the most players:"
    yield columns(
        ("level", "share of all who begin", "why"),
        (
            (
                one.level,
                share(one.lost, by_level[one.level].lost_interval, 1),
                _why(one, by_level[one.level]),
            )
            for one in result.costliest
        ),
    )
    if result.leaks:
        yield prose(
            f"Leaks, which lose more players than their difficulty explains: "
            f"{name_any_levels(one.level for one in result.leaks)}. Making them easier is unlikely "
            "to help. Look at what else happens there: a dull stretch, an advert, a crash or a "
            "paywall."
        )
    else:
        yield "No level is seen to lose more players than its difficulty explains."


def _why(loss: LevelLoss, level: LevelPlayers) -> str:
    if loss.cause == "leak":
        return (
            f"a leak: {loss.players:,} left ({loss.after_a_clear:,} after clearing it), where its "
            f"difficulty explains {loss.expected_players:,.0f}"
        )
    if loss.cause == "hard":
        return f"hard: players leave after failing it, and {share(level.rate)} of attempts clear"
    return "it loses about as many as a usual level would here"


def _hardest(levels: Sequence[LevelPlayers]) -> Iterator[str]:
    """By the top of the interval, so that a level with three attempts does not lead."""
    known = [(one.rate_interval[1], at) for at, one in enumerate(levels) if one.rate_interval]
    if len(levels) > MOST_HARDEST:
        yield "The hardest levels:"
        yield _table([levels[at] for _, at in sorted(known)[:MOST_HARDEST]])


def _skill(skill: SkillSpread) -> str:
    words = (
        f"Skill: on a level that the middle player clears half the time, one in ten clears under "
        f"{share(skill.weak)} and one in ten over {share(skill.strong)}."
    )
    if skill.retry is not None and skill.retry_interval:
        low, high = expit(skill.retry_interval)
        again = share(expit(skill.retry), (low, high))
        words += f" After one failure there, the middle player's chance is {again}."
    return words


def _levels(levels: Sequence[LevelPlayers], in_full: bool) -> Iterator[str]:
    shown = levels if in_full else levels[:MOST_LEVELS_LISTED]
    yield _table(shown)
    if medians := list(dict.fromkeys(name for one in shown for name in one.medians)):
        yield "Medians:"
        yield columns(
            ("level", *medians),
            (
                (one.level, *(_median(one, name) for name in medians))
                for one in shown
                if one.medians
            ),
        )
    key = "In brackets are 95% intervals."
    if any(one.cohort_rate is not None for one in shown):
        key += (
            " The raw rate counts every attempt of those who got there. The cohort's is the share "
            "of first attempts that would clear if everyone who began the game played the level."
        )
    if len(shown) < len(levels):
        key += f" --all lists the other {count(len(levels) - len(shown), 'level')}."
    yield prose(key)


def _table(levels: Sequence[LevelPlayers]) -> str:
    cells: dict[str, Callable[[LevelPlayers], str]] = {
        "level": lambda one: str(one.level),
        "players": lambda one: f"{one.players:,}" if one.players else "",
        "attempts": lambda one: "" if one.players else f"{one.attempts:,}",
        "raw rate": lambda one: share(one.rate, one.rate_interval),
        "cohort's rate": lambda one: share(one.cohort_rate, one.cohort_rate_interval),
        "tries to clear": _tries,
        "never clear": lambda one: share(one.never_clear, one.never_clear_interval),
        "reach it": lambda one: share(one.reach, one.reach_interval),
    }
    filled = {name: cell for name, cell in cells.items() if any(map(cell, levels))}
    return columns(list(filled), ([cell(one) for cell in filled.values()] for one in levels))


def _tries(level: LevelPlayers) -> str:
    if level.attempts_to_clear is None:
        return ""
    ends = level.attempts_to_clear_interval
    return f"{level.attempts_to_clear:.1f}" + (f" ({ends[0]:.1f}–{ends[1]:.1f})" if ends else "")


def _median(level: LevelPlayers, name: str) -> str:
    if (found := level.medians.get(name)) is None:
        return ""
    ends = f" ({'–'.join(map(figure, found.interval))})" if found.interval else ""
    return figure(found.median) + ends


def _change(change: Change, in_full: bool) -> Iterator[str]:
    yield prose(change.verdict)
    is_short = in_full or len(change.levels) <= MOST_LEVELS_LISTED
    shown = [one for one in change.levels if is_short or one.rate_changed or one.leave_changed]
    if shown:
        yield columns(
            ("level", "players", "cohort's rate", "change, in points", "leave here"),
            (
                (
                    one.level,
                    "{:,} and {:,}".format(*one.players),
                    " to ".join(map(share, one.cohort_rate)),
                    "{:+.0f} ({:+.0f} to {:+.0f})".format(
                        *(100 * x for x in (one.change, *one.change_interval))
                    )
                    + " *" * one.rate_changed,
                    " to ".join(share(x, None, 1) for x in one.leave or ())
                    + " *" * one.leave_changed,
                )
                for one in shown
            ),
        )
    yield prose(
        f"Each pair is `{change.sides[0]}` ({count(change.players[0], 'player')}), then "
        f"`{change.sides[1]}` ({count(change.players[1], 'player')}). The cohort's rate is for the "
        "first attempts of everyone who began the game. In brackets are 95% intervals. A * marks "
        f"more than chance, allowing for the {count(len(change.levels), 'level')} tested."
        + " --all lists them all."
        * (not is_short)
    )
