"""A Dask cluster to play on. Importing this needs the `dask` extra."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from distributed import Client

from calibrate.errors import InputError
from calibrate.measure.worker import close_games

CONNECT_SECONDS = 15


@contextmanager
def joined(address: str, run: str) -> Iterator[Client]:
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
        yield client


def count_threads(client: Client) -> int:
    """At least one, since a cluster that has lost its workers may get others."""
    return max(1, sum(client.nthreads().values()))
