"""MiniRocket on one of the archives' sets. It runs in aeon's environment, and prints one line of JSON."""

import json
import sys
from pathlib import Path

import aeon
import numpy as np
from aeon.classification.convolution_based import MiniRocketClassifier
from aeon.datasets import load_from_ts_file


def main(name: str, seeds: int) -> None:
    folder = Path(name) if Path(name).is_dir() else Path(aeon.__file__).parent / "datasets" / "data" / name
    files = [str(folder / f"{folder.name}_{part}.ts") for part in ("TRAIN", "TEST")]
    (x, y), (test_x, test_y) = map(load_from_ts_file, files)
    length = max(sample.shape[1] for sample in x)

    def padded(samples: list[np.ndarray]) -> np.ndarray:
        return np.array([np.pad(s, ((0, 0), (0, length)))[:, :length] for s in samples])

    scores = []
    for seed in range(seeds):
        peer = MiniRocketClassifier(random_state=seed).fit(padded(x), y)
        scores.append(peer.score(padded(test_x), test_y))
    print(json.dumps({"files": files, "scores": scores, "weights": peer.pipeline_[-1].coef_.size}))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
