"""The example of learning on the chip."""

import runpy

import numpy as np
from matplotlib.image import imread

from tests.paths import ROOT


def test_the_frozen_core_degrades_and_the_learning_core_recovers(tmp_path):
    example = runpy.run_path(str(ROOT / "examples" / "drift.py"))
    frozen, learning = accuracies = example["deploy"](seed=0, readings_a_day=15)
    assert frozen[0] == learning[0]
    assert np.mean(frozen[:10]) > 0.9 and np.mean(frozen[-10:]) < 0.6
    assert np.mean(learning[-10:]) > 0.9
    example["plot"](accuracies, tmp_path / "drift.png")
    assert imread(tmp_path / "drift.png").std() > 0
