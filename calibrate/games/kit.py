"""The `Game` that is made of the kit's verbs, a progression and player profiles."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from calibrate.errors import GameError
from calibrate.fingerprints import digest_of
from calibrate.games.interface import Deal, Description, Inspection, Knob, Level, Play, Trials
from calibrate.human import Range
from calibrate.kit.engine import Engine
from calibrate.kit.profiles import PARAMETERS, Profile, Profiles, require_in_range
from calibrate.kit.progression import Progression
from calibrate.kit.stage import Columns, Result, Stage
from calibrate.kit.streams import MASK, level_seed
from calibrate.kit.verb import AnyVerb, Setup
from calibrate.project.files import suggest

# Stands for this adapter in fingerprints, as the one in calibrate/kit/engine.py does for the kit.
BEHAVIOUR_VERSION = "68819fc085c097fc"
CAPABILITIES = (
    "knobs",
    "width",
    "parameters",
    "inspect",
    "record",
    "prepare",
    "prepare_in_parallel",
)
WIDTHS = Range(240, 4096)
INTENSITIES = Range(0.001, 100)
UNSIGNED = Range(0, MASK)


class KitGame:
    """Reads curves/progression.toml and curves/profiles.toml under `root`, the project's folder.

    The screen is `design_width` by `design_height`, and keeps that shape at any other width.
    """

    def __init__(
        self,
        *,
        name: str,
        verbs: Sequence[AnyVerb],
        design_width: float,
        design_height: float,
        root: Path,
    ) -> None:
        self.name, self.design_width, self.design_height = name, design_width, design_height
        self.verbs = {verb.name: verb for verb in verbs}
        if len(self.verbs) < len(verbs):
            raise GameError(f"Two level types (`verbs`) of {name} have the same name. Rename one.")
        self._root = root
        self._engines = {verb.name: Engine(verb, root) for verb in verbs}
        self._last_built: tuple[object, Stage] | None = None

    @cached_property
    def progression(self) -> Progression:
        return Progression(self._root / "curves" / "progression.toml", list(self.verbs.values()))

    @cached_property
    def profiles(self) -> Profiles:
        return Profiles.read(self._root / "curves" / "profiles.toml")

    def describe(self) -> Description:
        verbs = self.verbs.values()
        return Description(
            name=self.name,
            design_width=self.design_width,
            profiles=tuple(self.profiles),
            capabilities=CAPABILITIES,
            verbs=tuple(self.verbs),
            tags=tuple(dict.fromkeys(tag for verb in verbs for tag in verb.tag_names)),
            knobs={
                verb.name: tuple(_knob(k.name, k.min, k.max, whole=k.whole) for k in verb.knobs)
                for verb in verbs
            },
            parameters=tuple(
                _knob(name, *span, whole=kind is int) for name, (kind, span) in PARAMETERS.items()
            ),
            profile_parameters=self.profiles.bot_parameters(PARAMETERS),
            levels=tuple(self._level(number) for number in self.progression.levels),
        )

    def play(self, request: Play) -> Trials:
        # `check` compares recorded trials, and must see a recipe that builds differently each time.
        stage = self.stage(request) if request.record else self._kept_stage(request)
        profile = self.profile(request.profile, request.parameters)
        for seed in (min(request.seeds, default=1), max(request.seeds, default=1)):
            require_in_range("A seed", seed, UNSIGNED, whole=True)
        if not request.record:
            return _trials(stage.play_columns(profile, request.seeds))
        results, digests, events = [], [], []
        for rollout in stage.record(profile, request.seeds):
            results.append(rollout.result)
            digests.append(rollout.digest)
            events.append([{"name": name, "seconds": at} for name, at in rollout.events])
        columns = [[result[field] for result in results] for field in range(len(Result._fields))]
        return _trials(columns, digests=digests, events=events)

    def inspect(self, deal: Deal) -> Inspection:
        # Not the kept one, since a verb's assertions may change the state that they are given.
        stage = self.stage(deal)
        setup = stage.setup
        return Inspection(width=setup.width, knobs=setup.knobs, problems=stage.problems())

    def prepare(self, verb: str) -> None:
        if verb not in self.verbs:
            raise GameError(f"There is no level type `{verb}`. {suggest(verb, self.verbs)}")
        if not self._engines[verb].is_cached:
            self._load(self._engines[verb])

    def load_compiled_loops(self) -> None:
        """Do now what the first trial of each verb would, short of compiling."""
        for engine in self._engines.values():
            if engine.is_cached:
                self._load(engine)

    def _load(self, engine: Engine) -> None:
        progression = self.progression
        dealt = (n for n in progression.levels if progression.slot(n).verb is engine.verb)
        if level := next(dealt, None):
            stage = self.stage(Deal(level=level))
            engine.loop(stage.level, stage.opening)

    def stage(self, deal: Deal) -> Stage:
        """Build a deal, to be played, recorded, played back or stepped through."""
        slot = self.progression.slot(deal.level)
        width = self.design_width if deal.width is None else deal.width
        require_in_range("The width", width, WIDTHS, whole=False)
        require_in_range("The intensity", deal.intensity, INTENSITIES, whole=False)
        require_in_range("The layout seed (`salt`)", deal.salt, UNSIGNED, whole=True)
        setup = Setup(
            width=width,
            height=width * self.design_height / self.design_width,
            knobs=slot.knobs(deal.intensity, deal.knobs),
            tags=slot.tags,
            seed=level_seed(deal.level, deal.salt),
        )
        return Stage(self._engines[slot.verb.name], setup, self.progression.limits)

    def _kept_stage(self, deal: Deal) -> Stage:
        """Requests come in runs on one deal, and building it costs as much as several trials."""
        key = deal.level, deal.intensity, deal.salt, deal.knobs.copy(), deal.width
        last = self._last_built
        if last is None or last[0] != key:
            last = self._last_built = key, self.stage(deal)
        return last[1]

    def profile(self, name: str, parameters: Mapping[str, float] | None = None) -> Profile:
        return self.profiles.named(name, parameters or {})

    def _level(self, number: int) -> Level:
        slot = self.progression.slot(number)
        code = self._engines[slot.verb.name].digest
        fingerprint = digest_of(self._shared_digest, code, number, slot.tags, *slot.ramps.items())
        return Level(level=number, verb=slot.verb.name, tags=slot.tags, fingerprint=fingerprint)

    @cached_property
    def _shared_digest(self) -> str:
        limits = [value for _, value in self.progression.limits]
        numbers = map(float, (self.design_width, self.design_height, *limits))
        return digest_of(BEHAVIOUR_VERSION, list(self.profiles.as_numbers()), *numbers)


def _knob(name: str, low: float, high: float, *, whole: bool) -> Knob:
    return Knob(name=name, min=low, max=high, step=1 if whole else None)


def _trials(columns: Columns, **recorded: object) -> Trials:
    # The columns are in the order of a Result's fields.
    names = ("outcomes", "seconds", "progress", "causes", "places")
    return Trials.model_validate(dict(zip(names, columns, strict=False), **recorded))
