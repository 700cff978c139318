"""What the search for symptoms needs to know of a level, and what it reports."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

from calibrate.games import Deal, Level
from calibrate.games.interface import Number
from calibrate.project.level_set import name_levels
from calibrate.project.table import Row


class Adjustable(Protocol):
    """A lever, or the intensity."""

    @property
    def name(self) -> str: ...
    @property
    def span(self) -> tuple[Number, Number]: ...
    @property
    def default(self) -> Number: ...
    @property
    def caps(self) -> str | None: ...
    def nearest(self, value: Number) -> Number: ...
    def value_in(self, deal: Deal) -> Number: ...
    def set_in(self, deal: Deal, value: Number) -> Deal: ...


class Ranged(Protocol):
    @property
    def range(self) -> tuple[float, float]: ...


class Subject(Protocol):
    """A level, with the deal that it ships."""

    @property
    def spec(self) -> Level: ...
    @property
    def deal(self) -> Deal: ...
    @property
    def profile(self) -> str: ...
    @property
    def levers(self) -> Sequence[Adjustable]: ...
    @property
    def may_self_clear(self) -> bool: ...
    @property
    def row(self) -> Row: ...
    @property
    def duration(self) -> Ranged | None: ...
    def salts(self) -> list[int]: ...


class Symptom(NamedTuple):
    """`problem` is the same on every level that has it, and `evidence` is one level's own."""

    problem: str
    evidence: str
    likely_cause: str
    seed: int | None = None
    profile: str | None = None

    def __str__(self) -> str:
        return f"{self.problem}: {self.evidence}"


def symptoms_in_words(symptoms: Mapping[int, Sequence[Symptom]]) -> Iterator[str]:
    """One paragraph for each kind of symptom, with the first level's evidence."""
    kinds: dict[str, dict[int, Symptom]] = {}
    for number in sorted(symptoms):
        for symptom in symptoms[number]:
            kinds.setdefault(symptom.problem, {})[number] = symptom
    for problem, own in kinds.items():
        number, first = next(iter(own.items()))
        is_alike = len({one.evidence for one in own.values()}) == 1
        evidence = f": {first.evidence}" if is_alike else f". On level {number}, {first.evidence}"
        yield f"On {name_levels(own)}, {problem}{evidence}. Likely cause: {first.likely_cause}."
