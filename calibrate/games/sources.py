"""The files that `game.sources` names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from calibrate.errors import InputError
from calibrate.fingerprints.files import combined_digest, file_digests, is_editor_file, matching
from calibrate.project.location import CONFIG_FILE

# What is left of an export in a .NET assembly, a Dart program or a Godot pack,
_COMPILED_TABLE = re.compile(rb"LevelSetting|levels\.gdc?\b")
# and in a copy or a minified bundle.
_TABLE_ROW = re.compile(rb'intensity"? ?[:=] ?[\d.]+, ?"?salt"? ?[:=] ?\d+, ?"?knobs')


@dataclass(frozen=True)
class Sources:
    root: Path
    counted: dict[Path, str]
    editor_files: dict[Path, str]

    @classmethod
    def named(cls, patterns: Sequence[str], root: Path, generated: list[Path]) -> Self:
        """An editor's files count only where a pattern asks for them by their suffix."""
        counted: dict[Path, str] = {}
        editor_files: dict[Path, str] = {}
        for pattern in patterns:
            if not (found := file_digests(matching(pattern, root), generated)):
                raise InputError(
                    f'{root / CONFIG_FILE}: game.sources: "{pattern}" matches no source file. '
                    "Name files, folders or patterns, from the project's folder."
                )
            for path, digest in found.items():
                counts = pattern.endswith(path.suffix) or not is_editor_file(path)
                (counted if counts else editor_files)[path] = digest
        return cls(root, counted, editor_files)

    @property
    def digest(self) -> str:
        """Empty if no source is named."""
        return combined_digest(self.root, self.counted) if self.counted else ""

    @property
    def digest_with_editor_files(self) -> str:
        return combined_digest(self.root, self.counted | self.editor_files)

    def holding_the_table(self) -> list[Path]:
        """Those that look built from an export, and so change with every tune."""
        return sorted(path for path in self.counted if _holds_the_table(path.read_bytes()))


def _holds_the_table(content: bytes) -> bool:
    # Source code may name the export's class, or spell out a row as its default.
    is_compiled = b"\0\0\0" in content and _COMPILED_TABLE.search(content)
    return bool(is_compiled) or len(_TABLE_ROW.findall(content)) > 2
