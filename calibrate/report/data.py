"""Gather all that a report shows, and set aside whatever is about another table or game."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from statistics import fmean

from calibrate.audit.result import Audit, LevelAudit, PlayedDeal
from calibrate.check.result import Conformance
from calibrate.plan import ProjectPlan, resolve, resolve_without_game
from calibrate.project.folder import Project
from calibrate.report.levels import STATUS_LABELS, LevelStatus, LevelView, as_last_seen, level_views
from calibrate.tune.result import SavedSearches, Tuning
from calibrate.verify.result import Verification
from calibrate.verify.survey import SKILLS, Survey

RESULTS = ("tune", "audit", "check", "survey", "verify")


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
        return _mean([level.band.middle for level in self.levels if level.rate is not None])

    @property
    def seconds(self) -> float | None:
        return _mean([level.verdict.seconds for level in self.levels if level.verdict])

    def skill(self, profile: str) -> dict[int, tuple[int, int]]:
        """One profile's clears and trials, by level."""
        surveys = ((level.number, level.survey) for level in self.levels)
        return {n: one.skills[profile] for n, one in surveys if one and profile in one.skills}

    def skill_rate(self, profile: str) -> float | None:
        return _mean([clears / trials for clears, trials in self.skill(profile).values()])


@dataclass(frozen=True)
class ReportData:
    """`tuning` is the tune that wrote today's table. The last two fields are of saved results."""

    name: str
    plan: ProjectPlan
    survey: Survey
    levels: list[LevelView]
    tuning: Tuning | None
    audit: Audit | None
    check: Conformance | None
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

    def still_ships(self, deal: PlayedDeal) -> bool:
        """Whether players may still meet this layout, at whatever intensity."""
        level = self.by_level.get(deal.level) if isinstance(deal.level, int) else None
        return level is None or deal.salt in (None, level.plan.row.salt)


def gather(project: Project, survey: Survey) -> ReportData:
    """This is all that the report reads of the project."""
    paths = {name: project.scratch(f"results/{name}.json") for name in RESULTS}
    saved_on = {name: _written_on(path) for name, path in paths.items() if path.exists()}
    verification = project.saved_result("verify", Verification)
    plan = resolve(project, survey.game) if survey.game else resolve_without_game(project)
    # A result does not cite the table that it is about, so only their dates can order the two.
    older = {n for n, on in saved_on.items() if plan.table and on < _written_on(project.table_path)}
    ship_width = project.config.game.ship_width
    if survey.game is None:
        newer = sorted(saved_on.keys() - older, key=lambda name: (saved_on[name], name))
        plan = as_last_seen(plan, survey, verification, newer, ship_width)
    scans = project.saved_result("scans", SavedSearches) or SavedSearches()
    tuning = project.saved_result("tune", Tuning)
    rows = plan.table.by_level() if plan.table else {}
    if tuning and any(rows.get(change.level) != change.row for change in tuning.levels):
        tuning = None
    named = survey.game.name if survey.game else None
    if named is None and plan.table and plan.table.measured_on:
        named = plan.table.measured_on.game
    return ReportData(
        name=named or project.root.name,
        plan=plan,
        survey=survey,
        levels=level_views(plan, survey, verification, scans, ship_width),
        tuning=tuning,
        audit=project.saved_result("audit", Audit),
        check=project.saved_result("check", Conformance),
        saved_on=saved_on,
        older_than_table=older,
    )


def _written_on(path: Path) -> datetime:
    return datetime.fromtimestamp(path.stat().st_mtime).astimezone()


def _mean(figures: list[float | None]) -> float | None:
    known = [figure for figure in figures if figure is not None]
    return fmean(known) if known else None
