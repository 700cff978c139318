"""The account of what was read. Its fields are keys of the JSON."""

from typing import Literal

from pydantic import BaseModel

from calibrate.phrases import count

NameKind = Literal["level", "verb", "outcome", "event"]

LONGEST_NAME_SHOWN = 80
COUNTED_FROM_ZERO = "If the telemetry counts from 0, every level is off by one: add 1 to them."


class UnknownName(BaseModel):
    kind: NameKind
    name: str
    rows: int
    nearest: str | None

    def __str__(self) -> str:
        name, kind = self.name[:LONGEST_NAME_SHOWN], self.kind.replace("verb", "level type")
        sentence = f"Unknown {kind} `{name}` in {count(self.rows, 'row')}."
        if self.nearest:
            sentence += f" The nearest is `{self.nearest}`."
        if kind in ("outcome", "event"):
            sentence += f" Pass --outcome '{name}=MEANING', where MEANING is "
            sentence += "cleared, failed, abandoned or ignored."
        elif (kind, name) == ("level", "0"):
            sentence += f" {COUNTED_FROM_ZERO}"
        return "".join(char if char.isprintable() else " " for char in sentence)


class Example(BaseModel):
    file: str
    line: int
    text: str


class ReadingReport(BaseModel):
    """`read` is `used` plus all of `skipped`. `abandoned` counts attempts, not rows.

    `doubt` says why the clear rates cannot be believed as they were read.
    """

    files: list[str] = []
    read: int = 0
    used: int = 0
    skipped: dict[str, int] = {}
    examples: dict[str, Example] = {}
    unknown: list[UnknownName] = []
    abandoned: int = 0
    abandoned_are_failures: bool = False
    doubt: str | None = None
    warnings: list[str] = []
    simulated: bool = False

    def add_unknown(self, names: list[UnknownName]) -> None:
        for new in names:
            same = (one for one in self.unknown if (one.kind, one.name) == (new.kind, new.name))
            if old := next(same, None):
                old.rows += new.rows
            else:
                self.unknown.append(new)
