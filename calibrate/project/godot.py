"""Keep Godot's editor from importing the tool's CSV files, which it takes for translations."""

from pathlib import Path

from calibrate.project.files import write_atomically

GODOT_FILE = "project.godot"
_KEEP = '[remap]\n\nimporter="keep"\n'


def keep_from_import(csv: Path) -> None:
    """Mark one file, which stays where the game can read it. A user's own choice is left alone."""
    mark = csv.with_name(f"{csv.name}.import")
    if _is_in_godot_project(csv) and (not mark.exists() or b"csv_translation" in mark.read_bytes()):
        write_atomically(mark, _KEEP)


def hide_telemetry(root: Path) -> None:
    """Mark the whole folder, unless it holds more than CSV files, and so may be the game's own."""
    folder = root / "telemetry"
    if folder.is_dir() and _is_in_godot_project(folder):
        files = (path for path in folder.rglob("*") if path.is_file())
        if all({".csv", ".translation"}.intersection(path.suffixes) for path in files):
            write_atomically(folder / ".gdignore", "")


def _is_in_godot_project(path: Path) -> bool:
    return any((folder / GODOT_FILE).exists() for folder in path.parents)
