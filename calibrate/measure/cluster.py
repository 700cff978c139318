"""A Dask cluster as a joblib backend. Importing this needs the `dask` extra."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from distributed import Client
from joblib._dask import DaskDistributedBackend

from calibrate.errors import InputError
from calibrate.measure.worker import close_games

CONNECT_SECONDS = 15


class _AlwaysRemote(DaskDistributedBackend):  # type: ignore[misc]
    def effective_n_jobs(self, n_jobs: int) -> int:
        """Left to itself, joblib would do the work of a one-thread cluster on this machine."""
        return max(2, int(super().effective_n_jobs(n_jobs)))


@contextmanager
def cluster_backend(address: str, run: str) -> Iterator[DaskDistributedBackend]:
    """Join a cluster, and close the run's games on its workers afterwards."""
    with ExitStack() as cleanup:
        cleanup.callback(logging.disable, logging.root.manager.disable)
        try:
            client = cleanup.enter_context(Client(address, timeout=CONNECT_SECONDS))
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise InputError(
                f"--scheduler {address}: no Dask scheduler with a worker answers there. {error}"
            ) from error
        # As the client closes, Dask logs a traceback for each job that an error has cut short.
        cleanup.callback(logging.disable, logging.ERROR)
        cleanup.callback(client.run, close_games, run, on_error="ignore")
        yield _AlwaysRemote(client=client)
