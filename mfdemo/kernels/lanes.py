"""A cache line of numbers that Numba treats as one, so that `a * b` is many products at once.

These are LLVM's portable vectors. LLVM maps them to whatever the processor has.
"""

import ctypes
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from mfdemo.kernels.arrays import Floats

_CACHE_LINE = 64  # bytes
LANES, SINGLE_LANES = _CACHE_LINE // 8, _CACHE_LINE // 4  # of float64, and of float32
_I32 = ir.IntType(32)


def lanes_of(dtype: type) -> int:
    return _CACHE_LINE // np.dtype(dtype).itemsize


def padded(size: int) -> int:
    """The length of the fewest whole lines that hold `size` float32 numbers."""
    return -(-size // SINGLE_LANES) * SINGLE_LANES


def aligned(*shape: int, dtype: type = np.float32, zeroed: bool = True) -> Floats:
    """An array that starts on a cache line, so that no load straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize + _CACHE_LINE
    memory = np.zeros(size, np.uint8) if zeroed else np.empty(size, np.uint8)
    start = -ctypes.addressof(ctypes.c_char.from_buffer(memory.data)) % _CACHE_LINE
    return np.ndarray(shape, dtype, memory, start)


def in_lanes(matrix: Floats) -> Floats:
    """A float32 copy whose rows are padded with zeros to whole lanes."""
    rows, k = matrix.shape
    copy = aligned(rows, padded(k), zeroed=k < padded(k))
    copy[:, :k] = matrix
    return copy


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype, self.count = dtype, 8 * _CACHE_LINE // dtype.bitwidth
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        number = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(number, lanes.count))


def address(context: Any, builder: Any, signature: Any, args: Any, count: int) -> Any:
    """A pointer to `count` numbers from array[row, column] on, which may be a line of its own."""
    array_type, *index_types = signature.args[:3]
    array = context.make_array(array_type)(context, builder, args[0])
    index = [context.cast(builder, args[1 + n], index_types[n], types.intp) for n in range(2)]
    if array_type.ndim == 3:
        line = ir.VectorType(array.data.type.pointee, count)
        columns = builder.extract_value(array.shape, 1)
        position = builder.add(builder.mul(index[0], columns), index[1])
        return builder.gep(builder.bitcast(array.data, line.as_pointer()), [position], True)
    pointer = cgutils.get_item_pointer(context, builder, array_type, array, index)
    vector = ir.VectorType(context.get_value_type(array_type.dtype), count)
    return builder.bitcast(pointer, vector.as_pointer())


def shuffled(builder: Any, vector: Any, picks: list[int], second: Any = None) -> Any:
    mask = ir.Constant(ir.VectorType(_I32, len(picks)), picks)
    return builder.shuffle_vector(vector, second or vector, mask)


def _spread(builder: Any, number: Any, count: int) -> Any:
    empty = ir.Constant(ir.VectorType(number.type, count), ir.Undefined)
    return shuffled(builder, builder.insert_element(empty, number, _I32(0)), [0] * count)


def _llvm_call(name: str) -> Callable[..., Any]:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = args[0].type
        function = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(vector, [vector] * len(args)),
            f"llvm.{name}.v{vector.count}f{signature.return_type.dtype.bitwidth}",
        )
        return builder.call(function, args)

    return emit


def _read(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    lanes = signature.return_type
    numbers = builder.load(address(context, builder, signature, args, lanes.count), align=4)
    return builder.fpext(numbers, context.get_value_type(lanes))


@intrinsic
def load(_: Any, array: Any, row: Any, column: Any) -> Any:
    """A line's worth of numbers, from array[row, column] on."""
    return Lanes(array.dtype)(array, row, column), _read


@intrinsic
def load_like(_: Any, array: Any, row: Any, column: Any, like: Any) -> Any:
    """A line from array[row, column] on, widened to the precision of `like`."""
    return like(array, row, column, like), _read


@intrinsic
def store(_: Any, array: Any, row: Any, column: Any, lanes: Any) -> Any:
    """Write the lanes from array[row, column] on, rounded to the array's type."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        at = address(context, builder, signature, args, lanes.count)
        builder.store(builder.fptrunc(args[3], at.type.pointee), at, align=4)

    return types.void(array, row, column, lanes), emit


@intrinsic
def prefetch(_: Any, array: Any, position: Any) -> Any:
    """A hint that array.flat[position] will soon be read. Past the end, it does nothing."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        at = builder.gep(context.make_array(array)(context, builder, args[0]).data, [args[1]])
        at = builder.bitcast(at, cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [at.type, _I32, _I32, _I32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [at, _I32(0), _I32(3), _I32(1)])

    return types.void(array, types.intp), emit


@intrinsic
def gather_across(
    _: Any, vectors: Any, column: Any, picks: Any, scales: Any, M: Any, at: Any, places: Any
) -> Any:
    """Give each lane a piece of another vector: a square of numbers, transposed.

    Counting M's lines from the first, line at + places[j] = scales · vectors[picks, column + j].
    """
    n = scales.count

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        line = context.get_value_type(scales)
        chosen = context.make_array(picks)(context, builder, args[2]).data
        reading = scales(vectors, types.uint32, column)
        square = [
            _read(context, builder, reading, (args[0], builder.load(pick), args[1]))
            for pick in (builder.gep(chosen, [_I32(lane)]) for lane in range(n))
        ]
        # Interleaving the upper rows with the lower ones, log₂(n) times, transposes them.
        for _ in range(n.bit_length() - 1):
            square = [
                shuffled(builder, upper, [half + j // 2 + j % 2 * n for j in range(n)], lower)
                for upper, lower in zip(square[: n // 2], square[n // 2 :], strict=True)
                for half in (0, n // 2)
            ]
        target = builder.bitcast(
            context.make_array(M)(context, builder, args[4]).data, line.as_pointer()
        )
        target = builder.gep(target, [args[5]])
        where = context.make_array(places)(context, builder, args[6]).data
        for j, row in enumerate(square):
            place = builder.load(builder.gep(where, [_I32(j)]))
            builder.store(builder.fmul(row, args[3]), builder.gep(target, [place]), align=4)

    return types.void(vectors, column, picks, scales, M, types.intp, places), emit


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """One number in every lane."""
    lanes = Lanes(number)
    return lanes(number), lambda context, builder, _, args: _spread(builder, args[0], lanes.count)


@intrinsic
def constant(_: Any, array: Any, number: Any) -> Any:
    """One number in every lane, at the precision of the array."""
    lanes = Lanes(array.dtype)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _spread(builder, context.cast(builder, args[1], number, array.dtype), lanes.count)

    return lanes(array, number), emit


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes, always added in the same order."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sums = args[0]
        while (half := sums.type.count // 2) > 0:
            low, high = (shuffled(builder, sums, list(range(n, n + half))) for n in (0, half))
            sums = builder.fadd(low, high)
        return builder.extract_element(sums, _I32(0))

    return lanes.dtype(lanes), emit


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c"""
    return a(a, b, c), _llvm_call("fmuladd")


@intrinsic
def square_root(_: Any, lanes: Any) -> Any:
    return lanes(lanes), _llvm_call("sqrt")


@intrinsic
def smaller(_: Any, a: Any, b: Any) -> Any:
    """The smaller of each pair; a number wins over NaN."""
    return a(a, b), _llvm_call("minnum")


@intrinsic
def at_least(_: Any, a: Any, b: Any) -> Any:
    """A whole number in which bit n says whether a ≥ b in lane n."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered(">=", *args), ir.IntType(a.count))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(a, b), emit


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set."""
    return bits(bits), lambda context, builder, _, args: builder.cttz(args[0], cgutils.true_bit)


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        return a(a, b), lambda context, builder, _, args: getattr(builder, instruction)(*args)

    @overload(symbol)
    def for_lanes(a, b):  # type: ignore[no-untyped-def]  # Numba wants the lambda's signature
        return (lambda a, b: apply(a, b)) if isinstance(a, Lanes) and a == b else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
