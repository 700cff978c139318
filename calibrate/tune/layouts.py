"""Which level ships each layout, so that no two ship the same."""

from collections.abc import Callable, Mapping, Sequence

from calibrate.plan import LevelPlan
from calibrate.plan.coherence import has_setting, is_pinned
from calibrate.project.table import Row
from calibrate.tune.level import is_current

AskLayouts = Callable[[Sequence[LevelPlan]], Mapping[int, str | None]]


class LayoutOwners:
    """A row's layout stays its own until it gets a new row. `ask` has the game build some.

    `repeats` are the levels whose rows have the layout of an older one.
    """

    def __init__(self, levels: Sequence[LevelPlan], ask: AskLayouts) -> None:
        self._rows = sorted(filter(has_setting, levels), key=_seniority)
        self._ask = ask
        self._asked_verbs: set[str] = set()
        self._by_level: dict[int, str] = {}
        self.owners: dict[str, int] = {}
        self.repeats: set[int] = set()
        self._enter({level.verb for level in levels if level.row.layout})

    def claim(self, row: Row) -> bool:
        """Give a level the layout of its new row, unless another has it."""
        if row.layout:
            self._enter({row.verb})
            if self.owners.get(row.layout, row.level) != row.level:
                return False
        if row.level in self._by_level:
            del self.owners[self._by_level.pop(row.level)]
        if row.layout:
            self.owners[row.layout], self._by_level[row.level] = row.level, row.layout
        return True

    def _enter(self, verbs: set[str]) -> None:
        """A verb's rows are asked about only once it is known to name its layouts."""
        if not (verbs := verbs - self._asked_verbs):
            return
        self._asked_verbs |= verbs
        levels = [level for level in self._rows if level.verb in verbs]
        answers = self._ask([level for level in levels if not _layout_is_known(level)])
        for level in levels:
            if not (layout := answers.get(level.number, level.row.layout)):
                continue
            if self.owners.setdefault(layout, level.number) == level.number:
                self._by_level[level.number] = layout
            elif not level.row.is_unfit:
                self.repeats.add(level.number)


def _layout_is_known(level: LevelPlan) -> bool:
    row, was = level.row, level.row.tuned_for
    if not (row.layout and was and was.fingerprint) or row.was_edited:
        return False
    return (was.fingerprint, was.width) == (level.tuned_for.fingerprint, level.tuned_for.width)


def _seniority(level: LevelPlan) -> tuple[bool, bool, bool, int]:
    """Who keeps a layout: a level that cannot change, then one that has not, then the earlier."""
    return not is_pinned(level), level.row.is_unfit, not is_current(level), level.number
