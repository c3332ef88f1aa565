"""Finds a file's imports, and says which of them can't work in the sandbox."""

import ast
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import resolve_name
from pathlib import Path

from .layout import PACKAGES, SOURCES

_NO_NETWORK = "there are no sockets; use hookpolicy.http"
_NO_THREADS = "a policy has one thread and no event loop"
_NO_NATIVE_CODE = "only pure Python can be bundled"
_UNWORKABLE = {
    **dict.fromkeys(("subprocess", "pty"), "there are no child processes; use hookpolicy.process"),
    **dict.fromkeys(("socket", "socketserver", "ssl", "http.client", "http.server", "urllib.request"), _NO_NETWORK),
    **dict.fromkeys(("ftplib", "imaplib", "poplib", "smtplib", "xmlrpc"), _NO_NETWORK),
    **dict.fromkeys(("aiohttp", "httpx", "requests", "urllib3"), _NO_NETWORK),
    **dict.fromkeys(("asyncio", "concurrent.futures", "multiprocessing"), _NO_THREADS),
    **dict.fromkeys(("ctypes", "cffi"), _NO_NATIVE_CODE),
    **dict.fromkeys(
        ("dbm", "shelve", "tempfile"), "a policy's own file calls only read; use hookpolicy.state or hookpolicy.files"
    ),
}
_CATCHES_IMPORT_ERROR = {"ImportError", "ModuleNotFoundError"}


@dataclass(frozen=True)
class Import:
    module: str
    #: What `from module import …` names: submodules, or anything else.
    names: tuple[str, ...]
    line: int
    #: The code has a fallback for when it fails.
    optional: bool

    def obstacle(self) -> str | None:
        """Why it can't work, if that is known without trying."""
        for name in (self.module, *(f"{self.module}.{name}" for name in self.names)):
            for module, why in _UNWORKABLE.items():
                if not self.optional and f"{name}.".startswith(f"{module}."):
                    return f"`{module}` can't work in the sandbox: {why}"
        return None


def imports_of(path: Path, package: str | None) -> list[Import]:
    """Every import that could run, inside functions too."""
    return list(_walk(ast.parse(path.read_bytes(), str(path)), package, optional=False))


def _walk(node: ast.AST, package: str | None, *, optional: bool) -> Iterator[Import]:
    children = list(ast.iter_child_nodes(node))
    match node:
        case ast.Import():
            yield from (Import(alias.name, (), node.lineno, optional) for alias in node.names)
        case ast.ImportFrom() if package or not node.level:
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield Import(module, tuple(alias.name for alias in node.names), node.lineno, optional)
        case ast.If() if ast.unparse(node.test).endswith(("TYPE_CHECKING", "__name__ == '__main__'")):
            children = list(node.orelse)
        case ast.Try():
            caught = (name for handler in node.handlers if handler.type for name in ast.walk(handler.type))
            optional |= any(isinstance(name, ast.Name) and name.id in _CATCHES_IMPORT_ERROR for name in caught)
    for child in children:
        yield from _walk(child, package, optional=optional)


def advice(error: BaseException) -> str:
    """What to do about a module that wouldn't load."""
    if not isinstance(error, ImportError):
        return ""
    top = (error.name or "").partition(".")[0]
    for root in (SOURCES, PACKAGES) if top else ():
        for suffix in ("so", "pyd"):
            if any(root.glob(f"{top}.*{suffix}")) or any(root.glob(f"{top}/**/*.{suffix}")):
                return f"\n`{top}` is a native extension, and {_NO_NATIVE_CODE}."
    if not isinstance(error, ModuleNotFoundError):
        return ""
    if top in sys.stdlib_module_names:
        return f"\nThe sandbox's Python has no `{top}`."
    return "\nInstall its package in the project's .venv (pure Python only), or put the module beside the policy."
