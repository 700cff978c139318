"""[stars] in calibrate.toml: which metric earns stars, and how many clears should earn each."""

from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from calibrate.project.files import Settings

Better = Literal["more", "less"]
MOST_THRESHOLDS = 9
# Metrics that count what a player spends. For any other, more is better unless the user says so.
COSTS = frozenset(
    ("moves", "turns", "steps", "strokes", "seconds", "time", "ticks", "deaths", "mistakes")
)


def _is_a_share(share: float) -> float:
    if not 0 < share < 1:
        hint = f". For {share:g}%, write {share / 100:g}" if 1 < share < 100 else ""
        raise ValueError(f"should be a share of clears, above 0 and below 1, not {share:g}{hint}")
    return share


def _get_rarer(shares: tuple[float, ...]) -> tuple[float, ...]:
    if len(shares) > MOST_THRESHOLDS:
        raise ValueError(f"has {len(shares)} entries, and the limit is {MOST_THRESHOLDS}")
    if any(later >= earlier for earlier, later in pairwise(shares)):
        raise ValueError(
            "should fall, since fewer clears earn each further star. "
            f"Write {sorted(set(shares), reverse=True)}"
        )
    return shares


Share = Annotated[float, AfterValidator(_is_a_share)]


class VerbStarSettings(Settings):
    """Any clear earns one star. `shares` of clears earn each further one, and `par` meet par."""

    metric: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)] | None = None
    shares: Annotated[tuple[Share, ...], AfterValidator(_get_rarer)] = (0.6, 0.25)
    par: Share = 0.5
    better: Better | None = None
    round_to: Annotated[float, Field(ge=1e-6)] | None = None

    @property
    def direction(self) -> Better:
        return self.better or ("less" if (self.metric or "").lower() in COSTS else "more")


class StarSettings(VerbStarSettings):
    verbs: dict[str, VerbStarSettings] = {}

    @model_validator(mode="after")
    def _names_a_metric(self) -> Self:
        rules = [*map(self.for_verb, self.verbs)] or [self]
        if any(rule.shares and not rule.metric for rule in rules):
            raise ValueError('needs the `metric` that earns stars, such as `metric = "score"`')
        return self

    def for_verb(self, verb: str) -> VerbStarSettings:
        """A verb with a metric of its own inherits neither the direction nor the rounding."""
        own = self.verbs.get(verb, VerbStarSettings())
        inherited = self.model_fields_set - own.model_fields_set - {"verbs"}
        if self.metric and own.metric not in (None, self.metric):
            inherited -= {"better", "round_to"}
        return own.model_copy(update={key: getattr(self, key) for key in inherited})
