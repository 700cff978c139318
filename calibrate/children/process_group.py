"""A program and all that it starts, which Ctrl-C does not reach and the tool's end takes with it.

Ctrl-C must reach only the tool, or it would look like a crash of the game and be retried.
"""

import ctypes
import os
import signal
import struct
import subprocess
import sys
from contextlib import suppress
from typing import Any

import psutil

if sys.platform == "win32":
    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _CREATE_SUSPENDED = 0x4
    _MAY_BREAK_AWAY, _KILL_ON_CLOSE = 0x800, 0x2000
    # The number and the 64-bit layout of two of a job's records, with the one field that is used.
    _ACCOUNTING, _ACTIVE_PROCESSES = 1, struct.Struct("40xI4x")
    _LIMITS, _LIMIT_FLAGS = 9, struct.Struct("16xI124x")

    class _Group:
        """A job object. Its handle closes however this process ends."""

        def __init__(self, command: list[str] | str, **options: Any) -> None:
            # It starts suspended, so that it can start nothing before it is in the job.
            flags = subprocess.CREATE_NEW_PROCESS_GROUP | _CREATE_SUSPENDED
            self.leader = subprocess.Popen(command, creationflags=flags, **options)
            self._job = _kernel.CreateJobObjectW(None, None)
            limits = _LIMIT_FLAGS.pack(_MAY_BREAK_AWAY | _KILL_ON_CLOSE)
            _kernel.SetInformationJobObject(self._job, _LIMITS, limits, len(limits))
            _kernel.AssignProcessToJobObject(self._job, int(self.leader._handle))  # type: ignore[attr-defined]
            psutil.Process(self.leader.pid).resume()

        def has_members(self) -> bool:
            record = ctypes.create_string_buffer(_ACTIVE_PROCESSES.size)
            _kernel.QueryInformationJobObject(self._job, _ACCOUNTING, record, len(record), None)
            return bool(_ACTIVE_PROCESSES.unpack(record)[0])

        def _kill_members(self) -> None:
            _kernel.TerminateJobObject(self._job, 1)

        def _release(self) -> None:
            job, self._job = self._job, None
            _kernel.CloseHandle(job)

else:

    class _Group:
        """A session, and a shell that kills it when the shell's input from this process closes."""

        def __init__(self, command: list[str] | str, **options: Any) -> None:
            self.leader = subprocess.Popen(command, start_new_session=True, **options)
            # It leaves this process's tree, since loky ends a worker by killing all of that tree.
            script = f"exec 3<&0; (read _ <&3; kill -s KILL -- -{self.leader.pid} 2>/dev/null) &"
            self._watchdog = subprocess.Popen(
                ["/bin/sh", "-c", script],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,  # Its end says that the kill is done.
                start_new_session=True,
            )

        def has_members(self) -> bool:
            return self._signal(0)

        def _kill_members(self) -> None:
            self._signal(signal.SIGKILL)

        def _release(self) -> None:
            self._watchdog.communicate()

        def _signal(self, number: int) -> bool:
            try:
                os.killpg(self.leader.pid, number)
            except (ProcessLookupError, PermissionError):
                return False
            return True


class ProcessGroup(_Group):
    """Takes the arguments of `subprocess.Popen`. `leader` is the process that they start."""

    def kill(self) -> None:
        """The engine is often a grandchild, behind a launcher that may itself have gone."""
        if self.leader.poll() is None:
            with suppress(psutil.Error):
                for descendant in psutil.Process(self.leader.pid).children(recursive=True):
                    descendant.kill()
            self.leader.kill()
        self._kill_members()

    def close(self) -> None:
        self.kill()
        self._release()
        self.leader.wait()
