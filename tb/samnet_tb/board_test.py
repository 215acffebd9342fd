"""The board's pins against an independent UART model, with the two clocks apart and nothing initialised."""

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.triggers import Timer, with_timeout
from cocotbext.uart import UartSink, UartSource

from samnet.host import link, registers
from samnet.host.link import Op, Request
from samnet.host.registers import Register
from samnet_tb.env import bench

BAUD = 1_000_000  # the model counts whole nanoseconds, so everything runs at a third of its speed


@cocotb.test()
@cocotb.parametrize(baud_error=[-0.025, 0.025])
async def requests_are_answered(dut: cocotb.handle.HierarchyObject, baud_error: float) -> None:
    top = bench.top()
    clocks_per_bit = bench.parameter("Mhz") * 1_000_000 // link.BAUD
    Clock(top.oscillator_i, 2 * round(1e12 / BAUD / clocks_per_bit / 2), "ps", impl="gpi").start()
    top.button_ni.value = 0
    source = UartSource(top.rx_i, round(BAUD * (1 + baud_error)))
    await Timer(2, "us")
    sink = UartSink(top.tx_o, round(BAUD * (1 + baud_error)))
    top.button_ni.value = 1
    await Timer(2, "us")
    assert (top.green_no.value, top.red_no.value) == (0, 1)

    magic = [registers.MAGIC & 0xFFFF, registers.MAGIC >> 16]
    state = Register.DITHER_STATE // 4
    conversation = [
        (Request(Op.READ, 1, Register.ID), [*magic, 0]),
        (Request(Op.WRITE, 1, state, 0, [0, 0x7D7E]), [0]),  # both bytes need escaping
        (Request(Op.READ, 1, state), [0x7D7E, 0, 0]),
        (Request(Op.WRITE, 1, Register.ID, 0, [0, 0]), [1]),
        (Request(Op.STORE, 1, 0xFFFF, 0, [0]), [0]),
        (Request(Op.RUN, 1, 0, 0, [0xFFFF]), [registers.REJECTED_RESULT, 0]),  # too short a packet
    ]
    number = link.FIRST_NUMBER
    for request, words in conversation:
        payload = request.payload(number)
        expected = link.to_frame(payload[: 2 * link.HEADER_WORDS] + np.array(words, "<u2").tobytes())
        await source.write(link.to_frame(payload))
        heard = bytearray()
        while len(heard) < len(expected):
            heard += await with_timeout(sink.read(), 1, "ms")
        assert heard == expected, request
        number = link.next_number(number)
