"""`fit`: find, for each verb, the parameters with which the bot plays most as people did."""

import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from calibrate.audit.abandoned import pair_both_ways
from calibrate.audit.analysis import Analysis, analyse
from calibrate.audit.bot_play import pair_with_game, played_series
from calibrate.audit.conclusions import about_the_cohort
from calibrate.audit.counts import Counts, Floats
from calibrate.audit.source import TelemetrySource
from calibrate.audit.totals import DealTotals
from calibrate.fit.experiment import PLAYS_AN_ESTIMATE, Experiment, Variant
from calibrate.fit.result import Fitting, HeldOut, ParameterFit, VerbFit
from calibrate.fit.search import MOST_PROBED_DEALS, ROUNDS, LineSearch, probe, search, start_search
from calibrate.fit.validation import FOLDS, SquaredErrors, held_out, squared_errors, unexplained
from calibrate.games.interface import RULES
from calibrate.measure.runner import Runner, Workers
from calibrate.plan import ProjectPlan, resolve
from calibrate.project.audit_settings import AuditSettings
from calibrate.project.folder import Project
from calibrate.project.level_set import LevelSet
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
    settings = settings or project.config.audit
    with Runner(project, workers) as runner:
        game = runner.description
        if "parameters" not in game.capabilities:
            return Fitting(skipped="the game does not list the `parameters` capability")
        if not game.parameters:
            return Fitting(skipped="the game's `describe` lists no `parameters`")
        source = TelemetrySource.of(project, files, reading, table, levels)
        plan = resolve(project, game)
        paired = pair_both_ways(partial(pair_with_game, runner, plan, settings=settings), source)
        if doubt := paired.rows.doubt or paired.open_question:
            result = Fitting(skipped=doubt.removesuffix("."))
        else:
            result = _fit(runner, plan, paired.totals, settings.trials)
        result.rows, result.simulated = paired.rows, paired.rows.simulated
        result.warnings = [*paired.warnings, *about_the_cohort(paired.totals)]
        result.failures = paired.failures
        result.trials_played, result.built_in_bot = runner.played, RULES in game.capabilities
    return result


def _fit(runner: Runner, plan: ProjectPlan, totals: DealTotals, trials: int) -> Fitting:
    analysis = analyse(totals)
    verbs, skipped = _by_verb(analysis)
    if not verbs:
        return Fitting(skipped=f"no level type has {FOLDS} played levels", skipped_verbs=skipped)
    experiment = Experiment(runner, plan, played_series(totals, plan))
    probe_trials = trials // PROBES_A_PREDICTION
    most_trials = runner.played + _most_trials(experiment, [*verbs.values()], trials, probe_trials)
    log.info("Fitting takes at most %s trials.", f"{most_trials:,}")

    searches, variants = {}, {}
    for verb, counts in verbs.items():
        sensitivity, folds = probe(experiment, verb, counts, probe_trials), counts.folds(FOLDS)
        for fold in (*range(FOLDS), WHOLE):
            searches[verb, fold] = start_search(sensitivity, folds != fold)
    search(experiment, searches, probe_trials)
    for (verb, fold), one in searches.items():
        held = verbs[verb].row[verbs[verb].folds(FOLDS) == fold]
        # Trials with a verb's final values cover its walls too, which a parameter may yet explain.
        every = analysis.counts.row[analysis.compared["verb"] == verb]
        variants[verb, fold] = Variant(every if fold == WHOLE else held, one.values)
    unseen_clears, fitted_clears = np.full((2, len(totals.deals)), np.nan)
    for key, cleared in experiment.play("Checking the fit", variants, trials).items():
        clears = fitted_clears if key[1] == WHOLE else unseen_clears
        clears[variants[key].rows] = cleared.sum(axis=1)

    errors = {}
    for verb, counts in verbs.items():
        moved = [bool(searches[verb, fold].values) for fold in range(FOLDS)]
        errors[verb] = squared_errors(counts, unseen_clears[counts.row] / trials, moved)
    overall = held_out(*errors.values())
    return Fitting(
        held_out=overall,
        verbs=[
            _verb_fit(searches[verb, WHOLE], fitted_clears / trials, errors[verb], overall)
            for verb in verbs
        ],
        skipped_verbs=skipped,
        unexplained=unexplained(totals, fitted_clears),
        most_trials=most_trials,
    )


def _by_verb(analysis: Analysis) -> tuple[dict[str, Counts], dict[str, str]]:
    """The deals to learn from, which leave out walls, and why any verb has too few."""
    counts = analysis.counts.only(~analysis.compared["wall"].to_numpy())
    verbs, skipped = {}, {}
    for code, verb in enumerate(analysis.totals.verbs):
        own = counts.only(counts.verb == code)
        if own.level_count >= FOLDS:
            verbs[verb] = own
        else:
            skipped[verb] = f"a fit needs {FOLDS} usable levels, and it has {own.level_count}"
    return verbs, skipped


def _most_trials(
    experiment: Experiment, verbs: list[Counts], trials: int, probe_trials: int
) -> int:
    game, probes = experiment.plan.game, 0
    for counts in verbs:
        given = game.profile_parameters.get(experiment.series[int(counts.row[0])].profile, {})
        unknown = sum(knob.name not in given for knob in game.parameters)
        # A deal is among the training levels of all folds but its own, and of the whole.
        variants = 2 * len(game.parameters) + FOLDS * ROUNDS
        probes += variants * min(len(counts), MOST_PROBED_DEALS) + unknown * PLAYS_AN_ESTIMATE
    return probes * probe_trials + 2 * len(experiment.series) * trials


def _verb_fit(
    chosen: LineSearch, fitted_rate: Floats, errors: SquaredErrors, overall: HeldOut
) -> VerbFit:
    sensitivity, own = chosen.sensitivity, held_out(errors)
    counts, values = sensitivity.counts, chosen.values
    return VerbFit(
        verb=sensitivity.verb,
        profile=sensitivity.profile,
        rate=np.average(counts.rate, weights=counts.attempts),
        bot_rate=np.average(counts.bot_rate, weights=counts.attempts),
        fitted_rate=np.average(fitted_rate[counts.row], weights=counts.attempts),
        held_out=own,
        parameters=[
            ParameterFit(
                name=one.knob.name,
                present=one.present,
                fitted=values.get(one.knob.name, one.present),
                estimated=one.estimated,
                effect=sensitivity.slopes[:, column].mean(),
                told_apart=bool(chosen.told_apart[column]),
            )
            for column, one in enumerate(sensitivity.parameters)
        ],
        values=values,
        # One test of all verbs together guards the claim. A test for each would find luck.
        recommended=bool(values) and overall.over_bot.verdict == "better" and own.fitted < own.bot,
    )
