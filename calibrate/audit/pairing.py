"""Players' totals with a bot set beside them."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from calibrate.audit.metric_values import Medians, MetricValues
from calibrate.audit.totals import DealTotals
from calibrate.measure.runner import Failure
from calibrate.plan import ProjectPlan
from calibrate.project.audit_settings import AuditSettings
from calibrate.project.files import suggest
from calibrate.project.level_set import name_levels
from calibrate.telemetry import (
    LevelName,
    ReadingReport,
)

MOST_NAMES_SHOWN = 8


@dataclass(frozen=True)
class Pairing:
    """Players' totals with the bot's. `bot` names the game or the file, and a game gives `plan`.

    `bot_medians` are by row of the totals, and `values` has the players' side of those metrics.
    `open_question` is a choice that the user must make before anything is written.
    """

    totals: DealTotals
    rows: ReadingReport
    bot: str | None
    warnings: list[str]
    plan: ProjectPlan | None = None
    failures: list[Failure] = field(default_factory=list)
    trials_played: int = 0
    values: MetricValues | None = None
    bot_medians: Medians = field(default_factory=dict)
    is_one_sided: bool = False
    open_question: str | None = None


def unknown_exclusions(settings: AuditSettings, verbs: set[str]) -> list[str]:
    """A misspelt verb would stay in the fit, and nobody would know."""
    return [
        f"There is no level type `{verb}` to exclude. {suggest(verb, sorted(verbs))}"
        for verb in settings.exclude_verbs
        if verb not in verbs
    ]


def name_any_levels(levels: Iterable[LevelName]) -> str:
    """As `name_levels`, for levels that may have names."""
    distinct = list(dict.fromkeys(levels))
    numbers = [level for level in distinct if isinstance(level, int)]
    if len(numbers) == len(distinct):
        return name_levels(numbers)
    rest = f" and {len(distinct) - MOST_NAMES_SHOWN} more" * (len(distinct) > MOST_NAMES_SHOWN)
    shown = ", ".join(map(str, distinct[:MOST_NAMES_SHOWN]))
    return f"level{'s' * (len(distinct) != 1)} {shown}{rest}"
