"""Two ways to give the tool a command. Both return its exit status and what it printed."""

import io
import logging
import signal
import subprocess
import sys
from contextlib import ExitStack, chdir, contextmanager, redirect_stderr, redirect_stdout
from unittest.mock import patch

import pytest

from calibrate.cli import main
from calibrate.fingerprints.modules import project_modules

CALIBRATE = [sys.executable, "-m", "calibrate"]


def run_calibrate(folder, *arguments, **options):
    """In a process of its own, which costs a second or two of imports."""
    command = [*CALIBRATE, *map(str, arguments)]
    return subprocess.run(
        command, cwd=folder, capture_output=True, text=True, timeout=300, check=False, **options
    )


def call_calibrate(folder, *arguments):
    """In this process, which is left as it was."""
    command, out, err = ["calibrate", *map(str, arguments)], io.StringIO(), io.StringIO()
    logger = logging.getLogger("calibrate")
    with ExitStack() as undo:
        undo.callback(signal.signal, signal.SIGTERM, signal.getsignal(signal.SIGTERM))
        undo.callback(logger.setLevel, logger.level)
        undo.enter_context(patch.object(logger, "handlers", []))
        undo.enter_context(patch.object(sys, "argv", command))
        undo.enter_context(own_import_path())
        undo.enter_context(chdir(folder))
        with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as ending:
            main()
    return subprocess.CompletedProcess(command, ending.value.code, out.getvalue(), err.getvalue())


@contextmanager
def own_import_path():
    """Some commands load a game into the process, which no other test may inherit."""
    with patch.multiple(sys, path=list(sys.path), path_hooks=list(sys.path_hooks)):
        try:
            yield
        finally:
            for module in project_modules():
                del sys.modules[module.__name__]
            sys.path_importer_cache.clear()
