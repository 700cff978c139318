"""Where jobs run: in this process, in local workers, or on a Dask cluster."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Any

from joblib import Parallel, cpu_count, delayed, parallel_config
from joblib.externals.loky import get_reusable_executor
from threadpoolctl import threadpool_limits

from calibrate.errors import InputError
from calibrate.measure.supervisor import Supervisor
from calibrate.measure.worker import (
    Order,
    Receipt,
    Result,
    Site,
    carry_out,
    close_games,
    start_local_worker,
)

CONNECT_SECONDS = 10


class Pool:
    """Local workers start with the first work that is worth sharing out."""

    def __init__(
        self, site: Site, game: Supervisor, jobs: int | None, scheduler: str | None
    ) -> None:
        self._site = site
        self._game = game
        self._jobs = jobs or cpu_count()
        self._backend: dict[str, Any] = {}
        self._cleanup = ExitStack()
        if scheduler:
            self._join_cluster(scheduler)

    def run(self, orders: Iterable[Order[Result]], *, here: bool) -> Iterator[Receipt[Result]]:
        """Receipts as they come, in no fixed order."""
        if here or (self._jobs == 1 and not self._site.remote):
            # Workers use one BLAS thread too: more would be slower, and round differently.
            with threadpool_limits(limits=1):
                yield from (carry_out(order, self._site, self._game) for order in orders)
            return
        if not self._backend:
            self._start_workers()
        with parallel_config(**self._backend):
            parallel = Parallel(return_as="generator_unordered", batch_size=1)
            yield from parallel(delayed(carry_out)(order, self._site) for order in orders)

    def close(self) -> None:
        self._cleanup.close()

    def _start_workers(self) -> None:
        self._backend = {
            "backend": "loky",
            "n_jobs": self._jobs,
            "inner_max_num_threads": 1,
            "initializer": start_local_worker,
            "initargs": (self._site.run, os.getpid()),
        }
        # joblib would keep its workers, and so their games, for five minutes more.
        self._cleanup.callback(lambda: get_reusable_executor(reuse=True).shutdown())

    def _join_cluster(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise InputError(
                "--scheduler needs Dask. Install calibrate with its `dask` extra."
            ) from error
        try:
            client = self._cleanup.enter_context(Client(address, timeout=CONNECT_SECONDS))
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            self.close()
            raise InputError(
                f"--scheduler {address}: no Dask scheduler with a worker answers there. {error}"
            ) from error
        self._cleanup.callback(client.run, close_games, self._site.run, on_error="ignore")
        self._backend = {"backend": "dask", "client": client, "n_jobs": -1}
