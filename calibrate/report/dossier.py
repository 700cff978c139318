"""Gather all that a report shows, and set aside whatever is about another table or game."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from statistics import fmean

from calibrate.audit.result import Audit, LevelAudit, PlayedDeal
from calibrate.check.result import Conformance
from calibrate.project.corrections import Corrections, read_corrections
from calibrate.project.folder import Project
from calibrate.project.table import Table
from calibrate.report.dates import predates_the_table, saved_on
from calibrate.report.levels import STANDINGS, LevelView, Standing, level_views
from calibrate.tune.result import Tuning
from calibrate.verify.survey import SKILLS, Survey

RESULTS = ("tune", "audit", "check")


@dataclass(frozen=True)
class Group:
    """Some levels, summed up. Means are over the levels that have a figure."""

    levels: list[LevelView]

    @property
    def counts(self) -> dict[Standing, int]:
        standings = Counter(level.standing for level in self.levels)
        return {standing: standings[standing] for standing in STANDINGS}

    @property
    def rate(self) -> float | None:
        return _mean([level.rate for level in self.levels])

    @property
    def aim(self) -> float | None:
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
class Dossier:
    """`tuning` is the tune that wrote today's table.

    `saved` has the date of each saved result, and `dated` names those older than the table.
    """

    name: str
    survey: Survey
    table: Table | None
    levels: list[LevelView]
    corrections: Corrections
    tuning: Tuning | None
    audit: Audit | None
    check: Conformance | None
    saved: dict[str, datetime]
    dated: set[str]

    @cached_property
    def whole(self) -> Group:
        return Group(self.levels)

    @cached_property
    def verbs(self) -> dict[str, Group]:
        groups: dict[str, Group] = {}
        for level in self.levels:
            groups.setdefault(level.verb, Group([])).levels.append(level)
        return groups

    @cached_property
    def by_level(self) -> dict[int, LevelView]:
        return {level.number: level for level in self.levels}

    @cached_property
    def skills(self) -> list[str]:
        """The skills to set side by side, of which it takes two."""
        measured = [skill for skill in SKILLS if self.whole.skill(skill)]
        return measured if len(measured) > 1 else []

    @cached_property
    def players(self) -> dict[int, LevelAudit]:
        """What players did, on the levels where they played nothing but today's deal."""
        # Only an audit that played this game has checked which deals the players had.
        if self.audit is None or self.audit.bot != self.name or "audit" in self.dated:
            return {}
        if self.audit.rows.doubt:
            return {}
        replaced = {one.level for one in (*self.audit.no_longer_shipped, *self.audit.other_widths)}
        audited = {one.level: one for one in self.audit.levels if one.level not in replaced}
        return {
            level.number: audited[level.number]
            for level in self.levels
            if level.number in audited and not level.is_of_another_game
        }

    def still_ships(self, deal: PlayedDeal) -> bool:
        """Whether players may still meet this layout, at whatever intensity."""
        level = self.by_level.get(deal.level) if isinstance(deal.level, int) else None
        return level is None or deal.salt in (None, level.plan.row.salt)


def gather(project: Project, survey: Survey) -> Dossier:
    table = project.table()
    tuning = project.saved_result("tune", Tuning)
    rows = table.by_level() if table else {}
    if tuning and any(rows.get(change.level) != change.row for change in tuning.levels):
        tuning = None
    named = survey.game.name if survey.game else None
    if named is None and table and table.measured_on:
        named = table.measured_on.game
    return Dossier(
        name=named or project.root.name,
        survey=survey,
        table=table,
        levels=level_views(project, table, survey),
        corrections=read_corrections(project),
        tuning=tuning,
        audit=project.saved_result("audit", Audit),
        check=project.saved_result("check", Conformance),
        saved={name: date for name in RESULTS if (date := saved_on(project, name))},
        dated={name for name in RESULTS if predates_the_table(project, name)},
    )


def _mean(figures: list[float | None]) -> float | None:
    known = [figure for figure in figures if figure is not None]
    return fmean(known) if known else None
