"""Hash the code that playback depends on, and nothing else.

A level's fingerprint changes with any byte of its verb or the kit. People keep recordings for
longer than that, so this follows only the game's own definitions that the recipe, the rules and the
bodies use. A new release of the kit, or an edit to a bot, a comment or the layout, leaves it alone.
Whatever it cannot see, such as a data file, still shows as a divergence.
"""

import ast
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType

from calibrate.kit.digests import digest_of
from calibrate.kit.verb import AnyVerb
from calibrate.project.sources import project_modules

Definition = tuple[ModuleType, str]
# The name given to statements that bind none, such as `TABLE.append(1)`. Any of them may matter.
_LOOSE = ""


def rules_digest(verb: AnyVerb) -> str:
    parts = (verb.build, verb.respond, verb.advance, verb.bodies, verb.kinds)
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
    path = Path(getattr(module, "__file__", None) or "")
    for statement in ast.parse(path.read_bytes() if path.suffix == ".py" else "").body:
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
        written = "." * statement.level + (statement.module or "")
        source = sys.modules[resolve_name(written, module.__package__)]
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
