"""Times an estimator on the arrays of an .npz file, and prints the CPU seconds of each call as JSON.

benchmarks/commands.py runs this file with each checkout's own Python.
"""

import json
import pickle
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.neural_network import MLPClassifier

from samnet import SAMClassifier

_HIDDEN, _EPOCHS = 32, 10
_EARLY_ROWS = 1000  # after which partial_fit's scaling is final


def _seconds(call: Callable[[int], object], times: int = 1) -> float:
    began = time.process_time()
    for number in range(times):
        call(number)
    return (time.process_time() - began) / times


def main(kind: str, arrays: str) -> None:
    warnings.simplefilter("ignore")  # the MLP has not converged, and does not need to here
    with np.load(arrays) as file:
        x, y = file["x"], file["y"]
    classes, path = np.unique(y), Path("timed.samnet")
    estimator: Any
    if kind == "mlp":
        estimator = MLPClassifier(_HIDDEN, max_iter=_EPOCHS, random_state=0)
        save, load = (
            lambda _: path.write_bytes(pickle.dumps(estimator)),
            lambda _: pickle.loads(path.read_bytes()),
        )
    else:
        estimator = SAMClassifier(_HIDDEN, tc=8, epochs=_EPOCHS)
        save, load = lambda _: estimator.save(path, overwrite=True), lambda _: SAMClassifier.load(path)
    learner = clone(estimator)

    def learn(number: int) -> None:
        row = number % len(x)
        learner.partial_fit(x[row : row + 1], y[row : row + 1], classes=classes)

    clone(estimator).fit(x[:50], y[:50])  # loads the compiled code
    seconds = {
        "fit": _seconds(lambda _: estimator.fit(x, y)),
        "predict, all rows": _seconds(lambda _: estimator.predict(x), 3),
        "predict, one row": _seconds(lambda row: estimator.predict(x[row : row + 1]), 200),
        "partial_fit, an early row": _seconds(learn, _EARLY_ROWS),
        "partial_fit, a later row": _seconds(learn, 200),
        "save": _seconds(save, 10),
        "load": _seconds(load, 10),
    }
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
