"""Watches the pins, and knows nothing of what the agents meant to send."""

import time
from enum import IntFlag, auto

import cocotb
from cocotb.triggers import Timer
from pyuvm import uvm_analysis_port, uvm_monitor, uvm_subscriber

from samnet.host.registers import LAST, VALID, Mailbox
from samnet_tb.env import bench, events

_HEARTBEAT_CLOCKS = 5000
_HEARTBEAT_SECONDS = 5


class Activity(IntFlag):
    RESET = auto()
    WRITE_ADDRESS = auto()
    WRITE_DATA = auto()
    READ_ADDRESS = auto()
    WRITE_RESPONSE = auto()
    READ_RESPONSE = auto()
    SAMPLE_BEAT = auto()
    SAMPLE_RAN = auto()
    RESULT_BEAT = auto()
    INTERRUPT = auto()


class CoreMonitor(uvm_monitor):
    """One monitor serves all channels, because their order within a clock matters to the prediction."""

    def build_phase(self) -> None:
        self.events = uvm_analysis_port("events", self)
        self.played = uvm_subscriber.uvm_AnalysisImp("played", self, self._note_script)
        self._dut, self._frames = bench.top(), bench.parameter("Frames")
        self._has_mailbox = bench.built_bus() is not None
        self._packet: list[int] = []
        self._result: list[int] = []
        self._packet_began = self._last_active = 0

    @property
    def in_packet(self) -> bool:
        return bool(self._packet)

    async def run_phase(self) -> None:
        cocotb.start_soon(self._watch_for_hang())
        edge, activity = self._dut.clk.rising_edge, self._dut.activity
        while True:
            await edge
            if happening := int(activity.value):
                self._last_active = bench.clock_number()
                self._observe(Activity(happening), self._last_active)
            else:
                await activity.value_change

    def _note_script(self, event: events.Event) -> None:
        self._last_active = event.clock

    def _observe(self, happening: Activity, clock: int) -> None:
        dut, report = self._dut, self.events.write
        if Activity.RESET in happening:
            if dut.write_waited.value and not bench.in_mailbox(int(dut.s_axil_awaddr.value)):
                report(events.WriteCutShort(clock, *self._offered_write()))
            report(events.Reset(clock, self.in_packet, bool(self._result)))
            self._packet, self._result = [], []
        if Activity.WRITE_ADDRESS in happening or Activity.WRITE_DATA in happening:
            assert Activity.WRITE_ADDRESS | Activity.WRITE_DATA in happening, "AW and W were accepted apart"
            self._note_access(events.WriteAccepted(clock, *self._offered_write()))
        if Activity.READ_ADDRESS in happening:
            self._note_access(events.ReadAccepted(clock, int(dut.s_axil_araddr.value)))
        if Activity.WRITE_RESPONSE in happening:
            report(events.WriteAnswered(clock, int(dut.s_axil_bresp.value)))
        if Activity.READ_RESPONSE in happening:
            report(events.ReadAnswered(clock, int(dut.s_axil_rresp.value), int(dut.s_axil_rdata.value)))
        if Activity.SAMPLE_RAN in happening:
            signature = dut.signature.value
            report(events.SampleRan(clock, int(signature) if signature.is_resolvable else None))
        if Activity.SAMPLE_BEAT in happening:
            self._use_streams(clock, finished=False)
            self._note_beat(clock, int(dut.s_axis_tdata.value), bool(dut.s_axis_tlast.value))
        if Activity.RESULT_BEAT in happening:
            last = bool(dut.m_axis_tlast.value)
            self._use_streams(clock, finished=last and not self.in_packet)
            self._note_code(clock, int(dut.m_axis_tdata.value), last)
        if Activity.INTERRUPT in happening:
            assert dut.irq.value.is_resolvable, "X or Z on the interrupt"
            report(events.InterruptChanged(clock, bool(dut.irq.value)))

    def _note_access(self, access: events.WriteAccepted | events.ReadAccepted) -> None:
        if not bench.in_mailbox(access.address):
            self.events.write(access)
            return
        clock, register = access.clock, Mailbox(access.address & ~3)
        word, strobes = (
            (access.data, access.strobes) if isinstance(access, events.WriteAccepted) else (None, 0)
        )
        refused, data = divmod(int(self._dut.answer.value), 2**32)
        self.events.write(events.MailboxAccessed(clock, register, word, strobes, bool(refused), data))
        if register == Mailbox.SAMPLE and word is not None and not refused:
            self._note_beat(clock, word & 0xFFFF, bool(word & LAST))
        elif register == Mailbox.RESULT and data & VALID:
            self._note_code(clock, data & 0xFFFF, bool(data & LAST))

    def _use_streams(self, clock: int, finished: bool) -> None:
        if self._has_mailbox:
            self.events.write(events.StreamsUsed(clock, finished))

    def _note_beat(self, clock: int, beat: int, last: bool) -> None:
        if not self._packet:
            self._packet_began = clock
        self._packet.append(beat)
        if last:
            self.events.write(events.PacketAccepted(clock, self._packet_began, self._packet))
            self._packet = []
        elif self._frames:
            self.events.write(events.BeatAccepted(clock, beat))

    def _note_code(self, clock: int, code: int, last: bool) -> None:
        self._result.append(code)
        # A packet that never ends would otherwise count as progress for ever.
        if last or len(self._result) > bench.parameter("Outputs"):
            self.events.write(events.ResultTaken(clock, self._result))
            self._result = []

    def _offered_write(self) -> tuple[int, int, int]:
        dut = self._dut
        return int(dut.s_axil_awaddr.value), int(dut.s_axil_wdata.value), int(dut.s_axil_wstrb.value)

    async def _watch_for_hang(self) -> None:
        """Simulated time passes only while a test waits for the core, so a long silence is a hang."""
        limit = bench.built_shape().clock_limit
        heard = time.monotonic()
        while True:
            clocks = _HEARTBEAT_CLOCKS * (4 if self._dut.unattended.value == 1 else 1)
            await Timer(clocks * bench.CLOCK_NS, "ns")
            if self._dut.unattended.value:  # the player keeps this watch itself
                self._last_active = bench.clock_number()
            silence = bench.clock_number() - self._last_active
            assert silence < limit, f"the core hangs: no handshake for {silence:,} clocks"
            # Tells the launcher that simulated time is moving.
            if time.monotonic() - heard > _HEARTBEAT_SECONDS:
                heard = time.monotonic()
                self.logger.info(f"clock {bench.clock_number():,}")
