"""`fit`: find, for each verb, the parameters with which the bot plays most as people did."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from calibrate.audit.analysis import Analysis, analyse
from calibrate.audit.bot import played_series
from calibrate.audit.comparison import Comparison, Source, compare_with_game
from calibrate.audit.evidence import Evidence, Floats
from calibrate.audit.fitting import choice, present
from calibrate.audit.fitting.bench import Bench, Setting
from calibrate.audit.fitting.choice import Choice, choose
from calibrate.audit.fitting.gaps import unexplained
from calibrate.audit.fitting.response import MOST_PROBED_DEALS, Response, probe
from calibrate.audit.fitting.result import Fitting, HeldOut, ParameterFit, VerbFit
from calibrate.audit.fitting.scoring import FOLDS, Misses, folds_of, held_out, misses_of
from calibrate.audit.run import project_drops
from calibrate.measure.runner import Runner, Workers
from calibrate.project.config import AuditSettings
from calibrate.project.folder import Project
from calibrate.project.level_set import LevelSet, chosen_levels
from calibrate.telemetry import ReadOptions

log = logging.getLogger(__name__)

# A probe is one of many that are averaged, so it gets fewer trials than a prediction.
PROBES_A_PREDICTION = 4
# The fold that holds no level out, and so gives the values to use.
WHOLE = FOLDS


def fit(
    project: Project,
    files: Sequence[Path | str] = (),
    *,
    table: Path | str | None = None,
    levels: LevelSet | str | None = None,
    reading: ReadOptions | None = None,
    settings: AuditSettings | None = None,
    workers: Workers | None = None,
) -> Fitting:
    """Fit the human model to the players in `files`, or else in the project's telemetry/."""
    settings, chosen = settings or project.config.audit, chosen_levels(levels)
    with Runner(project, workers) as runner:
        game = runner.description
        if "parameters" not in game.capabilities:
            return Fitting(skipped="the game does not list the `parameters` capability")
        if not game.parameters:
            return Fitting(skipped="the game's `describe` lists no `parameters`")
        paths = [*map(Path, files)] or project_drops(project)
        reading = reading or ReadOptions.of(project)
        source = Source(paths, reading, Path(table) if table else None, chosen)
        compared = compare_with_game(project, runner, source, settings)
        if doubt := compared.rows.doubt:
            result = Fitting(skipped=doubt.removesuffix("."))
        else:
            result = _fit(compared, runner, settings.trials)
        result.rows, result.simulated = compared.rows, compared.rows.simulated
        result.warnings, result.failures = compared.warnings, compared.failures
        result.trials_played = runner.played
    return result


def _fit(compared: Comparison, runner: Runner, trials: int) -> Fitting:
    analysis = analyse(compared.drop)
    verbs, skipped = _by_verb(analysis)
    if not verbs:
        return Fitting(skipped=f"no verb has {FOLDS} levels to fit to", skipped_verbs=skipped)
    series = played_series(compared.drop, compared.level_plans, runner.description)
    bench, probe_trials = Bench(runner, compared.level_plans, series), trials // PROBES_A_PREDICTION
    most_trials = runner.played + _most_trials(bench, [*verbs.values()], trials, probe_trials)
    log.info("Fitting takes at most %s trials.", f"{most_trials:,}")

    # Trials with a verb's final values cover its walls too, which a parameter may yet explain.
    everything = analysis.evidence
    rows = {verb: everything.row[everything.verb == one.verb[0]] for verb, one in verbs.items()}
    responses = [probe(bench, verb, evidence, probe_trials) for verb, evidence in verbs.items()]
    lessons = {
        (one.verb, fold): (one, folds_of(one.evidence) != fold)
        for one in responses
        for fold in (*range(FOLDS), WHOLE)
    }
    choices = choose(bench, lessons, probe_trials)
    settings = {
        (verb, fold): Setting(
            rows[verb] if fold == WHOLE else response.evidence.row[~training],
            choices[verb, fold].values,
        )
        for (verb, fold), (response, training) in lessons.items()
    }
    unseen_clears, fitted_clears = np.full((2, len(compared.drop.deals)), np.nan)
    for key, cleared in bench.play("Playing held-out levels", settings, trials).items():
        clears = fitted_clears if key[1] == WHOLE else unseen_clears
        clears[settings[key].rows] = cleared.sum(axis=1)

    misses = {}
    for verb, evidence in verbs.items():
        moved = [bool(choices[verb, fold].values) for fold in range(FOLDS)]
        misses[verb] = misses_of(evidence, unseen_clears[evidence.row] / trials, moved)
    overall = held_out(*misses.values())
    return Fitting(
        held_out=overall,
        verbs=[
            _verb_fit(choices[verb, WHOLE], fitted_clears / trials, misses[verb], overall)
            for verb in verbs
        ],
        skipped_verbs=skipped,
        unexplained=unexplained(compared.drop, fitted_clears),
        most_trials=most_trials,
    )


def _by_verb(analysis: Analysis) -> tuple[dict[str, Evidence], dict[str, str]]:
    """The deals to learn from, which leave out walls, and why any verb has too few."""
    evidence = analysis.evidence.only(~analysis.compared["wall"].to_numpy())
    verbs, skipped = {}, {}
    for code, verb in enumerate(analysis.drop.verbs):
        own = evidence.only(evidence.verb == code)
        if own.level_count >= FOLDS:
            verbs[verb] = own
        else:
            skipped[verb] = f"a fit needs {FOLDS} usable levels, and it has {own.level_count}"
    return verbs, skipped


def _most_trials(bench: Bench, verbs: list[Evidence], trials: int, probe_trials: int) -> int:
    game, probes = bench.runner.description, 0
    for evidence in verbs:
        given = game.profile_parameters.get(bench.series[int(evidence.row[0])].profile, {})
        unknown = sum(knob.name not in given for knob in game.parameters)
        # A deal is among the training levels of all folds but its own, and of the whole.
        settings = 2 * len(game.parameters) + FOLDS * choice.ROUNDS
        probes += settings * min(len(evidence), MOST_PROBED_DEALS)
        probes += unknown * present.ROUNDS * present.POINTS * present.MOST_DEALS
    return probes * probe_trials + 2 * len(bench.series) * trials


def _verb_fit(chosen: Choice, fitted_rate: Floats, misses: Misses, overall: HeldOut) -> VerbFit:
    response, own = chosen.response, held_out(misses)
    evidence, values = response.evidence, chosen.values
    return VerbFit(
        verb=response.verb,
        profile=response.profile,
        rate=np.average(evidence.rate, weights=evidence.attempts),
        bot_rate=np.average(evidence.bot_rate, weights=evidence.attempts),
        fitted_rate=np.average(fitted_rate[evidence.row], weights=evidence.attempts),
        held_out=own,
        parameters=_parameters(response, chosen),
        values=values,
        # One test of all verbs together guards the claim. A test for each would find luck.
        recommended=bool(values) and overall.over_bot.verdict == "better" and own.fitted < own.bot,
    )


def _parameters(response: Response, chosen: Choice) -> list[ParameterFit]:
    columns = zip(response.dials, response.slopes.mean(axis=0), chosen.told_apart, strict=True)
    return [
        ParameterFit(
            name=dial.knob.name,
            present=dial.present,
            fitted=chosen.values.get(dial.knob.name, dial.present),
            estimated=dial.estimated,
            effect=effect,
            told_apart=bool(told_apart),
        )
        for dial, effect, told_apart in columns
    ]
