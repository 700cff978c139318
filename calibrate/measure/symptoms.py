"""Signs that a level's clear rate is not a measure of its difficulty.

Each test starts from trials that were played anyway, and plays more only on a suspicion.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from calibrate.bots import UNSOLVABLE
from calibrate.games import Trials
from calibrate.games.interface import IDLE_PROFILE, PERFECT_PROFILE
from calibrate.games.metrics import Metric
from calibrate.measure.guards import Guards
from calibrate.measure.sameness import Runs, runs_of, unusual_runs
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import Series
from calibrate.measure.subject import Subject, Symptom
from calibrate.phrases import figure

SKILL_PROFILES = ("expert", "median", "novice")
# A suspicion is tested on this many trials, and dropped at the first count that refutes it.
COUNTS = (60, 200)
LEAST_SHARE = 0.04
# A few losses may be mostly timeouts by chance, so an easy level is played on for more.
ENOUGH_LOSSES, EASY_LEVEL_TRIALS = 40, 800
BY_CHANCE = 0.001
HANDFUL = 16
LONGEST_PERIOD = 64
SEED_COUNTS = (12, 32, 100)
RARE, RARE_RUN_TRIALS = 0.02, 400
PAR_TRIALS = (1, 20)
NEVER_CLEARS = "the level is far too long or hard, or the bot cannot handle something in it"


class Mark(NamedTuple):
    """A result that players are asked to reach."""

    name: str
    metric: str
    value: float
    less_is_better: bool

    def is_met_by(self, result: float) -> bool:
        return result <= self.value if self.less_is_better else result >= self.value


def marks_of(level: Subject) -> list[Mark]:
    """Stars that `tune` set are left out, since they come from the bot's own clears."""
    row, rule, marks = level.row, level.row.stars_for, []
    if level.duration:
        marks.append(Mark("its par time (`seconds`)", "seconds", level.duration.range[1], True))
    if rule and rule.imported:
        named = {"its par": row.par, "its last star": row.stars[-1] if row.stars else None}
        less = rule.better == "less"
        marks += [Mark(name, rule.metric, at, less) for name, at in named.items() if at is not None]
    return marks


class Examination:
    """One deal, of whose `series` the first `count` trials have been played."""

    def __init__(self, guards: Guards, sampler: Sampler, series: Series, count: int) -> None:
        self._guards, self._sampler, self._series = guards, sampler, series
        self._trials = sampler.trials(series, count)

    def stalls(self) -> Iterator[Symptom]:
        """Runs that end at the harness's time limit are most of the losses, or had in fact won."""
        played = len(self._trials.outcomes)
        for count in (played, *(n for n in (*COUNTS, EASY_LEVEL_TRIALS) if n > played)):
            trials = self._play(count)
            stalled, losses = _ending(trials, "stalled"), count - trials.clears
            done = [trial for trial in stalled if trials.progress and trials.progress[trial] == 1]
            if not done and 3 * len(stalled) <= losses:
                return
            if count >= COUNTS[-1] and (losses >= ENOUGH_LOSSES or len(stalled) == losses):
                break
        cause = "If running out of time is a loss by your rules, report it as `died`"
        if 2 * len(stalled) > losses and len(stalled) >= LEAST_SHARE * count:
            yield self._symptom(
                "most losses are timeouts",
                f"{len(stalled)} of {losses} losses are `stalled`"
                + f", {len(done)} of them with full progress" * bool(done),
                f"a win does not end the run, the bot dithers, or the limit is too short. {cause}",
                stalled[0],
            )
        elif len(done) >= LEAST_SHARE * count:
            yield self._symptom(
                "runs with full progress time out",
                f"{len(done)} of {count} runs are `stalled` with nothing left to do",
                "a win does not always end the run",
                done[0],
            )

    def free_wins(self, probes: int) -> Iterator[Symptom]:
        """Some attempts are won with no input. The `probes` quickest clears are tried that way."""
        trials, has_idle = self._trials, self._guards.idle
        quickest = _quickest_first(trials, "cleared")[:probes]
        if not any(self._one(IDLE_PROFILE, at).clears for at in quickest if has_idle):
            if not _instant(trials, quickest):
                return
            has_idle = False
        count = COUNTS[-1]
        trials = self._play(count, IDLE_PROFILE if has_idle else None)
        won = _ending(trials, "cleared")
        instant = _instant(self._play(count), won)
        if won := won if has_idle else instant:
            how = "at 0 s" if won == instant else "with no input"
            yield self._symptom(
                "some attempts are won whoever plays",
                f"{len(won)} of {count} are cleared {how}",
                "the start is drawn for each attempt, and can be on the goal or clear of hazards",
                won[0],
                IDLE_PROFILE if has_idle else None,
            )

    def sure_losses(self, probes: int) -> Iterator[Symptom]:
        """Some attempts are lost by every profile. The perfect bot tries `probes` of the losses."""
        if not self._guards.perfect:
            yield from self._instant_losses()
            return
        # The earliest loss may be a start on a hazard. The others are a fair sample.
        tried = [*_quickest_first(self._trials, "died")[:1], *_ending(self._trials, "died")]
        tried = [*dict.fromkeys(tried)][:probes]
        if not any(self._hopeless(self._one(PERFECT_PROFILE, at)) for at in tried):
            return
        best = next((one for one in SKILL_PROFILES if one in self._guards.profiles), None)
        for count in COUNTS:
            hopeless = self._hopeless(self._play(count, PERFECT_PROFILE))
            if not 0 < len(hopeless) < count:
                return
            skilled = self._play(count, best)
            lost = [at for at in hopeless if skilled.outcomes[at] != "cleared"]
            # A perfect bot with faults of its own loses attempts that the others win.
            if len(lost) < 0.9 * len(hopeless):
                return
        elsewhere = min(1, skilled.clears / (count - len(lost)))
        if len(lost) >= LEAST_SHARE * count and (1 - elsewhere) ** len(lost) < BY_CHANCE:
            yield self._unwinnable(f"even the perfect bot loses {len(lost)} of {count}", lost[0])

    def _hopeless(self, perfect: Trials) -> list[int]:
        """The built-in solver says when it has proved a loss, and nothing less counts."""
        causes = perfect.causes or [None] * len(perfect.outcomes)
        died = _ending(perfect, "died")
        return [at for at in died if not self._guards.solver or causes[at] == UNSOLVABLE]

    def _instant_losses(self) -> Iterator[Symptom]:
        """A first mistake may be timed at 0 s too, but then no skill changes who makes it."""
        others = self._other_profiles()
        if not others or not _instant(self._trials, _ending(self._trials, "died")):
            return
        for count in (SEED_COUNTS[1], *COUNTS):
            both = self._play(count), self._play(count, others[0])
            own, theirs = (_instant(one, _ending(one, "died")) for one in both)
            if own != theirs:
                return
        if len(own) >= LEAST_SHARE * count and both[0].outcomes != both[1].outcomes:
            yield self._unwinnable(f"{len(own)} of {count} are lost at 0 s", own[0])

    def _unwinnable(self, evidence: str, trial: int) -> Symptom:
        return self._symptom(
            "some attempts are lost whoever plays",
            evidence,
            "the start or the hazards are drawn for each attempt, and can leave no way out",
            trial,
            PERFECT_PROFILE if self._guards.perfect else None,
        )

    def few_runs(self) -> Iterator[Symptom]:
        """The seeds choose among a handful of runs, so more trials tell no more."""
        runs = runs_of(self._trials)
        if self._guards.solver or len({*runs}) > LONGEST_PERIOD:
            return
        if kinds := _period(self._series.seeds(0, len(runs)), runs) or self._fixed_runs(runs):
            yield self._symptom(
                "its seeds give only a handful of different runs",
                f"there are just {kinds}, so more trials make the clear rate no surer",
                "the seed is cut down before use, as by `seed % 8`, or only picks from a short "
                "list while the bot has no noise of its own",
                0,
            )

    def _fixed_runs(self, results: Runs) -> int | None:
        """A small game has few runs too. But there, seeds that agree part under another profile."""
        record, others = self._guards.record, self._other_profiles()
        if len({*results}) > HANDFUL or not (record or others):
            return None
        is_telling = record
        for other in others or [self._series.profile]:
            for count in SEED_COUNTS:
                own = self._play(count, record=record)
                kinds = len({*runs_of(own)})
                if kinds > HANDFUL or kinds == count:
                    return None
                theirs = self._play(count, other, record=record)
                if len({*zip(runs_of(own), runs_of(theirs), strict=True)}) > kinds:
                    return None
            if unusual_runs(runs_of(own)) < HANDFUL or not (record or kinds > 2):
                return None
            # Bare results may be too coarse to part, unless skill visibly decides the outcome.
            is_telling |= own.outcomes != theirs.outcomes and 0 < theirs.clears < count
        if not is_telling:
            return None
        # A small game also has runs that are rare, and a short list of seeds has none.
        seen = Counter(runs_of(self._play(RARE_RUN_TRIALS, record=record)))
        return len(seen) if min(seen.values()) >= RARE * RARE_RUN_TRIALS else None

    def never_clears(self) -> Iterator[Symptom]:
        if self._trials.clears:
            return
        evidence = f"it loses all {len(self._trials.outcomes)} trials"
        if progress := self._trials.progress:
            evidence += f", and at best gets {max(progress):.0%} of the way"
        problem = f"the {self._series.profile} bot never clears"
        yield self._symptom(problem, evidence, NEVER_CLEARS, 0)

    def unmet(self, marks: Sequence[Mark]) -> Iterator[Symptom]:
        """No clear reaches a mark, not even the perfect bot's."""
        for mark in marks if self._guards.perfect else ():
            metric = Metric(mark.metric, "clears")
            results = metric.values(self._trials)
            for count in PAR_TRIALS:
                if not any(map(mark.is_met_by, results)):
                    results = [*results, *metric.values(self._play(count, PERFECT_PROFILE))]
            if results and not any(map(mark.is_met_by, results)):
                best, bound = (min, "most") if mark.less_is_better else (max, "least")
                yield self._symptom(
                    f"not even the perfect bot meets {mark.name}",
                    f"that takes `{mark.metric}` of at {bound} {figure(mark.value)}, and the best "
                    f"clear by any bot has {figure(best(results))}",
                    "it was set for other settings, or the perfect bot plays only to win",
                    0,
                    PERFECT_PROFILE,
                )

    def _other_profiles(self) -> list[str]:
        listed = (one for one in SKILL_PROFILES if one in self._guards.profiles)
        return [one for one in listed if one != self._series.profile]

    def _play(self, count: int, profile: str | None = None, **changes: object) -> Trials:
        """The series' own seeds, which are the same for every profile."""
        changes["profile"] = profile or self._series.profile
        return self._sampler.trials(self._series.model_copy(update=changes), count)

    def _one(self, profile: str, trial: int) -> Trials:
        return self._play(1, profile, skip=trial)

    def _symptom(
        self, problem: str, evidence: str, cause: str, trial: int, profile: str | None = None
    ) -> Symptom:
        [seed] = self._series.seeds(trial, trial + 1)
        return Symptom(problem, evidence, cause, seed, profile or self._series.profile)


def _ending(trials: Trials, outcome: str) -> list[int]:
    return [trial for trial, one in enumerate(trials.outcomes) if one == outcome]


def _quickest_first(trials: Trials, outcome: str) -> list[int]:
    clock = trials.seconds or [0] * len(trials.outcomes)
    return sorted(_ending(trials, outcome), key=clock.__getitem__)


def _instant(trials: Trials, among: Sequence[int]) -> list[int]:
    """Those that end at 0 s, in a game whose clears do take time."""
    if not (trials.seconds and any(Metric("seconds", "clears").values(trials))):
        return []
    return [trial for trial in among if not trials.seconds[trial]]


def _period(seeds: Sequence[int], runs: Runs) -> int | None:
    """The least n for which `seed % n` decides the run, if the runs vary enough to show it."""
    if unusual_runs(runs) < 10:
        return None
    for period in range(2, min(LONGEST_PERIOD, len(runs) // 3) + 1):
        seen: dict[int, object] = {}
        pairs = zip(seeds, runs, strict=True)
        if all(seen.setdefault(seed % period, run) == run for seed, run in pairs):
            return period
    return None
