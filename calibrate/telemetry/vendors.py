"""Analytics services' own layouts, rearranged as ordinary tables."""

from collections.abc import Container
from functools import reduce

import numpy as np
import pandas as pd

from calibrate.errors import InputError
from calibrate.project.telemetry_settings import TelemetrySettings
from calibrate.tabular import Column, TextTable, key
from calibrate.telemetry.vocabulary import PARAMETER_NAMES, PARAMETER_VALUES

_PROGRESSION_EVENT = r"(?is)(start|fail|complete):.+"


def rearrange(table: TextTable, settings: TelemetrySettings, wanted: Container[str]) -> None:
    _gather_parameters(table, wanted)
    _split_progression(table)
    if unity := table.columns.get("unityenvironmentname"):
        table.columns.setdefault("environmentname", unity)
    is_checkpoint = {"checkpoint", "progressionstatus"} <= table.names.keys()
    if is_checkpoint and "attempts" not in settings.columns:
        raise InputError(
            f"{table.file.path}: is GameAnalytics' table `progression_checkpoint`. Each row sums "
            "a player's day, and no column is documented as the number of attempts. Export the "
            "table `progression_event` instead. Or, if your game sends a score with every "
            "progression event, pass --column attempts=score_count."
        )


def _gather_parameters(table: TextTable, wanted: Container[str]) -> None:
    """Firebase's events, unnested to a row for each parameter, become one row each again."""
    names = next((table.columns[one] for one in PARAMETER_NAMES if one in table.columns), None)
    typed = [table.columns[one] for one in PARAMETER_VALUES if one in table.columns]
    if not (names and typed and {"eventname", "eventtimestamp"} <= table.columns.keys()):
        return
    values, parameters = reduce(Column.filled_from, typed), names.names(key)
    for one in (names, *typed):
        del table.columns[key(one.name)]
    shared = pd.DataFrame({name: one.distinct_codes() for name, one in table.columns.items()})
    # A parameter that comes again belongs to a second event of the same moment.
    shared["again"] = shared.groupby([*shared, parameters.codes], sort=False).cumcount()
    events = shared.groupby(list(shared), sort=False).ngroup().to_numpy()
    firsts = np.unique(events, return_index=True)[1]
    table.keep_rows(firsts)
    for name in parameters.categories:
        if name in wanted and name not in table.columns:
            codes, has_it = np.zeros(len(firsts), values.codes.dtype), parameters == name
            codes[events[has_it]] = values.codes[has_it]
            table.add(Column(name, values.texts, codes).compact())
    table.names |= {key(name): name for name in names.texts if name}


def _split_progression(table: TextTable) -> None:
    """Give GameAnalytics' raw `Fail:World1:Level3` the columns that its warehouse has."""
    event = table.columns.get("eventid")
    if event is None or "progressionstatus" in table.columns:
        return
    texts = event.texts.where(event.texts.str.fullmatch(_PROGRESSION_EVENT))
    if texts.notna().any():
        codes = event.codes
        if category := table.columns.get("category"):
            # A design event may be named `Start:Tutorial` too. It gets the first text, a blank.
            codes = np.where(category.matches("progression|"), codes, 0)
        parts = texts.str.split(":", n=3, expand=True).reindex(columns=range(4))
        names = ("progression_status", "progression_1", "progression_2", "progression_3")
        for place, name in enumerate(names):
            table.add(Column(name, parts[place].astype("str").fillna(""), codes))
