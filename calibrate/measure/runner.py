"""Run jobs on a project's game: in parallel, from the store where possible, within a budget."""

import logging
import random
import time
import uuid
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Set
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Generic, Protocol, Self, TypeVar

from pydantic import BaseModel

from calibrate.errors import GameError
from calibrate.games import Level
from calibrate.games.interface import PREPARES_IN_PARALLEL
from calibrate.games.launch import Launcher
from calibrate.games.process import ProcessGame
from calibrate.measure.pool import Pool
from calibrate.measure.progress import progress
from calibrate.measure.sampler import JobBudget, Sampler
from calibrate.measure.store import STORE_FILE, CacheKey, TrialStore
from calibrate.measure.supervisor import Supervisor
from calibrate.measure.worker import Result, Task, TaskResult, WorkerContext
from calibrate.project.folder import SCRATCH_FOLDER, Project
from calibrate.project.level_set import name_levels

log = logging.getLogger(__name__)
Key = TypeVar("Key", bound=Hashable)

# Under a budget, each job that is started gets about enough to tune one level.
TRIALS_PER_SHARE = 1000
# A game that has managed no level yet, and fails on a sample this large, is not tried on the rest.
HOPELESS_FAILURES = 12


@dataclass(frozen=True)
class Workers:
    """Who plays. With no `jobs`, one worker a core. No result depends on any of this."""

    jobs: int | None = None
    scheduler: str | None = None
    show_progress: bool = False


@dataclass(frozen=True, kw_only=True)
class StartedWorkers(Workers):
    """With a copy of the game that was given a `head_start`."""

    first_copy: ProcessGame


@dataclass(frozen=True)
class Budget:
    """The most that a run may spend."""

    trials: int | None = None
    minutes: float | None = None

    def __bool__(self) -> bool:
        return self.trials is not None or self.minutes is not None


@dataclass(frozen=True)
class Job(Generic[Result]):
    """Work on one level. It is sent to a worker, and must give the same result if run again."""

    level: Level
    work: Callable[[Sampler], Result]


class HasLevel(Protocol):
    @property
    def spec(self) -> Level: ...


Planned = TypeVar("Planned", bound=HasLevel)


class Failure(BaseModel):
    """A level on which the game kept failing."""

    level: int
    message: str


class Runner:
    """A running game with its store and workers. Leaving the `with` block ends them all."""

    def __init__(
        self,
        project: Project,
        workers: Workers | None = None,
        budget: Budget | None = None,
        *,
        use_store: bool = True,
        dry_run: bool = False,
    ) -> None:
        self.budget = budget or Budget()
        self.played = 0
        self._workers = workers or Workers()
        self._run = uuid.uuid4().hex
        self._failures: dict[int, str] = {}
        self._prepared: set[str] = set()
        self._game_has_worked = False
        minutes = self.budget.minutes
        deadline = None if minutes is None else time.time() + 60 * minutes
        self._limit = JobBudget(self.budget.trials, deadline)
        with ExitStack() as cleanup:
            launcher = Launcher.of(project)
            started = workers.first_copy if isinstance(workers, StartedWorkers) else None
            self.game = cleanup.enter_context(closing(Supervisor(launcher, game=started)))
            self.description = self.game.describe()
            if dry_run:
                store = TrialStore.copy_of(project.root / SCRATCH_FOLDER / STORE_FILE)
            else:
                store = TrialStore(project.scratch(STORE_FILE) if use_store else None)
            self.store = cleanup.enter_context(closing(store))
            cleanup.callback(self._forget_unfingerprinted)
            remote = self._workers.scheduler is not None
            reachable_store = None if remote else self.store.path
            context = WorkerContext(
                self._run, launcher, self.game.identity, reachable_store, remote
            )
            pool = Pool(context, self.game, self._workers.jobs, self._workers.scheduler)
            self._pool = cleanup.enter_context(closing(pool))
            self._cleanup = cleanup.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @property
    def failures(self) -> list[Failure]:
        return [
            Failure(level=level, message=text) for level, text in sorted(self._failures.items())
        ]

    @contextmanager
    def spending_at_most(self, share: float) -> Iterator[None]:
        """Hold a stage to a share of what is left of the budget."""
        whole = self._limit
        self._limit = JobBudget(
            whole.trials and self.played + int(share * (whole.trials - self.played)),
            whole.deadline and time.time() + share * (whole.deadline - time.time()),
        )
        try:
            yield
        finally:
            self._limit = whole

    def cache_key(self, level: Level) -> CacheKey:
        """Without a fingerprint, nothing says that a trial will still be true after this run."""
        version = level.fingerprint or self._run
        return CacheKey(level.level, f"{version}@{self.description.design_width}")

    def run(
        self,
        label: str,
        jobs: Mapping[Key, Job[Result]],
        *,
        here: bool = False,
        next_verbs: Set[str] = frozenset(),
    ) -> dict[Key, Result]:
        """The results of the jobs that finish. A budget goes to the jobs in the order given.

        Until the game has finished a job, a sample of them goes first.
        `here` keeps work that is too small to be worth a worker in this process, unless that has
        `next_verbs` to prepare in the meantime.
        """
        verbs = {job.level.verb for job in jobs.values()}
        ahead = self._unprepared(next_verbs - verbs)
        here = (here or len(jobs) == 1) and not ahead
        self._prepare(verbs, with_workers=not here)
        waiting = self._in_order(jobs)
        # Chosen in advance, since with many workers quick failures come back first.
        opening = [] if self._game_has_worked else _opening_sample(jobs)
        waiting = list(dict.fromkeys((*opening, *waiting)))
        sampled = {jobs[key].level.level for key in opening}
        results: dict[Key, Result] = {}
        with progress(label, len(jobs), shown=self._workers.show_progress) as advance:
            while waiting := [key for key in waiting if self._is_open(jobs[key], key in results)]:
                chosen, job_budget = self._next_round(waiting)
                before = self.played, len(results), len(self._failures)
                round_ = [jobs[key] for key in chosen]
                for task_result in self._play(round_, job_budget, here, ahead):
                    results.update((chosen[task_result.index], one) for one in task_result.results)
                    if task_result.results or task_result.failure:
                        advance()
                    self._stop_if_hopeless(sampled)
                if before == (self.played, len(results), len(self._failures)):
                    break
        return {key: results[key] for key in jobs if key in results}

    def run_each(
        self,
        label: str,
        levels: Iterable[Planned],
        work: Callable[[Planned, Sampler], Result],
        *,
        here: bool = False,
    ) -> dict[int, Result]:
        """Do the same work on each level, and give the results by level."""
        return self.run(label, _jobs_for(levels, work), here=here)

    def begin_in_fresh_copy(
        self, label: str, levels: Iterable[Planned], work: Callable[[Planned, Sampler], Result]
    ) -> Callable[[], dict[int, Result]]:
        """Like `run_each`, all in one new copy of the game on this machine, and with no budget.

        Gives a function that waits for the results. A worker gets on with them in the meantime.
        """
        jobs = _jobs_for(levels, work)

        def play_here() -> dict[int, Result]:
            self.game.close()
            return self.run(label, jobs, here=True)

        if not self._pool.has_local_workers:
            return play_here
        self._prepare({job.level.verb for job in jobs.values()}, with_workers=True)
        chosen = [jobs[level] for level in self._in_order(jobs) if level not in self._failures]
        future = self._pool.run_in_fresh_copy([*self._tasks(chosen, JobBudget())])
        return lambda: {
            chosen[task_result.index].level.level: result
            for task_result in self._kept(chosen, future.result())
            for result in task_result.results
        }

    def _in_order(self, jobs: Mapping[Key, Job[Result]]) -> list[Key]:
        keys = list(jobs)
        if not self.budget:
            # A fair sample comes first, so that the time left is estimated well.
            random.Random(0).shuffle(keys)
        return keys

    def _is_open(self, job: Job[Result], finished: bool) -> bool:
        return not finished and job.level.level not in self._failures

    def _next_round(self, waiting: list[Key]) -> tuple[list[Key], JobBudget]:
        """Shares are fixed before a round, so they cannot depend on which worker is first."""
        if self._limit.trials is None:
            return waiting, self._limit
        left = max(0, self._limit.trials - self.played)
        chosen = waiting[: max(1, left // TRIALS_PER_SHARE)]
        return chosen, JobBudget(left // len(chosen), self._limit.deadline)

    def _play(
        self, jobs: list[Job[Result]], job_budget: JobBudget, here: bool, ahead: Set[str]
    ) -> Iterator[TaskResult[Result]]:
        tasks = self._tasks(jobs, job_budget)
        task_results = self._pool.run(tasks, count=len(jobs), here=here, all_at_once=bool(ahead))
        self._prepare(ahead, with_workers=True)
        return self._kept(jobs, task_results)

    def _kept(
        self, jobs: list[Job[Result]], task_results: Iterable[TaskResult[Result]]
    ) -> Iterator[TaskResult[Result]]:
        for task_result in task_results:
            level = jobs[task_result.index].level
            self.store.save(self.cache_key(level), task_result.new_trials)
            self.played += task_result.played
            self._game_has_worked |= bool(task_result.results)
            if task_result.failure and level.level not in self._failures:
                self._failures[level.level] = task_result.failure
                log.warning("%s", task_result.failure.partition("\n")[0])
            yield task_result

    def _tasks(self, jobs: list[Job[Result]], job_budget: JobBudget) -> Iterator[Task[Result]]:
        """Made as they are sent, so that memory does not grow with the number of levels."""
        for index, job in enumerate(jobs):
            if job_budget.is_overdue:
                return
            cache_key = self.cache_key(job.level)
            yield Task(index, job.work, cache_key, self.store.load(cache_key), job_budget)

    def _unprepared(self, verbs: Set[str]) -> Set[str]:
        return verbs - self._prepared if "prepare" in self.description.capabilities else set()

    def _prepare(self, verbs: Set[str], *, with_workers: bool) -> None:
        """`with_workers` says that they are about to be needed, so starting them wastes nothing."""
        if not (waiting := sorted(self._unprepared(verbs))):
            return
        if with_workers:
            self._pool.warm_up()
        can_share = len(waiting) > 1 and PREPARES_IN_PARALLEL in self.description.capabilities
        if with_workers and can_share and self._pool.has_local_workers:
            self._pool.prepare(waiting, shown=self._workers.show_progress)
        else:
            for verb in waiting:
                self.game.prepare(verb)
        self._prepared.update(waiting)

    def stop_if_many_failed(self) -> None:
        """For work that has no result yet, and comes in runs too short to have a sample."""
        if len(self._failures) >= HOPELESS_FAILURES:
            self._stop_if_hopeless({*self._failures})

    def _stop_if_hopeless(self, sampled: set[int]) -> None:
        if sampled and sampled <= self._failures.keys():
            raise GameError(
                f"The game failed on every level that was tried first ({name_levels(sampled)}), "
                f"so the rest were not tried.\n{self._failures[min(sampled)]}"
            )

    def _forget_unfingerprinted(self) -> None:
        levels = self.description.levels
        self.store.forget(self.cache_key(level) for level in levels if not level.fingerprint)


def _jobs_for(
    levels: Iterable[Planned], work: Callable[[Planned, Sampler], Result]
) -> dict[int, Job[Result]]:
    return {level.spec.level: Job(level.spec, partial(work, level)) for level in levels}


def _opening_sample(jobs: Mapping[Key, Job[Result]]) -> list[Key]:
    """Jobs from end to end and of every verb, so that one broken stretch cannot condemn a game."""
    keys = list({job.level.level: key for key, job in jobs.items()}.values())
    if len(keys) <= HOPELESS_FAILURES:
        return []
    stride = (len(keys) - 1) / (HOPELESS_FAILURES - 1)
    spread = [keys[round(step * stride)] for step in range(HOPELESS_FAILURES)]
    last_of_verb = {jobs[key].level.verb: key for key in (*keys, *spread)}
    return [*spread, *last_of_verb.values()]
