"""`init`: start a project from a template, in a new folder or beside an existing game."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from calibrate.errors import InputError
from calibrate.project.files import suggest
from calibrate.project.folder import TABLES_FOLDER
from calibrate.project.godot import GODOT_FILE, hide_telemetry
from calibrate.project.location import CONFIG_FILE

PACKAGE = Path(__file__).resolve().parents[1]
SUFFIXES = (".py", ".toml", ".gd", ".godot", ".cs", ".csproj", ".mjs", ".dart")
ENGINE_PARTS = (CONFIG_FILE, "curves", "game", "tool", "test")
Contents = dict[Path, str]


@dataclass(frozen=True)
class Template:
    """`parts` lie under `place` in a checkout. The build copies them to the package's templates.

    `adapter` is the file that joins the sample game to the tool, if it has one.
    """

    summary: str
    place: str
    parts: tuple[str, ...] = (".",)
    adapter: str | None = None


TEMPLATES = {
    "godot": Template(
        "A Godot 4 game with an autoload, and its bot.",
        "examples/godot",
        (*ENGINE_PARTS, GODOT_FILE),
        "tool/calibrate.gd",
    ),
    "csharp": Template(
        "A C# game and its bot, for .NET or Mono. Start here for Unity.",
        "examples/csharp",
        ENGINE_PARTS,
        "tool/Program.cs",
    ),
    "javascript": Template(
        "A JavaScript game and its bot, for Node.",
        "examples/javascript",
        ENGINE_PARTS,
        "tool/calibrate.mjs",
    ),
    "dart": Template(
        "A Dart game and its bot. Start here for Flutter.",
        "examples/dart",
        ENGINE_PARTS,
        "tool/calibrate.dart",
    ),
    "puzzle": Template(
        "A turn-based game as rules alone, which the built-in bot plays.", "templates/puzzle"
    ),
    "python": Template(
        "A real-time game as rules alone, which the built-in bot plays.", "templates/python"
    ),
    "gym": Template("A Gymnasium environment, which the built-in bot plays.", "templates/gym"),
    "process": Template(
        "A game as a separate program, to translate into any language.", "templates/process"
    ),
    "arcade": Template(
        "A 500-level action game, in compiled Python.", ".", (CONFIG_FILE, "curves", "recipes")
    ),
}


class Scaffold(BaseModel):
    root: Path
    template: str
    files: list[Path]
    notes: list[str] = []


def list_templates() -> str:
    return "\n".join(f"  {name:<12}{template.summary}" for name, template in TEMPLATES.items())


def init(folder: Path | str, template: str = "arcade") -> Scaffold:
    """Write the template's files, or none of them if any is in the way."""
    if template not in TEMPLATES:
        nearest = suggest(template, TEMPLATES)
        hint = nearest if nearest.endswith("?") else "Choose one of these:"
        raise InputError(f"--template: there is no `{template}`. {hint}\n{list_templates()}")
    root = Path(folder).resolve()
    contents = _contents(template)
    notes = []
    if template == "godot":
        notes = _fit_to_godot(contents, root)
    elif template == "csharp":
        notes = _fit_to_csharp(contents, root)
    if taken := [name for name in contents if _is_in_the_way(root, name)]:
        raise InputError(
            f"{root}: already has {', '.join(map(str, taken))}. Nothing was written, since init "
            "never overwrites a file. Choose another folder, such as a new one inside this one."
        )
    if any(not path.name.startswith(".") for path in root.glob("*")):
        adapter = TEMPLATES[template].adapter
        join = f"rewrite {adapter} to play it" if adapter else "point [game] at it"
        notes.append(
            f"This project measures a sample game, not yours. To measure yours, {join}, and name "
            f"its files in `sources`, in {CONFIG_FILE}."
        )
    _write(root, contents)
    return Scaffold(root=root, template=template, files=sorted(contents), notes=notes)


def _contents(name: str) -> Contents:
    template, packaged = TEMPLATES[name], PACKAGE / "templates" / name
    source = packaged if packaged.is_dir() else PACKAGE.parent / template.place
    contents = {}
    for part in (source / one for one in template.parts):
        for path in sorted(part.rglob("*")) if part.is_dir() else [part]:
            file = path.relative_to(source)
            is_built = any(step.startswith(".") or step in ("bin", "obj") for step in file.parts)
            if path.suffix in SUFFIXES and not is_built:
                contents[file] = path.read_text(encoding="utf-8")
    if "test" in template.parts:
        # The examples share one copy of these test vectors.
        _replace(contents, {"../streams.json": "test/streams.json"})
        contents[Path("test/streams.json")] = (source.parent / "streams.json").read_text("utf-8")
    return contents


def _fit_to_godot(contents: Contents, root: Path) -> list[str]:
    own = root / GODOT_FILE
    if not own.is_file():
        # The example keeps the format that Godot 3 can open too.
        _replace(contents, {"config_version=4": "config_version=5"})
        return []
    # Only project.godot could register the sample's autoload.
    del contents[Path(GODOT_FILE)], contents[Path("game/planet.gd")]
    _replace(contents, {"Planet.gravity": "5.0"})
    if b"config_version=4" not in own.read_bytes():
        return [f"Your {GODOT_FILE} is unchanged."]
    _replace(contents, {'\nbuild = ["godot"': '\n# build = ["godot"'})
    return [f"Your {GODOT_FILE} is unchanged. It is Godot 3's, so name that in `game.command`."]


def _fit_to_csharp(contents: Contents, root: Path) -> list[str]:
    if not shutil.which("mcs"):
        for key, mono in (("build", "mcs"), ("command", "mono")):
            _replace(contents, {f'\n{key} = ["{mono}"': f'\n# {key} = ["{mono}"'})
            _replace(contents, {f'# {key} = ["dotnet"': f'{key} = ["dotnet"'})
    # Unity compiles only what is under Assets, and other projects all that lies beside them.
    if (root / "Assets").is_dir() or not (own := next(root.glob("*.csproj"), None)):
        return []
    files = ";".join(name.as_posix() for name in contents if name.suffix == ".cs")
    return [f'Keep the sample out of {own.name}: add <Compile Remove="{files}" /> to an ItemGroup.']


def _replace(contents: Contents, replacements: Mapping[str, str]) -> None:
    for old, new in replacements.items():
        contents |= {name: text.replace(old, new) for name, text in contents.items()}


def _is_in_the_way(root: Path, name: Path) -> bool:
    path = root / name
    return path.exists() or path.is_symlink() or any(map(Path.is_file, path.parents))


def _write(root: Path, contents: Contents) -> None:
    try:
        for name in (Path(TABLES_FOLDER), Path("telemetry"), *(name.parent for name in contents)):
            (root / name).mkdir(parents=True, exist_ok=True)
        for name, text in contents.items():
            with (root / name).open("x", encoding="utf-8", newline="\n") as file:
                file.write(text)
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be written: {error.strerror}.") from error
    hide_telemetry(root)
