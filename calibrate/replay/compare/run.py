"""`compare`: recorded runs, or a second bot, against a bot on the same deals."""

import random
import re
from collections.abc import Sequence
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
from calibrate.plan import by_verb
from calibrate.project.folder import Project
from calibrate.project.level_set import LevelSet
from calibrate.replay.compare import summary
from calibrate.replay.compare.decisions import compare_decisions
from calibrate.replay.compare.measures import SAMPLES_A_SECOND, Trace
from calibrate.replay.compare.result import Comparison, Decisions, Effect, VerbComparison
from calibrate.replay.compare.sensitivity import effects_of
from calibrate.replay.compare.sides import Bot, Fixture, name_of, recorded_runs, spread
from calibrate.replay.recording import REPLAYS_FOLDER
from calibrate.replay.workshop import Workshop, running_the_game

MOST_TRIALS = 10_000
# Each use has a block of seeds of its own, far from the small ones that people type.
BOT_SEEDS, RIVAL_SEEDS, SENSITIVITY_SEEDS = (block << 24 for block in (64, 65, 66))


@dataclass(frozen=True)
class Sampling:
    """The least runs of a bot on each verb, and at each setting of a parameter (0 for none)."""

    trials: int = 200
    sensitivity_trials: int = 60
    window_seconds: float = 5

    def __post_init__(self) -> None:
        limits = (
            ("--trials", self.trials, 2, MOST_TRIALS),
            ("--sensitivity-trials", self.sensitivity_trials, 0, MOST_TRIALS),
            ("--window", self.window_seconds, 0.5, 120),
        )
        for option, value, least, most in limits:
            if not least <= value <= most:
                raise InputError(f"{option}: should be from {least} to {most:,}, not {value}.")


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
        raise InputError("--against and --bot name a second bot in place of recordings. Drop one.")
    with running_the_game():
        workshop = Workshop.open(project, "Comparing")
        for option, name in (("--profile", profile), ("--against", against)):
            if name:
                workshop.plan.check_profile(name, option)
        study = _Study(workshop, profile, sampling or Sampling(), workers or Workers())
        skipped: list[str] = []
        if against or bot:
            verbs = study.of_bots(against, bot, levels)
        else:
            verbs = study.of_recordings(recordings, levels, skipped)
    return Comparison(game=workshop.game.name, verbs=verbs, skipped=skipped)


@dataclass(frozen=True)
class _Study:
    workshop: Workshop
    profile: str | None
    sampling: Sampling
    workers: Workers

    def of_recordings(
        self, paths: Sequence[Path], levels: LevelSet | str | None, skipped: list[str]
    ) -> list[VerbComparison]:
        workshop, folder = self.workshop, self.workshop.project.root / REPLAYS_FOLDER
        chosen = None if levels is None else {one.number for one in workshop.plan.select(levels)}
        paths = paths or ([folder] if folder.is_dir() else [])
        runs = list(recorded_runs(workshop, paths, chosen, skipped))
        if not runs:
            raise InputError(
                f"There is no recording to compare in {', '.join(map(str, paths or [folder]))}"
                f"{' on those levels' if chosen else ''}. Make some with `calibrate play LEVEL`, "
                "or compare two bots with --against PROFILE."
                + "".join(f"\n{s}" for s in skipped[:1])
            )
        name, comparisons = name_of([run.recording for run in runs]), []
        for verb in workshop.game.verbs.values():
            if own := [run for run in runs if run.recording.verb == verb.name]:
                fixtures, traces = [run.fixture for run in own], [run.trace for run in own]
                comparisons.append(self._verb(self._bot(verb), fixtures, name, traces))
        return comparisons

    def of_bots(
        self, against: str | None, code: str | None, levels: LevelSet | str | None
    ) -> list[VerbComparison]:
        game, comparisons = self.workshop.game, []
        level_plans = by_verb(self.workshop.plan.select(levels))
        variant = self._variant(code) if code else None
        if variant and variant.name not in level_plans:
            raise InputError(f"--levels: none is a level of {variant.name}, which --bot plays.")
        for name in [variant.name] if variant else level_plans:
            limits, verb = game.progression.limits, game.verbs[name]
            fixtures = [
                Fixture(one.number, game.stage(one.deal).setup, limits) for one in level_plans[name]
            ]
            ours, rival = self._bot(verb), self._bot(variant or verb, against, code)
            if rival.name == ours.name:
                raise InputError(
                    f"--against: both sides are the {ours.name}. Name another profile."
                )
            traces = rival.play(spread(fixtures, self.sampling.trials, RIVAL_SEEDS))
            decisions = self._decisions(ours, rival, fixtures)
            comparisons.append(self._verb(ours, fixtures, rival.name, traces, decisions))
        return comparisons

    def _bot(self, verb: AnyVerb, profile: str | None = None, code: str | None = None) -> Bot:
        tuned_against = self.workshop.project.config.tune.for_verb(verb.name).profile
        profile = profile or self.profile or tuned_against
        name = f"{profile} bot" + (f" of {code}" if code else "")
        return Bot(name, self.workshop.engine(verb), self.workshop.game.profile(profile))

    def _variant(self, code: str) -> AnyVerb:
        found = load_object(code, "--bot") if re.fullmatch(r"\w+(\.\w+)*:\w+", code) else None
        usual = self.workshop.game.verbs.get(found.name) if isinstance(found, Verb) else None
        if not isinstance(found, Verb) or usual is None:
            raise InputError(
                f"--bot {code}: should be `module:object`, naming one of the game's verbs with "
                "another bot, as `dataclasses.replace(VERB, bot=...)` makes."
            )
        if self.workshop.rules(found) != self.workshop.rules(usual):
            raise InputError(
                f"--bot {code}: has other rules than {usual.name}. Change only its bot."
            )
        return found

    def _decisions(self, ours: Bot, rival: Bot, fixtures: Sequence[Fixture]) -> Decisions | None:
        if not ours.profile.source == rival.profile.source == BOT:
            return None
        trials = spread(fixtures, self.sampling.trials, BOT_SEEDS)
        # Only the first few are played, and they should not all be of the first level.
        random.Random(0).shuffle(trials)
        return compare_decisions(ours, rival, trials, self.workshop.project.root)

    def _verb(
        self,
        bot: Bot,
        fixtures: Sequence[Fixture],
        name: str,
        theirs: Sequence[Trace],
        decisions: Decisions | None = None,
    ) -> VerbComparison:
        ours = bot.play(spread(fixtures, self.sampling.trials, BOT_SEEDS))
        shared = summary.shared_samples(ours, theirs)
        probes = spread(fixtures, self.sampling.sensitivity_trials, SENSITIVITY_SEEDS)
        probes = probes if bot.profile.source == BOT else []
        effects = self._sensitivity(bot, probes, shared) if probes else []
        span = round(self.sampling.window_seconds * SAMPLES_A_SECOND)
        windows = (
            *summary.windows_of(bot.name, ours, span),
            *summary.windows_of(name, theirs, span),
        )
        # The bot's runs answer the others' in order, and endings are compared on the same deals.
        abandoned = [trace.ending.outcome == "abandoned" for trace in theirs]
        values = (
            summary.run_values(ours, shared, np.repeat(abandoned, len(ours) // len(theirs))),
            summary.run_values(theirs, shared, abandoned),
        )
        return VerbComparison(
            verb=bot.verb.name,
            levels=sorted({fixture.level for fixture in fixtures}),
            sides=(summary.side_of(bot.name, ours), summary.side_of(name, theirs)),
            windows=sorted(windows, key=lambda window: window.start_seconds),
            shared_seconds=shared / SAMPLES_A_SECOND,
            differences=summary.ranked(*values, effects),
            sensitivity_runs=len(probes),
            sensitivity=effects,
            decisions=decisions,
        )

    def _sensitivity(
        self, bot: Bot, trials: Sequence[tuple[Fixture, int]], samples: int
    ) -> list[Effect]:
        # Threads share the loaded game, and both the loop and NumPy let go of the interpreter.
        parallel = Parallel(self.workers.jobs or -1, backend="threading", return_as="generator")
        jobs = (delayed(effects_of)(name, bot, trials, samples) for name in PARAMETERS)
        label, effects = f"Varying the {bot.name} on {bot.verb.name}", []
        with progress(label, len(PARAMETERS), shown=self.workers.show_progress) as advance:
            for found in parallel(jobs):
                effects += found
                advance()
        return effects
