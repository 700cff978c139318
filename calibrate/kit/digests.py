"""Hash all the code that a verb's play depends on."""

import ast
import importlib
import importlib.util
import inspect
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import ModuleType

from calibrate.kit.verb import AnyVerb
from calibrate.project.sources import module_digest, text_digest

KIT_FOLDER = Path(__file__).parent
# Taken on import, so that it is of the kit that runs.
KIT_DIGEST = text_digest(b"".join(path.read_bytes() for path in sorted(KIT_FOLDER.glob("*.py"))))


def digest_of(*parts: object) -> str:
    """For numbers, strings and lists of them, whose `ascii` is the same in every Python."""
    return text_digest(ascii(parts).encode())


def code_digest(verb: AnyVerb, root: Path) -> str:
    """Of the kit, the verb's module, and the modules under `root` that it imports, however deep."""
    functions = (verb.build, verb.respond, verb.advance, verb.bodies, verb.bot)
    waiting = {function.__module__ for function in functions}
    digests: dict[str, str] = {}
    while waiting:
        module = importlib.import_module(waiting.pop())
        digests[module.__name__] = module_digest(module)
        waiting |= {name for name in _imports(module, root) if name not in digests}
    return digest_of(KIT_DIGEST, verb.name, sorted(digests.items()))


@cache
def _imports(module: ModuleType, root: Path) -> frozenset[str]:
    # Read from the source, because an imported constant does not say where it came from.
    nodes = ast.walk(ast.parse(inspect.getsource(module)))
    names = (name for node in nodes for name in _imported_by(node, module, root))
    return frozenset(name for name in names if _is_in_project(name, root))


def _imported_by(node: ast.AST, module: ModuleType, root: Path) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        written = "." * node.level + (node.module or "")
        parent = importlib.util.resolve_name(written, module.__package__)
        for alias in node.names:
            # A package that only holds the module is left out: it lists every other verb too.
            child = f"{parent}.{alias.name}"
            yield child if _is_in_project(child, root) else parent


def _is_in_project(name: str, root: Path) -> bool:
    parts = name.split(".")
    folder = root.joinpath(*parts[:-1])
    # Listing the folder is exact about case where the file system is not: `Shapes` is no module.
    entries = {entry.name for entry in folder.iterdir()} if folder.is_dir() else set()
    is_package = parts[-1] in entries and (folder / parts[-1] / "__init__.py").is_file()
    return parts[0] != "calibrate" and (is_package or f"{parts[-1]}.py" in entries)
