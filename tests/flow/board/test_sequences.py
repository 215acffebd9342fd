"""Sequences on the simulated board, most of them longer than its buffers."""

import numpy as np
import pytest

from samnet.errors import SamnetError
from samnet.hardware.build import Build
from samnet.host.link import Layout
from samnet.host.packets import sequence_packet
from samnet.host.pieces import piece_requests
from samnet.serial_transport import open_board, open_transport
from samnet_flow.board.design import Design
from samnet_flow.board.simulated import simulate_board
from tests import frames
from tests.frames import SHAPE

DESIGN = Design(Build(SHAPE, 2, single_port=True), Layout.streaming(SHAPE))


def test_sequences_and_streams_match_the_model():
    with simulate_board(DESIGN) as board, open_board(board.port, SHAPE) as driver:
        with pytest.raises(SamnetError, match="refused a sample"):  # no weights yet, so no running answers
            driver.run_stream(np.zeros((9, SHAPE.inputs), np.uint16), 2)
        frames.assert_like_the_model(driver, count=5, longest=200, periods=(1, 7, 200, 32767))


def test_a_new_host_ends_the_sequence_that_the_last_one_left_open():
    with simulate_board(DESIGN) as board:
        with open_board(board.port, SHAPE) as driver:
            frames.assert_like_the_model(driver, count=2, longest=5, periods=())
            driver.mark_saved()
        packet = sequence_packet(np.ones((4, SHAPE.inputs), np.uint16), every=2)
        with open_transport(board.port, SHAPE) as transport:
            transport.link.call([next(piece_requests(SHAPE, [packet], DESIGN.layout, most_beats=7))])
        with open_board(board.port, SHAPE) as driver:
            frames.assert_like_the_model(driver, count=2, longest=5, periods=(3,))
