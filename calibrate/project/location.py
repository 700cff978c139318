"""Find a project, without the imports that reading it takes."""

from pathlib import Path

from calibrate.errors import InputError

CONFIG_FILE = "calibrate.toml"


def nearest_config(start: Path | str = ".") -> Path:
    folder = Path(start).resolve()
    for root in (folder, *folder.parents):
        if (root / CONFIG_FILE).exists():
            return root / CONFIG_FILE
    raise InputError(
        f"There is no {CONFIG_FILE} in {folder} or above it. "
        "Go to a project's folder, or start one with `calibrate init DIR`."
    )
