"""Import a project's modules so that the bytes which are hashed are the bytes which run.

A `.pyc` file is trusted on its size and a timestamp in whole seconds, and a file can change between
being imported and being hashed. Either would file one game's results under another's fingerprint.
"""

import sys
from collections.abc import Callable
from functools import cache
from importlib import machinery
from pathlib import Path
from types import CodeType, ModuleType

from calibrate.fingerprints import text_digest


class _HashingLoader(machinery.SourceFileLoader):
    digest = ""

    def get_code(self, fullname: str) -> CodeType:
        source = self.get_data(self.path)
        self.digest = text_digest(source)
        return compile(source, self.path, "exec", dont_inherit=True)


def import_from(root: Path) -> None:
    """Put `root` first on the import path, and load the modules under it straight from source."""
    finder_for: Callable[[str], object] = machinery.FileFinder.path_hook(
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES), (_HashingLoader, [".py"])
    )

    def project_hook(entry: str) -> object:
        if not is_project_file(Path(entry).resolve(), root):
            raise ImportError
        return finder_for(entry)

    sys.path.insert(0, str(root))
    sys.path_hooks.insert(0, project_hook)  # type: ignore[arg-type]
    sys.path_importer_cache.clear()


def is_project_file(path: Path, root: Path) -> bool:
    """The virtual environment, and even this tool, may lie inside the project without being it."""
    inside = (folder for folder in _library_folders() if root in folder.parents)
    return path.is_relative_to(root) and not any(map(path.is_relative_to, inside))


def is_library_file(path: Path) -> bool:
    """Whether it is part of Python, an installed package or this tool."""
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return is_installed or any(map(path.is_relative_to, _library_folders()))


@cache
def _library_folders() -> list[Path]:
    folders = sys.prefix, sys.base_prefix, Path(__file__).parents[1]
    return [Path(folder).resolve() for folder in folders]


def project_modules() -> list[ModuleType]:
    """The modules that `import_from` has loaded so far, by name."""
    loaded = sorted(sys.modules.items())
    return [module for _, module in loaded if isinstance(_loader(module), _HashingLoader)]


def module_digest(module: ModuleType) -> str:
    """The hash of a module's source: as it ran if it is a project's, or else as it is on disk."""
    loader = _loader(module)
    if isinstance(loader, _HashingLoader):
        return loader.digest
    return text_digest(Path(str(module.__file__)).read_bytes())


def loaded_digests() -> dict[Path, str]:
    return {Path(str(one.__file__)).resolve(): module_digest(one) for one in project_modules()}


def _loader(module: ModuleType) -> object:
    return getattr(getattr(module, "__spec__", None), "loader", None)
