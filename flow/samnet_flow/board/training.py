"""A board as the engine of a training run."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from samnet.config import Shape
from samnet.errors import SamnetError
from samnet.host.driver import CoreDriver
from samnet.saved import SavedNetwork
from samnet.serial_transport import open_board
from samnet_flow.export.importing import with_weights
from samnet_flow.runs.run_folder import interrupted_run


@contextmanager
def training_board(port: str, shape: Shape, replace: bool, resumed: Path | None) -> Iterator[CoreDriver]:
    """The run must be saved before this is left, as the board is then told that its learning is safe."""
    with open_board(port, shape, replace) as board:
        if resumed and not replace and board.has_learned():
            _keep_a_copy(board, resumed)
        board.require_nothing_unsaved()
        try:
            yield board
        except KeyboardInterrupt, SystemExit:
            with suppress(SamnetError):
                board.mark_saved()  # resuming repeats whatever came after the last checkpoint
            raise
        board.mark_saved()


def _keep_a_copy(board: CoreDriver, run: Path) -> None:
    """The unsaved learning is probably this run's own, from when it lost the board. But it may not be."""
    network = board.network()
    path = run / f"board-{network.sha256[:8]}.samnet"
    with_weights(SavedNetwork.load(interrupted_run(run)), network).save(path)
    board.mark_saved()
    print(f"the board had learned since it was last saved; its weights are kept in {path}", file=sys.stderr)
