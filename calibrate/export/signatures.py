"""Play signatures: checksums of a few trials, kept in a level's row to show if it plays the same.

A fingerprint says that a level may have changed. A signature says whether it has.
"""

from collections.abc import Iterable, Mapping

from calibrate.fingerprints import text_digest
from calibrate.games import Trials
from calibrate.measure.guards import Guards
from calibrate.measure.runner import Runner
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import Purpose, Series, first, unpack
from calibrate.plan import LevelPlan
from calibrate.project.level_set import name_levels
from calibrate.project.table import PlaySignature, checksum

# Every confirmation plays this many, so signing a row that was just tuned costs no trial.
# Stored signatures depend on both counts.
SIGNED_TRIALS = 38
RECORDED_TRIALS = 4
# Platforms differ in the last bits of a float.
DECIMALS = 3


def signature_from_store(runner: Runner, level: LevelPlan) -> PlaySignature | None:
    """The signature of the trials that have just confirmed the level's row."""
    stored = runner.store.load(runner.cache_key(level.spec))
    trials = unpack(stored.get(_series(level, level.profile).key, b""))
    if len(trials.outcomes) < SIGNED_TRIALS:
        return None
    return PlaySignature(profile=level.profile, **_checksums(first(trials, SIGNED_TRIALS)))


def sign(runner: Runner, levels: Iterable[LevelPlan]) -> dict[int, PlaySignature]:
    """Full signatures, with the layout and trajectories where the game gives them."""
    return runner.run_each("Recording how levels play", levels, _signature)


def is_live(level: LevelPlan) -> bool:
    """Whether players are taken to know the level as it is."""
    return bool(level.locked or level.row.imported)


def may_have_changed(level: LevelPlan) -> bool:
    """Whether the fingerprints leave room for it to play otherwise than its signature says."""
    signed, tuned_for = level.row.plays, level.row.tuned_for
    then = (signed and signed.fingerprint) or (tuned_for and tuned_for.fingerprint)
    # Only a measured row has a checksum that would show an edit to its setting.
    is_edited = level.row.was_edited or bool(signed and signed.seal not in (None, _seal(level)))
    return not then or then != level.spec.fingerprint or is_edited


def changes(runner: Runner, levels: Iterable[LevelPlan]) -> dict[int, str | None]:
    """For each live level that has a signature, how it now plays differently, if it does."""
    signed = [level for level in levels if is_live(level) and level.row.plays]
    return runner.run_each("Replaying locked and imported levels", signed, _change)


def changes_in_words(found: Mapping[int, str | None]) -> list[str]:
    if not (changed := [level for level, change in found.items() if change]):
        return []
    how = "; ".join(dict.fromkeys(filter(None, found.values())))
    return [
        f"Locked or imported, and no longer plays as it did: {name_levels(changed)} ({how}). "
        "Undo the change to the game or, if players are meant to get it, run `calibrate accept`."
    ]


def _change(level: LevelPlan, sampler: Sampler) -> str | None:
    """Only what the game gave both times is compared, so it may begin to report more."""
    then = level.row.plays
    assert then
    now = _signature(level, sampler, then)

    def differs(*names: str) -> bool:
        pairs = ((getattr(then, name), getattr(now, name)) for name in names)
        return any(old and new and old != new for old, new in pairs)

    if differs("seal") or (level.row.seal not in (None, now.seal) and not then.seal):
        return "its setting in the table was edited"
    layout = then.layout if then.seal else level.row.layout
    if layout and now.layout not in (None, layout):
        return "its layout is different"
    if then.profile == now.profile and differs("outcomes", "seconds", "progress", "digests"):
        return "the bot's runs on the same seeds are different"
    return None


def _signature(
    level: LevelPlan, sampler: Sampler, like: PlaySignature | None = None
) -> PlaySignature:
    game = sampler.game.describe()
    profile = like.profile if like and like.profile in game.profiles else level.profile
    series = _series(level, profile)
    found = _checksums(sampler.play_afresh(series.request(0, SIGNED_TRIALS)))
    if "record" in game.capabilities and (like is None or like.digests):
        request = series.request(0, RECORDED_TRIALS).model_copy(update={"record": True})
        found["digests"] = checksum(sampler.play_afresh(request).digests)
    layout = Guards.of(game).built_at_design_width(sampler, level.deal).layout
    return PlaySignature(
        profile=profile,
        fingerprint=level.spec.fingerprint,
        seal=_seal(level),
        layout=None if layout is None else text_digest(layout.encode()),
        **found,
    )


def _seal(level: LevelPlan) -> str | None:
    return level.row.sealed().seal


def _series(level: LevelPlan, profile: str) -> Series:
    return Series.of(level.deal, Purpose.CONFIRM, profile)


def _checksums(trials: Trials) -> dict[str, str]:
    numbers = {"seconds": trials.seconds, "progress": trials.progress}
    return {"outcomes": checksum(trials.outcomes)} | {
        name: checksum([f"{value:.{DECIMALS}f}" for value in column])
        for name, column in numbers.items()
        if column
    }
