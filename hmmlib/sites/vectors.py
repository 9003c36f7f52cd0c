"""Short vectors of floats for the compiled recursions, on any processor.

Numba vectorises only long independent loops. The recursions instead step along a sequence with two
strands, or sixteen counts, at a time. Indices address an array's flat memory and are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic, models, overload, register_model

kernel: Callable[..., Any] = njit(cache=True, nogil=True, fastmath={"contract"}, error_model="numpy")


class Vector(types.Type):
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        super().__init__(f"Vector({lanes})")


@register_model(Vector)
class _Register(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(ir.DoubleType(), vector.lanes))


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
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, vector), align=8)

    return types.void(array, types.intp, vector), emit


def _define(operation: Any, in_place: Any, instruction: str) -> None:
    """Let `operation` take a vector on its left, and a vector or a number on its right."""

    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            first, second = args
            if right != left:
                single = builder.insert_element(first, second, ir.IntType(32)(0))
                second = builder.shuffle_vector(
                    single, single, ir.VectorType(ir.IntType(32), left.lanes)(None)
                )
            return getattr(builder, instruction)(first, second, flags=["contract"])

        return left(left, left if right == left else types.float64), emit

    for name in operation, in_place:
        overload(name)(lambda a, b: (lambda a, b: apply(a, b)) if isinstance(a, Vector) else None)


_define(operator.add, operator.iadd, "fadd")
_define(operator.sub, operator.isub, "fsub")
_define(operator.mul, operator.imul, "fmul")
_define(operator.truediv, operator.itruediv, "fdiv")
