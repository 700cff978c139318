"""The settings that a level may ship with, and whether its present row is one of them."""

import math
from itertools import chain, count, islice

from calibrate.games import Deal
from calibrate.measure.catalogue import Listing
from calibrate.project.table import Searched
from calibrate.tune.search import Axis, Setting


def span(listing: Listing) -> tuple[float, float]:
    lever = listing.level.lever
    return (lever.min, lever.max) if lever else listing.settings.intensity


def axis(listing: Listing) -> Axis:
    lever = listing.level.lever
    if lever and lever.step:
        return Axis.stepped(lever.min, lever.max, lever.step, lever.default)
    return Axis.continuous(*span(listing), default=lever.default if lever else 1.0)


def salts(listing: Listing) -> list[int]:
    """The shipped salt comes first, since players know its layout. A banned one never counts."""
    shipped = listing.row.salt
    in_order = chain([shipped], (salt for salt in count() if salt != shipped))
    unbanned = (salt for salt in in_order if salt not in listing.banned_salts)
    return list(islice(unbanned, listing.settings.max_salts + 1))


def searched(listing: Listing) -> Searched:
    return Searched(
        span=span(listing),
        max_salts=listing.settings.max_salts,
        may_self_clear=listing.may_self_clear,
    )


def shipped_setting(listing: Listing) -> Setting:
    deal, lever = listing.deal, listing.level.lever
    return Setting(deal.knobs[lever.name] if lever else deal.intensity, deal.salt)


def deal_of(listing: Listing, setting: Setting) -> Deal:
    if lever := listing.level.lever:
        return Deal(level=listing.number, salt=setting.salt, knobs={lever.name: setting.value})
    return Deal(level=listing.number, salt=setting.salt, intensity=setting.value)


def is_allowed(listing: Listing) -> bool:
    """Whether the settings and the ledger let the row's deal ship."""
    row, setting, (low, high) = listing.row, shipped_setting(listing), span(listing)
    deal = deal_of(listing, setting)
    return (
        row.setting == (deal.intensity, deal.salt, deal.knobs)
        and (low <= setting.value <= high if listing.level.lever else listing.has_allowed_intensity)
        # A live game's own value may lie between the steps that the tuner takes.
        and (row.imported or math.isclose(axis(listing).nearest(setting.value), setting.value))
        and setting.salt not in listing.banned_salts
    )


def is_current(listing: Listing) -> bool:
    """Whether nothing is known to have changed that could give the row another result."""
    row = listing.row
    return (
        row.status != "unmeasured"
        and not listing.staleness()
        and (row.status == "fixed") == listing.level.fixed
        and (listing.level.fixed or is_allowed(listing))
        and row.searched in (None, searched(listing))
    )
