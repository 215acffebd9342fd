"""The driver for long runs. It hands a whole script to hdl/samnet_player.sv, and sleeps while that plays.

The script holds big-endian numbers. Four of 64 bits come first: the kind, the number of items, the first
address, and the clocks to wait for a beat or an answer. Each write then has its word, and each packet its
foreseen signature, its length and its beats.

The answers are lines of hexadecimal numbers. An access gives its response and its data. A packet gives its
answers' beats, the times that a sample ran, the signature, and its clocks, which are 0 if it never ended.
"""

import struct
from pathlib import Path

import numpy as np
from pyuvm import uvm_analysis_port, uvm_driver, uvm_sequence_item

from samnet.host.driver import Words
from samnet_tb.env import bench, events
from samnet_tb.env.predictor import Forecast

SCRIPT_FILE, ANSWERS_FILE = FILES = ("samnet_script.bin", "samnet_answers.hex")

_WRITE, _READ, _EXCHANGE = range(3)


class Burst(uvm_sequence_item):
    """Consecutive words. Without `words` it is a read."""

    def __init__(self, address: int, count: int, words: Words | None = None) -> None:
        super().__init__("burst")
        self.address, self.count, self.words = address, count, words
        self.answers: list[tuple[int, int]] = []  # a response and a word each


class Batch(uvm_sequence_item):
    """Sound packets, each sent once the last is answered."""

    def __init__(self, forecast: Forecast) -> None:
        super().__init__("batch")
        self.forecast = forecast
        self.answers: list[events.Answer] = []


class PlayerDriver(uvm_driver):
    """The monitor sees nothing of a script, so this reports the answers in its place."""

    def build_phase(self) -> None:
        self.events = uvm_analysis_port("events", self)
        self._patience = bench.built_shape().clock_limit

    async def run_phase(self) -> None:
        while True:
            item = await self.seq_item_port.get_next_item()
            self.events.write(await (self._burst(item) if isinstance(item, Burst) else self._batch(item)))
            self.seq_item_port.item_done()

    async def _burst(self, item: Burst) -> events.Event:
        kind, words = (_READ, b"") if item.words is None else (_WRITE, item.words.astype(">u4").tobytes())
        lines = await self._play(kind, item.count, words, address=item.address)
        item.answers = [(int(response, 16), int(word, 16)) for response, word in lines]
        return events.BurstPlayed(bench.clock_number(), item.address, item.count, item.words, item.answers)

    async def _batch(self, item: Batch) -> events.Event:
        packets, signatures = item.forecast.packets, item.forecast.signatures.tolist()
        body = b"".join(
            struct.pack(">QQ", signature, len(packet)) + packet.astype(">u2").tobytes()
            for packet, signature in zip(packets, signatures, strict=True)
        )
        lines = await self._play(_EXCHANGE, len(packets), body)
        item.answers = [
            events.Answer([int(beat, 16) for beat in beats], int(runs, 16), _known(signed), int(clocks, 16))
            for *beats, runs, signed, clocks in lines
        ]
        return events.BatchPlayed(bench.clock_number(), item.answers)

    async def _play(self, kind: int, count: int, body: bytes, address: int = 0) -> list[list[str]]:
        dut = bench.top()
        header = np.array([kind, count, address, self._patience], ">u8")
        Path(SCRIPT_FILE).write_bytes(header.tobytes() + body)
        try:
            dut.script.value = not dut.script.value
            await dut.unattended.falling_edge
            await dut.clk.rising_edge  # where the other agents end too
            return [line.split() for line in Path(ANSWERS_FILE).read_text(encoding="ascii").splitlines()]
        finally:
            for name in FILES:
                Path(name).unlink(missing_ok=True)


def _known(digits: str) -> int | None:
    try:
        return int(digits, 16)
    except ValueError:  # an X or a Z
        return None
