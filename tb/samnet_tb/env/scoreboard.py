"""Holds everything that the monitor sees to the prediction. The first difference ends the test."""

import json
import os
from collections import deque
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path

import cocotb
from cocotb.triggers import Timer
from pyuvm import uvm_analysis_port, uvm_scoreboard, uvm_tlm_analysis_fifo

from samnet.network import describe_parameter
from samnet_tb.env import bench, events, record
from samnet_tb.env.diagnosis import diagnose
from samnet_tb.env.evidence import Evidence, Sample
from samnet_tb.env.predictor import CorePredictor, Prediction

_COUNTER_LAG = 2  # clocks after a result in which a read may still have caught the old count


class Mismatch(AssertionError):
    """The core and the prediction differ."""


@dataclass
class Totals:
    """What has been compared and found equal."""

    packets: int = 0
    accesses: int = 0
    steps: int = 0
    training_samples: int = 0
    training_clocks: int = 0  # from each first beat to its result's last


class CoreScoreboard(uvm_scoreboard):
    def build_phase(self) -> None:
        self.events = uvm_tlm_analysis_fifo("events", self)
        self.checked = uvm_analysis_port("checked", self)  # each Prediction that came true
        self.shape = bench.built_shape()
        self.predictor = CorePredictor(self.shape)
        self.totals = Totals()
        self.in_flight: Prediction | None = None  # the core holds one packet at a time
        self._probed = bool(bench.parameter("Probed"))
        self._viewed = bool(bench.parameter("Viewed"))
        self._latest: Prediction | None = None
        self._comparison: record.Comparison | None = None  # of a sample that differed
        self._awaits_probe = False
        self._packet_began = self._result_clock = 0
        self._writes: deque[tuple[int, int]] = deque()
        self._reads: deque[tuple[int, int, Container[int]]] = deque()

    async def run_phase(self) -> None:
        try:
            await self._follow()
        except Mismatch as mismatch:
            lead = diagnose(str(mismatch), self.leave_evidence())
            raise Mismatch(f"{mismatch}\n{lead}").with_traceback(mismatch.__traceback__) from None

    def leave_evidence(self) -> Evidence:
        """Saves what a replay of the latest sample needs, in the run's folder."""
        latest = self._latest
        evidence = Evidence(
            self.shape,
            bench.parameter("Lanes"),
            self._probed,
            "icarus" if "icarus" in cocotb.SIM_NAME.lower() else "verilator",
            [Path(file) for file in json.loads(os.environ.get("SAMNET_USER_RTL", "[]"))],
            Sample(latest.packet, latest.before, latest.settings) if latest else None,
            self._comparison,
            began_ns=self._packet_began * bench.CLOCK_NS,
            differed_ns=int(bench.top().differed_at.value),
        )
        evidence.save(Path())
        return evidence

    async def _follow(self) -> None:
        while True:
            match await self.events.get():
                case events.SampleRan(_, signature):
                    await self._check_sample(signature)
                case events.PacketAccepted(_, first_clock, beats):
                    self._predict_packet(first_clock, beats)
                case events.ResultTaken(clock, beats):
                    self._check_result(clock, beats)
                case events.WriteAccepted(_, address, data, strobes):
                    self._writes.append((address, self.predictor.write(address, data, strobes)))
                case events.WriteCutShort(_, address, data, strobes):
                    self.predictor.cut_write(address, data, strobes)
                case events.WriteAnswered(_, response):
                    self._check_write(response)
                case events.ReadAccepted(clock, address):
                    unsettled = self.in_flight is not None or clock <= self._result_clock + _COUNTER_LAG
                    self._reads.append((address, *self.predictor.read(address, unsettled)))
                case events.ReadAnswered(_, response, data):
                    self._check_read(response, data)
                case events.Reset():
                    self._reset()

    def check_phase(self) -> None:
        assert self.events.is_empty(), "the test ended before the scoreboard had seen everything"
        assert not (self.in_flight or self._writes or self._reads), (
            "the test ended with answers still expected"
        )
        assert self.totals.packets or self.totals.accesses, "nothing was compared"

    def _reset(self) -> None:
        self.predictor.reset(self.in_flight if self._awaits_probe or not self._probed else None)
        self.in_flight, self._awaits_probe = None, False
        self._writes.clear()
        self._reads.clear()

    def _predict_packet(self, first_clock: int, beats: list[int]) -> None:
        if self.in_flight:
            raise Mismatch("the core took a packet before it had answered the last")
        self.in_flight, self._packet_began = self.predictor.packet(beats), first_clock
        self._awaits_probe = self._probed and self.in_flight.record is not None
        self._latest = self.in_flight
        if self._viewed and self.in_flight.record:
            record.write_expected(record.as_table(self.in_flight.record))

    async def _check_sample(self, signature: int | None) -> None:
        if not (self._awaits_probe and self.in_flight and self.in_flight.record):
            raise Mismatch("the core ran a sample although it had no sound packet")
        self._awaits_probe = False
        expected = record.as_table(self.in_flight.record)
        if signature != record.signature(expected):
            bench.top().dump_record.value = 1
            await Timer(1, "ns")
            actual = record.read_dump(expected.shape)
            record.DUMP_FILE.unlink()
            self._comparison = record.Comparison(
                self.shape, self.in_flight.before.parameters, expected, actual
            )
            raise Mismatch(self._comparison.first_difference())

    def _check_result(self, clock: int, beats: list[int]) -> None:
        if not self.in_flight:
            raise Mismatch(f"result {beats} answers no packet")
        if beats != self.in_flight.result:
            raise Mismatch(f"result codes: expected {self.in_flight.result}, actual {beats}")
        if self._awaits_probe:
            raise Mismatch("the core answered without running the sample")
        prediction, self.in_flight, self._result_clock = self.in_flight, None, clock
        self.totals.packets += 1
        self.totals.steps += self.shape.steps if prediction.record else 0
        if prediction.trains:
            self.totals.training_samples += 1
            self.totals.training_clocks += clock - self._packet_began + 1
        self.checked.write(prediction)

    def _check_write(self, response: int) -> None:
        if not self._writes:
            raise Mismatch("a write response answers no write")
        address, expected = self._writes.popleft()
        if response != expected:
            raise Mismatch(f"write to {self._name(address)}: expected response {expected}, actual {response}")
        self.totals.accesses += 1

    def _check_read(self, response: int, data: int) -> None:
        if not self._reads:
            raise Mismatch("a read response answers no read")
        address, expected, permitted = self._reads.popleft()
        if response != expected:
            raise Mismatch(f"read of {self._name(address)}: expected response {expected}, actual {response}")
        if data not in permitted:
            raise Mismatch(f"read of {self._name(address)}: expected one of {permitted}, actual {data}")
        self.predictor.confirm_read(address, data)
        self.totals.accesses += 1

    def _name(self, address: int) -> str:
        index = self.predictor.parameter_index(address)
        return f"address {address:#x}" if index is None else describe_parameter(self.shape, index)
