"""Functional coverage: counts what the monitor saw and the scoreboard confirmed, in the test plan's bins."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import cocotb
from pyuvm import uvm_component, uvm_subscriber

from samnet.config import Shape
from samnet.host.registers import LAYERS, Register
from samnet_tb.env import bench, events
from samnet_tb.env.contents import Contents, read_packet
from samnet_tb.env.environment import CoreTest
from samnet_tb.env.frame_bins import reset_bins
from samnet_tb.env.plan import bins_file
from samnet_tb.env.predictor import OKAY, Prediction
from samnet_tb.env.sample_bins import sample_bins

_REGISTERS = {int(register): register.name.lower() for register in Register} | {
    address: f"layer{number}" for number, address in enumerate(LAYERS)
}


class CoverageCollector(uvm_component):
    def build_phase(self) -> None:
        self.events = uvm_subscriber.uvm_AnalysisImp("events", self, self._count_event)
        self.checked = uvm_subscriber.uvm_AnalysisImp("checked", self, self._count_sample)
        self.shape = bench.built_shape()
        self.hits: Counter[str] = Counter()
        self._packet: Contents | None = None  # that the core has taken and not answered
        self._open_packet: list[int] = []
        self._access_in_sequence = False
        self._access: events.WriteAccepted | events.ReadAccepted | None = None
        self._reset_clock = -2
        self._fresh = bench.clock_number() == 0  # nothing has changed a weight since power-up

    async def run_phase(self) -> None:
        dut = bench.top()
        aw, w, ar = dut.s_axil_awvalid, dut.s_axil_wvalid, dut.s_axil_arvalid

        def in_training(address: Any, target: str) -> bool:
            running = self._training and not dut.m_axis_tvalid.value
            return running and self._target(int(address.value)) == target

        watches: dict[str, tuple[Any, Callable[[], object]]] = {
            "stall.address_before_data": (aw, lambda: not w.value),
            "stall.data_before_address": (w, lambda: not aw.value),
            "stall.write_response": (dut.s_axil_bvalid, lambda: not dut.s_axil_bready.value),
            "stall.read_response": (dut.s_axil_rvalid, lambda: not dut.s_axil_rready.value),
            "stall.result": (dut.m_axis_tvalid, lambda: not dut.m_axis_tready.value),
            "stall.sample": (dut.s_axis_tready, lambda: self._in_packet and not dut.s_axis_tvalid.value),
            "contention.read_and_write": (ar, lambda: aw.value and w.value),
            "contention.write_and_packet": (aw, lambda: self._in_packet),
            "contention.write_and_result": (aw, lambda: dut.m_axis_tvalid.value),
            "in_training.write.weight": (aw, lambda: in_training(dut.s_axil_awaddr, "weight")),
            "in_training.write.setting": (aw, lambda: in_training(dut.s_axil_awaddr, "setting")),
            "in_training.read.weight": (ar, lambda: in_training(dut.s_axil_araddr, "weight")),
            "in_training.read.setting": (ar, lambda: in_training(dut.s_axil_araddr, "setting")),
            "in_training.read.read_only": (ar, lambda: in_training(dut.s_axil_araddr, "read_only")),
        }
        if self.shape.frames:
            watches["stall.running_answer"] = (
                dut.m_axis_tvalid,
                lambda: self._in_packet and dut.s_axis_tvalid.value and not dut.m_axis_tready.value,
            )
        for name, (signal, condition) in watches.items():
            cocotb.start_soon(self._watch(name, signal, condition))

    async def _watch(self, name: str, signal: Any, condition: Callable[[], object]) -> None:
        """Looks in the clock after each rise of `signal`, until the first hit."""
        while not self.hits[name]:
            await signal.rising_edge
            await bench.top().clk.rising_edge
            if bench.top().rst_n.value and signal.value and condition():
                self.hits[name] += 1

    @property
    def _training(self) -> bool:
        return self._packet is not None and self._packet.steps > 0 and self._packet.targets is not None

    @property
    def _in_packet(self) -> bool:
        return self.get_parent().env.monitor.in_packet

    def _count_sample(self, prediction: Prediction) -> None:
        self.hits.update(sample_bins(prediction))
        if self._fresh and prediction.record:
            self.hits["power_up.sample"] += 1
        if prediction.trains:
            self._fresh = False
            self.hits.update(_build_bins(self.shape, bench.parameter("Lanes")))

    def _count_event(self, event: events.Event) -> None:
        match event:
            case events.BeatAccepted(_, beat):
                self._open_packet.append(beat)
            case events.PacketAccepted(_, _, beats):
                self._packet, self._open_packet = read_packet(self.shape, beats), []
            case events.ResultTaken():
                self._packet = None
            case events.WriteAccepted() | events.ReadAccepted():
                self._access, self._access_in_sequence = event, bool(self._open_packet)
            case events.WriteAnswered(_, response) | events.ReadAnswered(_, response):
                self.hits.update(self._access_bins(response))
                self._access = None
            case events.WriteCutShort(_, address):
                self.hits[f"reset.write.{self._target(address)}"] += 1
            case events.Reset():
                self.hits.update(self._reset_bins(event))
                self._packet, self._access, self._open_packet = None, None, []

    def _access_bins(self, response: int) -> Iterator[str]:
        access = self._access
        if access is None:  # the scoreboard is about to object
            return
        target, writes = self._target(access.address), isinstance(access, events.WriteAccepted)
        kind = "write" if writes else "read"
        if self._access_in_sequence:
            yield from [f"in_sequence.{kind}.{target}"] * (not target.startswith("unmapped"))
        elif response == OKAY:
            yield f"{kind}.{target if target == 'weight' else _REGISTERS.get(access.address & ~3, target)}"
            if access.address & 3:
                yield f"unaligned.{kind}"
            if self._fresh and target == "weight" and not writes:
                yield "power_up.read"
            self._fresh &= not writes
        elif target.startswith("unmapped") or target == "read_only":
            yield f"refused.{kind}.{target}"
        elif isinstance(access, events.WriteAccepted) and access.strobes != 0xF:
            yield f"refused.strobes.{target}.{access.strobes.bit_count()}"
        elif isinstance(access, events.WriteAccepted):
            limit = 2 ** (self.shape.weight_bits - 1)
            size = "one" if access.data in (limit, 2**32 - limit - 1) else "far"
            yield f"refused.value.{size}_{'under' if access.data >> 31 else 'over'}"

    def _reset_bins(self, reset: events.Reset) -> Iterator[str]:
        continues, self._reset_clock = reset.clock == self._reset_clock + 1, reset.clock
        if continues:
            return
        answering = bool(bench.top().m_axis_tvalid.value == 1)
        phases = {
            "in_packet": reset.in_packet,
            "in_training": self._training and not answering,
            "in_inference": self._packet and self._packet.steps and not (self._training or answering),
            "result_waiting": answering,
            "in_result": reset.in_result,
            "write_response_waiting": isinstance(self._access, events.WriteAccepted),
            "read_response_waiting": isinstance(self._access, events.ReadAccepted),
        }
        yield from (f"reset.{phase}" for phase, now in phases.items() if now)
        if self._open_packet:
            yield from reset_bins(self.shape, self._open_packet, answering)

    def _target(self, address: int) -> str:
        word, end = address & ~3, Register.PARAMETERS + 4 * self.shape.parameters
        if word >= Register.PARAMETERS:
            return "weight" if word < end else "unmapped_next" if word == end else "unmapped_high"
        if word not in _REGISTERS:
            return "unmapped_low"
        return (
            "setting" if Register.RULE <= word < Register.SAMPLES or word == Register.SAVED else "read_only"
        )


def _build_bins(shape: Shape, lanes: int) -> Iterator[str]:
    widths = (shape.frac_bits, shape.weight_bits, shape.potential_bits)
    layers, paired = shape.sizes[1:], bench.parameter("Circuits") == 2
    traits = {
        f"shape.depth{len(shape.hidden)}": True,
        "shape.one_input_neuron": shape.sizes[0] == 1,
        "shape.one_hidden_neuron": 1 in shape.hidden,
        "shape.one_output_neuron": shape.sizes[-1] == 1,
        "shape.several_results": shape.outputs > 1,
        "shape.unequal_nc": shape.input_nc != shape.output_nc,
        "tc.one": shape.tc == 1,
        "tc.power_of_two": shape.tc > 1 and shape.tc.bit_count() == 1,
        "tc.other": shape.tc.bit_count() > 1,
        "settle.zero": shape.settle == 0,
        "settle.shorter": 0 < shape.settle < shape.tc,
        "settle.one_window": shape.settle == shape.tc,
        "settle.longer": shape.settle > shape.tc,
        "widths.narrowest": widths == (12, 14, 16),
        "widths.default": widths == (Shape.frac_bits, Shape.weight_bits, Shape.potential_bits),
        "widths.widest": widths == (20, 22, 27),
        "frames.one_input": shape.frames and shape.inputs == 1,
        "frames.several_inputs": shape.frames and shape.inputs > 1,
        "frames.several_results": shape.frames and shape.outputs > 1,
        "frames.no_settling": shape.frames and shape.settle == 0,
        "frames.several_hidden_layers": shape.frames and len(shape.hidden) > 1,
        "lanes.one": lanes == 1,
        "lanes.divide_a_layer": lanes > 1 and any(size % lanes == 0 for size in layers),
        "lanes.leave_a_remainder": lanes > 1 and any(size > lanes and size % lanes for size in layers),
        "lanes.outnumber_a_layer": lanes > min(layers),
        "lanes.not_a_power_of_two": lanes.bit_count() > 1,
        "circuits.two" if paired else "circuits.one": lanes > 0,
        "circuits.half_a_pair": paired and any(size % 2 for size in shape.hidden),
        "circuits.with_frames": paired and shape.frames,
        "memory.single_port" if bench.parameter("SinglePort") else "memory.block": lanes > 0,
        f"simulator.{cocotb.SIM_NAME.split()[0].lower()}": True,
    }
    return (name for name, present in traits.items() if present)


class CoveredTest(CoreTest):
    """Leaves its bins in the run's folder, but only after the scoreboard's last check has passed."""

    def build_phase(self) -> None:
        super().build_phase()
        self.coverage = CoverageCollector.create("coverage", self)

    def connect_phase(self) -> None:
        self.env.monitor.events.connect(self.coverage.events)
        self.env.scoreboard.checked.connect(self.coverage.checked)

    def report_phase(self) -> None:
        hits = self.coverage.hits + self.env.scoreboard.mailbox.reached
        bins_file(Path(), type(self).__name__).write_text(json.dumps(hits), encoding="utf-8")
