"""Where jobs run: in this process, in local workers, or on a Dask cluster."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from typing import Any, cast

from joblib import Parallel, cpu_count, delayed, parallel_config
from joblib.externals.loky import get_reusable_executor
from threadpoolctl import threadpool_limits

from calibrate.errors import InputError
from calibrate.measure.supervisor import Supervisor
from calibrate.measure.worker import (
    Result,
    Task,
    TaskResult,
    WorkerContext,
    run_task,
    start_game,
    start_local_worker,
)


class Pool:
    """Local workers start with the first work that is worth sharing out."""

    def __init__(
        self, context: WorkerContext, game: Supervisor, jobs: int | None, scheduler: str | None
    ) -> None:
        self._context = context
        self._game = game
        self._jobs = jobs or cpu_count()
        self._backend: dict[str, Any] = {}
        self._cleanup = ExitStack()
        if scheduler:
            self._join_cluster(scheduler)

    def run(self, tasks: Iterable[Task[Result]], *, here: bool) -> Iterator[TaskResult[Result]]:
        """Results as they come, in no fixed order. Workers start before the first is read."""
        if here or (self._jobs == 1 and not self._context.remote):
            return self._run_here(tasks)
        return self._dispatch(delayed(run_task)(task, self._context) for task in tasks)

    def _run_here(self, tasks: Iterable[Task[Result]]) -> Iterator[TaskResult[Result]]:
        # Workers use one BLAS thread too: more would be slower, and round differently.
        with threadpool_limits(limits=1):
            yield from (run_task(task, self._context, self._game) for task in tasks)

    @contextmanager
    def warming_up(self) -> Iterator[None]:
        """Start the local workers and their games while this process does something else."""
        calls = [delayed(start_game)(self._context)] * self._jobs
        starts = () if self._backend or self._jobs == 1 else self._dispatch(calls)
        try:
            yield
        finally:
            list(starts)

    def _dispatch(self, calls: Iterable[Any]) -> Iterator[Any]:
        """The calls start at once, whenever their results are read."""
        if not self._backend:
            self._start_workers()
        with parallel_config(**self._backend):
            parallel = Parallel(return_as="generator_unordered", batch_size=1)
            return cast(Iterator[Any], parallel(calls))

    def close(self) -> None:
        self._cleanup.close()

    def _start_workers(self) -> None:
        self._backend = {
            "backend": "loky",
            "n_jobs": self._jobs,
            "inner_max_num_threads": 1,
            "initializer": start_local_worker,
            "initargs": (self._context.run, os.getpid()),
        }
        # joblib would keep its workers, and so their games, for five minutes more.
        self._cleanup.callback(lambda: get_reusable_executor(reuse=True).shutdown())

    def _join_cluster(self, address: str) -> None:
        if not find_spec("distributed"):
            raise InputError("--scheduler needs Dask. Install calibrate with its `dask` extra.")
        from calibrate.measure.cluster import cluster_backend

        backend = self._cleanup.enter_context(cluster_backend(address, self._context.run))
        self._backend = {"backend": backend, "n_jobs": -1}
