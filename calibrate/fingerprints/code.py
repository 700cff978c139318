"""Hash the code that some functions reach: whole modules, or only the definitions that they use.

Both read the source, because an imported constant does not say where it came from.
"""

import ast
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType

from calibrate.fingerprints import digest_of
from calibrate.fingerprints.modules import module_digest, project_modules

Parts = Sequence[Callable[..., object]]
Definition = tuple[ModuleType, str]
# The name given to statements that bind none, such as `TABLE.append(1)`. Any of them may matter.
_LOOSE = ""


def module_digests(parts: Parts, root: Path) -> list[tuple[str, str]]:
    """Of the modules of `parts`, and those under `root` that they import, however deep."""
    waiting = {part.__module__ for part in parts}
    digests: dict[str, str] = {}
    while waiting:
        module = import_module(waiting.pop())
        digests[module.__name__] = module_digest(module)
        waiting |= _project_imports(module, root) - digests.keys()
    return sorted(digests.items())


@cache
def _project_imports(module: ModuleType, root: Path) -> set[str]:
    names = []
    for node in _all_statements(_syntax_tree(module)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            parent = _imported_from(node, module)
            # A package that only holds the module is left out: it lists every other verb too.
            children = (f"{parent}.{alias.name}" for alias in node.names)
            names += [child if _is_in_project(child, root) else parent for child in children]
    return {name for name in names if _is_in_project(name, root)}


def _all_statements(node: ast.AST) -> Iterator[ast.AST]:
    """However deep. Expressions, which are most of a tree, hold none."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield child
            yield from _all_statements(child)


def _is_in_project(name: str, root: Path) -> bool:
    parts = name.split(".")
    folder = root.joinpath(*parts[:-1])
    # Listing the folder is exact about case where the file system is not: `Shapes` is no module.
    entries = {entry.name for entry in folder.iterdir()} if folder.is_dir() else set()
    is_package = parts[-1] in entries and (folder / parts[-1] / "__init__.py").is_file()
    return parts[0] != "calibrate" and (is_package or f"{parts[-1]}.py" in entries)


def _syntax_tree(module: ModuleType) -> ast.Module:
    path = Path(getattr(module, "__file__", None) or "")
    return ast.parse(path.read_bytes() if path.suffix == ".py" else "")


def _imported_from(statement: ast.ImportFrom, module: ModuleType) -> str:
    return resolve_name("." * statement.level + (statement.module or ""), module.__package__)


def definitions_digest(parts: Parts) -> str:
    """Of the game's own definitions that `parts` use. Comments and layout do not count."""
    packages = {part.__module__.partition(".")[0] for part in parts}
    packages |= {module.__name__ for module in project_modules()}
    followed = tuple(f"{name}." for name in packages - {"calibrate"})

    waiting = {(sys.modules[part.__module__], part.__qualname__.split(".")[0]) for part in parts}
    reached: set[Definition] = set()
    shapes: set[str] = set()
    while waiting:
        module, name = definition = waiting.pop()
        reached.add(definition)
        if f"{module.__name__}.".startswith(followed):
            used = {(module, _LOOSE)}
            for statement in _statements(module).get(name, ()):
                used.update(_uses(statement, module, name))
                if not isinstance(statement, ast.ImportFrom):
                    shapes.add(ascii(_shape(statement)))
            waiting |= used - reached
    return digest_of(sorted(shapes))


@cache
def _statements(module: ModuleType) -> dict[str, list[ast.stmt]]:
    """A module's top-level statements, by the names that they bind."""
    statements = defaultdict(list)
    for statement in _syntax_tree(module).body:
        if not (_is_docstring(statement) or isinstance(statement, ast.Import)):
            for name in _bound_by(statement) or [_LOOSE]:
                statements[name].append(statement)
    return statements


def _bound_by(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.FunctionDef() | ast.ClassDef():
            return [statement.name]
        case ast.ImportFrom():
            return [alias.asname or alias.name for alias in statement.names]
        case ast.Assign() | ast.AnnAssign():
            names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
            return [name.id for name in names if isinstance(name.ctx, ast.Store)]
    return []


def _uses(statement: ast.stmt, module: ModuleType, name: str) -> Iterator[Definition]:
    if isinstance(statement, ast.ImportFrom):
        source = sys.modules[_imported_from(statement, module)]
        yield from ((source, one.name) for one in statement.names if name in (one.asname, one.name))
    for node in ast.walk(statement):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            yield module, node.id
        elif isinstance(node, ast.Attribute) and (owner := _module_named(node.value, module)):
            yield owner, node.attr


def _module_named(node: ast.expr, within: ModuleType) -> ModuleType | None:
    """The module that `kit` or `recipes.shapes` stands for, if it is one."""
    found = None
    if isinstance(node, ast.Name):
        found = vars(within).get(node.id)
    elif isinstance(node, ast.Attribute) and (owner := _module_named(node.value, within)):
        found = vars(owner).get(node.attr)
    return found if isinstance(found, ModuleType) else None


def _shape(node: object) -> object:
    """A syntax tree without docstrings or the empty fields that each version of Python adds."""
    if isinstance(node, list):
        return [_shape(child) for child in node if not _is_docstring(child)]
    if isinstance(node, ast.AST):
        fields = ((name, value) for name, value in ast.iter_fields(node) if value not in (None, []))
        return type(node).__name__, [(name, _shape(value)) for name, value in fields]
    return node


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
