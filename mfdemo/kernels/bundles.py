"""Tuples of lines. They stay in registers, so each line that is loaded serves several sums."""

from collections.abc import Iterable
from itertools import product
from typing import Any

from numba import types
from numba.core.cgutils import unpack_tuple
from numba.extending import intrinsic

from mfdemo.kernels.lanes import address, shuffled

Order = list[int]  # the lane that each lane takes its number from

# A line turned by a places, times itself turned by b, pairs up the lanes that are b − a apart.
# These reach every distance with few different turns.
_TURNS = {
    8: ((0, 0), (0, 1), (0, 2), (1, 4), (0, 4)),
    16: ((0, 0), (0, 1), (0, 2), (2, 5), (1, 5), (0, 5), (2, 8), (1, 8), (0, 8)),
}


def orders_within(n: int) -> list[tuple[Order, Order]]:
    """Pairs of orders that bring each lane of a line beside each other."""
    turned = [[(lane + by) % n for lane in range(n)] for by in range(n)]
    return [(turned[a], turned[b]) for a, b in _TURNS[n]]


def orders_between(n: int) -> list[tuple[Order, Order]]:
    """Pairs of orders that bring each lane of one line beside each lane of another."""
    swapped = [[lane ^ bits for lane in range(n)] for bits in range(n)]
    return list(product(swapped[: n // 4], swapped[:: n // 4]))


def _each(context: Any, builder: Any, result: Any, operation: Any, pairs: Iterable[Any]) -> Any:
    """With the flag, a product and the sum that takes it become one instruction."""
    lines = [operation(a, b, flags=["contract"]) for a, b in pairs]
    return context.make_tuple(builder, result, lines)


def _lane_products(orders: list[tuple[Order, Order]], *lines: Any) -> Any:
    result = types.UniTuple(lines[0], len(orders))

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = ((shuffled(builder, args[0], a), shuffled(builder, args[-1], b)) for a, b in orders)
        return _each(context, builder, result, builder.fmul, pairs)

    return result(*lines), emit


@intrinsic
def products_within(_: Any, x: Any) -> Any:
    """Each lane of x times each other, as in `orders_within`."""
    return _lane_products(orders_within(x.count), x)


@intrinsic
def products_between(_: Any, x: Any, y: Any) -> Any:
    """Each lane of x times each lane of y, as in `orders_between`."""
    return _lane_products(orders_between(x.count), x, y)


@intrinsic
def outer(_: Any, left: Any, right: Any) -> Any:
    """(a * b for a in left for b in right)"""
    result = types.UniTuple(left.dtype, left.count * right.count)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = product(*(unpack_tuple(builder, lines) for lines in args))
        return _each(context, builder, result, builder.fmul, pairs)

    return result(left, right), emit


@intrinsic
def added(_: Any, left: Any, right: Any) -> Any:
    """(a + b for a, b in zip(left, right))"""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(*(unpack_tuple(builder, lines) for lines in args), strict=True)
        return _each(context, builder, left, builder.fadd, pairs)

    return left(left, right), emit


@intrinsic
def zeros_like(_: Any, lines: Any) -> Any:
    return lines(lines), lambda context, *_: context.get_constant_null(lines)


@intrinsic
def load_all(_: Any, array: Any, row: Any, column: Any, like: Any) -> Any:
    """As many lines as `like` has, from array[row, column] on."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lines = [builder.load(at, align=4) for at in _addresses(context, builder, signature, args)]
        return context.make_tuple(builder, like, lines)

    return like(array, row, column, like), emit


@intrinsic
def store_all(_: Any, array: Any, row: Any, column: Any, lines: Any) -> Any:
    """Write the lines one after another, from array[row, column] on."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        places = _addresses(context, builder, signature, args)
        for line, at in zip(unpack_tuple(builder, args[3]), places, strict=True):
            builder.store(line, at, align=4)

    return types.void(array, row, column, lines), emit


def _addresses(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    lines = signature.args[3]
    first = address(context, builder, signature, args, lines.dtype.count)
    return [builder.gep(first, [context.get_constant(types.intp, n)]) for n in range(lines.count)]
