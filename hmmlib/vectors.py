"""Short vectors of floats for the compiled recursions, which LLVM maps onto any processor's registers.

Numba vectorises only long independent loops. A recursion instead steps along a sequence with two
strands, or sixteen counts, at a time. Indices address an array's flat memory and are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, njit, types
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from hmmlib.compiling import kernel

intrinsic: Callable[..., Any] = extending.intrinsic  # whose first argument callers do not pass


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
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), context.get_value_type(vector).as_pointer())


def _loader(vector: Vector) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args, vector), align=8)

    return intrinsic(lambda _, array, index: (vector(array, types.intp), emit))


load2, load4, load8, load16 = (_loader(Vector(lanes)) for lanes in (2, 4, 8, 16))


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """Write `vector` into `array` from `index` on."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, vector), align=8)

    return types.void(array, types.intp, vector), emit


@intrinsic
def exceeds(_: Any, vector: Any, limit: Any) -> Any:
    """Whether any lane is above `limit`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = ir.IntType(vector.lanes)
        above = builder.fcmp_ordered(">", args[0], broadcast(builder, args[1], vector.lanes))
        return builder.icmp_unsigned("!=", builder.bitcast(above, bits), bits(0))

    return types.boolean(vector, types.float64), emit


def _shuffler(*masks: list[int]) -> Any:
    """A function of two vectors of eight, which gives one vector for each list of picks from the sixteen."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        picked = [builder.shuffle_vector(*args, ir.VectorType(ir.IntType(32), 8)(mask)) for mask in masks]
        return context.make_tuple(builder, signature.return_type, picked)

    return intrinsic(lambda _, left, right: (types.UniTuple(left, len(masks))(left, right), emit))


interleave = _shuffler([0, 8, 1, 9, 2, 10, 3, 11], [4, 12, 5, 13, 6, 14, 7, 15])
# These two see a vector as four pairs. One parts the members of each pair, the other even pairs from odd.
part_pairs = _shuffler([0, 8, 2, 10, 4, 12, 6, 14], [1, 9, 3, 11, 5, 13, 7, 15])
_deal_pairs = _shuffler([0, 1, 4, 5, 8, 9, 12, 13], [2, 3, 6, 7, 10, 11, 14, 15])


@njit(inline="always")
def transpose_pairs(a: Any, b: Any, c: Any, d: Any) -> Any:
    """Transpose four vectors of eight, seen as a 4 x 4 matrix of pairs."""
    (even, odd), (later_even, later_odd) = _deal_pairs(a, b), _deal_pairs(c, d)
    (a, c), (b, d) = _deal_pairs(even, later_even), _deal_pairs(odd, later_odd)
    return a, b, c, d


@kernel
def aligned(size: int) -> NDArray[np.float64]:
    """Room for `size` floats that starts on a cache line."""
    memory = np.empty(size + 8)
    return memory[-np.int64(memory.ctypes.data) // 8 % 8 :][:size]
