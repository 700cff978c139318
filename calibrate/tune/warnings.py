"""What a tune has to say beside its rows."""

from collections.abc import Iterator, Mapping, Sequence

from calibrate.plan import LevelPlan
from calibrate.plan.coherence import broken_rules, holds, repeated_layouts
from calibrate.project.level_set import name_levels
from calibrate.tune.search import can_confirm


def not_deterministic(seeds: Mapping[int, int]) -> Iterator[str]:
    if seeds:
        level, seed = min(seeds.items())
        yield (
            f"The game is not deterministic: the same seed played differently a second time on "
            f"{name_levels(seeds)} (level {level}, seed {seed}), so these results cannot be "
            "reproduced. Draw all chance from the trial's seed, and keep no state between trials. "
            "`calibrate check` narrows down the cause."
        )


def about_the_search(chosen: Sequence[LevelPlan], *, has_budget: bool) -> list[str]:
    warnings = []
    if chosen and not chosen[0].has_idle_bot:
        warnings.append(
            "Levels were not checked for clearing themselves with no input. To have that checked, "
            "add a bot that does nothing, and list it in `profiles` as `idle`."
        )
    if unmarked := [one.number for one in chosen if not one.spec.fingerprint]:
        cost = ", and a budget cannot go on from the last one's trials" if has_budget else ""
        warnings.append(
            f"Nothing says when {name_levels(unmarked)} changed, so every run measures them "
            f"again{cost}. Name the game's files in `game.sources` in calibrate.toml, or give "
            "each level a `fingerprint` that changes when it does."
        )
    narrow_bands = {band for band in {one.band for one in chosen} if not can_confirm(band)}
    if narrow := [one.number for one in chosen if one.band in narrow_bands]:
        warnings.append(
            f"The band of {name_levels(narrow)} is too narrow for any rate to be confirmed in it. "
            "Widen it to 10 points or more."
        )
    return warnings


def about_the_table(shipped: Sequence[LevelPlan]) -> list[str]:
    return [*_earlier_redeals(shipped), *_clashes(shipped), *_held_back(shipped)]


def _earlier_redeals(shipped: Sequence[LevelPlan]) -> list[str]:
    """Going back to salt 0 would itself be a re-deal, so that is left to the designer."""
    redealt = [
        one.number
        for one in shipped
        if one.max_salts == 0
        and one.row.salt
        and not (one.row.imported or one.locked or one.banned_salts)
    ]
    note = (
        f"max_salts = 0 allows no new layouts, but an earlier tune chose one for "
        f"{name_levels(redealt)}, and that stays. To go back to your own layout (salt 0), run "
        "`calibrate tune --fresh --levels` with those levels."
    )
    return [note] if redealt else []


def _clashes(shipped: Sequence[LevelPlan]) -> Iterator[str]:
    """What is left between levels that this tune could not, or was not asked to, change."""
    remedy = "Tune them all, after unlocking any that are locked"
    for name, numbers in broken_rules(shipped):
        yield (
            f"`{name}` breaks its `only` or `max_step` rule at {name_levels(numbers)}. {remedy}, "
            "or loosen the rule in calibrate.toml."
        )
    if repeats := repeated_layouts(shipped):
        yield (
            f"Layouts repeat among {name_levels(repeats)}. {remedy}, or allow more layouts with "
            "`max_salts` under [tune] in calibrate.toml."
        )


def _held_back(shipped: Sequence[LevelPlan]) -> Iterator[str]:
    for hold, numbers in holds(shipped).items():
        others = name_levels(hold.by)
        yield (
            f"`{hold.lever}` can go no {hold.further} at {name_levels(numbers)}: its `{hold.rule}` "
            f"rule ties it to {others}, and one level is never moved for another's sake. If "
            f"{hold.further} would help, narrow the band or targets of {others} so that "
            f"`{hold.lever}` must go {hold.further} there too, narrow its `range` in "
            "calibrate.toml, or loosen the rule."
        )
