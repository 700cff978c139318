"""The ledger: every exception to the rules, by name and with its reason."""

from typing import Annotated

from pydantic import Field, StrictInt, StringConstraints

from calibrate.project.files import Settings
from calibrate.project.level_set import Levels, LevelSet


class Entry(Settings):
    level: StrictInt
    reason: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Ban(Entry):
    salt: StrictInt = Field(ge=0)


class Ledger(Settings):
    locked: Levels = LevelSet()
    may_self_clear: tuple[Entry, ...] = ()
    may_miss_band: tuple[Entry, ...] = ()
    banned: tuple[Ban, ...] = ()

    def lets_self_clear(self, level: int) -> bool:
        return any(entry.level == level for entry in self.may_self_clear)

    def reason_to_miss(self, level: int) -> str | None:
        return next((entry.reason for entry in self.may_miss_band if entry.level == level), None)

    def banned_salts(self, level: int) -> frozenset[int]:
        return frozenset(ban.salt for ban in self.banned if ban.level == level)
