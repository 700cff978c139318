"""A fit in words: whether it helps, what it leaves unexplained, and the values to paste."""

import json
import re
from collections.abc import Iterator

from calibrate.audit.fitting.result import Fitting, Gain, HeldOut, VerbFit
from calibrate.cli.output import columns, prose
from calibrate.cli.telemetry_summary import reading_paragraphs
from calibrate.phrases import count

MOST_GAPS = 20
COMPARED = {"better": "better than", "worse": "worse than", "undecided": "not clearly better than"}


def paragraphs(fitting: Fitting) -> Iterator[str]:
    if fitting.held_out is None:
        yield prose(f"The fit was skipped: {fitting.skipped}.")
    else:
        label = "On simulated players: " if fitting.simulated else ""
        yield prose(label + _verdict(fitting, fitting.held_out))
        yield from _verbs(fitting, fitting.held_out)
        yield from _gaps(fitting)
        yield from _values([verb for verb in fitting.verbs if verb.recommended])
    for verb, reason in fitting.skipped_verbs.items():
        yield prose(f"`{verb}` was not fitted: {reason}.")
    if fitting.rows:
        yield from reading_paragraphs(fitting.rows)
        yield from (prose(f"Note: {warning}") for warning in fitting.warnings)
        yield f"Played {count(fitting.trials_played, 'trial')}. Nothing was changed."


def _verdict(fitting: Fitting, held_out: HeldOut) -> str:
    if not any(verb.values for verb in fitting.verbs):
        return "No change of parameters is borne out by these attempts. Keep the present profile."
    over_bot, over_offset = held_out.over_bot, held_out.over_verb_offset
    advice = "" if any(one.recommended for one in fitting.verbs) else " Keep the present profile."
    return (
        f"The fitted bot predicts held-out levels {COMPARED[over_bot.verdict]} the present one, "
        f"and {COMPARED[over_offset.verdict]} a plain offset for each verb. It saves "
        f"{_gain(over_bot)} points of error on the first, and {_gain(over_offset)} on the "
        f"second.{advice}"
    )


def _verbs(fitting: Fitting, overall: HeldOut) -> Iterator[str]:
    yield "Clear rates | held-out errors, and what the fit saves (95% interval), in points:"
    header = "verb", "levels", "players", "bot", "fitted", "|", "bot", "offset", "fitted", "saves"
    rows = [
        _row(one.verb, (one.rate, one.bot_rate, one.fitted_rate), one.held_out)
        for one in fitting.verbs
    ]
    yield columns(header, [*rows, _row("all", (), overall)])


def _row(name: str, rates: tuple[float, ...], held_out: HeldOut) -> tuple[object, ...]:
    errors = (f"{100 * one:.1f}" for one in (held_out.bot, held_out.verb_offset, held_out.fitted))
    shown = [f"{rate:.0%}" for rate in rates] or [""] * 3
    unmoved = held_out.over_bot.interval == (0, 0)
    gain = "not moved" if unmoved else _gain(held_out.over_bot)
    return name, held_out.levels, *shown, "|", *errors, gain


def _gaps(fitting: Fitting) -> Iterator[str]:
    gaps = fitting.unexplained
    if not gaps:
        yield "No verb, tag or level is left with a gap that these attempts can tell from chance."
        return
    yield prose(
        "No fitted parameter explains these. Look at the game, or at what the bot perceives; "
        "`calibrate audit --write` corrects for them meanwhile."
    )
    rows = (
        (gap.kind, gap.name, *(f"{rate:.0%}" for rate in (gap.rate, gap.bot_rate, gap.fitted_rate)))
        for gap in gaps[:MOST_GAPS]
    )
    yield columns(("", "", "players", "bot", "fitted"), rows)
    if len(gaps) > MOST_GAPS:
        yield f"`--json` lists {len(gaps) - MOST_GAPS:,} more."


def _values(verbs: list[VerbFit]) -> Iterator[str]:
    if not verbs:
        return
    yield prose(
        "To use the fit, give the game these profiles (for the kit, in curves/profiles.toml). "
        "Parameters marked * move the clear rate alike, or too little to be told apart. Their "
        "values are one mix of many that predict as well, and no measurement of your players."
    )
    yield from ("\n".join(_profile(verb)) for verb in verbs)
    yield "Then name them in calibrate.toml, and audit and tune again:"
    for verb in verbs:
        yield f"[tune.verbs.{_key(verb.verb)}]\nprofile = {json.dumps(_profile_name(verb))}"


def _profile(verb: VerbFit) -> Iterator[str]:
    yield f"[{_key(_profile_name(verb))}]"
    for one in verb.parameters:
        line = f"{_key(one.name)} = {one.fitted}"
        if one.name in verb.values:
            about, mark = "about " * one.estimated, " *" * (not one.told_apart)
            yield f"{line:28} # was {about}{one.present}{mark}"
        else:
            yield f"# {_key(one.name)} as in {_key(verb.profile)}" if one.estimated else line


def _profile_name(verb: VerbFit) -> str:
    return f"{verb.profile}_{verb.verb}"


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else json.dumps(name)


def _gain(gain: Gain) -> str:
    low, high = gain.interval
    return f"{100 * gain.gain:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"
