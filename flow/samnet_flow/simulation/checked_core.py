"""A transport to the core inside the cocotb bench, where the scoreboard checks all that it does."""

import json
import socket
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np

from samnet.config import Shape
from samnet.errors import SamnetError
from samnet.hardware.activity import Activity
from samnet.hardware.build import Build
from samnet.host.driver import Words
from samnet.host.packets import Packets
from samnet.reference.nfr import Codes
from samnet_flow.launcher import Results, launch
from samnet_flow.simulation.sources import RTL
from samnet_tb.env import bench, evidence

MAX_RECORD = 50_000_000  # values in one sample, all of which are compared when one differs
MAX_VIEWED_SYNAPSES = 2000  # beyond it, two signals for each weight would make the build slow
_BATCH = 4096  # packets, which bounds the bench's memory
_SILENCE_SECONDS = 600  # the bench prints every few seconds while simulated time moves


class BenchTransport:
    def __init__(self, host: Connection, run: Future[Results], shape: Shape) -> None:
        self._host, self._run, self._shape = host, run, shape
        self.totals: dict[str, int] = {}  # the scoreboard's, after the last answer
        self.activity: Activity | None = None  # of a training sample, on average

    def write(self, address: int, words: Words) -> None:
        self._ask("write", address, words)

    def read(self, address: int, count: int) -> Words:
        return self._ask("read", address, count)

    def exchange(self, packets: Packets, result_beats: int) -> Codes:
        if self._shape.frames:
            _require_checkable(self._shape, max(map(len, packets), default=0) // self._shape.inputs)
        results: list[list[int]] = []
        for first in range(0, len(packets), _BATCH):
            answers = self._ask("exchange", packets[first : first + _BATCH])
            results += (beats if len(beats) > 1 else beats * result_beats for beats in answers)  # a rejection
        return np.array(results, np.uint16).reshape(-1, result_beats)

    def finish(self) -> None:
        self._request()

    def _request(self, *request: Any) -> None:
        with suppress(ConnectionError):  # then the run says why
            self._host.send(request)

    def _ask(self, *request: Any) -> Any:
        self._request(*request)
        try:
            answer, self.totals, self.activity = self._host.recv()
        except EOFError, ConnectionError:
            self._run.result()  # raises the bench's own failure
            raise SamnetError("the simulator ended early") from None
        return answer


def _require_checkable(shape: Shape, steps: int) -> None:
    if (values := steps * shape.parameters) > MAX_RECORD:
        raise SamnetError(
            f"a sample of {shape} has {values:,} values to check, over the limit of {MAX_RECORD:,}; "
            f"use a smaller network or {'shorter sequences' if shape.frames else '--tc'}, "
            "or train with --engine rtl"
        )


@contextmanager
def open_bench(
    build: Build,
    sources: Sequence[Path],
    run_dir: Path,
    simulator: str = "verilator",
    *,
    waves: bool = False,
    probed: bool = True,
) -> Iterator[BenchTransport]:
    """Leaving the block ends the simulation, and raises SimulationError unless its last checks pass."""
    shape = build.shape
    if probed:
        _require_checkable(shape, shape.steps)
    parameters = build.rtl_parameters() | {"Probed": int(probed)}
    view = {"SAMNET_VIEW": int(shape.synapses <= MAX_VIEWED_SYNAPSES)} if waves and probed else {}
    user_rtl = [str(file.absolute()) for file in sources if not file.is_relative_to(RTL)]
    (run_dir / evidence.FILE_NAME).unlink(missing_ok=True)
    with (
        tempfile.TemporaryDirectory() as private,
        ThreadPoolExecutor(1) as background,
        socket.socket(socket.AF_UNIX) as listener,
    ):
        listener.bind(f"{private}/host")
        listener.listen()
        run = background.submit(
            launch,
            simulator,
            bench.TOPLEVEL,
            [*sources, *bench.SOURCES],
            "samnet_tb.core_tests.host_test",
            run_dir=run_dir,
            parameters=parameters,
            defines=bench.DEFINES | view if probed else {},
            env={
                "SAMNET_HOST_SOCKET": listener.getsockname(),
                "SAMNET_USER_RTL": json.dumps(user_rtl),
            },
            waves=waves,
            timeout=None,
            silence=_SILENCE_SECONDS,
        )
        with _accept(listener, run) as host:
            transport = BenchTransport(host, run, shape)
            yield transport
            transport.finish()
        run.result()


def _accept(listener: socket.socket, run: Future[Results]) -> Connection:
    listener.settimeout(0.05)
    while not run.done():
        with suppress(TimeoutError):
            link, _ = listener.accept()
            return Connection(link.detach())
    run.result()
    raise SamnetError("the simulator ended before it had started")
