"""What the profile kernels add to `hmmlib.vectors`: a vector holds one float for each of eight records."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numpy.typing import NDArray

from hmmlib.vectors import Vector, aligned, broadcast

LANES = 8
intrinsic: Any = extending.intrinsic  # its first argument is numba's, which a type checker cannot know
_FLOATS, _INTEGERS = ir.VectorType(ir.DoubleType(), LANES), ir.VectorType(ir.IntType(64), LANES)
_PAIR = ir.VectorType(ir.DoubleType(), 2)
_lanes = Vector(LANES)


def lane_array(*shape: int) -> NDArray[np.float64]:
    """An unset array of this shape, with a last axis of lanes."""
    # Uncompiled, the memory comes from NumPy, whose huge pages make a large table cheaper to touch.
    return aligned.py_func(math.prod(shape) * LANES).reshape(*shape, LANES)  # type: ignore[attr-defined]


def _shuffle(builder: Any, left: Any, right: Any, picks: Any) -> Any:
    return builder.shuffle_vector(left, right, ir.VectorType(ir.IntType(32), len(picks))(list(picks)))


def _pointer(context: Any, builder: Any, kind: Any, array: Any, index: Any, to: Any = _FLOATS) -> Any:
    """The address of `array[index]`, whose remaining axis is the vector."""
    indices = [*cgutils.unpack_tuple(builder, index), cgutils.intp_t(0)]
    view = context.make_array(kind)(context, builder, array)
    return builder.bitcast(cgutils.get_item_pointer(context, builder, kind, view, indices), to.as_pointer())


@intrinsic
def spread(_: Any, value: Any) -> Any:
    """One float in every lane."""
    return _lanes(types.float64), lambda _, builder, __, args: broadcast(builder, args[0], LANES)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """`array[index]`, for a tuple that leaves out the last axis."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.load(_pointer(context, builder, array, *args), align=8)

    return _lanes(array, index), build


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    """`array[index] = value`."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> None:
        builder.store(args[2], _pointer(context, builder, array, *args[:2]), align=8)

    return types.none(array, index, value), build


@intrinsic
def exponent(_: Any, value: Any) -> Any:
    """The whole part of log2 of positive values."""

    def build(_: Any, builder: Any, __: Any, args: Any) -> Any:
        biased = builder.lshr(builder.bitcast(args[0], _INTEGERS), _INTEGERS([52] * LANES))
        return builder.sitofp(builder.sub(biased, _INTEGERS([1023] * LANES)), _FLOATS)

    return _lanes(value), build


@intrinsic
def power_of_two(_: Any, power: Any) -> Any:
    """2 to whole powers from -1022 to 1023."""

    def build(_: Any, builder: Any, __: Any, args: Any) -> Any:
        biased = builder.add(builder.fptosi(args[0], _INTEGERS), _INTEGERS([1023] * LANES))
        return builder.bitcast(builder.shl(biased, _INTEGERS([52] * LANES)), _FLOATS)

    return _lanes(power), build


def _pair_pointers(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    table, rows, column = args[:3]
    return [
        _pointer(
            context, builder, signature.args[0], table, cgutils.pack_array(builder, [row, column]), _PAIR
        )
        for row in cgutils.unpack_tuple(builder, rows)
    ]


@intrinsic
def gather_pairs(_: Any, table: Any, rows: Any, column: Any) -> Any:
    """`table[rows, column, 0]` and `table[rows, column, 1]`, where the tuple `rows` has a row a lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = [builder.load(each, align=8) for each in _pair_pointers(context, builder, signature, args)]
        # Even lanes in one vector and odd in another: parting the pairs then takes one instruction each.
        parts = pairs[::2] + pairs[1::2]
        while len(parts) > 2:
            joined = range(2 * parts[0].type.count)
            parts = [_shuffle(builder, a, b, joined) for a, b in zip(parts[::2], parts[1::2], strict=True)]
        picks = [lane - lane % 2 + lane % 2 * LANES for lane in range(LANES)]
        halves = [_shuffle(builder, parts[0], parts[1], [pick + half for pick in picks]) for half in (0, 1)]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(_lanes, 2)(table, rows, column), build


@intrinsic
def add_pairs(_: Any, table: Any, rows: Any, column: Any, first: Any, second: Any) -> Any:
    """Add `first` and `second` to the entries that `gather_pairs` reads."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        for lane, pointer in enumerate(_pair_pointers(context, builder, signature, args)):
            pair = _shuffle(builder, args[3], args[4], [lane, lane + LANES])
            builder.store(builder.fadd(builder.load(pointer, align=8), pair), pointer, align=8)

    return types.none(table, rows, column, first, second), build
