"""What happens to one job, in whichever process it lands."""

import atexit
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, TypeVar

import psutil
from threadpoolctl import ThreadpoolController

from calibrate.errors import GameError
from calibrate.games.launch import Launcher
from calibrate.measure.sampler import Allowance, BudgetSpent, Sampler
from calibrate.measure.store import Shelf, checkpoint
from calibrate.measure.supervisor import Supervisor
from calibrate.project.folder import CONFIG_FILE

Result = TypeVar("Result")
_games: dict[tuple[str, int], Supervisor] = {}


@dataclass(frozen=True)
class Site:
    """What all the jobs of a run share. `store` is set where a worker can reach it."""

    run: str
    launcher: Launcher
    identity: str | None
    store: Path | None
    remote: bool


@dataclass(frozen=True)
class Order(Generic[Result]):
    index: int
    work: Callable[[Sampler], Result]
    shelf: Shelf
    stored: dict[str, bytes]
    allowance: Allowance


@dataclass(frozen=True)
class Receipt(Generic[Result]):
    """`results` holds the result if the job finished. Its trials come back either way."""

    index: int
    results: list[Result]
    failure: str | None
    played: int
    new_trials: dict[str, bytes]


def carry_out(order: Order[Result], site: Site, game: Supervisor | None = None) -> Receipt[Result]:
    def save(packed: dict[str, bytes]) -> None:
        if site.store:
            checkpoint(site.store, order.shelf, packed)

    sampler = Sampler(game or _own_game(site), order.stored, order.allowance, save)
    results, failure = [], None
    try:
        results.append(order.work(sampler))
    except BudgetSpent:
        pass
    except GameError as error:
        failure = str(error)
    return Receipt(order.index, results, failure, sampler.played, sampler.new_trials())


def start_game(site: Site) -> None:
    """Start this worker's game ahead of its first job, which reports any failure."""
    with suppress(GameError):
        _own_game(site).describe()


def _own_game(site: Site) -> Supervisor:
    """One copy of the game for each thread that works, kept from job to job."""
    key = site.run, threading.get_ident()
    if key not in _games:
        launcher = site.launcher
        if site.remote:
            ThreadpoolController().limit(limits=1)
            launcher = replace(launcher, root=_project_here(launcher.root))
        _games[key] = Supervisor(launcher, site.identity)
    return _games[key]


def _project_here(root: Path) -> Path:
    """Another machine may keep the project at another path."""
    if named := os.environ.get("CALIBRATE_PROJECT"):
        return Path(named).resolve()
    return root if (root / CONFIG_FILE).exists() else Path.cwd()


def close_games(run: str) -> None:
    for key in [key for key in _games if key[0] == run]:
        _games.pop(key).close()


def start_local_worker(run: str, tool_pid: int) -> None:
    """Leave Ctrl-C to the tool, and do not outlive it even if it is killed outright."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    atexit.register(close_games, run)
    threading.Thread(target=_end_with, args=(tool_pid,), daemon=True).start()


def _end_with(tool_pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        tool = psutil.Process(tool_pid)
        while tool.is_running() and tool.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    os._exit(1)
