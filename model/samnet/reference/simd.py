"""Vectors of 32-bit integers for Numba, so that the equations run on a block of neurons at a time.

Layers are too short for LLVM's loop vectoriser to pay, so the vector type is explicit. LLVM maps it to
whatever the processor has. Operators act on each element, a scalar operand is repeated, and a comparison
gives 1 or 0.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

# An integer, a NumPy array or, in compiled code, a vector: the equations take any of them.
Values = Any

# Numba drops an intrinsic's first parameter, which a type checker cannot know.
intrinsic: Callable[..., Any] = extending.intrinsic

BLOCK = 16
_INT = ir.IntType(32)
_VECTOR = ir.VectorType(_INT, BLOCK)
_MASK = ir.VectorType(ir.IntType(1), BLOCK)
_ZERO = ir.Constant(_VECTOR, None)


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Vector")


_vector = _VectorType()


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _operands(context: Any, builder: Any, kinds: Any, values: Any) -> list[Any]:
    def widen(kind: Any, value: Any) -> Any:
        if kind == _vector:
            return value
        first = builder.insert_element(_ZERO, context.cast(builder, value, kind, types.int32), _INT(0))
        return builder.shuffle_vector(first, first, _ZERO)

    return [widen(kind, value) for kind, value in zip(kinds, values, strict=True)]


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.gep(data, [context.cast(builder, args[1], signature.args[1], types.intp)])


def _mask(builder: Any, flags: Any) -> Any:
    return builder.icmp_signed("!=", flags, _ZERO)


def _elementwise(function: Callable[..., Any], emit: Callable[..., Any]) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return emit(builder, *_operands(context, builder, signature.args, args))

        return _vector(left, right), generate

    @overload(function)
    def _(left, right):  # type: ignore[no-untyped-def]  # Numba wants the two signatures alike
        return (lambda left, right: apply(left, right)) if _vector in (left, right) else None


def _comparison(relation: str) -> Callable[..., Any]:
    return lambda builder, left, right: builder.zext(builder.icmp_signed(relation, left, right), _VECTOR)


def _extreme(relation: str) -> Callable[..., Any]:
    return lambda builder, left, right: builder.select(
        builder.icmp_signed(relation, left, right), left, right
    )


def minimum(left: Any, right: Any) -> Any:
    return np.minimum(left, right)


def maximum(left: Any, right: Any) -> Any:
    return np.maximum(left, right)


for _function, _emit in {
    operator.add: ir.IRBuilder.add,
    operator.sub: ir.IRBuilder.sub,
    operator.mul: ir.IRBuilder.mul,
    operator.and_: ir.IRBuilder.and_,
    operator.or_: ir.IRBuilder.or_,
    operator.xor: ir.IRBuilder.xor,
    operator.lshift: ir.IRBuilder.shl,
    operator.rshift: ir.IRBuilder.ashr,
    operator.lt: _comparison("<"),
    operator.gt: _comparison(">"),
    operator.ge: _comparison(">="),
    minimum: _extreme("<"),
    maximum: _extreme(">"),
}.items():
    _elementwise(_function, _emit)


@intrinsic
def repeat(_: Any, value: Any) -> Any:
    return _vector(value), lambda context, builder, sig, args: _operands(context, builder, sig.args, args)[0]


@intrinsic
def any_set(_: Any, flags: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(_mask(builder, args[0]), ir.IntType(BLOCK))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(flags), generate


@intrinsic
def count_set(_: Any, flags: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(_mask(builder, args[0]), ir.IntType(BLOCK))
        return builder.zext(builder.ctpop(bits), ir.IntType(64))

    return types.int64(flags), generate


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """The block at `start` of an int32 array, with no bounds check."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args)
        return builder.load(builder.bitcast(address, _VECTOR.as_pointer()), align=4)

    return _vector(array, start), generate


@intrinsic
def store(_: Any, array: Any, start: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, signature, args)
        builder.store(args[2], builder.bitcast(address, _VECTOR.as_pointer()), align=4)

    return types.void(array, start, values), generate


@intrinsic
def append_set(_: Any, array: Any, length: Any, flags: Any, first: Any) -> Any:
    """Append `first + i` for each set flag i to `array[:length]`, and return the new length."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        mask = _mask(builder, args[2])
        (base,) = _operands(context, builder, signature.args[3:], args[3:])
        numbers = builder.add(base, ir.Constant(_VECTOR, list(range(BLOCK))))
        address = _address(context, builder, signature, args)
        compress = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(ir.VoidType(), [_VECTOR, address.type, _MASK]),
            f"llvm.masked.compressstore.v{BLOCK}i32",
        )
        builder.call(compress, [numbers, address, mask])
        count = builder.zext(builder.ctpop(builder.bitcast(mask, ir.IntType(BLOCK))), ir.IntType(64))
        return builder.add(context.cast(builder, args[1], signature.args[1], types.int64), count)

    return types.int64(array, length, flags, first), generate
