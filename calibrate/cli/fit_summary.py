"""A fit in words: whether it helps, what it leaves unexplained, and the values to paste."""

import json
import re
from collections.abc import Iterator

from calibrate.cli.output import columns, prose
from calibrate.cli.telemetry_summary import reading_paragraphs
from calibrate.fit.result import Discrepancy, ErrorReduction, Fitting, HeldOut, VerbFit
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
        yield from _values(fitting)
    for verb, reason in fitting.skipped_verbs.items():
        yield prose(f"`{verb}` was not fitted: {reason}.")
    if fitting.rows:
        yield from reading_paragraphs(fitting.rows)
        yield from (prose(f"Note: {warning}") for warning in fitting.warnings)
        yield f"Played {count(fitting.trials_played, 'trial')}. Nothing was changed."


def _verdict(fitting: Fitting, held_out: HeldOut) -> str:
    if not any(verb.values for verb in fitting.verbs):
        return "These attempts give no reason to change the bot. Keep the current profile."
    over_bot, over_offset = held_out.over_bot, held_out.over_verb_offset
    advice = "" if any(one.recommended for one in fitting.verbs) else " Keep the current profile."
    return (
        f"The fitted bot predicts players {COMPARED[over_bot.verdict]} the current bot, and "
        f"{COMPARED[over_offset.verdict]} a simple correction for each level type. On levels left "
        f"out of the fit, it saves {_saving(over_bot)} percentage points of error against the "
        f"first, and {_saving(over_offset)} against the second.{advice}"
    )


def _verbs(fitting: Fitting, overall: HeldOut) -> Iterator[str]:
    yield "Clear rates | error on levels left out, what the fit saves (95% interval), in points:"
    header = "type", "levels", "players", "bot", "fitted", "|", "bot", "simple", "fitted", "saves"
    rows = [_row(one.verb, _shares(one), one.held_out) for one in fitting.verbs]
    yield columns(header, [*rows, _row("all", [""] * 3, overall)])


def _shares(one: VerbFit | Discrepancy) -> list[str]:
    return [f"{rate:.0%}" for rate in (one.rate, one.bot_rate, one.fitted_rate)]


def _row(name: str, rates: list[str], held_out: HeldOut) -> tuple[object, ...]:
    errors = (f"{100 * one:.1f}" for one in (held_out.bot, held_out.verb_offset, held_out.fitted))
    unmoved = held_out.over_bot.interval == (0, 0)
    gain = "unchanged" if unmoved else _saving(held_out.over_bot)
    return name, held_out.levels, *rates, "|", *errors, gain


def _gaps(fitting: Fitting) -> Iterator[str]:
    gaps = fitting.unexplained
    if not gaps:
        yield "On no level type, tag or level do players differ from the fitted bot beyond chance."
        return
    yield prose(
        "Players still differ from the fitted bot here. Look at the game, or at what the bot can "
        "see."
        + " Until then, `calibrate audit --write` corrects the bot's targets for these."
        * (not fitting.simulated)
    )
    rows = ((gap.kind.replace("verb", "type"), gap.name, *_shares(gap)) for gap in gaps[:MOST_GAPS])
    yield columns(("", "", "players", "bot", "fitted"), rows)
    if len(gaps) > MOST_GAPS:
        yield f"`--json` lists {len(gaps) - MOST_GAPS:,} more."


def _values(fitting: Fitting) -> Iterator[str]:
    if not (verbs := [verb for verb in fitting.verbs if verb.recommended]):
        return
    mixes = "one of many mixes that predict equally well, not measurements of your players"
    if fitting.built_in_bot:
        blurred = {
            f"`{p.name}`"
            for v in verbs
            for p in v.parameters
            if p.name in v.values and not p.told_apart
        }
        caution = f" The values of {', '.join(sorted(blurred))} are {mixes}." if blurred else ""
        yield prose(f"To use the fit, add this to what your game's `describe` returns.{caution}")
        profiles = {_profile_name(v): {p.name: p.fitted for p in v.parameters} for v in verbs}
        yield f'"profile_parameters": {json.dumps(profiles, indent=4)},'
    else:
        yield prose(
            "To use the fit, add these profiles to the game (in curves/profiles.toml, if it is "
            "built with `calibrate.kit`). The data cannot tell the parameters marked * apart: "
            f"their values are {mixes}."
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


def _saving(gain: ErrorReduction) -> str:
    low, high = gain.interval
    return f"{100 * gain.gain:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"
