"""Put the figures, the tables and the script into one HTML page that needs nothing else."""

import io
import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import PurePath

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from matplotlib.figure import Figure
from scipy.special import expit

from calibrate import __version__
from calibrate.forecast.run import NOT_AN_EXPERIMENT
from calibrate.games.metrics import SECONDS_OF_CLEARS
from calibrate.phrases import count, figure, span, what_to_multiply, why_out_of_date
from calibrate.project.level_set import LevelSet
from calibrate.replay.command import command_for
from calibrate.report import evidence
from calibrate.report.alert import Alert
from calibrate.report.data import NEAR, ReportData
from calibrate.report.game_plots import draw_phone_figures
from calibrate.report.levels import MEDIAN_LABELS, LevelView
from calibrate.report.sweep_plots import plot_sweep
from calibrate.report.theme import PALETTE, level_limits
from calibrate.report.verdict import ShipVerdict
from calibrate.report.words import figures as range_of
from calibrate.report.words import metric_name, seconds_note, sentence, target_name
from calibrate.shell import command_line
from calibrate.stats.estimator import interval
from calibrate.verify.survey import SKILLS

DECIMALS = 3
POPULATION_FACTS = {"reach", "reach_interval", "cohort_rate", "cohort_rate_interval", "lost"}
EVIDENCE = evidence.measurement, evidence.conformance, evidence.playtesting


def render_page(
    data: ReportData, verdict: ShipVerdict, alerts: Sequence[Alert], figures: Mapping[str, Figure]
) -> str:
    templates = Environment(
        loader=PackageLoader("calibrate.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    templates.filters |= {
        "count": count,
        "share": _share,
        "decimal": _decimal,
        "short": figure,
        "span": span,
        "rate_from_even": expit,
        "sentence": sentence,
        "with_code": _with_code,
        "inline": _inline,
        "plot_sweep": plot_sweep,
        "spans": lambda levels: str(LevelSet.of(levels)).replace(",", ", "),
        # A page gets passed around, and the folders on its author's disk need not go with it.
        "file_name": lambda path: PurePath(path).name,
        "setting": lambda row: f"{row.value_in_words}, layout seed {row.salt}",
        "why_out_of_date": why_out_of_date,
        "what_to_multiply": what_to_multiply,
    }
    return templates.get_template("page.html.jinja").render(
        data=data,
        verdict=verdict,
        alerts=alerts,
        evidence=[find(data) for find in EVIDENCE],
        figures=figures,
        phone_figures=draw_phone_figures(data),
        target_name=target_name,
        script_data=_script_data(data) if data.levels else None,
        statuses=data.status_labels,
        seconds_note=seconds_note(data.estimated),
        near=NEAR,
        not_an_experiment=NOT_AN_EXPERIMENT,
        skills=SKILLS,
        palette=PALETTE,
        version=__version__,
        now=datetime.now().astimezone(),
    )


def _inline(figure: Figure) -> Markup:
    """Matplotlib escapes the text that it writes, so its SVG is safe to include as it is."""
    svg = io.StringIO()
    figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    text = svg.getvalue()
    return Markup(text[text.index("<svg") :])


def _with_code(words: str) -> Markup:
    """What a message has in backticks is set as code, and all of it stays text."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(words))))


def _script_data(data: ReportData) -> dict[str, object]:
    """What the page's script needs to list the levels and to draw any one of them."""
    return {
        "statuses": data.status_labels,
        "medianVerdicts": MEDIAN_LABELS,
        "targets": [target_name(one.name, one.of, data.estimated) for one in data.target_metrics],
        "hasSecondsTarget": SECONDS_OF_CLEARS in data.target_metrics,
        "levers": data.levers,
        "secondsNote": seconds_note(data.estimated),
        "skills": data.skills,
        "simulated": bool(data.audit and data.audit.simulated),
        "simulatedPopulation": bool(data.population and data.population.simulated),
        "settle": _settling_command(data),
        "curveLimits": level_limits(list(data.by_level)),
        "levels": [_level(level, data) for level in data.levels],
    }


def _level(level: LevelView, data: ReportData) -> dict[str, object]:
    """What is unknown or empty is left out."""
    plan, verdict, survey = level.plan, level.verdict, level.survey
    players = data.players.get(level.number)
    facts: dict[str, object] = {
        "level": level.number,
        "verb": level.verb,
        "tags": plan.spec.tags,
        "status": level.status,
        "rate": level.rate,
        "interval": level.clear_rate and level.clear_rate.interval,
        "trials": level.trials or None,
        "band": level.band if level.has_band else None,
        "authored": plan.tuned_for.authored,
        "settings": list(level.settings.items()),
        "sweep": _sweep_command(level),
        "targets": _targets(level, data),
        "stars": _stars(level, data),
        "salt": plan.row.salt,
        "profile": plan.profile,
        "notes": _notes(level),
        "players": players and (players.clears, players.attempts),
    }
    if people := data.population_by_level.get(level.number):
        facts["population"] = people.model_dump(include=POPULATION_FACTS, exclude_none=True)
    if verdict:
        seed, deal = verdict.lost_seed, (verdict.intensity, verdict.salt, verdict.knobs)
        facts |= {
            "replay": None if seed is None else command_for(plan.number, seed, plan.profile, *deal),
            "seconds": verdict.seconds and round(verdict.seconds, 1),
            "extra": [one.model_dump(exclude={"trials"}) for one in verdict.extra],
        }
    if survey:
        facts |= {
            "skills": level.skills,
            "runs": survey.verdict.trials,
            "endings": survey.endings.model_dump(exclude={"progress"}),
        }
    if data.loss_progress:
        facts["progress"] = level.loss_progress
    if level.scan:
        facts |= {
            "scan": [
                (*one, *np.round(interval(one.clears, one.trials), DECIMALS)) for one in level.scan
            ],
            "scanMayBeStale": level.scan_may_be_stale,
            "plateau": tuple(round(edge, 2 * DECIMALS) for edge in level.plateau),
        }
    return {name: fact for name, fact in facts.items() if fact not in (None, (), [])}


def _settling_command(data: ReportData) -> str | None:
    """One command for all the undecided levels, since each `verify` replaces the last."""
    if not (levels := data.undecided):
        return None
    numbers, trials = LevelSet.of(one.number for one in levels), evidence.settling_trials(levels)
    return command_line("calibrate", "verify", "--levels", numbers, "--trials", trials)


def _sweep_command(level: LevelView) -> str:
    names = list(level.settings)[:2] if len(level.settings) > 1 else []
    knobs = (word for name in names for word in ("--knob", name))
    return command_line("calibrate", "sweep", level.number, *knobs)


def _targets(level: LevelView, data: ReportData) -> list[dict[str, object]]:
    """`index` is the target's place among the project's."""
    return [
        {
            "index": data.target_metrics.index(metric),
            "range": one.range,
            "median": one.median,
            "interval": one.interval,
            "verdict": one.verdict,
            "miss": round(one.miss, DECIMALS),
            "written": (None if one.median is None else figure(one.median), range_of(one.range)),
        }
        for metric, one in level.medians.items()
    ]


def _stars(level: LevelView, data: ReportData) -> dict[str, object] | None:
    if not level.stars:
        return None
    rule = level.plan.row.stars_for or level.plan.star_rule
    return {
        "metric": metric_name(level.star_metric, data.estimated),
        "better": rule and rule.better,
        "thresholds": level.stars,
        "par": level.plan.row.par,
        "shares": level.stars_earned and level.stars_earned.shares,
    }


def _notes(level: LevelView) -> list[str]:
    plan, verdict = level.plan, level.verdict
    notes = [sentence(f"it must not ship: {problem}") for problem in level.problems]
    if plan.row.status == "unmeasured":
        notes.append("It has not been tuned yet.")
    elif level.stale:
        notes.append(f"Its tuning is out of date: {', '.join(map(why_out_of_date, level.stale))}.")
    elif plan.row.reason:
        notes.append(f"From the tuner: {plan.row.reason}")
    if verdict and verdict.trials < level.trials:
        notes.append(
            f"Its verdict is from {verdict.trials} new trials, which gave {verdict.rate:.0%}. "
            "The clear rate below also counts the tuner's trials of this version."
        )
    if plan.reason_to_miss:
        notes.append(f"calibrate.toml allows it to miss its band: {plan.reason_to_miss}")
    if verdict and verdict.duration and verdict.seconds_band:
        low, high = verdict.seconds_band
        notes.append(f"A clear should take {low:.1f} to {high:.1f} seconds.")
    if plan.row.stars_for and plan.row.stars_for.reason:
        notes.append(f"About its stars: {plan.row.stars_for.reason}")
    if plan.locked:
        notes.append("It is locked, so tuning leaves it alone.")
    if plan.row.status == "fixed" and not plan.row.reason:
        notes.append("It is hand-made, so it is measured and never tuned.")
    return notes


def _share(rate: float | None) -> str:
    return "–" if rate is None else f"{rate:.0%}"


def _decimal(figure: float | None, form: str = ".2f") -> str:
    return "–" if figure is None else format(figure, form).replace("-", "−")
