"""Runs a samnet command to the end of its training, and prints that part's speed as JSON on the last line.

benchmarks/simulation.py runs this file with each checkout's own Python, so it suits version 0.1 too.
"""

import json
import sys
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import psutil

from samnet_flow.cli import main

_module: Any = import_module(f"samnet_flow{'.runs' if find_spec('samnet_flow.runs') else ''}.training_run")
_train = _module._train


def _cpu_seconds() -> float:
    command = psutil.Process()
    return sum(sum(process.cpu_times()[:2]) for process in (command, *command.children(recursive=True)))


def _timed_train(engine: Any, job: Any, start: Any, *rest: Any) -> None:
    engine.load(start.last)
    engine.run(job.inputs[:1])  # so that the bench has loaded its compiled model
    began = _cpu_seconds()
    _train(engine, job, start, *rest)
    samples, shape = job.config.epochs * len(job.inputs), job.config.shape
    rate = samples / (_cpu_seconds() - began)
    print(json.dumps({"shape": str(shape), "steps": shape.steps, "samples_a_second": rate}))
    sys.exit()


if __name__ == "__main__":
    _module._train = _timed_train
    sys.exit(main(sys.argv[1:]))
