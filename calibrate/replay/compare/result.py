"""What `compare` found. In every pair, the bot comes first and the other group second."""

from pydantic import BaseModel


class GroupSummary(BaseModel):
    """One group's runs, and how they ended. `death_seconds` are the quartiles of time to death."""

    name: str
    runs: int
    outcomes: dict[str, int]
    death_seconds: tuple[float, float, float] | None
    causes: dict[str, int]


class TimeWindow(BaseModel):
    """One group in one window of time. With `survivors_only`, some of its runs had ended."""

    side: str
    start_seconds: float
    end_seconds: float
    runs: int
    survivors_only: bool
    measures: dict[str, float | None]


class Effect(BaseModel):
    """A measure, with one parameter of the bot's profile at each of two `settings`."""

    parameter: str
    measure: str
    settings: tuple[float, float]
    values: tuple[float, float]
    size: float
    is_clear: bool


class Difference(BaseModel):
    """`size` is the other group minus the bot, in standard deviations of a run.

    `moved_by` has the clear effects, largest first, and is null if none were measured.
    """

    measure: str
    values: tuple[float, float]
    runs: tuple[int, int]
    size: float
    is_clear: bool
    moved_by: list[Effect] | None


class Work(BaseModel):
    """Means a decision. `planner_steps` is null for a bot that has no planner."""

    planner_steps: float | None
    lines_run: float


class Decisions(BaseModel):
    """Both bots decide at each of the first bot's looks. `work` is on identical percepts."""

    count: int
    runs: int
    share_code: bool
    differ_on_identical_percepts: int
    differ_through_own_eyes: int
    work: tuple[Work, Work]


class VerbComparison(BaseModel):
    """Movement in `differences` covers the first `shared_seconds`, and in `sensitivity` no more."""

    verb: str
    levels: list[int]
    sides: tuple[GroupSummary, GroupSummary]
    windows: list[TimeWindow]
    shared_seconds: float
    differences: list[Difference]
    sensitivity_runs: int
    sensitivity: list[Effect]
    decisions: Decisions | None


class Comparison(BaseModel):
    """`skipped` has the reason for each recording in a folder that could not be used."""

    game: str
    verbs: list[VerbComparison]
    skipped: list[str]
