"""The `[export]` section of calibrate.toml."""

import re
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, BeforeValidator

from calibrate.project.files import Settings, suggest

Language = Literal["dart", "gdscript", "csharp", "typescript", "javascript", "lua", "python", "csv"]
LANGUAGES: tuple[Language, ...] = get_args(Language)


def language_named(name: object) -> Language:
    for language in LANGUAGES:
        if name == language:
            return language
    advice = suggest(str(name), LANGUAGES).removesuffix(".")
    raise ValueError(f"there is no export to {name!r:.40}. {advice}")


def _names_a_file(path: str) -> str:
    # One calibrate.toml serves a whole team, on Windows or not.
    path = path.replace("\\", "/")
    if path.rpartition("/")[2] in ("", ".", "..") or not path.isprintable():
        raise ValueError(f'should name a file, such as "lib/levels.dart", not {path!r:.60}')
    return path


def _is_a_namespace(name: str) -> str:
    if not all(re.fullmatch(r"[^\W\d]\w*", part) for part in name.split(".")):
        raise ValueError(f'should be a name such as "Studio.Game", not {name!r:.60}')
    return name


KnownLanguage = Annotated[Language, BeforeValidator(language_named)]


class ExportSettings(Settings):
    """The exports that `tune` keeps current. A language with a path need not be in `to` too."""

    to: tuple[KnownLanguage, ...] = ()
    paths: dict[KnownLanguage, Annotated[str, AfterValidator(_names_a_file)]] = {}
    csharp_namespace: Annotated[str, AfterValidator(_is_a_namespace)] = "Calibrate"

    @property
    def languages(self) -> list[Language]:
        return [language for language in LANGUAGES if language in (*self.to, *self.paths)]
