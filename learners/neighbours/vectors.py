"""The innermost loop of the search, written as LLVM vector operations.

Numba vectorises a plain loop too, but keeps the running sums in memory; here they stay in registers.
"""

from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LEAF_SIZE = 64

_VECTOR = ir.VectorType(ir.FloatType(), LEAF_SIZE)
_FUSED = ("contract",)


@intrinsic  # type: ignore[untyped-decorator]
def scan_leaf(_: Any, cells: Any, query: Any, n_numeric: Any, mismatch: Any, limit: Any, distances: Any) -> Any:
    """Fill `distances` for the leaf's points, and return a bit for each: whether it is within `limit`.

    `cells` is (columns, LEAF_SIZE). All arrays are C-ordered float32. After the first `n_numeric` columns, any
    difference adds `mismatch`.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        cells, query, distances = (
            context.make_array(signature.args[i])(context, builder, arguments[i]) for i in (0, 1, 5)
        )
        n_numeric, mismatch, limit = arguments[2], _spread(builder, arguments[3]), _spread(builder, arguments[4])
        columns, zero = builder.bitcast(cells.data, _VECTOR.as_pointer()), _VECTOR([0.0] * LEAF_SIZE)
        sums = cgutils.alloca_once_value(builder, zero)

        def operands(column: Any) -> tuple[Any, Any]:
            value = builder.load(builder.gep(query.data, [column]))
            return _spread(builder, value), builder.load(builder.gep(columns, [column]), align=4)

        with cgutils.for_range(builder, n_numeric) as loop:
            difference = builder.fsub(*operands(loop.index))
            square = builder.fmul(difference, difference, flags=_FUSED)
            builder.store(builder.fadd(builder.load(sums), square, flags=_FUSED), sums)
        with cgutils.for_range(builder, query.nitems, start=n_numeric) as loop:
            term = builder.select(builder.fcmp_ordered("==", *operands(loop.index)), zero, mismatch)
            builder.store(builder.fadd(builder.load(sums), term), sums)
        builder.store(builder.load(sums), builder.bitcast(distances.data, _VECTOR.as_pointer()), align=4)
        return builder.bitcast(builder.fcmp_ordered("<=", builder.load(sums), limit), ir.IntType(LEAF_SIZE))

    return types.uint64(cells, query, types.intp, types.float32, types.float32, distances), generate


@intrinsic  # type: ignore[untyped-decorator]
def lowest_bit(_: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return types.int64(types.uint64), generate


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LEAF_SIZE)([0] * LEAF_SIZE))
