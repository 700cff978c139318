"""What `check` found."""

from pydantic import BaseModel, computed_field

from calibrate.games.interface import Number
from calibrate.measure.runner import Failure


class Finding(BaseModel):
    """One thing wrong, and its likely cause. With `of_whole_verb`, the level is an example."""

    verb: str | None = None
    of_whole_verb: bool = False
    level: int | None = None
    intensity: float = 1
    salt: int = 0
    knobs: dict[str, Number] = {}
    profile: str | None = None
    seed: int | None = None
    problem: str
    likely_cause: str


class Figures(BaseModel):
    """A table of what a check measured on the way, ready to show."""

    title: str
    header: list[str]
    rows: list[list[str]]


class Check(BaseModel):
    """`checked` counts the levels of each verb that the check looked at.

    No sound game has a finding. One may have a warning, since the designer may have meant it.
    """

    name: str
    skipped: str | None = None
    note: str | None = None
    checked: dict[str, int] = {}
    findings: list[Finding] = []
    warnings: list[Finding] = []
    figures: list[Figures] = []

    def passing(self, verb: str) -> int:
        """How many of the verb's levels that were checked have no finding and no warning."""
        own = [found for found in (*self.findings, *self.warnings) if found.verb == verb]
        if any(found.of_whole_verb for found in own):
            return 0
        return self.checked.get(verb, 0) - len({found.level for found in own})


class Conformance(BaseModel):
    """Under `strict`, a warning fails as a finding does. `tune` leaves the `locked` alone."""

    game: str
    levels: dict[str, int]
    checks: list[Check]
    stale: dict[str, list[int]] = {}
    locked: list[int] = []
    failures: list[Failure] = []
    strict: bool = False

    def __getitem__(self, name: str) -> Check:
        return {check.name: check for check in self.checks}[name]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        """Having checked nothing is a failure."""
        checked_something = any(check.checked for check in self.checks)
        found_something = self.failures or any(check.findings for check in self.checks)
        warned = self.strict and any(check.warnings for check in self.checks)
        return checked_something and not (found_something or warned)
