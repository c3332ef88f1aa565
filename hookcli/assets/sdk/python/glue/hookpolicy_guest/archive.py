"""Serves imports from memory, since a running policy has no files of its own.

This is what lets a codec, `importlib.import_module` and the standard library's many imports inside functions work.
Such a module is compiled again on every call that needs it, so whatever can be foreseen is loaded at build time.
"""

import sys
import zlib
from collections.abc import Iterable, Mapping, Sequence
from importlib.machinery import BuiltinImporter, FrozenImporter, ModuleSpec
from pathlib import Path
from types import ModuleType

from .layout import PACKAGES, SOURCES, STDLIB

# Large, and of no use without a terminal, a network or an installer.
_LEFT_OUT = """
    _pydecimal _pyrepl asyncio ctypes curses dbm doctest ensurepip ftplib idlelib imaplib mailbox multiprocessing pdb
    poplib pydoc pydoc_data site-packages smtplib test tkinter turtle turtledemo unittest venv wsgiref xmlrpc zoneinfo
"""


class Archive:
    """A finder and loader for modules that were not loaded at build time."""

    def __init__(self) -> None:
        self._modules: dict[str, tuple[str, bytes | None]] = {}

    def add(self, root: Path, tops: Iterable[Path]) -> None:
        for top in tops:
            for path in top.rglob("*.py") if top.is_dir() else [top] if top.suffix == ".py" else []:
                parts = path.relative_to(root).with_suffix("").parts
                name = ".".join(parts).removesuffix(".__init__")
                if name not in sys.modules and name not in self._modules:
                    self._modules[name] = (str(path), zlib.compress(path.read_bytes()))
                for depth in range(1, len(parts)):
                    marker = root.joinpath(*parts[:depth], "__init__.py")
                    if not marker.exists():
                        self._modules.setdefault(".".join(parts[:depth]), (str(marker), None))

    def add_own(self, files: Mapping[str, bytes]) -> None:
        for path, content in files.items():
            *folders, name = Path(path).relative_to(SOURCES).parts
            if name.endswith(".py"):
                module = ".".join([*folders, name.removesuffix(".py")]).removesuffix(".__init__")
                self._modules[module] = (path, zlib.compress(content, 0))
                for depth in range(1, len(folders) + 1):
                    marker = SOURCES.joinpath(*folders[:depth], "__init__.py")
                    self._modules.setdefault(".".join(folders[:depth]), (str(marker), None))

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self._modules:
            return None
        filename = self._modules[name][0]
        spec = ModuleSpec(name, self, origin=filename, is_package=filename.endswith("/__init__.py"))  # type: ignore[arg-type]
        spec.has_location = True
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        filename, packed = self._modules[module.__name__]
        if packed is not None:
            exec(compile(zlib.decompress(packed), filename, "exec", dont_inherit=True), module.__dict__)


def install(own: Mapping[str, bytes]) -> None:
    """Archives the standard library, these files of the author's and the rest of each dependency in use."""
    archive = Archive()
    archive.add(STDLIB, (top for top in STDLIB.iterdir() if top.stem not in _LEFT_OUT.split()))
    archive.add_own(own)
    if PACKAGES.is_dir():
        archive.add(PACKAGES, (top for top in PACKAGES.iterdir() if top.name in sys.modules))
    # The finder of files stays until the build is over, as componentize-py still imports its own modules.
    sys.meta_path.append(archive)


def forget_files() -> None:
    """Leaves only the finders that work in the sandbox."""
    builtin: tuple[object, ...] = (BuiltinImporter, FrozenImporter)
    sys.meta_path[:] = [finder for finder in sys.meta_path if finder in builtin or isinstance(finder, Archive)]
