"""Describe what a program can name, and find what today's code lacks of an earlier description.

A class that is only reached through another, such as a row of a table, is known by the way to it.
So it may be renamed or moved, and must keep its members.
"""

import ast
import dataclasses
import importlib
import inspect
import json
import re
from functools import cached_property
from typing import get_args, get_origin, get_type_hints

from pydantic import BaseModel
from typer.main import get_command

from calibrate.cli import app

MODULES = ("api", "games", "games.gym", "games.kit", "kit")
SHOWN_IN_THE_DOCS = ("kit.stage.Attempt", "kit.stage.Input", "kit.realtime.Stepper")


def look_up(path):
    module, _, name = f"calibrate.{path}".rpartition(".")
    return getattr(importlib.import_module(module), name)


def public_paths():
    for path in MODULES:
        module = importlib.import_module(f"calibrate.{path}")
        names = getattr(module, "__all__", None) or _defined_in(module)
        yield from (f"{path}.{name}" for name in names if not name.startswith("_"))
    yield from SHOWN_IN_THE_DOCS


def _defined_in(module):
    for statement in ast.parse(inspect.getsource(module)).body:
        if isinstance(statement, ast.ClassDef | ast.FunctionDef):
            yield statement.name
        elif isinstance(statement, ast.Assign):
            yield statement.targets[0].id


def members(cls):
    """Each field, property and method, as a type hint or a function."""
    found = {}
    for base in filter(_is_ours, reversed(cls.__mro__)):
        if "__init__" in vars(base) and inspect.isfunction(base.__init__):
            generated = dataclasses.is_dataclass(base)
            source = "" if generated else inspect.getsource(base.__init__)
            found |= dict.fromkeys(re.findall(r"self\.(\w+)", source))
        for name, value in vars(base).items():
            if isinstance(value, property | cached_property):
                getter = value.fget if isinstance(value, property) else value.func
                found[name] = _hints(getter).get("return")
            elif inspect.isfunction(function := getattr(value, "__func__", value)):
                found[name] = function
    if issubclass(cls, BaseModel):
        validators = cls.__pydantic_decorators__
        for name in (*validators.model_validators, *validators.model_serializers):
            found.pop(name, None)
        for name, field in cls.model_fields.items():
            found[name] = found[field.serialization_alias or name] = field.annotation
    else:
        found |= _hints(cls)
    return {name: value for name, value in found.items() if not name.startswith("_")}


def _hints(value):
    try:
        return get_type_hints(value)
    except (NameError, TypeError):
        # Some hints, such as `pd.Series[float]`, mean something only to a type checker.
        return value.__annotations__


def _is_ours(value):
    return isinstance(value, type) and value.__module__.startswith("calibrate.")


def classes_in(value):
    """The package's classes in a type hint, or in what a function returns."""
    if _is_ours(value):
        return [value, *classes_in(tuple[getattr(value, "__orig_bases__", ())])]
    if inspect.isfunction(value):
        hints = [_hints(value).get("return")]
    else:
        hints = [get_origin(value), *get_args(value)] if get_args(value) else []
    return list(dict.fromkeys(cls for hint in hints for cls in classes_in(hint)))


def parameters(function):
    """As `name`, `name=default` or, for one that must be named in a call, `*name=default`."""
    try:
        signature = inspect.signature(function)
    except ValueError:
        return [name for name, _ in getattr(function, "_fields_", ())]
    return [
        "*" * (one.kind is one.KEYWORD_ONLY) + one.name + _default(one)
        for one in signature.parameters.values()
        if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)
    ]


def _default(parameter):
    if parameter.default is parameter.empty:
        return ""
    return f"={parameter.default!r}" if _is_plain(parameter.default) else "=..."


def _is_plain(value):
    return value is None or isinstance(value, int | float | str)


def commands():
    """Each command's options, and how many arguments it takes."""
    root = get_command(app)
    return {
        name: [
            word if one.param_type_name == "option" else f"argument {place + 1}"
            for place, one in enumerate(command.params)
            for word in (*one.opts, *one.secondary_opts)
        ]
        for name, command in {"calibrate": root, **root.commands}.items()
    }


def describe():
    paths = {look_up(path): path for path in public_paths() if _is_ours(look_up(path))}
    waiting = list(paths)

    def entry(value, path):
        for place, cls in enumerate(classes_in(value)):
            if cls not in paths:
                paths[cls] = f"{path}>{place}"
                waiting.append(cls)
        reached = [paths[cls] for cls in classes_in(value)]
        called = {"parameters": parameters(value)} if inspect.isfunction(value) else {}
        return called | ({"classes": reached} if reached else {})

    names = {}
    for path in public_paths():
        value = look_up(path)
        names[path] = {"value": value} if _is_plain(value) else entry(value, path)
        if _is_ours(value):
            names[path]["parameters"] = parameters(value)
    classes = {}
    for cls in waiting:
        found = members(cls).items()
        classes[paths[cls]] = {name: entry(value, f"{paths[cls]}.{name}") for name, value in found}
    # No program can call a method that needs an object which nothing public gives it.
    for cls, path in paths.items():
        for name, value in members(cls).items():
            hints = _hints(value).values() if inspect.isfunction(value) else ()
            if any(needed not in paths for hint in hints for needed in classes_in(hint)):
                classes[path][name] = {}
    return {"commands": commands(), "names": names, "classes": classes}


def losses(pinned):
    """All that a program written against `pinned` could miss today."""
    compared = {}

    def of_class(key, cls):
        if (key, cls) not in compared:
            compared[key, cls] = lost = []
            found = members(cls)
            for name, entry in pinned["classes"][key].items():
                where = f"{cls.__name__}.{name}"
                lost += (
                    of_entry(entry, found[name], where) if name in found else [f"{where} is gone"]
                )
        return compared[key, cls]

    def of_entry(entry, value, where):
        lost = []
        if "value" in entry and value != entry["value"]:
            lost.append(f"{where} is no longer {entry['value']!r}")
        if "parameters" in entry and not _takes(entry["parameters"], value):
            lost.append(f"{where} no longer takes ({', '.join(entry['parameters'])})")
        for key in entry.get("classes", ()):
            candidates = [of_class(key, cls) for cls in classes_in(value)]
            lost += min(candidates, key=len, default=[f"{where} no longer has a {key}"])
        return lost

    lost = []
    for path, entry in pinned["names"].items():
        try:
            value = look_up(path)
        except (ImportError, AttributeError):
            lost.append(f"{path} is gone")
        else:
            lost += of_entry(entry, value, path)
    today = commands()
    for name, words in pinned["commands"].items():
        lost += [f"{name} has no {word}" for word in words if word not in today.get(name, ())]
    return sorted(set(lost))


def _takes(earlier, function):
    """Whether every call that fitted the earlier parameters means the same now."""
    now = parameters(function) if callable(function) else []
    by_name = {re.sub(r"^\*|=.*", "", one): (place, one) for place, one in enumerate(now)}
    for place, one in enumerate(earlier):
        name, _, default = one.lstrip("*").partition("=")
        place_now, one_now = by_name.pop(name, (None, None))
        if one_now is None or (default and one_now.partition("=")[2] != default):
            return False
        if not one.startswith("*") and (place_now != place or one_now.startswith("*")):
            return False
    return hasattr(function, "_fields_") or all("=" in one for _, one in by_name.values())


if __name__ == "__main__":
    sections = (
        f'"{section}": {{\n' + ",\n".join(f'  "{k}": {json.dumps(v)}' for k, v in rows.items())
        for section, rows in describe().items()
    )
    print("{" + "\n},\n".join(sections) + "\n}}")
