"""`import`: adopt the settings that a live game already ships."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from calibrate.errors import GameError
from calibrate.export.files import check_destinations
from calibrate.measure.runner import Runner, Workers
from calibrate.plan import LevelPlan, resolve
from calibrate.project.folder import Project
from calibrate.project.level_set import name_levels
from calibrate.project.table import Row, with_rows
from calibrate.project.telemetry_settings import DecimalMark
from calibrate.tune.level import is_allowed
from calibrate.tune.locked import check_locked_rows, with_signatures
from calibrate.tune.run import ship


class Adoption(BaseModel):
    """`replaced` had another setting or other stars. `unlisted` are in the game, not the file."""

    adopted: list[int]
    unchanged: list[int]
    replaced: list[int]
    unlisted: list[int]
    exports: list[Path]
    warnings: list[str]


def import_levels(
    project: Project, path: Path | str, *, decimal: DecimalMark | None = None
) -> Adoption:
    """Write the file's settings into the table, so that `tune` changes only what is out of band."""
    from calibrate.tune.import_file import ImportFile  # It brings in pandas.

    with project.writing_tables():
        check_destinations(project)
        with Runner(project, Workers(jobs=1), use_store=False) as runner:
            plan = resolve(project, runner.description)
            live = ImportFile(Path(path), plan.levels, decimal)
            listed = live.rows()
            warnings = check_locked_rows(project, plan, listed)
            rows = {one.number: one.row for one in plan.levels}
            tuned = {level for level in listed if not rows[level].untuned}
            # A row that already says the same keeps what has been measured of it.
            same = {level for level in tuned if rows[level].setting == listed[level].setting}
            unchanged = {level for level in same if _agrees_on_stars(listed[level], rows[level])}
            rows |= {
                level: rows[level].with_stars_of(row) if level in same else row
                for level, row in listed.items()
                if level not in unchanged
            }
            new = [
                plan.by_level[level].with_row(rows[level]) for level in listed if level not in same
            ]
            signed = _signed(runner, new)
        table = with_rows(plan.table, rows | signed)
        exports = ship(project, table, plan.table)

    if unsigned := {level.number for level in new} - signed.keys():
        warnings.append(
            f"The game failed on {name_levels(unsigned)}, so nothing records how they play. Once "
            "it is mended, run `calibrate accept`."
        )
    if not live.has_salts:
        warnings.append("The file has no `salt` column, so all layout seeds are 0.")
    levels = [one for one in plan.with_rows(rows).levels if one.number in listed]
    warnings += [
        f"The file has no column for the setting `{name}`, so it is at its default."
        for name in sorted({lever.name for one in levels for lever in live.lacking(one.spec)})
    ]
    if live.has_stars and not any(one.star_rule for one in levels):
        warnings.append(
            "The file's stars and par were left out. To keep them, name their `metric` under "
            "[stars] in calibrate.toml, and import again."
        )
    if uneven := [
        one.number
        for one in levels
        if one.star_rule
        and (stars := listed[one.number].stars)
        and len(stars) != len(one.star_rule.shares)
    ]:
        warnings.append(
            f"The file has more or fewer star thresholds for {name_levels(uneven)} than [stars] "
            "has `shares`, and they ship as they are. If a cell is blank by mistake, fill it in "
            "and import again."
        )
    if barred := [
        one.number for one in levels if not (one.locked or one.spec.fixed or is_allowed(one))
    ]:
        warnings.append(
            f"`tune` will change {name_levels(barred)} even if in band: the setting is banned, or "
            "outside the range that it may use. In calibrate.toml, widen `intensity` or a "
            "`range` under [tune], or list the levels as `locked` under [ledger]."
        )
    return Adoption(
        adopted=sorted(listed.keys() - unchanged),
        unchanged=sorted(unchanged),
        replaced=sorted(tuned - unchanged),
        unlisted=sorted(rows.keys() - listed.keys()),
        exports=exports,
        warnings=warnings,
    )


def _signed(runner: Runner, levels: Sequence[LevelPlan]) -> dict[int, Row]:
    """A game that cannot play yet does not stop an import."""
    try:
        return with_signatures(runner, levels)
    except GameError:
        return {}


def _agrees_on_stars(listed: Row, row: Row) -> bool:
    return listed.stars in (None, row.stars) and listed.par in (None, row.par)
