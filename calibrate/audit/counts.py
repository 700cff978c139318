"""The counts that every statistic of an audit is made from."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

# Some players come back to a level that they have cleared, even where most never do.
SHARE_OF_REPLAYS_IGNORED = 0.05


@dataclass(frozen=True)
class PlayerCounts:
    """Attempts and clears with a row a player and a column a deal, and the same cells in both."""

    attempts: "sparse.csc_array[np.float64]"
    clears: "sparse.csc_array[np.float64]"

    @classmethod
    def of(
        cls, player: Indices, deal: Indices, attempts: Floats, clears: Floats, deals: int
    ) -> Self:
        shape = int(player.max(initial=0)) + 1, deals
        return cls(*(sparse.csc_array((n, (player, deal)), shape) for n in (attempts, clears)))

    def residuals(self, rate: Floats) -> "sparse.csc_array[np.float64]":
        """Each player's clears of each deal, less those expected at the deal's `rate`."""
        cells = self.attempts
        expected = cells.data * np.repeat(rate, np.diff(cells.indptr))
        residual = self.clears.data - expected
        return sparse.csc_array((residual, cells.indices, cells.indptr), cells.shape)

    def dispersion(self, kept: Mask) -> float:
        """How many attempts are worth one independent attempt, since players differ in skill."""
        attempts, player_count = column_sums(self.attempts), np.diff(self.attempts.indptr)
        rate = column_sums(self.clears) / np.maximum(attempts, 1)
        by_chance = kept @ (attempts * rate * (1 - rate) * (1 - 1 / np.maximum(player_count, 1)))
        seen = kept @ column_sums(self.residuals(rate).power(2))
        return max(1.0, float(seen / by_chance)) if by_chance > 0 else 1.0

    def stop_at_a_clear(self) -> bool:
        return bool(np.mean(self.clears.data > 1) <= SHARE_OF_REPLAYS_IGNORED)

    def excess_failures(self, column: int) -> float:
        """How many more times the most stuck player failed a deal than the next."""
        cells = slice(*self.attempts.indptr[column : column + 2])
        failures = np.sort(self.attempts.data[cells] - self.clears.data[cells])
        return float(failures[-1] - failures[-2]) if len(failures) > 1 else 0.0


@dataclass(frozen=True)
class Counts:
    """Each array has an entry a deal. `level` and `verb` are codes, and `tags` has a column a tag.

    `row` is the deal's place in the counts that this was cut from, and its column in `players`.
    Where `clears` are the whole cohort's, `survivor_bias` is the counted rate less theirs.
    """

    row: Indices
    level: Indices
    verb: Indices
    tags: Mask
    attempts: Floats
    clears: Floats
    bot_trials: Floats
    bot_clears: Floats
    players: PlayerCounts | None = field(default=None, repr=False)
    dispersion: float = 1.0
    survivor_bias: Floats | float = 0.0

    def __len__(self) -> int:
        return len(self.row)

    def only(self, kept: Mask | Indices) -> Self:
        parts = {part.name: getattr(self, part.name) for part in fields(self)}
        cut: dict[str, Any] = {
            name: part[kept] for name, part in parts.items() if isinstance(part, np.ndarray)
        }
        return replace(self, **cut)

    @cached_property
    def group(self) -> Indices:
        """The levels, numbered from 0 without gaps."""
        return np.unique(self.level, return_inverse=True)[1]

    @property
    def level_count(self) -> int:
        return int(self.group.max(initial=-1)) + 1

    @property
    def player_count(self) -> int:
        return self.players.attempts.shape[0] if self.players else 0

    def folds(self, count: int) -> Indices:
        """Each deal's fold, by level. Shuffled, or a verb on every tenth level would fill one."""
        return np.random.default_rng(0).permutation(self.level_count)[self.group] % count

    def level_sums(self, values: Floats) -> Floats:
        return np.bincount(self.group, values).astype(float)

    def by_level(self) -> Self:
        """One entry a level, with the bot's rate weighted as the players' attempts were."""
        first = np.unique(self.level, return_index=True)[1]
        attempts = self.level_sums(self.attempts)
        share = self.attempts / attempts[self.group]
        trials = 1 / self.level_sums(share**2 / self.bot_trials)
        return replace(
            self.only(first),
            attempts=attempts,
            clears=self.level_sums(self.clears),
            bot_trials=trials,
            bot_clears=trials * np.minimum(self.level_sums(share * self.bot_rate), 1),
            players=None,
        )

    @property
    def rate(self) -> Floats:
        return self.clears / self.attempts

    @property
    def bot_rate(self) -> Floats:
        return self.bot_clears / self.bot_trials

    @property
    def bot_log_odds(self) -> Floats:
        return log_odds(self.bot_clears, self.bot_trials)

    @property
    def bot_variance(self) -> Floats:
        return log_odds_variance(self.bot_clears, self.bot_trials)


def column_sums(cells: "sparse.csc_array[np.float64]") -> Floats:
    return np.asarray(cells.sum(axis=0))


def log_odds(clears: Floats, attempts: Floats | int) -> Floats:
    """Half a clear and half a failure are added, which keeps it finite and nearly unbiased."""
    return np.log((clears + 0.5) / (attempts - clears + 0.5))


def log_odds_variance(clears: Floats, attempts: Floats) -> Floats:
    return 1 / (clears + 0.5) + 1 / (attempts - clears + 0.5)
