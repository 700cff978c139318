"""Join the game's levels to the project's settings, bands, corrections and table."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from calibrate import __version__
from calibrate.errors import InputError
from calibrate.fingerprints import text_digest
from calibrate.games import Description, Level, Lever
from calibrate.games.interface import IDLE_PROFILE, MOST_LEVERS
from calibrate.games.metrics import SECONDS_OF_CLEARS, Metric
from calibrate.plan.level import LevelPlan, select, untuned_row
from calibrate.plan.lever import LeverPlan
from calibrate.plan.refuted import read_refuted
from calibrate.plan.targets import Target
from calibrate.project.config import VerbSettings
from calibrate.project.corrections import Corrections, read_corrections
from calibrate.project.files import suggest
from calibrate.project.folder import Project
from calibrate.project.level_set import LevelSet, name_levels
from calibrate.project.star_settings import StarSettings
from calibrate.project.table import Provenance, Row, StarRule, Table, TunedFor
from calibrate.stats.band import Band

ANY_VALUE = 10**12


@dataclass(frozen=True)
class ProjectPlan:
    """Every level of the game, in order. `provenance` is what a table written now would record."""

    game: Description
    levels: Sequence[LevelPlan]
    table: Table | None
    corrections: Corrections
    provenance: Provenance

    @cached_property
    def by_level(self) -> Mapping[int, LevelPlan]:
        return {level.number: level for level in self.levels}

    @property
    def orphan_rows(self) -> dict[int, Row]:
        """Rows of levels that the game no longer has."""
        rows = self.table.levels if self.table else ()
        return {row.level: row for row in rows if row.level not in self.by_level}

    def level(self, number: int) -> LevelPlan:
        return self.select(str(number))[0]

    def select(self, levels: LevelSet | str | None) -> list[LevelPlan]:
        return select(self.levels, levels)

    def with_rows(self, rows: Mapping[int, Row]) -> Self:
        levels = (level.with_row(rows.get(level.number, level.row)) for level in self.levels)
        return replace(self, levels=tuple(levels))

    def measured_again(self, numbers: Container[int]) -> Self:
        levels = (
            replace(one, refuted=False) if one.number in numbers else one for one in self.levels
        )
        return replace(self, levels=tuple(levels))

    def check_profile(self, profile: str, source: str) -> None:
        _check_profile(self.game, profile, source)


def resolve(project: Project, game: Description) -> ProjectPlan:
    return resolve_table(project, game, project.table())


def resolve_table(project: Project, game: Description, table: Table | None) -> ProjectPlan:
    _check_names(project, game)
    corrections, refuted, config = read_corrections(project), read_refuted(project), project.config
    rows, ledger = _rows_of(table) if table else {}, config.ledger
    by_verb = {verb: config.tune.for_verb(verb) for verb in {spec.verb for spec in game.levels}}
    star_rules = {verb: _star_rule(config.stars, verb) for verb in by_verb}

    def level_plan(spec: Level) -> LevelPlan:
        number, settings = spec.level, by_verb[spec.verb]
        authored, seconds = _band(project, number), project.bands.seconds_at(number)
        aim = corrections.aim(number, spec.verb, spec.tags, authored)
        ranges = {Metric(*one): span for one, span in project.bands.targets_at(number).items()}
        targets = tuple(
            Target(one, corrections.aim_target(spec.verb, str(one), span))
            for one, span in ranges.items()
        )
        are_moved = any(one.range != ranges[one.metric] for one in targets)
        return LevelPlan(
            spec=spec,
            row=rows.get(number) or untuned_row(spec),
            levers=_levers(project, spec, settings),
            targets=targets,
            tuned_for=TunedFor(
                fingerprint=spec.fingerprint,
                band=aim.band,
                authored=None if aim.band == authored else authored,
                targets={str(one.metric): one.range for one in targets} or None,
                authored_targets={str(one): ranges[one] for one in ranges} if are_moved else None,
                profile=settings.profile,
                width=game.design_width,
            ),
            duration=Target(SECONDS_OF_CLEARS, seconds) if seconds else None,
            max_salts=settings.max_salts,
            banned_salts=ledger.banned_salts(number) | corrections.banned_salts(number),
            locked=number in ledger.locked,
            may_self_clear=ledger.lets_self_clear(number),
            reason_to_miss=ledger.reason_to_miss(number),
            never_harder=aim.never_harder,
            residual=aim.residual,
            has_idle_bot=IDLE_PROFILE in game.profiles,
            star_rule=star_rules[spec.verb],
            refuted=number in rows and rows[number] in refuted,
        )

    provenance = Provenance(
        game=game.name,
        width=game.design_width,
        profile=config.tune.profile,
        bands=text_digest(project.bands.model_dump_json(exclude_defaults=True).encode()),
        corrections=corrections.digest(),
        tool=__version__,
    )
    return ProjectPlan(game, tuple(map(level_plan, game.levels)), table, corrections, provenance)


def resolve_without_game(project: Project) -> ProjectPlan:
    """The plan of the game as the table remembers it: only the project's files can differ."""
    table = project.table()
    rows = table.by_level() if table else {}
    plan = resolve(project, _as_tuned(project, rows))

    def remembered(level: LevelPlan) -> LevelPlan:
        if level.row.status == "fixed":
            level = replace(level, spec=level.spec.model_copy(update={"fixed": True}))
        # Only the game knows a level's tags, so a band that they may have moved is taken on trust.
        was = level.row.tuned_for
        if was and plan.corrections.depend_on_tags(level.verb) and level.was_moved_by_corrections:
            update = {"band": was.band, "authored": was.authored}
            return replace(level, tuned_for=level.tuned_for.model_copy(update=update))
        return level

    return replace(plan, levels=tuple(remembered(one) for one in plan.levels if one.number in rows))


def _rows_of(table: Table) -> dict[int, Row]:
    """A table that another program wrote never had checksums, so their lack shows no edit."""
    if table.measured_on or any(row.seal for row in table.levels):
        return table.by_level()
    return {row.level: row.sealed() if row.tuned_for else row for row in table.levels}


def _as_tuned(project: Project, rows: Mapping[int, Row]) -> Description:
    config = project.config
    # The ledger may name a level that the game has and the table does not.
    named = (entry.level for entries in config.ledger.entries.values() for entry in entries)
    levels = {level: Level(level=level) for level in named}
    # Only the game knows a lever's range and step. One that is always whole is taken to be stepped.
    shipped = (knob for row in rows.values() for knob in (row.knobs or {}).items())
    continuous = {name for name, value in shipped if not isinstance(value, int)}
    for row in rows.values():
        levers = (
            Lever(
                name=name,
                min=-ANY_VALUE,
                max=ANY_VALUE,
                step=None if name in continuous else 1,
                default=value,
            )
            for name, value in (row.knobs or {}).items()
        )
        fingerprint = row.tuned_for.fingerprint if row.tuned_for else None
        levels[row.level] = Level(
            level=row.level,
            verb=row.verb,
            fingerprint=fingerprint,
            levers=tuple(levers)[:MOST_LEVERS],
        )
    widths = (row.tuned_for.width for row in rows.values() if row.tuned_for)
    return Description(
        design_width=config.game.ship_width or next(widths, None),
        profiles=tuple(one.profile for one in (config.tune, *config.tune.verbs.values())),
        verbs=(*config.tune.verbs, *config.stars.verbs),
        levels=tuple(levels.values()),
    )


def _levers(project: Project, spec: Level, settings: VerbSettings) -> tuple[LeverPlan, ...]:
    levers = [*map(LeverPlan.of_knob, spec.all_levers)] or [LeverPlan.of_intensity(settings)]
    for index, lever in enumerate(levers):
        if rules := settings.levers.get(lever.name):
            try:
                levers[index] = lever.restricted(rules)
            except ValueError as error:
                raise InputError(
                    f"{project.config_path}: tune.levers.{lever.name}.range: on level "
                    f"{spec.level}, it {error}. Widen it."
                ) from error
    return tuple(levers)


def _star_rule(stars: StarSettings, verb: str) -> StarRule | None:
    own = stars.for_verb(verb)
    if not (own.metric and own.shares):
        return None
    return StarRule(**own.model_dump(exclude={"better"}), better=own.direction)


def _band(project: Project, level: int) -> Band:
    band = project.bands.at(level)
    if band.low >= band.high:
        raise InputError(
            f"{project.bands_path}: shift: moves the band of level {level} wholly outside "
            "0 to 1. Use a smaller shift, or give that level `low` and `high`."
        )
    return band


def _check_profile(game: Description, profile: str, source: str) -> None:
    if profile not in game.profiles:
        raise InputError(
            f"{source}: the game has no profile `{profile}`. {suggest(profile, game.profiles)}"
        )


def _lever_names(spec: Level) -> list[str]:
    return [lever.name for lever in spec.all_levers] or ["intensity"]


def _check_names(project: Project, game: Description) -> None:
    """A setting for a verb or level that does not exist would silently do nothing."""
    config, path = project.config, project.config_path
    verbs = sorted({level.verb for level in game.levels})
    for key, named in {"tune": {*config.tune.verbs}, "stars": {*config.stars.verbs}}.items():
        for verb in named - {*verbs, *game.verbs}:
            raise InputError(
                f"{path}: {key}.verbs.{verb}: the game has no such level type. "
                f"{suggest(verb, verbs)}"
            )
    for verb in verbs:
        own = verb in config.tune.verbs and "profile" in config.tune.verbs[verb].model_fields_set
        key = f"tune.verbs.{verb}.profile" if own else "tune.profile"
        _check_profile(game, config.tune.for_verb(verb).profile, f"{path}: {key}")
    for verb, settings in {"": config.tune, **config.tune.verbs}.items():
        own_levels = [level for level in game.levels if verb in ("", level.verb)]
        tuned = {name for one in own_levels for name in _lever_names(one)}
        for name in settings.levers.keys() - tuned if own_levels else ():
            key = f"tune.verbs.{verb}.levers" if verb else "tune.levers"
            raise InputError(
                f"{path}: {key}.{name}: no level has that setting. {suggest(name, sorted(tuned))}"
            )
    numbers = {level.level for level in game.levels}
    for name, entries in config.ledger.entries.items():
        if unknown := {entry.level for entry in entries} - numbers:
            raise InputError(
                f"{path}: ledger.{name}: the game has no {name_levels(unknown)}. "
                "Correct the entry or remove it."
            )
    fixed = {level.level for level in game.levels if level.fixed}
    if undealt := {ban.level for ban in config.ledger.banned} & fixed:
        raise InputError(
            f"{path}: ledger.banned: a hand-made level has no other layout to use instead "
            f"({name_levels(undealt)}). Remove the entry, and change the level in the game."
        )
