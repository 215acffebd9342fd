"""A transport to the core inside the cocotb bench, where the scoreboard checks all that it does."""

import json
import socket
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np

from samnet.config import Shape
from samnet.errors import SamnetError
from samnet.hardware.variants import Variant
from samnet.host.driver import Words
from samnet.reference.nfr import Codes
from samnet_flow.launcher import Results, launch
from samnet_flow.simulation.sources import RTL
from samnet_tb.env import bench, evidence

MAX_RECORD = 50_000_000  # values in one sample, all of which the probe holds
MAX_VIEWED_SYNAPSES = 2000  # beyond it, two signals for each weight would make the build slow
_SILENCE_SECONDS = 600  # the bench prints every few seconds while simulated time moves


class BenchTransport:
    def __init__(self, host: Connection, run: Future[Results]) -> None:
        self._host, self._run = host, run
        self.totals: dict[str, int] = {}  # the scoreboard's, after the last answer
        self.packet_under_way: Codes | None = None

    def write(self, address: int, words: Words) -> None:
        self._request("write", address, words)
        self._answer()

    def read(self, address: int, count: int) -> Words:
        self._request("read", address, count)
        return self._answer()

    def exchange(self, packets: Codes, result_beats: int) -> Codes:
        self._request("exchange", packets)
        results = np.empty((len(packets), result_beats), np.uint16)
        for row, self.packet_under_way in enumerate(packets):
            results[row] = self._answer()
        self.packet_under_way = None
        return results

    def finish(self) -> None:
        self._request()

    def _request(self, *request: Any) -> None:
        with suppress(ConnectionError):  # then the run says why
            self._host.send(request)

    def _answer(self) -> Any:
        try:
            answer, self.totals = self._host.recv()
        except EOFError, ConnectionError:
            self._run.result()  # raises the bench's own failure
            raise SamnetError("the simulator ended early") from None
        return answer


@contextmanager
def open_bench(
    shape: Shape,
    variant: Variant,
    sources: Sequence[Path],
    run_dir: Path,
    simulator: str = "verilator",
    *,
    waves: bool = False,
    probed: bool = True,
    env: Mapping[str, object] | None = None,
) -> Iterator[BenchTransport]:
    """Leaving the block ends the simulation, and raises SimulationError unless its last checks pass."""
    if probed and (values := shape.steps * shape.parameters) > MAX_RECORD:
        raise SamnetError(
            f"a sample of {shape} has {values:,} values to check, over the limit of {MAX_RECORD:,}; "
            "use a smaller network or --tc, or train with --engine rtl"
        )
    parameters = variant.rtl_parameters(shape) | {"Probed": int(probed)}
    # Verilator looks up the probe's signals even where it is not instantiated.
    bench_sources = [file for file in bench.SOURCES if probed or file.stem != "samnet_probe"]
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
            [*sources, *bench_sources],
            "samnet_tb.core_tests.host_test",
            run_dir=run_dir,
            parameters=parameters,
            defines=view,
            env={
                "SAMNET_HOST_SOCKET": listener.getsockname(),
                "SAMNET_USER_RTL": json.dumps(user_rtl),
                **(env or {}),
            },
            waves=waves,
            timeout=None,
            silence=_SILENCE_SECONDS,
        )
        with _accept(listener, run) as host:
            transport = BenchTransport(host, run)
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
