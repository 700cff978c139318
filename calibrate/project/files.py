"""Read a user's file into a model, or say which key is wrong; replace a file atomically."""

import difflib
import json
import os
import tomllib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError

from calibrate.errors import InputError
from calibrate.project.conflicts import conflict_line
from calibrate.shell import ON_WINDOWS

Model = TypeVar("Model", bound=BaseModel)
Location = tuple[int | str, ...]
MOST_FAULTS_SHOWN = 5


class Settings(BaseModel):
    """A section of a file that people type, where an unknown key is most likely a slip."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def _is_a_pair(written: object) -> object:
    if not isinstance(written, list | tuple) or len(written) != 2:
        raise ValueError(f"should be two numbers, [least, most], not {written!r:.60}")
    return written


def _is_ordered(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] > span[1]:
        raise ValueError(f"runs backwards. Write [{span[1]:g}, {span[0]:g}]")
    return span


Span = Annotated[tuple[float, float], BeforeValidator(_is_a_pair), AfterValidator(_is_ordered)]


def read_toml(path: Path, model: type[Model]) -> Model:
    return validate(parse(path, tomllib.loads, "TOML"), model, str(path))


def read_generated(path: Path, model: type[Model], newest_format: int) -> Model:
    """Read a file that the tool wrote, unless a newer tool did."""
    if has_conflict(path):
        raise InputError(
            f"{path}: has a git merge conflict. Run `calibrate merge`, which settles it and keeps "
            "what is good on both sides."
        )
    try:
        document = parse(path, json.loads, "JSON")
        found = document.get("format") if isinstance(document, dict) else None
        if not (isinstance(found, int) and found > newest_format):
            return validate(document, model, str(path))
    except InputError as error:
        raise InputError(
            f"{error}\nThe tool writes this file: restore it from version control, "
            "or delete it to start again."
        ) from error
    raise InputError(
        f"{path}: format: is {found}, and this version of calibrate reads up to format "
        f"{newest_format}. Upgrade calibrate."
    )


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: is not UTF-8 text. Save it as UTF-8.") from error


def has_conflict(path: Path) -> bool:
    try:
        return conflict_line(read_text(path)) is not None
    except InputError:
        return False


def parse(path: Path, loads: Callable[[str], Any], language: str) -> Any:
    text = read_text(path)
    try:
        return loads(text)
    except (ValueError, RecursionError) as error:
        if line := conflict_line(text):
            raise InputError(
                f"{path}: line {line}: has a git merge conflict. Keep the lines that you want, "
                "and delete the markers (<<<<<<<, ======= and >>>>>>>)."
            ) from error
        raise InputError(f"{path}: is not valid {language}: {error}. Mend it there.") from error


def validate(document: Any, model: type[Model], source: str) -> Model:
    try:
        return model.model_validate(document)
    except ValidationError as error:
        raise InputError(f"{source}: {explain(error, model)}") from error


def explain(error: ValidationError, model: type[BaseModel]) -> str:
    """Each fault as `key: what is wrong and what to write instead`."""
    faults: dict[str, str] = {}
    for fault in error.errors():
        location, found = fault["loc"], fault["input"]
        match fault["type"]:
            case "extra_forbidden":
                known = _keys_at(model, location[:-1])
                problem = f"is not a known key. {suggest(str(location[-1]), known)}"
            case "missing":
                written = [str(key) for key in found] if isinstance(found, dict) else []
                written = [key for key in written if key not in _keys_at(model, location[:-1])]
                near = difflib.get_close_matches(str(location[-1]), written, n=1)
                advice = f"Did you mean it by `{near[0]}`?" if near else "Add it."
                problem = f"is missing. {advice}"
            case "value_error":
                problem = f"{fault['ctx']['error']}."
            case "model_type" | "dict_type":
                problem = f"should be a table of keys and values, not {found!r:.60}."
            case "too_short" if found and isinstance(found, list):
                continue  # Its entries were all refused, each with a fault of its own.
            case "too_short" | "string_too_short":
                problem = "is empty. Fill it in."
            case "string_unicode":
                problem = f"{found!r:.60} has half a character (a lone surrogate). Mend the text."
            case "tuple_type" | "list_type":
                problem = f"should be a list, not {found!r:.60}."
            case _:
                problem = f"{fault['msg'].removeprefix('Input ')}, not {found!r:.60}."
        key = _spell(location)
        faults[key] = f"{key}: {problem}" if key else problem
    shown = list(faults.values())[:MOST_FAULTS_SHOWN]
    if len(faults) > len(shown):
        shown.append(f"And {len(faults) - len(shown)} more.")
    return "\n  ".join(shown)


def suggest(wrong: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else all of them."""
    names = list(known)
    if nearest := difflib.get_close_matches(wrong.lower(), names, n=1):
        return f"Did you mean `{nearest[0]}`?"
    return f"Choose from: {', '.join(names)}." if names else "There are none."


def _spell(location: Location) -> str:
    """`band[2].low`, counting entries from 1 as a person reading the file would."""
    # Pydantic adds the member of a union that it tried, which is no key of the file.
    parts = [part for part in location if part not in ("int", "float", "[key]")]
    spelled = (f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in parts)
    return "".join(spelled).removeprefix(".")


def _keys_at(model: type[BaseModel], location: Location) -> list[str]:
    for part in location:
        if isinstance(part, str) and part in model.model_fields:
            model = next(_models_in(model.model_fields[part].annotation), model)
    return list(model.model_fields)


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if arguments := get_args(annotation):
        for argument in arguments:
            yield from _models_in(argument)
    elif isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation


def write_atomically(path: Path, text: str) -> None:
    """Leave `path` wholly old or wholly new, whatever stops the write."""
    content = text.encode()
    draft = path.with_name(f".{path.name}.draft")
    try:
        if path.is_file() and path.read_bytes() == content:
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        problem = f"{path}: cannot be written: {error.strerror}. It is as it was."
        # Windows says only "Access is denied" of a file that is open.
        if ON_WINDOWS and isinstance(error, PermissionError):
            problem += " Close any program that has it open, or make it writable, and run again."
        raise InputError(problem) from error
