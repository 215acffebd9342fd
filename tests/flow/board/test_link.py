"""The real driver against the simulated board, over a pseudo-terminal and down to the UART pins."""

import os
import random
from contextlib import contextmanager

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samnet.config import Config, Shape
from samnet.errors import SamnetError
from samnet.hardware.build import Build
from samnet.host import link
from samnet.host.driver import CoreDriver
from samnet.host.link import FLAG
from samnet.host.registers import Register
from samnet.network import initial_network
from samnet.serial_transport import STORE, open_board, open_transport
from samnet.training.progress import loaded_trainer
from samnet_flow.board import design
from samnet_flow.board.simulated import simulate_board
from samnet_flow.launcher import launch

SHAPE = Shape(inputs=2, hidden=(6,), outputs=2, input_nc=2, output_nc=1, tc=4)
DESIGN = design.Design(Build(SHAPE, 2))
STREAMING = design.Design(Build(SHAPE, 2, single_port=True), link.Layout(False, 9, 8, packed=True))
CONFIG = Config(SHAPE, first_rate=10)
NETWORK = initial_network(CONFIG)


@pytest.fixture
def board():
    with simulate_board(DESIGN) as board:
        yield board


@contextmanager
def connected(board, retry=1):
    with open_transport(board.port, SHAPE, patience=60, retry=retry) as transport:
        driver = CoreDriver(transport, SHAPE, replace=True)
        driver.load(NETWORK)
        driver.configure(CONFIG.settings())
        yield driver, transport


def samples(rows, count, seed=0):
    rng = np.random.default_rng(seed)
    inputs = rng.integers(SHAPE.input_levels + 1, size=(rows, SHAPE.inputs), dtype=np.uint16)
    targets = rng.integers(SHAPE.output_levels + 1, size=(rows, SHAPE.outputs), dtype=np.uint16)
    return inputs, targets, rng.integers(rows, size=count)


def assert_like_the_model(driver, transport, runs, rejected=0):
    model = loaded_trainer(CONFIG, NETWORK)
    before = int(transport.read(Register.SAMPLES, 1)[0])
    count = 0
    for run in runs:
        expected = model.run(*run)
        np.testing.assert_array_equal(driver.run(*run), expected)
        count += len(expected)
    assert driver.network().sha256 == model.network().sha256 != NETWORK.sha256
    assert transport.read(Register.SAMPLES, 2).tolist() == [before + count, rejected]


class Frames:
    """A line on which `fault(frame)` gives what arrives in place of each frame."""

    def __init__(self, fault=bytes):
        self.fault, self.seen, self._rest = fault, [], b""

    def __call__(self, data):
        *whole, self._rest = (self._rest + data).split(FLAG)
        frames = [FLAG + frame + FLAG for frame in whole if frame]
        self.seen += frames
        return b"".join(map(self.fault, frames))


def flipped(frame, rng):
    bit = rng.randrange(8 * len(frame))
    return (int.from_bytes(frame) ^ 1 << bit).to_bytes(len(frame))


def shortened(frame, rng):
    start = rng.randrange(len(frame))
    return frame[:start] + frame[start + rng.randint(1, 9) :]


FAULTS = {
    "flipped bit": lambda frame, rng, earlier: flipped(frame, rng),
    "lost bytes": lambda frame, rng, earlier: shortened(frame, rng),
    "lost frame": lambda frame, rng, earlier: b"",
    "repeated": lambda frame, rng, earlier: frame * 2,
    "repeated with damage": lambda frame, rng, earlier: frame + flipped(frame, rng),
    "repeated late": lambda frame, rng, earlier: frame + rng.choice(earlier[-8:]),
    "noise": lambda frame, rng, earlier: rng.randbytes(rng.choice([3, 2100])) + frame,
}


@given(st.binary())
def test_a_frame_carries_any_payload(payload):
    frame = link.to_frame(payload)
    assert FLAG not in frame[1:-1]
    assert link.from_frame(frame[1:-1]) == payload


def test_training_and_predicting_match_the_model(board):
    inputs, targets, order = samples(50, 1200)
    other = samples(50, 30, seed=1)
    with connected(board) as host:
        assert_like_the_model(*host, [(inputs, targets, order), (inputs,), other, (inputs[:0],)])


def test_a_board_whose_weights_take_the_store_is_loaded_and_streamed_to():
    inputs, targets, order = samples(50, 400)
    with simulate_board(STREAMING) as board:
        with open_board(board.port, SHAPE) as driver:
            with pytest.raises(SamnetError, match="refused a sample"):
                driver.run(inputs)
            with pytest.raises(SamnetError, match="holds no weights"):
                driver.network()
        with connected(board) as (driver, transport):
            assert transport.link.layout == STREAMING.layout
            assert_like_the_model(driver, transport, [(inputs, targets, order), (inputs, None, order)], 50)
            with pytest.raises(SamnetError, match="refused a sample"):
                transport.exchange(np.zeros((2, 3), np.uint16), SHAPE.outputs)  # which ends in half a word
            assert driver.run(inputs).shape == targets.shape


def test_what_a_board_has_learned_is_not_wiped(board):
    with connected(board) as (driver, _):
        driver.run(samples(9, 9)[0])
        assert not driver.has_learned()
        driver.run(*samples(9, 9))
        learned = driver.network()
    board.press_button()
    with open_board(board.port, SHAPE) as driver:
        with pytest.raises(SamnetError, match="samnet import"):
            driver.load(NETWORK)
        assert driver.has_learned() and driver.network().sha256 == learned.sha256
        driver.load(learned)  # which loses nothing
        assert not driver.has_learned()


def test_a_replayed_sample_takes_one_word_on_the_line(board):
    inputs, targets, order = samples(300, 600)
    with connected(board) as (driver, _):
        driver.run(inputs, targets, order[:1])
        driver.run(inputs[:5])
        board.to_board = line = Frames()
        driver.run(inputs, targets, order)
    assert 2 * len(order) < sum(map(len, set(line.seen))) < 2.2 * len(order)


def test_rows_changed_in_place_are_stored_again(board):
    inputs, targets, order = samples(5, 20)

    def runs():
        yield inputs, targets, order
        inputs[:] = inputs[::-1].copy()
        yield inputs, targets, order

    with connected(board) as host:
        assert_like_the_model(*host, runs())


def test_rows_beyond_the_store_travel_with_their_request(board):
    stored = len(STORE) // (SHAPE.inputs + SHAPE.outputs)
    inputs, targets, order = samples(2 * stored, 800)
    order[:3] = 0, stored - 1, stored
    with connected(board) as host:
        assert_like_the_model(*host, [(inputs, targets, order)])


def test_sequence_numbers_wrap(board):
    with connected(board) as host:
        assert_like_the_model(*host, [samples(1, 1, seed) for seed in range(70)])


@pytest.mark.parametrize("direction", ["to_board", "to_host"])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_line_never_trains_twice_or_wrongly(board, direction, fault):
    rng, spoiled = random.Random(0), set()

    def spoil_once(frame):
        if frame in spoiled:
            return frame
        spoiled.add(frame)
        return FAULTS[fault](frame, rng, line.seen)

    with connected(board, retry=0.02) as (driver, transport):
        line = Frames(spoil_once)
        setattr(board, direction, line)
        assert_like_the_model(driver, transport, [samples(20, 40), samples(9, 9, seed=1)])
    assert len(spoiled) >= 8


def test_every_fault_at_once_from_the_first_frame(board):
    rng = random.Random(1)

    def noisy():
        def sometimes(frame):
            return rng.choice(list(FAULTS.values()))(frame, rng, line.seen) if rng.random() < 0.3 else frame

        line = Frames(sometimes)
        return line

    board.to_board, board.to_host = noisy(), noisy()
    with connected(board, retry=0.05) as (driver, transport):
        assert_like_the_model(driver, transport, [samples(300, 1500), samples(9, 9, seed=1)])
        assert transport.link.resends


def test_a_new_host_takes_over_from_one_that_stopped_midway(board):
    def stopping():
        yield link.Request(link.Op.RUN, 500, 0, 1, [504] * 500 + [1, 1])
        raise KeyboardInterrupt

    for _ in range(3):
        with connected(board) as (_, transport), pytest.raises(KeyboardInterrupt):
            transport.link.call(stopping())
    with connected(board) as host:
        assert_like_the_model(*host, [samples(9, 9)])


def test_a_reset_during_a_run_is_an_error(board):
    with connected(board) as (driver, _):
        board.press_button()
        with pytest.raises(SamnetError, match="was reset"):
            driver.run(*samples(9, 9))


def test_a_board_that_falls_silent_is_an_error(board):
    with connected(board, retry=0.02) as (driver, transport):
        board.to_host = lambda _: b""
        transport.link.patience = 0.2
        with pytest.raises(SamnetError, match="stopped answering"):
            driver.network()


def test_a_bitstream_of_another_shape_is_refused(board):
    with (
        pytest.raises(SamnetError, match="Hidden1 is 6, not 7"),
        open_board(board.port, Shape(2, (7,), 2, 2, 1, 4)),
    ):
        pass


def test_the_cores_refusals_reach_the_host(board):
    with connected(board) as (driver, transport):
        with pytest.raises(SamnetError, match="refused a write"):
            transport.write(Register.ID, np.zeros(1, np.uint32))
        with pytest.raises(SamnetError, match="refused a read"):
            transport.read(Register.PARAMETERS, SHAPE.parameters + 1)
        with pytest.raises(SamnetError, match="refused a sample"):
            transport.exchange(np.array([[0, 99]], np.uint16), SHAPE.outputs)
        assert driver.network().sha256 == NETWORK.sha256


def test_a_port_serves_one_run_at_a_time(board):
    with connected(board), pytest.raises(SamnetError, match="another run"), open_board(board.port, SHAPE):
        pass


def test_a_port_without_a_board_is_named(tmp_path):
    with pytest.raises(SamnetError, match="No such file"), open_board(str(tmp_path / "none"), SHAPE):
        pass
    terminal, port = os.openpty()
    with (
        pytest.raises(SamnetError, match="no samnet board answers"),
        open_transport(os.ttyname(port), SHAPE, patience=0.3) as transport,
    ):
        CoreDriver(transport, SHAPE)
    os.close(terminal)
    os.close(port)


@pytest.mark.parametrize("mhz", [18, design.MHZ])
def test_the_pins_suit_an_independent_uart(tmp_path, mhz):
    sources = design.blank_sources(DESIGN.build)
    results = launch(
        "icarus", design.TOP, sources, "samnet_tb.board_test", run_dir=tmp_path, parameters={"Mhz": mhz}
    )
    assert len(results.passed) == 2
