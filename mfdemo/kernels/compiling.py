"""Compiling loops with Numba, and keeping the results on disk."""

import hashlib
import inspect
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.registry import cpu_target
from numba.core.serialize import dumps

Function = TypeVar("Function", bound=Callable[..., Any])


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


_HELPERS = _digest(*map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py"))))


class _Shelf:
    """A kernel's compiled forms, a file each.

    Numba's own shelf trusts damaged files, and misses an edit to a helper in another file.
    """

    def __init__(self, folder: str, function: Callable[..., Any]) -> None:
        source = Path(inspect.getfile(function))
        self._folder, self._name = Path(folder), f"{source.stem}.{function.__name__}"
        self._stamp = _digest(f"{_HELPERS}{numba.__version__}".encode(), source.read_bytes())

    def _path(self, key: object) -> Path:
        return self._folder / f"{self._name}.{self._stamp}.{_digest(repr(key).encode())}.nbc"

    def is_empty(self) -> bool:
        return not any(self._folder.glob(f"{self._name}.{self._stamp}.*.nbc"))

    def load(self, key: object) -> Any:
        with suppress(OSError):
            checksum, _, content = self._path(key).read_bytes().partition(b"\n")
            if checksum == _digest(content).encode():
                return pickle.loads(content)
        return None

    def save(self, key: object, compiled: Any) -> None:
        content = dumps(compiled)
        self._path(key).write_bytes(_digest(content).encode() + b"\n" + content)
        for path in self._folder.glob(f"{self._name}.*.nbc"):
            if self._stamp not in path.name:
                path.unlink()


class _Cache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _Shelf(self.cache_path, function)

    def _index_key(self, signature: Any, codegen: Any) -> object:
        return signature, codegen.magic_tuple(), sys.version

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # on a full disk, the next start compiles again
            super().save_overload(signature, compiled)


def kernel(function: Function) -> Function:
    """Compile a loop over arrays. It may not allocate, which spares it all reference counting."""
    compiled = numba.njit(function, nogil=True, error_model="numpy", _nrt=False)
    with suppress(RuntimeError, OSError):  # with no folder to write to, every start compiles
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


def awaits_compiling(compiled: Any) -> bool:
    """Whether a kernel has a place on disk, with nothing in it yet."""
    return isinstance(compiled._cache, _Cache) and compiled._cache._cache_file.is_empty()


@cache
def load_compiler() -> None:
    """Numba loads big libraries on first use. With no memory left, they hang and don't fail."""
    cpu_target.target_context.refresh()


def inlined(function: Function) -> Function:
    """Compile a helper into each kernel that calls it. Keep helpers in this folder."""
    bare = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(function, error_model="numpy", _nrt=False, **bare))


# Numba checks every signed index for being negative, which doubles the cost of a tight loop.
unsigned: Callable[[Any], int] = np.uint32  # type: ignore[assignment]


@inlined
def span(start: int, stop: int) -> range:
    """`range`, for unsigned indices."""
    return range(np.uint64(start), np.uint64(stop))
