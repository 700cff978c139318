"""From files to tallies."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from calibrate.project.folder import Project
from calibrate.project.table import read_table
from calibrate.telemetry.options import ReadOptions
from calibrate.telemetry.result import KEYS, SUMS, KnownLevel, LevelName, ReadingReport, Telemetry


def find_drops(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.csv"))


def read_telemetry(
    paths: Sequence[Path], options: ReadOptions, known: Mapping[LevelName, KnownLevel] | None
) -> Telemetry:
    names = {theirs: ours for ours, theirs in options.settings.columns.items()}
    rows = pd.concat([pd.read_csv(path).rename(columns=names) for path in paths])
    if "outcome" in rows:
        cleared = rows["outcome"].astype(str).str.lower().isin(["cleared", "true", "1"])
        rows = rows.assign(attempts=1, clears=cleared.astype(int))
    rows = rows.reindex(columns=[*KEYS, "attempts", "clears", "seconds", "progress"])
    read = len(rows)
    if known is not None and rows["level"].notna().any():
        rows = rows[rows["level"].isin(list(known))]
        rows["verb"] = [known[level].verb for level in rows["level"]]
    rows["clear_seconds"] = np.where(rows["clears"] > 0, rows["seconds"], np.nan)
    for name in ("seconds", "clear_seconds", "progress"):
        rows[f"{name}_sum"], rows[f"{name}_count"] = rows[name].fillna(0), rows[name].notna()
    groups = rows.groupby(KEYS, dropna=False)
    tallies = groups[SUMS].sum().assign(progress_max=groups["progress"].max()).reset_index()
    skipped = {"unknown level": read - len(rows)} if read > len(rows) else {}
    tallies = tallies.astype({"level": object, "verb": object, "player": object})
    return Telemetry(tallies, ReadingReport(read=read, used=len(rows), skipped=skipped))


def join_deals(telemetry: Telemetry, project: Project, table: Path | None) -> Telemetry:
    played = read_table(table) if table else project.table()
    rows, tallies = played.by_level() if played else {}, telemetry.tallies.copy()
    for name, untuned in (("intensity", 1.0), ("salt", 0)):
        values = {level: getattr(row, name) for level, row in rows.items()}
        tallies[name] = tallies[name].fillna(tallies["level"].map(values)).fillna(untuned)
    return Telemetry(tallies, telemetry.report)
