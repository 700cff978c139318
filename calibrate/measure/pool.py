"""Where jobs run: in this process, in local workers, or on a Dask cluster."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import ExitStack
from functools import cached_property, lru_cache
from importlib.util import find_spec
from itertools import islice
from typing import Any, Generic, TypeVar

from threadpoolctl import ThreadpoolController

from calibrate.errors import InputError
from calibrate.measure.supervisor import Supervisor
from calibrate.measure.worker import (
    Result,
    Task,
    TaskResult,
    WorkerContext,
    prepare,
    run_for_a_moment,
    run_in_fresh_copy,
    run_task,
    start_game,
    start_local_worker,
)

Answer = TypeVar("Answer")

# The libraries under NumPy, and a game's own, would each take every core.
ONE_THREAD = dict.fromkeys(
    (
        *(f"{name}_NUM_THREADS" for name in ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "NUMEXPR")),
        "VECLIB_MAXIMUM_THREADS",
    ),
    "1",
)
# One to work on, and one that is waiting when that is done.
PARCELS_A_WORKER = 2


class Pool:
    """Local workers start with the first work that is worth sharing out."""

    def __init__(
        self, context: WorkerContext, game: Supervisor, jobs: int | None, scheduler: str | None
    ) -> None:
        self._context = context
        self._game = game
        self._wanted_jobs = jobs
        self._executor: Executor | None = None
        self._count_workers: Callable[[], int] = lambda: self._jobs
        self._unfinished: set[Future[Any]] = set()
        self._cleanup = ExitStack()
        if scheduler:
            self._join_cluster(scheduler)

    @property
    def has_local_workers(self) -> bool:
        return not self._context.remote and self._jobs > 1

    def run(
        self, tasks: Iterable[Task[Result]], *, here: bool, all_at_once: bool = False
    ) -> Iterator[TaskResult[Result]]:
        """Results as they come, in no fixed order.

        Workers get more tasks as results are read, unless they are given them `all_at_once`.
        """
        if here or not (self._context.remote or self.has_local_workers):
            return self._run_here(tasks)
        if all_at_once:
            futures = [self._submit(run_task, task) for task in tasks]
            return (future.result() for future in futures)
        return self._share_out(_Parcels(tasks))

    def run_in_fresh_copy(self, tasks: Sequence[Task[Result]]) -> Future[list[TaskResult[Result]]]:
        return self._submit(run_in_fresh_copy, tasks)

    def warm_up(self) -> None:
        """Start the local workers and their games, while this process does something else."""
        if self.has_local_workers and not self._executor:
            for _ in range(self._jobs):
                self._submit(start_game)

    def prepare(self, verbs: Iterable[str], *, shown: bool) -> None:
        """Have the workers' games prepare a verb each, until all are done."""
        for future in [self._submit(prepare, verb, shown) for verb in verbs]:
            future.result()

    def close(self) -> None:
        self._cleanup.close()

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

    def _share_out(self, parcels: "_Parcels[Result]") -> Iterator[TaskResult[Result]]:
        sent: dict[Future[list[TaskResult[Result]]], list[Task[Result]]] = {}
        while True:
            most = PARCELS_A_WORKER * self._count_workers()
            while len(sent) < most and (parcel := parcels.take()):
                sent[self._submit(run_for_a_moment, parcel)] = parcel
            if not sent:
                return
            for future in wait(sent, return_when=FIRST_COMPLETED).done:
                results = future.result()
                parcels.came_back(sent.pop(future), len(results))
                yield from results

    def _submit(self, call: Callable[..., Answer], *arguments: object) -> Future[Answer]:
        self._executor = self._executor or self._start_workers()
        future = self._executor.submit(call, *arguments, self._context)
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        return future

    def _start_workers(self) -> Executor:
        # Unlike the standard library's pool, this one does not run the caller's script again.
        from joblib.externals.loky import ProcessPoolExecutor

        arguments = self._context.run, os.getpid()
        executor: Any = ProcessPoolExecutor(
            self._jobs, initializer=start_local_worker, initargs=arguments, env=ONE_THREAD
        )
        self._cleanup.callback(lambda: executor.shutdown(kill_workers=bool(self._unfinished)))
        return executor  # type: ignore[no-any-return]

    def _join_cluster(self, address: str) -> None:
        if not find_spec("distributed"):
            raise InputError("--scheduler needs Dask. Install calibrate with its `dask` extra.")
        from calibrate.measure.cluster import count_threads, joined

        client: Any = self._cleanup.enter_context(joined(address, self._context.run))
        executor = self._executor = client.get_executor(pure=False)
        self._count_workers = lambda: count_threads(client)
        self._cleanup.callback(executor.shutdown, wait=False)


@lru_cache(maxsize=1)
def _thread_pools(modules_imported: int) -> ThreadpoolController:
    """Finding them reads the process's whole memory map, and only an import adds one."""
    return ThreadpoolController()


class _Parcels(Generic[Result]):
    """Tasks that are sent together, since sending one costs as much as a quick one takes.

    A worker hands back those that it does not soon get to, so slow tasks are shared out singly.
    """

    def __init__(self, tasks: Iterable[Task[Result]]) -> None:
        self._unsent = iter(tasks)
        self._handed_back: list[Task[Result]] = []
        self._size = 1

    def take(self) -> list[Task[Result]]:
        parcel, self._handed_back = self._handed_back[: self._size], self._handed_back[self._size :]
        return parcel or [*islice(self._unsent, self._size)]

    def came_back(self, parcel: list[Task[Result]], done: int) -> None:
        self._handed_back += parcel[done:]
        self._size = done if done < len(parcel) else max(self._size, done + 1)
