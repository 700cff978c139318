"""Settings that do nothing: the intensity, a lever or the salt.

A setting is dead only if its whole range plays identically, so a response in steps is not.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from calibrate.errors import GameError
from calibrate.games import Deal
from calibrate.measure.guards import Guards
from calibrate.measure.runner import Runner
from calibrate.measure.sameness import (
    LEAST_UNUSUAL_RUNS,
    Depth,
    shared_runs,
    unusual_runs,
    up_to,
)
from calibrate.measure.sampler import Sampler
from calibrate.measure.subject import Subject, Symptom

# None of these can be the name of a lever.
SALT = "the salt"
# A generator may give up at some settings, and then ignores the salt, or the other way round.
STOCK_AT_SETTINGS, STOCK_AT_SALT = "stock at these settings", "stock at this salt"
STOCK_LAYOUTS = frozenset((STOCK_AT_SETTINGS, STOCK_AT_SALT))
# Once this many levels of a verb are shown to ignore a setting, its other suspects are believed.
PROOFS_A_VERB = 2
MOST_PROOF_TRIALS = 512
OTHER_SALTS = 3


def suspect_settings(guards: Guards, level: Subject, sampler: Sampler) -> list[str]:
    """Those that a few trials show no effect of. `dead_settings` settles them."""
    if level.spec.fixed:
        return []
    names = [one.name for one in level.levers if one.span[0] < one.span[1]]
    names += [SALT] * (len(level.salts()) > 1)
    count = Depth.of(guards).suspicious
    runs = partial(shared_runs, guards, level.deal, level.profile, count, sampler)
    return [
        name
        for name in names
        if not _matters(guards, level, level.deal, name, count, sampler) and unusual_runs(runs())
    ]


def dead_settings(
    runner: Runner, levels: Sequence[Subject], suspects: Mapping[int, Sequence[str]]
) -> dict[int, list[str]]:
    """Each level's dead settings, or one of `STOCK_LAYOUTS` where that is the reason."""
    cases: dict[tuple[str, str], list[Subject]] = {}
    for level in levels:
        for name in suspects.get(level.spec.level, ()):
            cases.setdefault((level.spec.verb, name), []).append(level)
    dead: dict[int, list[str]] = {}
    for (_, name), own in cases.items():
        work = partial(_fault, Guards.of(runner.description), name)
        prove = partial(runner.run_each, "Trying settings that seem to do nothing", work=work)
        faults = prove(own[:PROOFS_A_VERB])
        if {*faults.values()} <= {name}:
            faults = dict.fromkeys((one.spec.level for one in own), name)
        else:
            faults |= prove(own[PROOFS_A_VERB:])
        for number, fault in faults.items():
            if fault:
                dead.setdefault(number, []).append(fault)
    return dead


def dead_symptom(level: Subject, name: str) -> Symptom:
    if name in STOCK_LAYOUTS:
        at = f"{'' if level.row.knobs else 'intensity '}{level.row.value_in_words}"
        return Symptom(
            "the generator seems to fall back on one stock layout",
            f"at {at} other layout seeds play identically, though not at other settings"
            if name == STOCK_AT_SETTINGS
            else f"with layout seed {level.row.salt} `{_shaping(level)[0]}` does nothing, though "
            "it works with other layout seeds",
            "it gives up in silence. Have it report that in `problems`"
            + ", or narrow the range" * (name == STOCK_AT_SETTINGS),
        )
    if name == SALT:
        return Symptom(
            "the layout seed (`salt`) does nothing",
            "other layout seeds play identically",
            "the generator is not seeded with it. If that is meant, set `max_salts = 0` under "
            "[tune] in calibrate.toml",
        )
    low, high = next(one.span for one in level.levers if one.name == name)
    return Symptom(
        f"`{name}` does nothing",
        f"it plays identically from {low:g} to {high:g}",
        "the game does not read it. If that is meant, mark the level `fixed` in `describe`, or "
        "narrow the range to one value in calibrate.toml",
    )


def _fault(guards: Guards, name: str, level: Subject, sampler: Sampler) -> str | None:
    """`name` if that setting does nothing anywhere, or else the kind of stock layout, if any."""
    count = min(Depth.of(guards).convincing, MOST_PROOF_TRIALS)
    if _matters(guards, level, level.deal, name, count, sampler):
        return None
    runs = shared_runs(guards, level.deal, level.profile, count, sampler)
    if unusual_runs(runs) < LEAST_UNUSUAL_RUNS:
        return None
    matters_in = partial(_matters, guards, level, name=name, most=count // 4, sampler=sampler)
    if any(matters_in(deal, failure=False) for deal in _elsewhere(level, name)):
        return STOCK_AT_SETTINGS if name == SALT else None
    has_salts = name != SALT and len(level.salts()) > 1
    other_salts = _variants(level, level.deal, SALT) if has_salts else ()
    if any(matters_in(deal, failure=False) for deal in other_salts):
        # With several levers, this layout may only lack the thing that one of them changes.
        return STOCK_AT_SALT if _shaping(level) == [name] else None
    return name


def _shaping(level: Subject) -> list[str]:
    """The settings that the generator reads: all but the limits."""
    return [one.name for one in level.levers if not one.caps]


def _elsewhere(level: Subject, name: str) -> Iterator[Deal]:
    """With the other settings moved: the speed of hazards does nothing while their number is zero.

    Their defaults come first. At an end every run may be won, or lost, which hides a difference.
    """
    others = [one for one in level.levers if one.name != name]
    for values in dict.fromkeys(zip(*((one.default, *one.span) for one in others), strict=True)):
        deal = level.deal
        for lever, value in zip(others, values, strict=True):
            deal = lever.set_in(deal, value)
        if deal != level.deal:
            yield deal


def _matters(
    guards: Guards,
    level: Subject,
    deal: Deal,
    name: str,
    most: int,
    sampler: Sampler,
    *,
    failure: bool = True,
) -> bool:
    """`failure` is the answer if the game fails, which it may on a value that never ships."""

    def differs(other: Deal, count: int) -> bool:
        own, theirs = (shared_runs(guards, d, level.profile, count, sampler) for d in (deal, other))
        return own != theirs

    try:
        layout = guards.layout(sampler, deal)
        return any(
            (layout is not None and guards.layout(sampler, other) != layout)
            or any(differs(other, count) for count in up_to(most))
            for other in _variants(level, deal, name)
        )
    except GameError:
        return failure


def _variants(level: Subject, deal: Deal, name: str) -> Iterator[Deal]:
    """The ends of the range come last, since they may be slow to build."""
    if name == SALT:
        salts = [salt for salt in range(OTHER_SALTS + 1) if salt != deal.salt][:OTHER_SALTS]
        yield from (deal.model_copy(update={"salt": salt}) for salt in salts)
        return
    lever = next(one for one in level.levers if one.name == name)
    (low, high), value = lever.span, lever.value_in(deal)
    nearer = lever.nearest(round((value + (low if value > low else high)) / 2, 3))
    yield from (lever.set_in(deal, at) for at in dict.fromkeys((nearer, low, high)) if at != value)
