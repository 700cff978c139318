"""What happens to one job, in whichever process it lands."""

import atexit
import io
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, TypeVar

import psutil
from threadpoolctl import ThreadpoolController

from calibrate.errors import GameError
from calibrate.games.launch import Launcher
from calibrate.games.metrics import UnreportedMetric
from calibrate.garbage import collect_seldom
from calibrate.measure.sampler import BudgetSpent, JobBudget, Sampler
from calibrate.measure.store import CacheKey, checkpoint
from calibrate.measure.supervisor import Supervisor
from calibrate.project.location import CONFIG_FILE

Result = TypeVar("Result")
Item = TypeVar("Item")
Answer = TypeVar("Answer")
MOMENT_SECONDS = 0.03
_games: dict[tuple[str, int], Supervisor] = {}


@dataclass(frozen=True)
class WorkerContext:
    """What all the jobs of a run share. `store` is set where a worker can reach it."""

    run: str
    launcher: Launcher
    identity: str | None
    store: Path | None
    remote: bool


@dataclass(frozen=True)
class Task(Generic[Result]):
    index: int
    work: Callable[[Sampler], Result]
    cache_key: CacheKey
    stored: dict[str, bytes]
    budget: JobBudget


@dataclass(frozen=True)
class TaskResult(Generic[Result]):
    """`results` holds the result if the job finished. Its trials come back either way."""

    index: int
    results: list[Result]
    failure: str | None
    played: int
    new_trials: dict[str, bytes]


# It is given the copy of the game to use, or `None` in a worker, which has its own.
Work = Callable[[Item, WorkerContext, Supervisor | None], Answer]


def run_task(
    task: Task[Result], context: WorkerContext, game: Supervisor | None = None
) -> TaskResult[Result]:
    def save(packed: dict[str, bytes]) -> None:
        if context.store:
            checkpoint(context.store, task.cache_key, packed)

    sampler = Sampler(game or _own_game(context), task.stored, task.budget, save)
    results, failure = [], None
    try:
        results.append(task.work(sampler))
    except BudgetSpent:
        pass
    except GameError as error:
        failure = str(error)
    except UnreportedMetric as error:
        raise UnreportedMetric(f"Level {task.cache_key.level}: {error}") from error
    return TaskResult(task.index, results, failure, sampler.played, sampler.new_trials())


def run_for_a_moment(
    work: Work[Item, Answer],
    items: Sequence[Item],
    context: WorkerContext,
    game: Supervisor | None = None,
) -> list[Answer]:
    """Do the first item, and those after it that can be started within a moment."""
    answers, end = [], time.monotonic() + MOMENT_SECONDS
    for item in items:
        answers.append(work(item, context, game))
        if time.monotonic() > end:
            break
    return answers


def run_in_fresh_copy(
    tasks: Sequence[Task[Result]], context: WorkerContext
) -> list[TaskResult[Result]]:
    with closing(Supervisor(context.launcher, context.identity)) as game:
        return [run_task(task, context, game) for task in tasks]


def prepare(shown: bool, verb: str, context: WorkerContext, game: Supervisor | None) -> None:
    """If `shown`, what a worker's game says of it goes to standard error, which is the tool's."""
    if game:
        game.prepare(verb)
        return
    game, logger = _own_game(context), logging.getLogger("calibrate")
    game.describe()
    logger.handlers = [logging.StreamHandler(sys.stderr)]
    logger.setLevel(logging.INFO if shown else logging.ERROR)
    try:
        game.prepare(verb)
    finally:
        logger.setLevel(logging.ERROR)


def start_game(context: WorkerContext) -> None:
    """Start this worker's game ahead of its first job, which reports any failure."""
    with suppress(GameError):
        _own_game(context).describe()


def _own_game(context: WorkerContext) -> Supervisor:
    """One copy of the game for each thread that works, kept from job to job."""
    key = context.run, threading.get_ident()
    if key not in _games:
        launcher = context.launcher
        if context.remote:
            ThreadpoolController().limit(limits=1)
            launcher = replace(launcher, folder=str(_project_here(launcher.root)))
        _games[key] = Supervisor(launcher, context.identity)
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
    collect_seldom()
    ThreadpoolController().limit(limits=1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The tool has already said whatever a description warns of.
    logging.getLogger("calibrate").setLevel(logging.ERROR)
    if isinstance(sys.stderr, io.TextIOWrapper):
        sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")
    atexit.register(close_games, run)
    threading.Thread(target=_end_with, args=(tool_pid,), daemon=True).start()


def _end_with(tool_pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        tool = psutil.Process(tool_pid)
        while tool.is_running() and tool.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    os._exit(1)
