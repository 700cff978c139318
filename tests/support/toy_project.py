"""A project around the toy game, and ways to see what the tool did to it."""

import json
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from calibrate.api import Project, Workers, tune
from tests.support import toy_game
from tests.support.command_line import CALIBRATE, call_calibrate, run_calibrate
from tests.support.waiting import wait_until

ALONE = Workers(jobs=1)
BANDS = "[[band]]\nlevel = 1\nlow = 0.35\nhigh = 0.65\n"
# From the files of a project to its files after a tune.
_TUNED = {}


class ToyProject:
    def __init__(self, root):
        self.root = Path(root)
        self.table_path = self.root / "generated_tables" / "levels.json"
        self.script = dict(toy_game.DEFAULTS)
        (self.root / "curves").mkdir(parents=True)
        self.game()
        self.configure()
        self.bands(BANDS)

    def game(self, **script):
        """Change how the game behaves; see `toy_game.DEFAULTS`."""
        self.script |= script
        (self.root / "toy.json").write_text(json.dumps(self.script))

    def configure(self, text="", flags=()):
        """Write calibrate.toml. `text` goes on from the end of its `[game]` section."""
        command = json.dumps([sys.executable, "-S", toy_game.__file__, *flags])
        (self.root / "calibrate.toml").write_text(f"[game]\ncommand = {command}\n{text}\n")

    def bands(self, text):
        (self.root / "curves" / "bands.toml").write_text(text)

    @property
    def project(self):
        return Project.find(self.root)

    def start_tuned(self):
        """Tune it to set a test up. If an equal project was tuned before, take that one's files."""
        before = self._files()
        if before not in _TUNED:
            tune(self.project, workers=ALONE)
            # Logs are named by process id, which a later process may be given.
            for log in self.root.glob("requests/[0-9]*.log"):
                log.rename(log.with_stem(f"ended-{log.stem}"))
            _TUNED[before] = self._files()
            return
        for name, content in _TUNED[before]:
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(content)

    def _files(self):
        paths = filter(Path.is_file, self.root.rglob("*"))
        return frozenset((path.relative_to(self.root), path.read_bytes()) for path in paths)

    def call(self, *arguments):
        return call_calibrate(self.root, *arguments)

    def run(self, *arguments, **options):
        return run_calibrate(self.root, *arguments, **options)

    def start(self, *arguments):
        """Start a command as a shell would, in a process group of its own."""
        return subprocess.Popen(
            [*CALIBRATE, *map(str, arguments)],
            cwd=self.root,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            # Tests that run as a background job inherit a Ctrl-C that is ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def rows(self):
        return {row["level"]: row for row in json.loads(self.table_path.read_text())["levels"]}

    def write_rows(self, *rows):
        self.table_path.parent.mkdir(exist_ok=True)
        self.table_path.write_text(json.dumps({"format": 1, "levels": rows}))

    def true_rate(self, row):
        deal = row["level"], row["intensity"], row["salt"], row.get("knobs")
        return toy_game.true_rate(self.script, *deal)

    def plays(self):
        """The `play` requests since the last call."""
        lines = []
        for log in self.root.glob("requests/*.log"):
            lines += log.read_text().splitlines()
            log.write_text("")
        return [request for request in map(json.loads, lines) if request["op"] == "play"]

    def trials(self):
        """How many trials the game has played since `plays` or this was last called."""
        return sum(len(request["seeds"]) for request in self.plays())

    def game_processes(self):
        """The game's processes, and their helpers, that live on. A kill takes a moment to land."""
        pids = [int(log.stem) for log in self.root.glob("requests/[0-9]*.log")]
        with suppress(AssertionError):
            wait_until(lambda: not any(map(is_alive, pids)), seconds=3)
        return list(filter(is_alive, pids))


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
