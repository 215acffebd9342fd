"""The iCEBreaker design compiled by Verilator, with its UART pins on a pseudo-terminal."""

import ctypes
import os
import select
import tty
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Event, Lock, Thread

from samnet.host.link import BAUD
from samnet_flow.board import design
from samnet_flow.simulation.compiled_core import build_with_shim

SHIM = Path(__file__).with_name("board_shim.cpp")
CLOCKS_PER_BIT = design.MHZ * 1_000_000 // BAUD

_PERIODS = 64  # byte times in one call

Line = Callable[[bytes], bytes]


class SimulatedBoard:
    """Its clock stands still while nothing is happening."""

    def __init__(self, library: Path, terminal: int, port: str) -> None:
        self.port = port
        self.to_board: Line = bytes  # replace these to put faults on the line
        self.to_host: Line = bytes
        self._terminal = terminal
        self._library = ctypes.CDLL(str(library))
        self._library.board_open.restype = ctypes.c_void_p
        self._board = ctypes.c_void_p(self._library.board_open(ctypes.c_uint64(CLOCKS_PER_BIT)))
        self._busy_clocks = ctypes.c_uint64()
        self._clocking = Lock()
        self.press_button()

    @property
    def busy_clocks(self) -> int:
        """In which a request was running."""
        return self._busy_clocks.value

    def press_button(self) -> None:
        self._run(b"", pressed=True)
        self._run(b"")

    def serve(self, stop: Event) -> None:
        incoming, outgoing, active = b"", b"", False
        while not stop.is_set():
            waiting_to_write = [self._terminal] if outgoing else []
            if select.select([self._terminal], waiting_to_write, [], 0 if active else 0.02)[0]:
                incoming += self.to_board(os.read(self._terminal, 1 << 16))
            if active or incoming:
                before = self.busy_clocks
                heard = self._run(incoming[:_PERIODS])
                active = bool(incoming or heard) or self.busy_clocks != before
                incoming = incoming[_PERIODS:]
                outgoing += self.to_host(heard)
            with suppress(BlockingIOError):
                outgoing = outgoing[os.write(self._terminal, outgoing) :]

    def close(self) -> None:
        self._library.board_close(self._board)

    def _run(self, data: bytes, pressed: bool = False) -> bytes:
        heard = ctypes.create_string_buffer(_PERIODS + 1)
        numbers = map(ctypes.c_uint64, (len(data), _PERIODS, pressed))
        with self._clocking:
            count = self._library.board_run(
                self._board, data, *numbers, heard, ctypes.byref(self._busy_clocks)
            )
        return heard.raw[:count]


@contextmanager
def simulate_board(chosen: design.Design, core: Sequence[Path] = ()) -> Iterator[SimulatedBoard]:
    """It powers up without a network, so that one build serves every network of the shape."""
    library = build_with_shim(
        design.TOP, chosen.layout.rtl_parameters(), design.blank_sources(chosen.build, core), SHIM
    )
    with ExitStack() as stack:
        terminal, port = os.openpty()
        stack.callback(os.close, terminal)
        stack.callback(os.close, port)  # held open, so that hosts can come and go
        tty.setraw(port)
        os.set_blocking(terminal, False)
        board = SimulatedBoard(library, terminal, os.ttyname(port))
        stack.callback(board.close)
        stop = Event()
        thread = Thread(target=board.serve, args=(stop,))
        thread.start()
        stack.callback(thread.join)
        stack.callback(stop.set)
        yield board
