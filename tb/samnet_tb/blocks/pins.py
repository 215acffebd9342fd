"""Driving and checking a block's ports. Inputs change at the falling edge, away from the sampling edge."""

import random
from typing import Any

from cocotb.clock import Clock
from cocotb.triggers import Timer

from samnet_tb.env.bench import parameter, top

CASES = 1000
ERROR_BITS = {0: 0b00, 1: 0b01, -1: 0b10}  # error_t

_inputs: dict[str, int] = {}


def drive(**inputs: int) -> None:
    for name, value in inputs.items():
        port = getattr(top(), name)
        port.value = int(value) % 2 ** len(port)
    _inputs.update(inputs)


async def settle(**inputs: int) -> None:
    drive(**inputs)
    await Timer(1, "ns")


def read(name: str) -> int:
    value = getattr(top(), name).value
    assert value.is_resolvable, f"{name} holds X or Z for {_inputs}"
    return int(value)


def expect(**outputs: int) -> None:
    for name, wanted in outputs.items():
        width = len(getattr(top(), name))
        assert -(2 ** (width - 1)) <= wanted < 2**width, f"{name} is too narrow for {wanted}"
        actual = read(name)
        if wanted < 0 and actual >> (width - 1):
            actual -= 2**width
        assert actual == wanted, f"{name}: expected {int(wanted)}, actual {actual}, for {_inputs}"


async def tick(**inputs: int) -> None:
    """One clock with these inputs. Afterwards the outputs show its result."""
    drive(**inputs)
    await clock().rising_edge
    await clock().falling_edge


async def start_clock(**inputs: int) -> None:
    """Also resets a block that has a reset."""
    has_reset = hasattr(top(), "rst_ni")
    Clock(clock(), 10, "ns").start(start_high=False)
    await tick(**inputs, **({"rst_ni": 0} if has_reset else {}))
    await tick(**({"rst_ni": 1} if has_reset else {}))


def clock() -> Any:
    return top().clk_i


def width(name: str) -> int:
    return len(getattr(top(), name))


def signed(bits: int) -> int:
    """Often at or near an end of the range, or near zero."""
    limit = 2 ** (bits - 1)
    near = random.getrandbits(random.randrange(bits))
    return random.choice([-limit + near, limit - 1 - near, near, -near, random.randrange(-limit, limit)])


def built_sizes() -> list[int]:
    packed = parameter("Sizes")
    return [packed >> 16 * layer & 0xFFFF for layer in range(parameter("Layers") + 1)]
