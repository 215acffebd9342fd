"""`samnet paper`, on a short run, and the tests that decide the paper's claims."""

import csv
import json
from itertools import product

import numpy as np
import pytest

from samnet.data import load_dataset
from samnet.network import Network, split_layers
from samnet.training.progress import loaded_trainer
from samnet_flow.cli import main
from samnet_flow.experiments import grid, paper_claims, paper_plots, paper_runs
from samnet_flow.experiments.grid import Point
from samnet_flow.experiments.paper_runs import CODES, HIDDEN, RATES, Experiments, grid_point


def test_a_short_run_makes_every_figure_and_is_not_repeated(tmp_path, monkeypatch):
    command = ["paper", "--epochs", "5", "--seeds", "2", "--jobs", "1", "--out", str(tmp_path)]
    assert main(command) == 0
    for number in range(5, 11):
        assert (tmp_path / f"fig{number}.png").read_bytes().startswith(b"\x89PNG")
    with (tmp_path / "grid.csv").open(newline="") as file:
        runs = list(csv.DictReader(file))
    assert len({run["weights_sha256"] for run in runs}) == 2 * 3 * 5 * 3 * 2
    for run, rows in product(runs, ("train", "test")):
        assert float(run[f"lowest_{rows}_rmse"]) <= float(run[f"{rows}_rmse"])
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    assert metrics["claims"]["errors_fall"]["paper"]["holds"] is True
    assert metrics["claims"]["close_fit"]["paper"]["holds"] is False
    assert "not the paper's" in (tmp_path / "claims.md").read_text()

    monkeypatch.setattr(grid, "_run_point", lambda *_: pytest.fail("trained again"))
    monkeypatch.setattr(paper_plots, "draw", lambda *_: {})
    assert main(command) == 0
    assert json.loads((tmp_path / "metrics.json").read_text()) == metrics


@pytest.mark.parametrize("rate", RATES)
def test_the_grid_keeps_the_papers_rates(rate):
    config = grid_point("paper", (5, 20), 10, rate, 1, 0).job(load_dataset("poly")).config
    assert rate == round(-np.log2(float(RATES[rate])))
    assert {(layer.rate, layer.threshold_rate) for layer in config.settings().layers} == {(rate, rate + 2)}


@pytest.mark.parametrize("firing", [False, True])
def test_the_objective_counts_half_of_each_wrong_spike(firing):
    job = Point("paper").job(load_dataset("poly"))
    shape = job.config.shape
    parameters = np.zeros(shape.parameters, np.int32)
    hidden, output = split_layers(shape, parameters)
    hidden[:, :-1] = 2**16  # the first input neuron always fires, so these do too
    output[:, :-1], output[:, -1] = 2**15 * firing, 1
    teacher_spikes = 2 * job.targets.mean()
    wrong = 2 * shape.output_levels - teacher_spikes if firing else teacher_spikes
    trainer = loaded_trainer(job.config, Network(shape, parameters))
    assert paper_runs.objective(trainer, job) == wrong / 2


def made_up_grid(error):
    rng, runs = np.random.default_rng(0), {}
    for code, hidden, rate, seed in product(CODES, HIDDEN, RATES, range(10)):
        scores = {"rmse": error(code, hidden, seed) + rng.normal(0, 0.001)}
        runs[grid_point("paper", code, hidden, rate, 1, seed)] = {"lowest": {"test": scores}}
    return Experiments(1, 10, {}, {}, runs)


@pytest.mark.parametrize(
    ("claim", "error", "holds"),
    [
        ("best_code", lambda code, hidden, seed: 0.1 - 0.01 * (code == (5, 20)), True),
        ("best_code", lambda code, hidden, seed: 0.1 - 0.01 * (code == (10, 10)), False),
        ("best_code", lambda code, hidden, seed: 0.1 - 0.05 * (code == (5, 20) and seed == 0), None),
        ("saturation", lambda code, hidden, seed: max(0.4 - hidden / 100, 0.1), True),
        ("saturation", lambda code, hidden, seed: 0.6 - hidden / 100, False),
    ],
)
def test_claims_about_the_grid_can_hold_fail_or_stay_open(claim, error, holds):
    _, test = paper_claims.CLAIMS[claim]
    assert test(made_up_grid(error), "paper").holds is holds
