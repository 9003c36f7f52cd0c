"""The numbers that the compiled recursions run on: short vectors of floats, and weights kept as logarithms.

Numba vectorises only long independent loops. A recursion instead steps along a sequence with two
strands, sixteen counts or several records at a time, which LLVM maps onto any processor's registers.
An index is a place in an array's flat memory, or a tuple that leaves out the last axis. None is checked.

The exported steps use only + and *, so they run unchanged on these types. On `max_plus` they are Viterbi.
"""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from hmmlib.compiling import inlined, kernel

intrinsic: Callable[..., Any] = extending.intrinsic  # whose first argument callers do not pass
LANES = 8  # the records that a profile's recursion takes side by side
# A float this large has integers in its last bits. Before AVX-512 no instruction converts a vector of them.
_UNIT_PLACES = 2.0**52
Lanes: TypeAlias = Any  # a value of the numba type `Vector`, which exists only in compiled code


class Vector(types.Type):
    """The numba type of `lanes` floats that are added and multiplied as one."""

    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        super().__init__(f"Vector({lanes})")


@register_model(Vector)
class _Register(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(ir.DoubleType(), vector.lanes))


def broadcast(builder: Any, value: Any, lanes: int) -> Any:
    """Emit `value`, a vector or one float, as a vector."""
    if isinstance(value.type, ir.VectorType):
        return value
    first = builder.insert_element(ir.VectorType(value.type, lanes)(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), lanes)(None))


def define(function: Any, emit: Callable[[Any, Any, Any], Any]) -> None:
    """Let `function` take two vectors, or a vector and a float, as `emit(builder, left, right)` says."""

    def result(left: Any, right: Any) -> Any:
        vector = left if isinstance(left, Vector) else right
        return vector if isinstance(vector, Vector) and {left, right} <= {vector, types.float64} else None

    def lower(_: Any, builder: Any, signature: Any, args: Any) -> Any:
        return emit(builder, *(broadcast(builder, value, signature.return_type.lanes) for value in args))

    type_callable(function)(lambda _: result)
    for operands in (Vector, Vector), (Vector, types.float64), (types.float64, Vector):
        lower_builtin(function, *operands)(lower)


def _arithmetic(name: str, instruction: str) -> None:
    for function in getattr(operator, name), getattr(operator, f"i{name}"):
        define(function, lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"]))


def larger(left: Any, right: Any) -> Any:
    """The larger value in each lane."""
    return np.maximum(left, right)


def smaller(left: Any, right: Any) -> Any:
    """The smaller value in each lane."""
    return np.minimum(left, right)


_arithmetic("add", "fadd")
_arithmetic("sub", "fsub")
_arithmetic("mul", "fmul")
_arithmetic("truediv", "fdiv")
define(larger, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
define(smaller, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))

type_callable(operator.getitem)(
    lambda _: lambda vector, lane: types.float64 if isinstance(vector, Vector) else None
)
lower_builtin(operator.getitem, Vector, types.Integer)(
    lambda _, builder, __, args: builder.extract_element(*args)
)


def _address(context: Any, builder: Any, signature: Any, args: Any, vector: Vector) -> Any:
    view = context.make_array(signature.args[0])(context, builder, args[0])
    if isinstance(args[1].type, ir.IntType):
        first = builder.gep(view.data, [args[1]])
    else:
        indices = [*cgutils.unpack_tuple(builder, args[1]), cgutils.intp_t(0)]
        first = cgutils.get_item_pointer(context, builder, signature.args[0], view, indices)
    return builder.bitcast(first, context.get_value_type(vector).as_pointer())


def _index(index: Any) -> Any:
    return types.UniTuple(types.intp, len(index)) if isinstance(index, types.BaseTuple) else types.intp


def _loader(vector: Vector) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args, vector), align=8)

    return intrinsic(lambda _, array, index: (vector(array, _index(index)), emit))


load2, load4, load8, load16, load = (_loader(Vector(lanes)) for lanes in (2, 4, 8, 16, LANES))


@intrinsic
def spread(_: Any, value: Any) -> Any:
    """One float in each of `LANES` lanes."""
    return Vector(LANES)(types.float64), lambda _, builder, __, args: broadcast(builder, args[0], LANES)


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """Write `vector` into `array` from `index` on."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, vector), align=8)

    return types.void(array, _index(index), vector), emit


@intrinsic
def exceeds(_: Any, vector: Any, limit: Any) -> Any:
    """Whether any lane is above `limit`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = ir.IntType(vector.lanes)
        above = builder.fcmp_ordered(">", args[0], broadcast(builder, args[1], vector.lanes))
        return builder.icmp_unsigned("!=", builder.bitcast(above, bits), bits(0))

    return types.boolean(vector, types.float64), emit


@intrinsic
def exponent(_: Any, vector: Any) -> Any:
    """The whole part of log2 of positive values."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        integers = ir.VectorType(ir.IntType(64), vector.lanes)
        biased = builder.lshr(builder.bitcast(args[0], integers), integers(52))
        shifted = builder.or_(biased, builder.bitcast(args[0].type(_UNIT_PLACES), integers))
        return builder.fsub(builder.bitcast(shifted, args[0].type), args[0].type(_UNIT_PLACES + 1023))

    return vector(vector), emit


@intrinsic
def power_of_two(_: Any, vector: Any) -> Any:
    """2 to whole powers from -1022 to 1023."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        integers = ir.VectorType(ir.IntType(64), vector.lanes)
        biased = builder.bitcast(builder.fadd(args[0], args[0].type(_UNIT_PLACES + 1023)), integers)
        return builder.bitcast(builder.shl(biased, integers(52)), args[0].type)

    return vector(vector), emit


def _shuffle(builder: Any, left: Any, right: Any, picks: Sequence[int]) -> Any:
    return builder.shuffle_vector(left, right, ir.VectorType(ir.IntType(32), len(picks))(list(picks)))


def _shuffler(*masks: list[int]) -> Any:
    """A function of two vectors of eight, which gives one vector for each list of picks from the sixteen."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        picked = [_shuffle(builder, args[0], args[1], mask) for mask in masks]
        return context.make_tuple(builder, signature.return_type, picked)

    return intrinsic(lambda _, left, right: (types.UniTuple(left, len(masks))(left, right), emit))


interleave = _shuffler([0, 8, 1, 9, 2, 10, 3, 11], [4, 12, 5, 13, 6, 14, 7, 15])
# These two see a vector as four pairs. One parts the members of each pair, the other even pairs from odd.
part_pairs = _shuffler([0, 8, 2, 10, 4, 12, 6, 14], [1, 9, 3, 11, 5, 13, 7, 15])
_deal_pairs = _shuffler([0, 1, 4, 5, 8, 9, 12, 13], [2, 3, 6, 7, 10, 11, 14, 15])


@inlined
def transpose_pairs(a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Transpose four vectors of eight, seen as a 4 x 4 matrix of pairs."""
    (even, odd), (later_even, later_odd) = _deal_pairs(a, b), _deal_pairs(c, d)
    (a, c), (b, d) = _deal_pairs(even, later_even), _deal_pairs(odd, later_odd)
    return a, b, c, d


def _pair_addresses(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    table, rows, column = args[:3]
    return [
        _address(context, builder, signature, (table, cgutils.pack_array(builder, [row, column])), Vector(2))
        for row in cgutils.unpack_tuple(builder, rows)
    ]


@intrinsic
def gather_pairs(_: Any, table: Any, rows: Any, column: Any) -> Any:
    """`table[rows, column, 0]` and `table[rows, column, 1]`, where the tuple `rows` has a row a lane."""
    lanes = len(rows)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = [builder.load(each, align=8) for each in _pair_addresses(context, builder, signature, args)]
        # Even lanes in one vector and odd in another: parting the pairs then takes one instruction each.
        parts = pairs[::2] + pairs[1::2]
        while len(parts) > 2:
            joined = range(2 * parts[0].type.count)
            parts = [_shuffle(builder, a, b, joined) for a, b in zip(parts[::2], parts[1::2], strict=True)]
        picks = [lane - lane % 2 + lane % 2 * lanes for lane in range(lanes)]
        halves = [_shuffle(builder, parts[0], parts[1], [pick + half for pick in picks]) for half in (0, 1)]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(Vector(lanes), 2)(table, rows, column), emit


@intrinsic
def add_pairs(_: Any, table: Any, rows: Any, column: Any, first: Any, second: Any) -> Any:
    """Add `first` and `second` to the entries that `gather_pairs` reads."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        for lane, address in enumerate(_pair_addresses(context, builder, signature, args)):
            pair = _shuffle(builder, args[3], args[4], [lane, lane + len(rows)])
            builder.store(builder.fadd(builder.load(address, align=8), pair), address, align=8)

    return types.void(table, rows, column, first, second), emit


@kernel
def aligned(size: int) -> NDArray[np.float64]:
    """Room for `size` floats that starts on a cache line."""
    memory = np.empty(size + 8)
    return memory[-np.int64(memory.ctypes.data) // 8 % 8 :][:size]


def lane_array(*shape: int) -> NDArray[np.float64]:
    """An unset array of this shape, with a last axis of `LANES`."""
    # Uncompiled, the memory comes from NumPy, whose huge pages make a large table cheaper to touch.
    return aligned.py_func(math.prod(shape) * LANES).reshape(*shape, LANES)  # type: ignore[attr-defined]


class Weight(types.Type):
    """The numba type of a weight that is kept as its logarithm, so that * adds and / subtracts.

    At zero temperature + keeps the larger weight, and the logarithm may be a vector.
    """

    def __init__(self, logarithm: Any, zero_temperature: bool) -> None:
        self.logarithm, self.zero_temperature = logarithm, zero_temperature
        super().__init__(f"Weight({logarithm}, {zero_temperature})")


@register_model(Weight)
class _Logarithm(models.PrimitiveModel):
    def __init__(self, manager: Any, weight: Weight) -> None:
        super().__init__(manager, weight, manager.lookup(weight.logarithm).get_value_type())


def _unchanged(_: Any, __: Any, ___: Any, args: Any) -> Any:
    return args[0]


@intrinsic
def max_plus(_: Any, logarithm: Any) -> Any:
    """The weight with this logarithm, a float or a vector, in the arithmetic where + keeps the larger."""
    logarithm = logarithm if isinstance(logarithm, Vector) else types.float64
    return Weight(logarithm, zero_temperature=True)(logarithm), _unchanged


@intrinsic
def log_sum(_: Any, logarithm: Any) -> Any:
    """The weight with this logarithm, a float, in ordinary arithmetic that cannot underflow."""
    return Weight(types.float64, zero_temperature=False)(types.float64), _unchanged


@intrinsic
def log_of(_: Any, weight: Any) -> Any:
    """The logarithm of a `max_plus` or `log_sum` weight."""
    return weight.logarithm(weight), _unchanged


def _log_of_sum(left: float, right: float) -> float:
    high, low = max(left, right), min(left, right)
    return high + math.log1p(math.exp(low - high)) if low > high - 40 else high


def _add_weights(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    if signature.return_type.zero_temperature:
        return builder.select(builder.fcmp_ordered(">", *args), *args)
    return context.compile_internal(builder, _log_of_sum, types.float64(types.float64, types.float64), args)


def _weight_arithmetic(name: str, lower: Callable[[Any, Any, Any, Any], Any]) -> None:
    def result(left: Any, right: Any) -> Any:
        return left if isinstance(left, Weight) and left == right else None

    for function in getattr(operator, name), getattr(operator, f"i{name}"):
        type_callable(function)(lambda _: result)
        lower_builtin(function, Weight, Weight)(lower)


_weight_arithmetic("add", _add_weights)
_weight_arithmetic("mul", lambda _, builder, __, args: builder.fadd(*args))
_weight_arithmetic("truediv", lambda _, builder, __, args: builder.fsub(*args))
