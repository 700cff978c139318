"""Players' tallies, summed to one row for each deal that they played."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.typing import DataFrameGroupBy
from scipy import sparse

from calibrate.audit.counts import Counts, Indices, Mask, PlayerCounts
from calibrate.audit.result import SetApart
from calibrate.project.audit_settings import AuditSettings
from calibrate.project.table import INTENSITY_DECIMALS
from calibrate.telemetry import SUMS, LevelName, deal_columns
from calibrate.telemetry.names import UNNAMED_VERB

BOT_MEANS = ["bot_seconds", "bot_progress", "bot_best_runs"]
BOT = ["bot_trials", "bot_clears", *BOT_MEANS]
COHORT = ["cohort_rate", "survivor_advantage"]


@dataclass(frozen=True)
class DealTotals:
    """`deals` has `keys_of`, `SUMS`, `progress_max`, `BOT` and `bot_rate`, in order.

    `code` numbers levels. A verb's total has no `level`, and counts as one. `width` is NaN at the
    design width, and the bot's columns are NaN where it was not measured. `tags` and `verdict` come
    with a game. `COHORT` is NaN unless weaker players left.
    `of_tally` is the row that each tally was summed into.
    """

    deals: pd.DataFrame
    players: PlayerCounts | None
    of_tally: Indices

    @classmethod
    def of(
        cls,
        tallies: pd.DataFrame,
        verbs: Mapping[LevelName, str | None],
        design_width: float | None = None,
    ) -> Self:
        """`verbs` serves the levels whose rows name none."""
        keys = keys_of(tallies)
        # The tallies may have millions of rows, so they are grouped once and tidied afterwards.
        as_read = tallies.groupby(keys, dropna=False, sort=False)
        tidy = _tidied(_totals(as_read), verbs, design_width)
        as_tidied = tidy.groupby(keys, dropna=False, sort=False)
        deals = _totals(as_tidied)
        deals = deals.astype({"level": object}).assign(
            **dict.fromkeys([*BOT, "bot_rate", *COHORT], np.nan),
            tags=pd.Series([()] * len(deals)),
            verdict=None,
            set_apart=None,
            code=deals.groupby(["level", "verb"], dropna=False, sort=False).ngroup(),
        )
        deal = as_tidied.ngroup().sort_index().to_numpy()[as_read.ngroup().to_numpy()]
        deal = deal.astype(np.intp, copy=False)
        return cls(deals, _players(tallies, deal, len(deals)), deal)

    def rows_of(self, attempts: pd.DataFrame, tallies: pd.DataFrame) -> Indices:
        """Each attempt's deal. There may be millions, so only their distinct keys are looked up."""
        names = keys_of(attempts)
        group = attempts.groupby(names, dropna=False, observed=True, sort=False).ngroup().to_numpy()
        distinct = attempts.iloc[np.unique(group, return_index=True)[1]][names]
        known = tallies[names].assign(row=self.of_tally).drop_duplicates(names)
        left, right = (side.astype(object).where(side.notna(), None) for side in (distinct, known))
        return left.merge(right, how="left", on=names)["row"].to_numpy(np.intp)[group]

    def having(self, columns: pd.DataFrame) -> Self:
        deals = self.deals.assign(**{str(name): columns[name] for name in columns})
        return replace(self, deals=deals.assign(bot_rate=deals["bot_clears"] / deals["bot_trials"]))

    def excluding(self, settings: AuditSettings) -> Self:
        levels, verbs = self.deals["level"], self.deals["verb"]
        named = [isinstance(level, int) and level in settings.exclude_levels for level in levels]
        return self.setting_apart(
            np.logical_or(named, verbs.isin(settings.exclude_verbs)), "excluded"
        )

    def setting_apart(self, rows: Mask, reason: SetApart) -> Self:
        return self.having(self.deals[["set_apart"]].mask(pd.Series(rows), reason, axis=0))

    @property
    def excluded(self) -> Mask:
        """The deals that have been set apart, for any reason."""
        return self.deals["set_apart"].notna().to_numpy()

    @property
    def verbs(self) -> list[str]:
        return sorted(set(self.deals["verb"]))

    @property
    def tags(self) -> list[str]:
        return sorted({tag for tags in self.deals["tags"] for tag in tags})

    def counts(self) -> Counts:
        """The deals with a bot that are not set apart. Verbs and tags are coded in their order."""
        deals, tags, kept = self.deals, self.tags, ~self.excluded
        tagged = [[tag in own for tag in tags] for own in deals["tags"]]
        clears = (deals["attempts"] * deals["cohort_rate"]).fillna(deals["clears"])
        everything = Counts(
            row=np.arange(len(deals)),
            level=deals["code"].to_numpy(),
            verb=pd.Index(self.verbs).get_indexer(pd.Index(deals["verb"])),
            tags=np.array(tagged, dtype=bool).reshape(len(deals), len(tags)),
            attempts=deals["attempts"].to_numpy(float),
            clears=clears.to_numpy(float),
            bot_trials=deals["bot_trials"].to_numpy(float),
            bot_clears=deals["bot_clears"].to_numpy(float),
            players=self.players,
            dispersion=self.players.dispersion(kept) if self.players else 1.0,
            survivor_bias=((deals["clears"] - clears) / deals["attempts"]).to_numpy(float),
        )
        return everything.only(kept & (everything.bot_trials > 0))

    def players_by_level(self) -> Indices:
        """How many named players tried each level."""
        code = self.deals["code"].to_numpy()
        if self.players is None:
            return np.zeros(code.max() + 1, dtype=np.intp)
        of_level = sparse.csc_array((np.ones(len(code)), (np.arange(len(code)), code)))
        return np.diff((self.players.attempts @ of_level).tocsc().indptr).astype(np.intp)


def keys_of(table: pd.DataFrame) -> list[str]:
    """The columns that tell one deal from another."""
    return ["level", "verb", *deal_columns(table.columns)]


def _totals(groups: "DataFrameGroupBy[Any, Any]") -> pd.DataFrame:
    return groups[SUMS].sum().assign(progress_max=groups["progress_max"].max()).reset_index()


def _tidied(
    deals: pd.DataFrame, verbs: Mapping[LevelName, str | None], design_width: float | None
) -> pd.DataFrame:
    """Sorted, so that no result depends on the order of the files or of their rows."""
    named = deals.dropna(subset=["level", "verb"])
    known = {**verbs, **dict(zip(named["level"], named["verb"], strict=True))}
    levels = [None if pd.isna(level) else _plain(level) for level in deals["level"]]
    own_verbs = [
        verb if isinstance(verb, str) else known.get(level) or UNNAMED_VERB
        for level, verb in zip(deals["level"], deals["verb"], strict=True)
    ]
    tidy = deals.assign(
        level=pd.Series(levels, dtype=object),
        verb=pd.Series(own_verbs, dtype=object),
        intensity=deals["intensity"].round(INTENSITY_DECIMALS),
        width=deals["width"].where(deals["width"] != design_width),
        number=[level if isinstance(level, int) else np.nan for level in levels],
        name=list(map(str, levels)),
    )
    return tidy.sort_values(["number", "name", "verb", *deal_columns(deals.columns)])


def _plain(level: object) -> LevelName:
    """Grouping turns a column of whole numbers and nulls into floats."""
    return int(level) if isinstance(level, int | float | np.number) else str(level)


def _players(tallies: pd.DataFrame, deal: Indices, deals: int) -> PlayerCounts | None:
    player = pd.factorize(tallies["player"])[0]
    attempts, clears = (tallies[name].to_numpy(float) for name in ("attempts", "clears"))
    named = player >= 0
    if not named.any():
        return None
    return PlayerCounts.of(player[named], deal[named], attempts[named], clears[named], deals)
