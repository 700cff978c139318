"""`export --vectors` writes trials that were measured."""

import json

import pytest

from calibrate.api import GameError, export, verify
from tests.support.toy_project import ALONE

CHANGES = {3: {"salt": 4}, 5: {"intensity": 0.7}, 8: {"knobs": {"moves": 31}}}


@pytest.fixture
def toy(toy):
    toy.game(levels=12, levers=[8])
    untuned = {"intensity": 1, "salt": 0}
    toy.write_rows(*({"level": level} | untuned | CHANGES.get(level, {}) for level in range(1, 13)))
    return toy


def vectors(toy, **options):
    export(toy.project, to=["csv"], vectors=True, workers=ALONE, **options)
    document = json.loads(toy.table_path.with_name("vectors.json").read_text())
    return {vector["level"]: vector for vector in document["vectors"]}


def test_the_deals_furthest_from_untuned_are_chosen(toy):
    found = vectors(toy)
    assert list(found) == [1, 2, 3, 5, 8, 12]
    assert all(found[level].items() >= change.items() for level, change in CHANGES.items())


def test_vectors_are_the_first_trials_of_verify(toy):
    (vector,) = vectors(toy, levels="5").values()
    toy.plays()
    (verdict,) = verify(toy.project, levels="5", trials=len(vector["seeds"]), workers=ALONE).levels
    assert [seed for play in toy.plays() for seed in play["seeds"]] == vector["seeds"]
    assert verdict.outcomes["cleared"] == vector["outcomes"].count("cleared")


@pytest.mark.parametrize("capabilities", [[], ["record"]])
def test_digests_are_asked_only_of_a_game_that_records(toy, capabilities):
    toy.game(capabilities=capabilities)
    assert ("digests" in vectors(toy)[1]) == bool(capabilities)


def test_a_check_replays_them_and_so_sees_past_a_fingerprint(toy):
    vectors(toy)
    assert export(toy.project, check=True, vectors=True, workers=ALONE).passed
    toy.game(secret_shift=1)
    assert not export(toy.project, check=True, vectors=True, workers=ALONE).passed


def test_a_failing_game_writes_nothing(toy):
    toy.game(fault="refusal", faulty_levels=[5])
    with pytest.raises(GameError, match="divided by zero"):
        vectors(toy)
    assert list(toy.table_path.parent.iterdir()) == [toy.table_path]
