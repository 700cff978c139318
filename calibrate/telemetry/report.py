"""The account of what was read. Its fields are keys of the JSON."""

from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from pydantic import BaseModel

from calibrate.phrases import count
from calibrate.project.telemetry_settings import Sign
from calibrate.shell import quoted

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
            sentence += f" Pass --outcome {quoted(f'{name}=MEANING')}, where MEANING is "
            sentence += "cleared, failed, abandoned or ignored."
        elif (kind, name) == ("level", "0"):
            sentence += f" {COUNTED_FROM_ZERO}"
        return "".join(char if char.isprintable() else " " for char in sentence)


class Fault(NamedTuple):
    """A sign of corrupt telemetry. `finding` and `fix` lack their full stops."""

    sign: Sign
    finding: str
    fix: str
    is_serious: bool = True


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

    def add_faults(self, faults: Iterable[Fault], accepted: Collection[Sign]) -> None:
        """Each is a warning. The first serious one that is not `accepted` is also the doubt."""
        for sign, written, fix, is_serious in faults:
            finding = "".join(char if char.isprintable() else " " for char in written)
            advice = "" if sign in accepted else f" {fix}."
            if is_serious and advice and not self.doubt:
                brief = finding.partition(". ")[0]
                self.doubt = f"{brief}.{advice} Or, to use every row, pass --accept {sign}."
            self.warnings.append(f"{finding[0].upper()}{finding[1:]}.{advice}")

    def add_unknown(self, names: list[UnknownName]) -> None:
        for new in names:
            same = (one for one in self.unknown if (one.kind, one.name) == (new.kind, new.name))
            if old := next(same, None):
                old.rows += new.rows
            else:
                self.unknown.append(new)
