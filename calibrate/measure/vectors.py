"""A few measured trials, with which a game's own test proves that its shipping build plays them."""

import json
from collections.abc import Sequence
from functools import partial

from calibrate.errors import GameError
from calibrate.export.render import NOTICE
from calibrate.measure.catalogue import Listing, catalogue, select
from calibrate.measure.runner import Job, Runner, Workers
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import Purpose, Series
from calibrate.project.folder import Project
from calibrate.project.level_set import LevelSet
from calibrate.project.table import Table

VECTORS_FILE = "vectors.json"
VECTORS_FORMAT = 1
# Enough that a wrong deal is all but sure to show, even in a game that gives only outcomes.
SEEDS_PER_DEAL = 24
_RESULTS = {"outcomes", "seconds", "progress", "digests"}


def vectors_text(
    project: Project, table: Table, levels: LevelSet | str | None, workers: Workers | None
) -> str:
    """JSON with one deal a line. Its seeds are the first that `verify` plays."""
    with Runner(project, workers) as runner:
        game = runner.description
        listings = catalogue(project, game, table)
        chosen = _telling(listings) if levels is None else select(listings, levels)
        record = "record" in game.capabilities
        jobs = {one.number: Job(one.level, partial(_vector, one, record)) for one in chosen}
        vectors = runner.run("Playing vectors", jobs, here=levels is None)
    if failures := runner.failures:
        raise GameError(f"Nothing is written, since the game kept failing.\n{failures[0].message}")
    head = {"generated": NOTICE, "format": VECTORS_FORMAT, "width": game.design_width}
    keys = "".join(f'  "{key}": {json.dumps(value)},\n' for key, value in head.items())
    deals = ",\n".join(f"    {vector}" for vector in vectors.values())
    return f'{{\n{keys}  "vectors": [\n{deals}\n  ]\n}}\n'


def _telling(listings: Sequence[Listing]) -> list[Listing]:
    """Both ends, and in each verb the deals that a build which ignored the table gets wrong."""
    chosen = {listings[0].number, listings[-1].number}
    for verb in {listing.level.verb for listing in listings}:
        own = [listing for listing in listings if listing.level.verb == verb]
        chosen.add(max(own, key=lambda listing: listing.row.salt).number)
        chosen.add(max(own, key=_distance_from_untuned).number)
    return [listing for listing in listings if listing.number in chosen]


def _distance_from_untuned(listing: Listing) -> float:
    lever, deal = listing.level.lever, listing.deal
    return abs(deal.knobs[lever.name] - lever.default) if lever else abs(deal.intensity - 1)


def _vector(listing: Listing, record: bool, sampler: Sampler) -> str:
    series = Series.of(listing.deal, Purpose.VERIFY, listing.target.profile)
    request = series.request(0, SEEDS_PER_DEAL).model_copy(update={"record": record})
    trials = sampler.play_afresh(request)
    return json.dumps(
        request.model_dump(include={"level", "intensity", "salt", "knobs", "profile", "seeds"})
        | trials.model_dump(include=_RESULTS, exclude_none=True)
    )
