"""Holds everything that the monitor sees to the prediction. The first difference ends the test."""

import json
import os
from collections import deque
from collections.abc import Container
from dataclasses import dataclass
from itertools import batched, zip_longest
from pathlib import Path

import cocotb
import numpy as np
from cocotb.triggers import Timer
from pyuvm import uvm_analysis_port, uvm_scoreboard, uvm_tlm_analysis_fifo

from samnet.host.packets import Packets
from samnet.network import describe_parameter
from samnet.provenance import Provenance
from samnet_tb.env import bench, events, record
from samnet_tb.env.contents import read_packet
from samnet_tb.env.diagnosis import diagnose
from samnet_tb.env.evidence import Evidence, Sample
from samnet_tb.env.mailbox import MailboxRules
from samnet_tb.env.predictor import OKAY, SLVERR, CorePredictor, Forecast, Prediction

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
    training_steps: int = 0
    training_clocks: int = 0  # from each first beat to its result's last
    inferences: int = 0
    inference_clocks: int = 0


class CoreScoreboard(uvm_scoreboard):
    def build_phase(self) -> None:
        self.events = uvm_tlm_analysis_fifo("events", self)
        self.checked = uvm_analysis_port("checked", self)  # each Prediction that came true
        self.shape = bench.built_shape()
        self.predictor = CorePredictor(self.shape, bool(bench.parameter("SinglePort")))
        self.mailbox = MailboxRules(self.shape, bench.built_bus())
        self.totals = Totals()
        self.in_flight: Prediction | None = None  # the core holds one packet at a time
        self._probed = bool(bench.parameter("Probed"))
        self._viewed = bool(bench.parameter("Viewed"))
        self._latest: Prediction | None = None
        self._comparison: record.Comparison | None = None  # of a sample that differed
        self._forecast: Forecast | None = None  # of the batch that is playing
        self._running: list[list[int]] = []  # answers; compared after the trace, which tells more of a fault
        self._awaits_trace = False
        self._early_result: events.ResultTaken | None = None
        self._packet_began = self._result_clock = 0
        self._writes: deque[tuple[int, int]] = deque()
        self._reads: deque[tuple[int, int, Container[int]]] = deque()

    async def run_phase(self) -> None:
        try:
            await self._follow()
        except Mismatch as mismatch:
            lead = diagnose(str(mismatch), self.leave_evidence())
            raise Mismatch(f"{mismatch}\n{lead}").with_traceback(mismatch.__traceback__) from None

    def foresee(self, packets: Packets) -> Forecast | None:
        """For a batch that is about to be played. None if the packets must go through the agents instead."""
        self._forecast = None if self._viewed else self.predictor.foresee(packets)
        return self._forecast

    def preview(self, beats: list[int]) -> None:
        """For waveforms, which show the model's values from a sequence's first frame on."""
        if self._viewed and (expected := self.predictor.preview(beats)):
            record.write_expected(record.as_table(expected))

    def leave_evidence(self) -> Evidence:
        """Saves what a replay of the latest sample needs, in the run's folder."""
        if self._forecast:  # the simulator has stopped in a batch
            self._abandon_batch(self._forecast)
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
            single_port=bool(bench.parameter("SinglePort")),
            provenance=Provenance.now(),
            steps_checked=self.totals.steps,
            trained_before=self.totals.training_samples if self.in_flight else None,
            circuits=bench.parameter("Circuits"),
        )
        evidence.save(Path())
        return evidence

    async def _follow(self) -> None:
        while True:
            match await self.events.get():
                case events.SampleRan(_, signature):
                    await self._check_sample(signature)
                    if early := self._early_result:
                        self._early_result = None
                        self._check_result(early.clock, early.beats)
                case events.BeatAccepted(_, beat):
                    self._take_beat(beat)
                case events.PacketAccepted(_, first_clock, beats):
                    self._predict_packet(first_clock, beats)
                case events.ResultTaken(_, beats) if self.predictor.open_packet:
                    self._take_running_answer(beats)
                case events.ResultTaken() as result if self._may_overtake_trace():
                    self._early_result = result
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
                case events.MailboxAccessed() | events.InterruptChanged() | events.StreamsUsed() as event:
                    self._check_mailbox(event)
                case events.BatchPlayed(clock, answers):
                    await self._check_batch(clock, answers)
                case events.BurstPlayed() as burst:
                    self._check_burst(burst)
                case events.Reset():
                    self._reset()

    def check_phase(self) -> None:
        assert self.events.is_empty(), "the test ended before the scoreboard had seen everything"
        assert not (self.in_flight or self._forecast or self._writes or self._reads), (
            "the test ended with answers still expected"
        )
        assert not self.predictor.open_packet, "the test ended in the middle of a sequence"
        assert self.totals.packets or self.totals.accesses, "nothing was compared"

    def _reset(self) -> None:
        if self.predictor.open_packet:
            prediction = self._predict_packet(0, self.predictor.open_packet, ended=False)
            # The reset may have overtaken the last of them.
            self._check_running(prediction.running[: max(len(self._running), len(prediction.running) - 1)])
        elif self.in_flight and self.shape.frames:
            self._check_running(self.in_flight.running)
        self._early_result = None
        self.predictor.reset(self.in_flight if self._awaits_trace or not self._probed else None)
        self.in_flight, self._awaits_trace = None, False
        self.mailbox.reset()
        self._writes.clear()
        self._reads.clear()

    def _may_overtake_trace(self) -> bool:
        """A rejection needs no tallies, so it can leave while the trace monitor still sums the last frame."""
        return bool(
            self._awaits_trace and self.in_flight and self.in_flight.rejected and not self._early_result
        )

    def _require_answered(self) -> None:
        if self._early_result:
            raise Mismatch("the trace port did not end a sequence that was cut short")
        if self.in_flight:
            raise Mismatch("the core took a packet before it had answered the last")

    def _take_beat(self, beat: int) -> None:
        self._require_answered()
        self.predictor.open_packet.append(beat)

    def _take_running_answer(self, answer: list[int]) -> None:
        beats = self.predictor.open_packet
        due = read_packet(self.shape, beats, ended=False).answered_at[len(self._running) :]
        if not due or due[0] != len(beats):
            raise Mismatch(f"a running answer came after beat {len(beats)}, where none is due")
        self._running.append(answer)

    def _check_running(self, expected: list[list[int]]) -> None:
        actual, self._running = self._running, []
        for number, (wanted, got) in enumerate(zip_longest(expected, actual, fillvalue="none"), 1):
            if wanted != got:
                raise Mismatch(f"running answers: number {number}, expected {wanted}, actual {got}")

    def _predict_packet(self, first_clock: int, beats: list[int], ended: bool = True) -> Prediction:
        self._require_answered()
        self.in_flight, self._packet_began = self.predictor.packet(beats, ended), first_clock
        self._awaits_trace = self._probed and self.in_flight.record is not None
        self._latest = self.in_flight
        return self.in_flight

    async def _check_sample(self, signature: int | None) -> None:
        if self.predictor.open_packet:  # the trace monitor gives up at the first X
            if signature is not None:
                raise Mismatch("the trace port ended a sample before its packet's last beat")
            self._predict_packet(0, self.predictor.open_packet, ended=False)
        if not (self._awaits_trace and self.in_flight and self.in_flight.record):
            raise Mismatch("the core ran a sample although it had no sound packet")
        self._awaits_trace = False
        if signature == self.in_flight.record.signature:
            return
        for level in (0, 1):  # an earlier test may have left it high
            bench.top().dump_record.value = level
            await Timer(100, "ps")
        expected = record.as_table(self.in_flight.record)
        reported, actual = record.read_dump(self.shape, len(expected))
        record.DUMP_FILE.unlink()
        before = self.in_flight.before.parameters
        for index in np.flatnonzero(reported != before)[:1].tolist():
            raise Mismatch(
                f"before the sample, the trace port had left {describe_parameter(self.shape, index)} at "
                f"{reported[index]}, where the model holds {before[index]}"
            )
        self._comparison = record.Comparison(self.shape, before, expected, actual[: len(expected)])
        if len(actual) > len(expected) and not self._comparison.first_place():
            raise Mismatch(f"the core ran {len(actual)} steps, and not {len(expected)}")
        raise Mismatch(self._comparison.first_difference())

    def _check_result(self, clock: int, beats: list[int]) -> None:
        if not self.in_flight:
            raise Mismatch(f"result {beats} answers no packet")
        self._check_running(self.in_flight.running)
        if beats != self.in_flight.result:
            raise Mismatch(f"result codes: expected {self.in_flight.result}, actual {beats}")
        if self._awaits_trace:
            raise Mismatch("the core answered without running the sample")
        prediction, self.in_flight, self._result_clock = self.in_flight, None, clock
        if prediction.rejected:
            self.totals.packets += 1
        else:
            self._count(1, prediction.contents.steps, prediction.trains, clock - self._packet_began + 1)
        self.checked.write(prediction)

    def _count(self, samples: int, steps: int, trains: bool, clocks: int) -> None:
        self.totals.packets += samples
        self.totals.steps += steps
        if trains:
            self.totals.training_steps += steps
            self.totals.training_samples += samples
            self.totals.training_clocks += clocks
        else:
            self.totals.inferences += samples
            self.totals.inference_clocks += clocks

    async def _check_batch(self, clock: int, answers: list[events.Answer]) -> None:
        """The first answer that differs, or else the last, is gone through like any single packet's."""
        assert self._forecast
        forecast, self._forecast = self._forecast, None
        foreseen = zip(answers[:-1], forecast.results.tolist(), forecast.signatures.tolist(), strict=False)
        agreed = 0
        for answer, result, signature in foreseen:
            if answer[:3] != ((result, 1, signature) if self._probed else (result, 0, 0)):
                break
            agreed += 1
        steps, clocks = (
            self.predictor.skip(forecast, agreed),
            sum(answer.clocks for answer in answers[:agreed]),
        )
        self._count(agreed, steps, forecast.targets is not None, clocks)

        last = answers[agreed]
        self._predict_packet(clock - last.clocks + 1, forecast.packets[agreed].tolist())
        for _ in range(last.runs):
            await self._check_sample(last.signature)
        if not last.clocks:
            raise self._hang()
        beats = last.beats
        if self.shape.frames:
            *self._running, beats = map(list, batched(beats, self.shape.outputs, strict=False))
        self._check_result(clock, beats)
        if agreed + 1 < len(forecast.packets):
            raise Mismatch("the core answered a packet before it had taken all of it")

    def _abandon_batch(self, forecast: Forecast) -> None:
        """Moves on to the packet that was playing. The steps before it do not count as checked."""
        answered = min(int(bench.top().answered.value), len(forecast.packets) - 1)
        self._forecast = None
        self.predictor.skip(forecast, answered)
        self.totals.training_samples += answered * (forecast.targets is not None)
        self._predict_packet(0, forecast.packets[answered].tolist())

    def _check_burst(self, burst: events.BurstPlayed) -> None:
        for number, (response, data) in enumerate(burst.answers):
            address = burst.address + 4 * number
            if burst.words is None:
                self._reads.append((address, *self.predictor.read(address, sample_in_flight=False)))
                self._check_read(response, data)
            else:
                self._writes.append((address, self.predictor.write(address, int(burst.words[number]), 0xF)))
                self._check_write(response)
        if len(burst.answers) < burst.count:
            raise self._hang()

    def _check_mailbox(self, event: events.MailboxEvent) -> None:
        if broken := self.mailbox.follow(event):
            raise Mismatch(f"the mailbox: {broken}")
        if isinstance(event, events.MailboxAccessed):
            response = SLVERR if event.refused else OKAY
            if event.word is None:
                self._reads.append((event.register, response, {event.data}))
            else:
                self._writes.append((event.register, response))

    def _hang(self) -> Mismatch:
        return Mismatch(f"the core hangs: no answer for {self.shape.clock_limit:,} clocks")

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
