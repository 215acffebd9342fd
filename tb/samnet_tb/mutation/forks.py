"""Named before the test modules, this runs them on one mutant after another, in forks of the simulator.

Each fork starts at time 0, so no mutant leaves anything behind, and Python and the model load only once.
The simulator itself runs last, on the core without a mutation.
"""

import atexit
import os
import signal
from pathlib import Path

import numpy as np

from samnet.reference.trainer import ReferenceTrainer
from samnet_tb.core_tests import directed_tests, random_tests, register_tests  # noqa: F401  (once, for all forks)
from samnet_tb.env import bench

SELECT_FILE = "mutant.hex"  # mutation/mutated_core.sv reads it
_CPU_SECONDS = 300  # for one mutant, should it keep the bench busy for ever


def _become(mutant: int) -> None:
    folder = Path(str(mutant))
    folder.mkdir()
    os.chdir(folder)
    with Path("sim.log").open("wb") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    signal.setitimer(signal.ITIMER_PROF, _CPU_SECONDS)
    atexit.register(os._exit, 0)  # the simulator would wait for threads that a fork does not have


def _fork_mutants() -> int:
    """Returns, in each process, the mutant that it is to test."""
    shape = bench.built_shape()
    ReferenceTrainer(shape).run_recorded(
        np.zeros((1, shape.inputs) if shape.frames else shape.inputs, np.uint16)
    )
    for mutant in map(int, os.environ["SAMNET_MUTANTS"].split()):
        if not (child := os.fork()):
            _become(mutant)
            return mutant
        os.waitpid(child, 0)
        print(f"mutant {mutant} done", flush=True)
    return 0


Path(SELECT_FILE).write_text(f"{_fork_mutants():x}\n", encoding="ascii")
