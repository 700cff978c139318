"""Gather all that a report shows, and set aside whatever is about another table or game."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from statistics import fmean

from calibrate.audit.result import Audit, LevelAudit, PlayedDeal, TagAudit, VerbAudit
from calibrate.check.result import Conformance
from calibrate.errors import InputError
from calibrate.export.files import draft_exports, exported_before
from calibrate.forecast.result import Forecast
from calibrate.games.metrics import Metric
from calibrate.plan import ProjectPlan, Staleness, resolve, resolve_without_game
from calibrate.players.result import LevelLoss, LevelPlayers, Players
from calibrate.project.folder import Project
from calibrate.report.levels import (
    STATUS_LABELS,
    TARGET_LABELS,
    LevelStatus,
    LevelView,
    as_last_seen,
    level_views,
)
from calibrate.telemetry import LevelName
from calibrate.tune.result import SearchTraces, Tuning
from calibrate.tune.sweep import SavedSweep, SavedSweeps
from calibrate.verify.endings import PROGRESS_BINS
from calibrate.verify.result import ExtraAllowance, Verification
from calibrate.verify.survey import SKILLS, Survey

RESULTS = ("tune", "audit", "check", "survey", "verify", "players", "forecast")
# A loss with this much progress is counted as a near one.
NEAR = 0.8


@dataclass(frozen=True)
class LevelGroup:
    """Some levels, summed up. Means are over the levels that have a figure."""

    levels: list[LevelView]

    @property
    def counts(self) -> dict[LevelStatus, int]:
        return {name: sum(one.status == name for one in self.levels) for name in STATUS_LABELS}

    @property
    def rate(self) -> float | None:
        return _mean([level.rate for level in self.levels])

    @property
    def target(self) -> float | None:
        banded = (level for level in self.levels if level.has_band)
        return _mean([level.band.middle for level in banded if level.rate is not None])

    @property
    def seconds(self) -> float | None:
        return _mean([level.verdict.seconds for level in self.levels if level.verdict])

    def skill(self, profile: str) -> dict[int, tuple[int, int]]:
        """One profile's clears and trials, by level."""
        return {one.number: one.skills[profile] for one in self.levels if profile in one.skills}

    def skill_rate(self, profile: str) -> float | None:
        return _mean([clears / trials for clears, trials in self.skill(profile).values()])


@dataclass(frozen=True)
class RaisedLimit:
    """What more of one limit would do. `rates` has each level, with its rate before and after."""

    lever: str
    extra: float
    rates: list[tuple[int, float, float]]
    rescued: float | None

    @property
    def before(self) -> float:
        return fmean(before for _, before, _ in self.rates)

    @property
    def after(self) -> float:
        return fmean(after for *_, after in self.rates)


@dataclass(frozen=True)
class ReportData:
    """`tuning`, `verification` and `forecast` are of today's table.

    `estimated` says whether the game's seconds are estimates, if that is known. The last two
    fields are of saved results.
    """

    name: str
    plan: ProjectPlan
    survey: Survey
    levels: list[LevelView]
    tuning: Tuning | None
    verification: Verification | None
    audit: Audit | None
    check: Conformance | None
    population: Players | None
    forecast: Forecast | None
    sweeps: list[SavedSweep]
    outdated_exports: list[str]
    estimated: bool | None
    saved_on: dict[str, datetime]
    older_than_table: set[str]

    @cached_property
    def overall(self) -> LevelGroup:
        return LevelGroup(self.levels)

    @cached_property
    def verbs(self) -> dict[str, LevelGroup]:
        groups: dict[str, LevelGroup] = {}
        for level in self.levels:
            groups.setdefault(level.verb, LevelGroup([])).levels.append(level)
        return groups

    @cached_property
    def by_level(self) -> dict[int, LevelView]:
        return {level.number: level for level in self.levels}

    @cached_property
    def undecided(self) -> list[LevelView]:
        return [level for level in self.levels if level.status == "undecided"]

    @cached_property
    def has_band(self) -> bool:
        return any(level.has_band for level in self.levels)

    @cached_property
    def status_labels(self) -> dict[LevelStatus, str]:
        """Those that this project's levels can have."""
        only_targets = bool(self.target_metrics) and not self.has_band
        can_occur = {
            "off_target": bool(self.target_metrics),
            "too_easy": not only_targets,
            "too_hard": not only_targets,
            "refused": any(level.problems for level in self.levels),
        }
        labels = STATUS_LABELS | (TARGET_LABELS if only_targets else {})
        return {name: words for name, words in labels.items() if can_occur.get(name, True)}

    @cached_property
    def target_metrics(self) -> list[Metric]:
        return list(dict.fromkeys(metric for level in self.levels for metric in level.medians))

    @cached_property
    def levers(self) -> list[str]:
        return list(dict.fromkeys(name for level in self.levels for name in level.settings))

    @cached_property
    def has_levers_or_targets(self) -> bool:
        """Whether there is more to a level than one setting and its clear rate."""
        return any(len(level.settings) > 1 or level.medians for level in self.levels)

    @cached_property
    def extras(self) -> list[RaisedLimit]:
        """A level whose limit has too little room to rise as far as the others' is left out."""
        by_lever: dict[str, list[tuple[int, float, ExtraAllowance]]] = {}
        for verdict in (level.verdict for level in self.levels if level.verdict):
            for extra in verdict.extra:
                by_lever.setdefault(extra.lever, []).append((verdict.level, verdict.rate, extra))

        def summed_up(lever: str) -> RaisedLimit:
            most = max(one.extra for *_, one in by_lever[lever])
            own = [(level, rate, one) for level, rate, one in by_lever[lever] if one.extra == most]
            rates = [(level, rate, one.rate) for level, rate, one in own]
            return RaisedLimit(lever, most, rates, _mean([one.rescued for *_, one in own]))

        return list(map(summed_up, by_lever))

    @cached_property
    def loss_progress(self) -> list[float]:
        """The share of losses in each slice of progress, in a project that shapes its losses.

        Levels count equally, since the number of trials that each needed says nothing of players.
        """
        if not (self.has_levers_or_targets or self.extras):
            return []
        counts = [level.loss_progress for level in self.levels if level.loss_progress]
        shares = ([count / sum(own) for count in own] for own in counts)
        return [fmean(column) for column in zip(*shares, strict=True)]

    @property
    def near_losses(self) -> float:
        return sum(self.loss_progress[round(NEAR * PROGRESS_BINS) :])

    @cached_property
    def starred(self) -> list[LevelView]:
        return [level for level in self.levels if level.stars]

    @cached_property
    def star_shares(self) -> list[tuple[float, float]]:
        """For each star after the first, the mean share of clears that earn it, and that should."""
        by_star: dict[int, list[tuple[float, float]]] = {}
        for earned in filter(None, (level.stars_earned for level in self.starred)):
            for star, pair in enumerate(zip(earned.shares, earned.wanted, strict=False)):
                by_star.setdefault(star, []).append(pair)
        return [
            (fmean(share for share, _ in pairs), fmean(wanted for _, wanted in pairs))
            for pairs in by_star.values()
        ]

    @cached_property
    def skills(self) -> list[str]:
        """The skills to set side by side, of which it takes two."""
        measured = [skill for skill in SKILLS if self.overall.skill(skill)]
        return measured if len(measured) > 1 else []

    @cached_property
    def players(self) -> dict[int, LevelAudit]:
        """What players did, on the levels where they played nothing but today's deal."""
        # Only an audit that played this game has checked which deals the players had.
        audit, is_old = self.audit, "audit" in self.older_than_table
        if audit is None or audit.bot != self.name or is_old or audit.rows.doubt:
            return {}
        replaced = {one.level for one in (*audit.no_longer_shipped, *audit.other_widths)}
        audited = {one.level: one for one in audit.levels if one.level not in replaced}
        return {
            level.number: audited[level.number]
            for level in self.levels
            if level.number in audited and not level.game_has_changed
        }

    @cached_property
    def population_by_level(self) -> dict[LevelName, LevelPlayers]:
        return {one.level: one for one in self.population.levels} if self.population else {}

    @cached_property
    def costly_levels(self) -> list[LevelLoss]:
        """The leaks and the other levels that lose the most players, the most costly first."""
        losses = (*self.population.costliest, *self.population.leaks) if self.population else ()
        return sorted({one.level: one for one in losses}.values(), key=lambda one: -one.lost)

    def audited_with(self, tag: TagAudit) -> list[LevelName]:
        """The played levels that have this tag, those that make most of its gap first."""
        levels = self.audit.levels if self.audit else []
        tagged = (one.level for one in levels if tag.tag in one.tags and not one.set_apart)
        return list(dict.fromkeys((*tag.driven_by, *tagged)))

    def still_ships(self, deal: PlayedDeal) -> bool:
        """Whether players may still meet this layout, at whatever intensity."""
        level = self.by_level.get(deal.level) if isinstance(deal.level, int) else None
        return level is None or deal.salt in (None, level.plan.row.salt)


def compared_rate(one: LevelAudit | VerbAudit) -> float:
    """Players' rate as the audit holds it against the bot: the cohort's, where weaker ones left."""
    return one.clears / one.attempts if one.cohort_rate is None else one.cohort_rate


def gather(project: Project, survey: Survey) -> ReportData:
    """This is all that the report reads of the project."""
    paths = {name: project.result_path(name) for name in RESULTS}
    saved_on = {name: _written_on(path) for name, path in paths.items() if path.exists()}
    verification = project.saved_result("verify", Verification)
    plan = resolve(project, survey.game) if survey.game else resolve_without_game(project)
    # A result does not cite the table that it is about, so only their dates can order the two.
    older = {n for n, on in saved_on.items() if plan.table and on < _written_on(project.table_path)}
    ship_width = project.config.game.ship_width
    if survey.game is None:
        newer = sorted(saved_on.keys() - older, key=lambda name: (saved_on[name], name))
        plan = as_last_seen(plan, survey, verification, newer, ship_width)
    scans = project.saved_result("scans", SearchTraces) or SearchTraces()
    tuning = project.saved_result("tune", Tuning)
    rows = plan.table.by_level() if plan.table else {}
    if tuning and any(rows.get(change.level) != change.row for change in tuning.levels):
        tuning = None
    named = survey.game.name if survey.game else None
    if named is None and plan.table and plan.table.measured_on:
        named = plan.table.measured_on.game
    levels = level_views(plan, survey, verification, scans, ship_width)
    is_outdated = "forecast" in older or any(level.needs_tuning for level in levels)
    return ReportData(
        name=named or project.root.name,
        plan=plan,
        survey=survey,
        levels=levels,
        tuning=tuning,
        verification=None if "verify" in older else verification,
        audit=project.saved_result("audit", Audit),
        check=project.saved_result("check", Conformance),
        population=project.saved_result("players", Players),
        forecast=None if is_outdated else project.saved_result("forecast", Forecast),
        sweeps=_current_sweeps(project, levels),
        outdated_exports=_outdated_exports(project, plan),
        estimated=_seconds_are_estimates(survey, verification),
        saved_on=saved_on,
        older_than_table=older,
    )


def _current_sweeps(project: Project, levels: list[LevelView]) -> list[SavedSweep]:
    saved = project.saved_result("sweeps", SavedSweeps) or SavedSweeps()
    trusted = (one for one in levels if Staleness.GAME_BEHIND_FINGERPRINT not in one.stale)
    plans = {one.number: one.plan for one in trusted}
    return [one for one in saved.sweeps if one.is_of(plans.get(one.deal.level))]


def _outdated_exports(project: Project, plan: ProjectPlan) -> list[str]:
    if plan.table is None:
        return []
    try:
        languages = dict.fromkeys((*project.config.export.languages, *exported_before(project)))
        drafts = draft_exports(project, plan.table, languages)
    except InputError:
        return ["the files under [export] in calibrate.toml"]
    return [draft.path.name for draft in drafts if draft.state != "current"]


def _seconds_are_estimates(survey: Survey, verification: Verification | None) -> bool | None:
    if survey.game:
        return survey.game.seconds_are_estimates
    said = [survey.seconds_are_estimates] if survey.fingerprints else []
    said += [verification.seconds_are_estimates] if verification else []
    return any(said) if said else None


def _written_on(path: Path) -> datetime:
    return datetime.fromtimestamp(path.stat().st_mtime).astimezone()


def _mean(figures: list[float | None]) -> float | None:
    known = [figure for figure in figures if figure is not None]
    return fmean(known) if known else None
