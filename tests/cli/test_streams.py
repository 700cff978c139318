"""Standard output and error, when they are not a terminal that takes everything."""

import os
import subprocess
import sys

import pytest

from tests.support.command_line import CALIBRATE

pytestmark = pytest.mark.slow
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and sh")


def run(folder, *arguments, **options):
    options = {"stderr": subprocess.PIPE} | options
    return subprocess.run([*CALIBRATE, *arguments], cwd=folder, timeout=300, **options)


@pytest.fixture
def unread_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


def test_an_error_is_utf8_whatever_the_locale(tmp_path):
    done = run(tmp_path, "跳ë", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "跳ë" in done.stderr.decode()


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_reader_that_leaves_early_is_no_error(tmp_path, unread_pipe, unbuffered):
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    done = run(tmp_path, "--version", stdout=unread_pipe, env=environment)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_reader_that_leaves_early_hides_no_failure(toy, unread_pipe):
    toy.game(fault="refusal", faulty_levels=[2])
    arguments = ("verify", "--trials", "1", "--jobs", "1")
    assert run(toy.root, *arguments, stdout=unread_pipe, stderr=unread_pipe).returncode == 3


@linux_only
@pytest.mark.parametrize("option", ["--version", "--help"])
def test_a_full_disk_is_named_and_fails_the_command(tmp_path, option):
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        done = run(tmp_path, option, stdout=full, text=True)
    assert done.returncode == 2
    [message] = done.stderr.splitlines()
    assert message.startswith("error: Standard output cannot be written: No space left")


@linux_only
def test_a_closed_stream_is_not_written_to(tmp_path):
    def closing(stream, option):
        command = ["sh", "-c", f'"$@" {stream}>&-', "sh", *CALIBRATE, option]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True)
        return done.returncode, done.stdout, done.stderr

    assert closing(1, "--version") == (0, b"", b"")
    assert closing(2, "no-such-command") == (2, b"", b"")
