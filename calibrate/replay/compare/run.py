"""`compare`: recorded runs, or a second bot, against a bot on the same deals."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from calibrate.errors import InputError
from calibrate.games.python import load_object
from calibrate.kit.profiles import BOT, PARAMETERS
from calibrate.kit.verb import AnyVerb, Verb
from calibrate.measure.progress import progress
from calibrate.measure.runner import Workers
from calibrate.plan import LevelPlan, by_verb
from calibrate.project.folder import Project
from calibrate.project.level_set import LevelSet
from calibrate.replay.compare import runs
from calibrate.replay.compare.decisions import compare_decisions
from calibrate.replay.compare.differences import (
    effects_of,
    ranked_differences,
    run_values,
    shared_samples,
)
from calibrate.replay.compare.measures import SAMPLES_A_SECOND, RunTrace
from calibrate.replay.compare.result import Comparison, Decisions, Effect, VerbComparison
from calibrate.replay.loaded_game import LoadedGame, isolating_game_code
from calibrate.replay.recording import REPLAYS_FOLDER
from calibrate.replay.trial import check_range

MOST_TRIALS = 10_000
# Each use has a block of seeds of its own, far from the small ones that people type.
BOT_SEEDS, SECOND_BOT_SEEDS, SENSITIVITY_SEEDS = (block << 24 for block in (64, 65, 66))


@dataclass(frozen=True)
class Sampling:
    """The least runs of a bot on each verb, and at each setting of a parameter (0 for none)."""

    trials: int = 200
    sensitivity_trials: int = 60
    window_seconds: float = 5

    def __post_init__(self) -> None:
        check_range("--trials", self.trials, 2, MOST_TRIALS)
        check_range("--sensitivity-trials", self.sensitivity_trials, 0, MOST_TRIALS)
        check_range("--window", self.window_seconds, 0.5, 120)


def compare(
    project: Project,
    recordings: Sequence[Path] = (),
    *,
    profile: str | None = None,
    against: str | None = None,
    bot: str | None = None,
    levels: LevelSet | str | None = None,
    sampling: Sampling | None = None,
    workers: Workers | None = None,
) -> Comparison:
    """Set the bot of `profile` against recordings, which are those in replays/ if none is named.

    Or set it against a second bot, with the profile `against`, the code `bot`, or both.
    `bot` is the `module:object` of a verb that differs from the game's only in its bot.
    """
    if recordings and (against or bot):
        raise InputError("Give either recordings or a second bot (--against, --bot), not both.")
    with isolating_game_code():
        loaded = LoadedGame.require(
            project,
            "Comparing how players move",
            "To compare how often people and the bot clear each level, run `calibrate audit`.",
        )
        for option, name in (("--profile", profile), ("--against", against)):
            if name:
                loaded.plan.check_profile(name, option)
        tuning = project.config.tune
        profiles = {verb: profile or tuning.for_verb(verb).profile for verb in loaded.game.verbs}
        comparer = _Comparer(loaded, profiles, sampling or Sampling(), workers or Workers())
        if against or bot:
            return comparer.with_second_bot(loaded.plan.select(levels), against, bot)
        chosen = None if levels is None else {one.number for one in loaded.plan.select(levels)}
        return comparer.with_recordings(recordings, chosen)


@dataclass(frozen=True)
class _Comparer:
    """`profiles` names the first bot's profile on each verb."""

    loaded: LoadedGame
    profiles: Mapping[str, str]
    sampling: Sampling
    workers: Workers

    def with_recordings(self, paths: Sequence[Path], levels: set[int] | None) -> Comparison:
        game, folder = self.loaded.game, self.loaded.root / REPLAYS_FOLDER
        paths = paths or ([folder] if folder.is_dir() else [])
        recorded, skipped = runs.recorded_runs(self.loaded, paths, levels)
        if not recorded:
            raise InputError(
                f"There is no recording to compare in {', '.join(map(str, paths or [folder]))}"
                f"{' on those levels' if levels else ''}. Make some with `calibrate play LEVEL`, "
                "or compare two bots with --against PROFILE."
                + "".join(f"\n{reason}" for reason in skipped[:1])
            )
        name, verbs = runs.group_name([run.recording for run in recorded]), []
        for verb in game.verbs.values():
            if own := [run for run in recorded if run.recording.verb == verb.name]:
                setups, traces = [run.level for run in own], [run.trace for run in own]
                verbs.append(self._compare_verb(self._bot(verb), setups, name, traces))
        return Comparison(game=game.name, verbs=verbs, skipped=skipped)

    def with_second_bot(
        self, levels: Sequence[LevelPlan], against: str | None, code: str | None
    ) -> Comparison:
        game, levels_of, verbs = self.loaded.game, by_verb(levels), []
        variant = self._variant(code) if code else None
        if variant and variant.name not in levels_of:
            raise InputError(
                f"--levels: --bot plays only {variant.name} levels, and none of these is one."
            )
        for name in [variant.name] if variant else levels_of:
            limits, verb = game.progression.limits, game.verbs[name]
            setups = [
                runs.LevelSetup(one.number, game.stage(one.deal).setup, limits)
                for one in levels_of[name]
            ]
            first, second = self._bot(verb), self._bot(variant or verb, against, code)
            if second.name == first.name:
                raise InputError(
                    f"--against: would compare the {first.name} with itself. Name another profile."
                )
            traces = second.play(runs.assign_seeds(setups, self.sampling.trials, SECOND_BOT_SEEDS))
            trials = runs.assign_seeds(setups, self.sampling.trials, BOT_SEEDS)
            decisions = compare_decisions(first, second, trials, self.loaded.root)
            verbs.append(self._compare_verb(first, setups, second.name, traces, decisions))
        return Comparison(game=game.name, verbs=verbs, skipped=[])

    def _bot(self, verb: AnyVerb, profile: str | None = None, code: str | None = None) -> runs.Bot:
        profile = profile or self.profiles[verb.name]
        name = f"{profile} bot" + (f" of {code}" if code else "")
        return runs.Bot(name, self.loaded.engine(verb), self.loaded.game.profile(profile))

    def _variant(self, code: str) -> AnyVerb:
        found = load_object(code, "--bot") if re.fullmatch(r"\w+(\.\w+)*:\w+", code) else None
        usual = self.loaded.game.verbs.get(found.name) if isinstance(found, Verb) else None
        if not isinstance(found, Verb) or usual is None:
            raise InputError(
                f"--bot {code}: should be `module:object`, naming a copy of a level type with "
                "another bot. Make one with `dataclasses.replace(VERB, bot=...)`."
            )
        if self.loaded.rules(found) != self.loaded.rules(usual):
            raise InputError(
                f"--bot {code}: has other rules than {usual.name}. Change only its bot."
            )
        return found

    def _compare_verb(
        self,
        bot: runs.Bot,
        setups: Sequence[runs.LevelSetup],
        name: str,
        theirs: Sequence[RunTrace],
        decisions: Decisions | None = None,
    ) -> VerbComparison:
        ours = bot.play(runs.assign_seeds(setups, self.sampling.trials, BOT_SEEDS))
        shared = shared_samples(ours, theirs)
        varied = runs.assign_seeds(setups, self.sampling.sensitivity_trials, SENSITIVITY_SEEDS)
        varied = varied if bot.profile.source == BOT else []
        effects = self._sensitivity(bot, varied, shared) if varied else []
        span = round(self.sampling.window_seconds * SAMPLES_A_SECOND)
        windows = (*runs.windows_of(bot.name, ours, span), *runs.windows_of(name, theirs, span))
        # The bot's runs answer the others' in order, and endings are compared on the same deals.
        abandoned = [trace.ending.outcome == "abandoned" for trace in theirs]
        values = (
            run_values(ours, shared, np.repeat(abandoned, len(ours) // len(theirs))),
            run_values(theirs, shared, abandoned),
        )
        return VerbComparison(
            verb=bot.verb.name,
            levels=sorted({level.level for level in setups}),
            sides=(runs.summarise_group(bot.name, ours), runs.summarise_group(name, theirs)),
            windows=sorted(windows, key=lambda window: window.start_seconds),
            shared_seconds=shared / SAMPLES_A_SECOND,
            differences=ranked_differences(*values, effects),
            sensitivity_runs=len(varied),
            sensitivity=effects,
            decisions=decisions,
        )

    def _sensitivity(self, bot: runs.Bot, trials: runs.SeededLevels, samples: int) -> list[Effect]:
        # Threads share the loaded game, and both the loop and NumPy let go of the interpreter.
        parallel = Parallel(self.workers.jobs or -1, backend="threading", return_as="generator")
        jobs = (delayed(effects_of)(name, bot, trials, samples) for name in PARAMETERS)
        label, effects = f"Varying the {bot.name}'s parameters on {bot.verb.name}", []
        with progress(label, len(PARAMETERS), shown=self.workers.show_progress) as advance:
            for found in parallel(jobs):
                effects += found
                advance()
        return effects
