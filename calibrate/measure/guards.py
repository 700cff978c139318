"""What must be true of a deal before it ships, whatever its clear rate."""

from dataclasses import dataclass

from calibrate.bots import UNSOLVABLE
from calibrate.errors import InputError
from calibrate.games import Deal, Description, Inspection, Trials
from calibrate.games.interface import IDLE_PROFILE, PERFECT_PROFILE, RULES
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import Purpose, Series

# More than one, since a game may draw its hazards from the trial's seed.
GUARD_TRIALS = 4
# A deal that plays itself on 30% of seeds passes 4 trials one time in 4, and 16 one in 300.
MOST_IDLE_TRIALS = 16


@dataclass(frozen=True)
class Guards:
    """The guards that a game is able to run. `tune` and `check` use the same seeds."""

    idle: bool
    perfect: bool
    solver: bool
    assertions: bool
    design_width: float | None
    record: bool
    profiles: tuple[str, ...]

    @classmethod
    def of(cls, game: Description) -> "Guards":
        return cls(
            idle=IDLE_PROFILE in game.profiles,
            perfect=PERFECT_PROFILE in game.profiles,
            solver=RULES in game.capabilities and not game.tick_seconds,
            assertions="inspect" in game.capabilities,
            design_width=game.design_width,
            record="record" in game.capabilities,
            profiles=game.profiles,
        )

    def rejection(
        self, sampler: Sampler, deal: Deal, *, may_self_clear: bool, in_full: bool = True
    ) -> str | None:
        """Why the deal must not ship. Less than `in_full` only screens a candidate."""
        if problems := self.built_at_design_width(sampler, deal).problems:
            return f"it fails the game's own assertions: {'; '.join(problems)}"
        if not may_self_clear and self.self_clearing_seed(sampler, deal, in_full=in_full):
            return "it clears itself with no input"
        if self.unclearable_seed(sampler, deal):
            return "it has no solution" if self.solver else "the perfect bot cannot clear it"
        return None

    def built_at_design_width(self, sampler: Sampler, deal: Deal) -> Inspection:
        """Refuse a game whose builder does not use the width that it describes."""
        built = self._inspect(sampler, deal)
        if self.design_width and built.width not in (None, self.design_width):
            raise InputError(
                f"Level {deal.level} is built at width {built.width:g}, but the game's "
                f"`design_width` is {self.design_width:g}, so the bots would measure a game that "
                "nobody plays. Make the two agree."
            )
        return built

    def problems(self, sampler: Sampler, deal: Deal) -> tuple[str, ...]:
        return self._inspect(sampler, deal).problems

    def layout(self, sampler: Sampler, deal: Deal) -> str | None:
        return self._inspect(sampler, deal).layout

    def _inspect(self, sampler: Sampler, deal: Deal) -> Inspection:
        return sampler.inspect(deal) if self.assertions else Inspection()

    def self_clearing_seed(
        self, sampler: Sampler, deal: Deal, *, in_full: bool = True
    ) -> int | None:
        """A seed on which the deal is cleared with no input."""
        if not self.idle:
            return None
        series = Series.of(deal, Purpose.GUARD, IDLE_PROFILE)
        trials = sampler.trials(series, GUARD_TRIALS if in_full else 1)
        if in_full and not (trials.clears or _die_alike(trials)):
            trials = sampler.trials(series, MOST_IDLE_TRIALS)
        if not trials.clears:
            return None
        return series.seeds(0, MOST_IDLE_TRIALS)[trials.outcomes.index("cleared")]

    def unclearable_seed(self, sampler: Sampler, deal: Deal) -> int | None:
        """A seed on which the perfect bot loses, if it loses on all. One clear proves the deal.

        The built-in solver says when it has proved a loss, and nothing less counts against a deal.
        """
        if not self.perfect:
            return None
        series = Series.of(deal, Purpose.GUARD, PERFECT_PROFILE)
        for count in (1, GUARD_TRIALS):
            trials = sampler.trials(series, count)
            if trials.clears or (self.solver and set(trials.causes or ()) != {UNSOLVABLE}):
                return None
        return series.seeds(0, 1)[0]


def _die_alike(trials: Trials) -> bool:
    """Deaths at the very same moment show that the seed plays no part."""
    return set(trials.outcomes) == {"died"} and len(set(trials.seconds or ())) == 1
