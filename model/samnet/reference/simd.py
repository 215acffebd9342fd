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
from numba.core.errors import TypingError
from numba.extending import models, overload, register_model

# An integer, a NumPy array or, in compiled code, a vector: the equations take any of them.
Values = Any

# Numba drops an intrinsic's first parameter, which a type checker cannot know.
intrinsic: Callable[..., Any] = extending.intrinsic

BLOCK = 16
_BYTE, _INT, _LONG = ir.IntType(8), ir.IntType(32), ir.IntType(64)
_EIGHT = ir.VectorType(_INT, 8)
_VECTOR = ir.VectorType(_INT, BLOCK)
_MASK = ir.VectorType(ir.IntType(1), BLOCK)
_ZERO = ir.Constant(_VECTOR, None)
# For each byte, the places of its set bits and then the others.
_SET_BITS = bytes(bit for byte in range(256) for bit in sorted(range(8), key=lambda bit: ~byte >> bit & 1))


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
        if _vector in (left, right):
            return lambda left, right: apply(left, right)
        of_numbers = {minimum: min, maximum: max}.get(function)
        return of_numbers and (lambda left, right: of_numbers(left, right))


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
def places(_: Any) -> Any:
    """Each element's place in the block."""
    return _vector(), lambda *_: ir.Constant(_VECTOR, list(range(BLOCK)))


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
    """Append `first + i` for each set flag i to `array[:length]`, and return the new length.

    It may overwrite a whole block from `length` on. LLVM's own compressing store would branch on every flag,
    unless the processor has AVX-512.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        rows = builder.bitcast(
            context.insert_const_bytes(builder.module, _SET_BITS), ir.VectorType(_BYTE, 8).as_pointer()
        )
        bytes_ = builder.bitcast(_mask(builder, args[2]), ir.VectorType(_BYTE, BLOCK // 8))
        (base,) = _operands(context, builder, signature.args[3:], args[3:])
        address, total = _address(context, builder, signature, args), _LONG(0)
        for part in range(BLOCK // 8):
            byte = builder.zext(builder.extract_element(bytes_, _INT(part)), _LONG)
            row = builder.zext(builder.load(builder.gep(rows, [byte]), align=1), _EIGHT)
            firsts = builder.shuffle_vector(base, base, ir.Constant(_EIGHT, None))
            numbers = builder.add(row, builder.add(firsts, ir.Constant(_EIGHT, [8 * part] * 8)))
            builder.store(
                numbers, builder.bitcast(builder.gep(address, [total]), _EIGHT.as_pointer()), align=4
            )
            total = builder.add(total, builder.ctpop(byte))
        return builder.add(context.cast(builder, args[1], signature.args[1], types.int64), total)

    return types.int64(array, length, flags, first), generate


def power(base: Any, exponent: Any) -> Any:
    """Stands for ** in a user's model. Numba makes a loop even of 2 ** n, and that stops the vectoriser."""
    return base**exponent


@overload(power, jit_options={"forceinline": True})
def _(base, exponent):  # type: ignore[no-untyped-def]
    if isinstance(base, types.Integer) and isinstance(exponent, types.Integer):
        return lambda base, exponent: (exponent >= 0) << max(exponent, 0) if base == 2 else base**exponent
    return lambda base, exponent: base**exponent


def for_each_neuron(function: Callable[..., Any], options: Any) -> Callable[..., Any]:
    """A function of plain integers, branches and all, made to take arrays and vectors as the equations do.

    Compiled, it is a loop over the block in 64 bits, which LLVM turns back into vector instructions.
    """

    def lifted(*arguments: Any) -> Any:
        if not any(isinstance(argument, np.ndarray) for argument in arguments):
            return function(*map(int, arguments))
        arrays = np.broadcast_arrays(*arguments)
        rows = np.stack([array.ravel() for array in arrays], axis=1).astype(np.int64).tolist()
        results = np.array([function(*row) for row in rows], np.int64)
        if results.ndim == 1:
            return results.reshape(arrays[0].shape)
        return tuple(column.reshape(arrays[0].shape) for column in results.T)

    @intrinsic
    def apply(typing: Any, kinds: Any) -> Any:
        callee = typing.resolve_value_type(function)
        inner = callee.get_call_type(typing, (types.int64,) * len(kinds), {})
        several = isinstance(inner.return_type, types.BaseTuple)
        returned = list(inner.return_type) if several else [inner.return_type]
        if not all(isinstance(kind, types.Integer | types.Boolean) for kind in returned):
            raise TypingError(f"it can return {inner.return_type}, where whole numbers are needed")
        each = _vector if _vector in kinds else types.int64

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            def call(values: list[Any], given: Any) -> list[Any]:
                wide = [context.cast(builder, *pair, types.int64) for pair in zip(values, given, strict=True)]
                result = context.get_function(callee, inner)(builder, wide)
                parts = cgutils.unpack_tuple(builder, result) if several else [result]
                return [
                    context.cast(builder, *pair, types.int64) for pair in zip(parts, returned, strict=True)
                ]

            values = cgutils.unpack_tuple(builder, args[0])
            results = (
                _looped(builder, call, values, kinds, len(returned))
                if each == _vector
                else call(values, kinds)
            )
            return context.make_tuple(builder, signature.return_type, results) if several else results[0]

        return (types.UniTuple(each, len(returned)) if several else each)(kinds), generate

    overload(lifted, jit_options=options, strict=False)(lambda *_: lambda *arguments: apply(arguments))
    return lifted


def _looped(builder: Any, call: Callable[..., Any], values: list[Any], kinds: Any, count: int) -> list[Any]:
    def element(slot: Any) -> Any:
        return builder.gep(builder.bitcast(slot, _INT.as_pointer()), [place], inbounds=True)

    slots = [
        cgutils.alloca_once_value(builder, value) if kind == _vector else None
        for value, kind in zip(values, kinds, strict=True)
    ]
    results = [cgutils.alloca_once(builder, _VECTOR) for _ in range(count)]
    before, body, after = builder.block, *map(builder.append_basic_block, ("neuron", "neurons_done"))
    builder.branch(body)
    builder.position_at_end(body)
    place = builder.phi(ir.IntType(64))
    numbers = [
        builder.load(element(slot)) if slot else value for slot, value in zip(slots, values, strict=True)
    ]
    given = [types.int32 if kind == _vector else kind for kind in kinds]
    for slot, result in zip(results, call(numbers, given), strict=True):
        builder.store(builder.trunc(result, _INT), element(slot))
    following = builder.add(place, place.type(1))
    place.add_incoming(place.type(0), before)
    place.add_incoming(following, builder.block)
    back = builder.cbranch(builder.icmp_unsigned("<", following, place.type(BLOCK)), body, after)
    # LLVM would unroll so short a loop before its vectoriser saw it. A loop's hints start with themselves.
    module = builder.module
    loop = module.add_metadata([f"loop {len(module.metadata)}"])
    loop.operands = (loop, module.add_metadata(["llvm.loop.unroll.disable"]))
    back.set_metadata("llvm.loop", loop)
    builder.position_at_end(after)
    return [builder.load(slot) for slot in results]
