"""The software trainer beside snnTorch, in CPU time on one thread: `python -m benchmarks.software`."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np
from benchmarks.accuracy import FASHION, fashion_without_test

from samnet.data import load_dataset
from samnet.network import Network
from samnet.reference.nfr import Codes
from samnet.training.defaults import plan
from samnet.training.job import Job, Options
from samnet.training.loop import code_rmse
from samnet.training.progress import loaded_trainer, run_to_end

_PEER_SECONDS = 20
_PEER_SECONDS_A_CHECK = 0.25


class Case(NamedTuple):
    job: Job
    batch: int  # the peer's
    peer_rate: float
    goal: str
    reached: Callable[[Callable[[Codes], np.ndarray]], bool]


def _curve_case(name: str, batch: int, peer_rate: float, steps: float) -> Case:
    job = plan(load_dataset(name), Options())
    goal = f"training RMSE of {steps} code steps"
    return Case(
        job,
        batch,
        peer_rate,
        goal,
        lambda run: bool(code_rmse(run(np.asarray(job.inputs)), job.targets) <= steps),
    )


def _fashion_case(accuracy: float) -> Case:
    """The goal decides when each trainer stops, so it is judged on training images that are held out."""
    dataset = fashion_without_test()
    assert dataset.test is not None
    job, held_y = plan(dataset, Options(hidden=(128,))), dataset.targets.transform(dataset.test)
    codes, _ = job.coding.input_codes(dataset.test, job.config.shape)
    goal = f"held-out accuracy of {accuracy:.0%}"
    return Case(
        job,
        128,
        0.001,
        goal,
        lambda run: bool((run(np.asarray(codes)).argmax(1) == held_y).mean() >= accuracy),
    )


def _cases() -> Iterator[Case]:
    yield _curve_case("poly", 16, 0.01, 1)
    yield _curve_case("xor", 128, 0.01, 2)
    if FASHION.is_dir():
        yield _fashion_case(0.84)
    else:
        print("784:128:10 skipped: install Debian's dataset-fashion-mnist")


def _timed(job: Job, epochs: int) -> tuple[Network, float]:
    began = time.process_time()
    network = run_to_end(replace(job, config=replace(job.config, epochs=epochs))).last
    return network, time.process_time() - began


def _ours(case: Case) -> tuple[float, float | None]:
    """Steps a second over a default run, and seconds of the shortest of 1, 2, 4, … epochs to meet the goal.

    The rate falls over a run, so each length is a run of its own.
    """
    job, epochs = case.job, case.job.config.epochs
    _timed(job, 0)  # loads the compiled code
    speed = epochs * len(job.inputs) * job.config.shape.steps / _timed(job, epochs)[1]
    for doublings in range(epochs.bit_length()):
        network, seconds = _timed(job, 2**doublings)
        if case.reached(loaded_trainer(job.config, network).run):
            return speed, seconds
    return speed, None


def _peers(case: Case) -> tuple[float, float | None]:
    """Steps a second, and seconds until the goal is first met. Checking it is not timed."""
    from benchmarks.software_peer import Peer

    peer = Peer(case.job, case.batch, case.peer_rate)
    batches = peer.batches()
    next(batches)  # warms up
    steps, seconds = 0, 0.0
    while seconds < _PEER_SECONDS:
        began = time.process_time()
        while time.process_time() - began < max(_PEER_SECONDS_A_CHECK, seconds / 10):
            steps += next(batches)
        seconds += time.process_time() - began
        if case.reached(peer.run):
            return steps / seconds, seconds
    return steps / seconds, None


def main() -> None:
    has_peer = find_spec("snntorch") is not None
    if not has_peer:
        print("snnTorch is not installed, so there are no ratios: pip install -e '.[bench]'")
    for case in _cases():
        speed, seconds = _ours(case)
        rate = f"{case.job.config.shape}: {speed:,.0f} training steps a second"
        goal = f"  to a {case.goal}: " + (f"{seconds:.3f} s" if seconds else "not reached")
        if has_peer:
            peer_speed, peer_seconds = _peers(case)
            rate += f"; snnTorch {peer_speed:,.0f} ({speed / peer_speed:.1f}x)"
            goal += (
                f"; snnTorch {peer_seconds:.2f} s" if peer_seconds else f"; snnTorch not in {_PEER_SECONDS} s"
            )
            goal += f" ({peer_seconds / seconds:.1f}x)" if seconds and peer_seconds else ""
        print(rate, goal, sep="\n", flush=True)


if __name__ == "__main__":
    main()
