"""`samnet compare`: the same splits, scores and test of convergence for all three methods."""

import csv
import json

import numpy as np
import pytest

from samnet.baselines import SpikeLMRegressor, SpikePropClassifier
from samnet.data import load_dataset
from samnet_flow.cli import main
from samnet_flow.experiments.comparison import Referee, expected
from samnet_flow.experiments.comparison_report import losses


def compare(data, out, *options):
    assert main(["compare", str(data), "--out", str(out), "--jobs", "1", *options]) == 0
    with (out / "runs.csv").open(newline="") as file:
        runs = {(row["method"], int(row["seed"])): row for row in csv.DictReader(file)}
    return json.loads((out / "metrics.json").read_text()), runs


def test_binary_xor(tmp_path, capsys):
    metrics, runs = compare("xor2", tmp_path, "--seeds", "3")
    assert list(metrics) == ["sam", "spikeprop", "spikelm"]
    for method, found in metrics.items():
        assert (found["train"], found["test"], found["converged"]) == ({"accuracy": 1}, None, 1)
        assert 0 < found["epochs_to_converge"] <= found["epochs"]
        assert 0 < found["seconds_to_converge"] <= found["seconds"]
        assert (found["multiplications"] == 0) == (method == "sam")

    x, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    scores = (
        SpikePropClassifier(epochs=epochs, random_state=2).fit(x, y).score(x, y) for epochs in range(1, 99)
    )
    first = next(epochs for epochs, score in enumerate(scores, 1) if score == 1)
    assert int(runs["spikeprop", 2]["epochs_to_converge"]) == first

    assert (tmp_path / "table.md").read_text() in capsys.readouterr().out
    assert (tmp_path / "compare.png").read_bytes().startswith(b"\x89PNG")
    assert main(["compare", "xor2", "--out", str(tmp_path)]) == 1
    assert "add --overwrite" in capsys.readouterr().err


def test_a_users_table_with_gaps_text_and_two_targets(tmp_path):
    data, rng = tmp_path / "$table_{.csv", np.random.default_rng(0)
    lines = [
        f"{'' if row % 9 == 0 else a},{'red' if b > 0.5 else 'blue'},{a + b},{1000 * (a - b)}\n"
        for row, (a, b) in enumerate(rng.random((45, 2)).round(3))
    ]
    data.write_text("a,colour,sum,difference\n" + "".join(lines))
    options = ["--target", "sum", "--target", "difference", "--epochs", "4"]
    metrics, runs = compare(data, tmp_path / "out", *options, "--seeds", "2")
    assert [(found["converged"], found["epochs_to_converge"]) for found in metrics.values()] == [
        (0, None)
    ] * 3

    assert main(["train", str(data), *options, "--seed", "1", "--out", str(tmp_path / "train")]) == 0
    trained = json.loads((tmp_path / "train" / "metrics.json").read_text())
    assert runs["sam", 1]["weights_sha256"] == trained["weights_sha256"]
    assert float(runs["sam", 1]["test_rmse"]) == trained["test"]["rmse"]

    split = load_dataset(data, target=["sum", "difference"], seed=1)
    (x, y), (x_test, y_test) = (
        (split.inputs.transform(rows)[0], split.targets.values(rows)) for rows in (split.train, split.test)
    )
    errors = SpikeLMRegressor(epochs=4, random_state=1).fit(x, y).predict(x_test) - y_test
    assert float(runs["spikelm", 1]["test_rmse"]) == pytest.approx(np.sqrt(np.mean(errors**2)), rel=1e-4)


def test_watching_for_convergence_does_not_change_sam(tmp_path):
    metrics, runs = compare("poly", tmp_path / "out", "--seeds", "1")
    assert 1 < metrics["sam"]["epochs_to_converge"] < metrics["sam"]["epochs"]
    assert main(["train", "poly", "--out", str(tmp_path / "train")]) == 0
    trained = json.loads((tmp_path / "train" / "metrics.json").read_text())
    assert runs["sam", 0]["weights_sha256"] == trained["weights_sha256"]
    assert metrics["sam"]["test"] == trained["test"]["unrounded"]


@pytest.mark.parametrize(("wrong", "converged"), [(8, True), (9, False)])
def test_classes_converge_at_a_tenth_of_the_commonest_class_error(wrong, converged):
    iris = load_dataset("iris")  # 80 of the 120 training rows are not of the commonest class
    answers = expected(iris, iris.train)
    answers[:wrong] += 1
    assert Referee(iris, 0.1).converged(lambda _: answers) == converged


@pytest.mark.parametrize(("share", "converged"), [(0.099, True), (0.101, False)])
def test_values_converge_at_a_tenth_of_their_standard_deviation(share, converged):
    poly = load_dataset("poly")
    y = expected(poly, poly.train)
    assert Referee(poly, 0.1).converged(lambda _: y + share * y.std()) == converged


def test_sams_losses_are_named():
    def summary(train, test, epochs, seconds):
        scores = {"train": {"accuracy": train}, "test": {"accuracy": test}}
        return {**scores, "converged": 1, "epochs_to_converge": epochs, "seconds": seconds, "parameters": 9}

    summaries = {
        "sam": summary(1, 0.9, 5, 2),
        "spikeprop": summary(0.9, 0.9, None, 1),
        "spikelm": summary(1, 1, 5, 1),
    }
    assert losses(summaries, "classification") == [
        "test accuracy (SpikeLM)",
        "seconds in all (SpikeProp, SpikeLM)",
    ]
