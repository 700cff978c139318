"""What `check` found."""

from pydantic import BaseModel, computed_field

from calibrate.measure.runner import Failure


class Finding(BaseModel):
    """One thing wrong, and its likely cause. A finding about a whole verb has no level."""

    verb: str | None = None
    level: int | None = None
    salt: int | None = None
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
    """`checked` counts the levels of each verb that the check looked at."""

    name: str = ""
    skipped: str | None = None
    note: str | None = None
    checked: dict[str, int] = {}
    findings: list[Finding] = []
    figures: list[Figures] = []


class Conformance(BaseModel):
    game: str
    levels: dict[str, int]
    checks: list[Check]
    stale: dict[str, list[int]] = {}
    failures: list[Failure] = []

    def __getitem__(self, name: str) -> Check:
        return {check.name: check for check in self.checks}[name]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        """Having checked nothing is a failure."""
        checked_something = any(check.checked for check in self.checks)
        found_something = self.failures or any(check.findings for check in self.checks)
        return checked_something and not found_something
