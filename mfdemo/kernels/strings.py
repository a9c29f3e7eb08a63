"""Reading an array of Python strings as bytes, through Python's stable C interface.

Such strings lie all over memory. Asking for each one early makes this several times quicker
than Arrow's conversion.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from mfdemo.kernels.arrays import Ints
from mfdemo.kernels.compiling import kernel
from mfdemo.kernels.lanes import prefetch

_LONGEST = 128  # bytes
_NOT_TEXT = 0xFF  # no UTF-8 holds this byte
_AHEAD = 16  # strings


def as_bytes(objects: NDArray[np.object_]) -> tuple[Ints, Ints]:
    """Where each one starts, and their UTF-8. A long one, or a non-string, equals no text."""
    objects = np.ascontiguousarray(objects)
    starts = np.zeros(len(objects) + 1, np.int64)
    letters = np.empty(len(objects) * _LONGEST, np.uint8)
    _copy_all(np.frombuffer(objects, np.intp), starts, letters)
    return starts, letters


@kernel
def _copy_all(addresses: Ints, starts: Ints, letters: Ints) -> None:
    lock = _take_lock()
    for n in range(len(addresses)):
        later = addresses[min(n + _AHEAD, len(addresses) - 1)] - np.intp(letters.ctypes.data)
        prefetch(letters, later)  # any address is some distance from `letters`
        prefetch(letters, later + 56)  # the letters follow the string's header
        length = _copy(addresses[n], letters.ctypes.data + np.uintp(starts[n]))
        if length < 0:
            letters[starts[n]], length = _NOT_TEXT, 1
        starts[n + 1] = starts[n] + length
    _release_lock(lock)


@intrinsic
def _take_lock(_: Any) -> Any:
    """Python's global lock, which a kernel otherwise runs without."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(context.get_python_api(builder).gil_ensure())

    return types.int32(), emit


@intrinsic
def _release_lock(_: Any, lock: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        context.get_python_api(builder).gil_release(cgutils.alloca_once_value(builder, args[0]))

    return types.void(lock), emit


@intrinsic
def _copy(_: Any, source: Any, target: Any) -> Any:
    """Copy one string's UTF-8 to the target address. Returns its length, or −1."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        python = context.get_python_api(builder)
        is_text, text, length = python.string_as_string_and_size(
            builder.inttoptr(args[0], python.pyobj)
        )
        with builder.if_then(builder.not_(is_text), likely=False):
            python.err_clear()
        fits = builder.and_(is_text, builder.icmp_signed("<=", length, length.type(_LONGEST)))
        with builder.if_then(fits, likely=True):
            to = builder.inttoptr(args[1], ir.IntType(8).as_pointer())
            cgutils.raw_memcpy(builder, to, text, length, 1)
        return builder.select(fits, length, length.type(-1))

    return types.intp(source, target), emit
