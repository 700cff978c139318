"""`init`: start a project from a template."""

import json
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel

from calibrate.errors import InputError
from calibrate.project.files import suggest
from calibrate.project.folder import CONFIG_FILE, TABLES_FOLDER

PACKAGE = Path(__file__).resolve().parents[1]
# Where each template's parts lie in a checkout. The build copies them to templates/ in the package.
TEMPLATES = {
    "arcade": (".", (CONFIG_FILE, "curves", "recipes")),
    "puzzle": ("templates/puzzle", (".",)),
    "python": ("templates/python", (".",)),
    "gym": ("templates/gym", (".",)),
    "process": ("templates/process", (".",)),
}
SUFFIXES = (".py", ".toml")


class Scaffold(BaseModel):
    root: Path
    template: str
    files: list[Path]


def init(folder: Path | str, template: str = "arcade") -> Scaffold:
    """Write the template's files, or none of them if any is in the way."""
    if template not in TEMPLATES:
        raise InputError(f"--template: there is no `{template}`. {suggest(template, TEMPLATES)}")
    root = Path(folder).resolve()
    contents = dict(_contents(template))
    if taken := [name for name in contents if _is_in_the_way(root, name)]:
        raise InputError(
            f"{root}: already has {', '.join(map(str, taken))}. Nothing was written, since init "
            "never overwrites a file. Choose another folder."
        )
    try:
        for name in (Path(TABLES_FOLDER), Path("telemetry"), *(name.parent for name in contents)):
            (root / name).mkdir(parents=True, exist_ok=True)
        for name, text in contents.items():
            with (root / name).open("x", encoding="utf-8", newline="\n") as file:
                file.write(text)
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be written: {error.strerror}.") from error
    return Scaffold(root=root, template=template, files=sorted(contents))


def _contents(template: str) -> Iterator[tuple[Path, str]]:
    place, parts = TEMPLATES[template]
    packaged = PACKAGE / "templates" / template
    source = packaged if packaged.is_dir() else PACKAGE.parent / place
    for part in (source / name for name in parts):
        for path in sorted(part.rglob("*")) if part.is_dir() else [part]:
            name = path.relative_to(source)
            if path.suffix in SUFFIXES and not any(step.startswith(".") for step in name.parts):
                yield name, _with_a_python_that_runs(path.read_text(encoding="utf-8"))


def _with_a_python_that_runs(text: str) -> str:
    """A bare name can be committed and shared, but not every machine has a `python3`."""
    python = "python3" if sys.platform != "win32" and shutil.which("python3") else sys.executable
    return text.replace('command = ["python3"', f"command = [{json.dumps(python)}")


def _is_in_the_way(root: Path, name: Path) -> bool:
    path = root / name
    return path.exists() or path.is_symlink() or any(map(Path.is_file, path.parents))
