"""Where jobs run: in this process, in local workers, or on a Dask cluster."""

import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from functools import cached_property, lru_cache, partial
from importlib.util import find_spec
from itertools import islice
from typing import Any, Generic

from threadpoolctl import ThreadpoolController

from calibrate.children.child import WATCH_SECONDS
from calibrate.children.threads import thread_limits
from calibrate.errors import InputError
from calibrate.measure.supervisor import Supervisor
from calibrate.measure.worker import (
    Answer,
    Item,
    Result,
    Task,
    TaskResult,
    Work,
    WorkerContext,
    prepare,
    run_for_a_moment,
    run_in_fresh_copy,
    run_task,
    start_game,
    start_local_worker,
)

# With no more jobs than this, a thread here does one of them, which saves starting a worker and
# its game. With more, it would hold up the handing out of work.
MOST_JOBS_TO_JOIN = 4


class Pool:
    """Local workers start with the first work that is worth sharing out."""

    def __init__(
        self, context: WorkerContext, game: Supervisor, jobs: int | None, scheduler: str | None
    ) -> None:
        self._context = context
        self._game = game
        self._wanted_jobs = jobs
        self._executor: Executor | None = None
        self._count_workers: Callable[[], int] = lambda: self._jobs - self._joins_in
        self._is_mid_run = False
        self._starts: list[Future[None]] = []
        self._unfinished: set[Future[Any]] = set()
        self._cleanup = ExitStack()
        self._thread = self._cleanup.enter_context(ThreadPoolExecutor(1))
        if scheduler:
            self._join_cluster(scheduler)

    @property
    def has_local_workers(self) -> bool:
        return not self._context.remote and self._jobs > 1

    def run(
        self, tasks: Iterable[Task[Result]], *, count: int, here: bool, all_at_once: bool = False
    ) -> Iterator[TaskResult[Result]]:
        """The results of up to `count` tasks as they come, in no fixed order.

        Workers get more tasks as results are read, unless they are given them `all_at_once`.
        That leaves this process's copy of the game free.
        """
        if here or not (self._context.remote or self.has_local_workers):
            return self._run_here(tasks)
        if all_at_once:
            futures = [self._submit(run_task, task) for task in tasks]
            return (future.result() for future in futures)
        return self._share_out(run_task, _Parcels(tasks, count))

    def run_in_fresh_copy(self, tasks: Sequence[Task[Result]]) -> Future[list[TaskResult[Result]]]:
        return self._submit(run_in_fresh_copy, tasks)

    def warm_up(self) -> None:
        """Start the local workers and their games, while this process does something else."""
        if self.has_local_workers and not self._executor:
            self._starts = [self._submit(start_game) for _ in range(self._count_workers())]

    def prepare(self, verbs: Sequence[str], *, shown: bool) -> None:
        """Have each copy of the game prepare a verb, until all are done."""
        waiting = [*verbs]
        # Most often there is nothing to do, and that is not worth waiting for a worker to start.
        while waiting and not all(start.done() for start in self._starts):
            self._game.prepare(waiting.pop(0))
        list(self._share_out(partial(prepare, shown), _Parcels(waiting, len(waiting))))

    def close(self) -> None:
        with self._cleanup:
            if self._is_mid_run:
                thread_is_free = self._thread.submit(int)
                while wait([thread_is_free], timeout=WATCH_SECONDS).not_done:
                    self._game.abandon()

    @property
    def _has_busy_workers(self) -> bool:
        return self._is_mid_run or not all(future.done() for future in [*self._unfinished])

    @property
    def _joins_in(self) -> bool:
        return not self._context.remote and self._jobs <= MOST_JOBS_TO_JOIN

    @cached_property
    def _jobs(self) -> int:
        if self._wanted_jobs:
            return self._wanted_jobs
        from joblib import cpu_count  # It knows a container's limits.

        return int(cpu_count())

    def _run_here(self, tasks: Iterable[Task[Result]]) -> Iterator[TaskResult[Result]]:
        # Workers use one BLAS thread too: more would be slower, and round differently.
        with _thread_pools(len(sys.modules)).limit(limits=1):
            yield from (run_task(task, self._context, self._game) for task in tasks)

    def _share_out(self, work: Work[Item, Answer], parcels: "_Parcels[Item]") -> Iterator[Answer]:
        sent: dict[Future[list[Answer]], list[Item]] = {}
        own = None
        if parcels.left:
            self._started_executor()
        self._is_mid_run = True
        with _thread_pools(len(sys.modules)).limit(limits=1):
            while True:
                if self._joins_in and own not in sent and (parcel := parcels.take()):
                    own = self._thread.submit(
                        run_for_a_moment, work, parcel, self._context, self._game
                    )
                    sent[own] = parcel
                busy, workers = len(sent) - (own in sent), self._count_workers()
                # Each worker has a second parcel waiting, until that could leave another idle.
                while busy < workers * (1 + (parcels.left > workers + self._joins_in)):
                    if not (parcel := parcels.take()):
                        break
                    sent[self._submit(run_for_a_moment, work, parcel)] = parcel
                    busy += 1
                if not sent:
                    self._is_mid_run = False
                    return
                for future in wait(sent, return_when=FIRST_COMPLETED).done:
                    answers = future.result()
                    parcels.came_back(sent.pop(future), len(answers))
                    yield from answers

    def _submit(self, call: Callable[..., Answer], *arguments: object) -> Future[Answer]:
        future = self._started_executor().submit(call, *arguments, self._context)
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        return future

    def _started_executor(self) -> Executor:
        if not self._executor:
            # A signal cannot interrupt that thread, and leave workers that nothing knows of.
            self._cleanup.callback(self._stop_workers)
            self._thread.submit(self._start_workers).result()
        assert self._executor
        return self._executor

    def _stop_workers(self) -> None:
        self._thread.shutdown()
        executor: Any = self._executor
        if executor:
            executor.shutdown(kill_workers=self._has_busy_workers)

    def _start_workers(self) -> None:
        # Unlike the standard library's pool, this one does not run the caller's script again.
        from joblib.externals.loky import ProcessPoolExecutor

        arguments = self._context.run, os.getpid()
        executor = self._executor = ProcessPoolExecutor(
            self._count_workers(),
            initializer=start_local_worker,
            initargs=arguments,
            env=thread_limits(),
        )
        with _ctrl_c_held_back():
            executor.submit(int)  # The first call starts the processes.

    def _join_cluster(self, address: str) -> None:
        if not find_spec("distributed"):
            raise InputError("--scheduler needs Dask. Install calibrate with its `dask` extra.")
        from calibrate.measure.cluster import count_threads, joined

        client: Any = self._cleanup.enter_context(joined(address, self._context.run))
        executor = self._executor = client.get_executor(pure=False)
        self._count_workers = lambda: count_threads(client)
        self._cleanup.callback(executor.shutdown, wait=False)


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """From the processes that this thread starts, which cannot ignore it until they have loaded."""
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # Its own start would lift the block.
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)


@lru_cache(maxsize=1)
def _thread_pools(modules_imported: int) -> ThreadpoolController:
    """Finding them reads the process's whole memory map, and only an import adds one."""
    return ThreadpoolController()


class _Parcels(Generic[Item]):
    """Items that are sent together, since sending one costs as much as a quick one takes.

    A worker hands back those that it does not soon get to, so slow items are shared out singly.
    """

    def __init__(self, items: Iterable[Item], count: int) -> None:
        self.left = count
        self._unsent = iter(items)
        self._handed_back: list[Item] = []
        self._size = 1

    def take(self) -> list[Item]:
        parcel, self._handed_back = self._handed_back[: self._size], self._handed_back[self._size :]
        parcel = parcel or [*islice(self._unsent, self._size)]
        self.left -= len(parcel)
        return parcel

    def came_back(self, parcel: list[Item], done: int) -> None:
        self._handed_back += parcel[done:]
        self.left += len(parcel) - done
        self._size = done if done < len(parcel) else max(self._size, done + 1)
