"""Runs that replace, resume or start from another, and networks that pass between commands and estimators."""

import shutil

import numpy as np
import pytest
from sklearn.datasets import load_iris

from samnet import SAMClassifier, SAMRegressor
from samnet.data import load_dataset
from samnet.saved import SavedNetwork
from samnet.training.job import Options
from samnet_flow import cli
from samnet_flow.runs.training_run import RunRequest, prepare
from tests.flow.runs.test_train_command import interrupt_after, predict, refusal, scratch, train, write_csv
from tests.paths import FIXTURES

__all__ = ["scratch"]  # a fixture

SMALL = ("--hidden", "12", "--tc", "8", "--settle", "2")


def fruit(tmp_path):
    colours = ("red", "blue", "green")
    rows = [
        (n * 7 % 23, n * n % 11 / 4, colours[n % 3], "yes" if n * 7 % 23 + 5 * (n % 3) > 15 else "no")
        for n in range(60)
    ]
    return write_csv(tmp_path / "t.csv", [("size", "weight", "colour", "ripe"), *rows])


def test_a_run_of_format_1_resumes_to_the_weights_that_its_release_reached(tmp_path):
    (tmp_path / "run").mkdir()
    shutil.copy(FIXTURES / "format1_interrupted.samnet", tmp_path / "run/network.samnet")
    metrics = train(fruit(tmp_path), "--resume")
    assert (metrics["first_epoch"], metrics["epochs"], metrics["weight_bits"]) == (20, 50, 18)
    assert metrics["weights_sha256"] == "26d813664e59bcf1266a9348d4bb6e0b178695610b020e0e981d0148d11c38cd"


@pytest.mark.parametrize("samples", [0, 2000])
def test_an_interrupted_overwrite_keeps_the_old_network_and_resumes(samples, tmp_path, monkeypatch):
    words = ["iris", *SMALL, "--epochs", "200", "--balance"]
    whole, old = train(*words, out="whole"), train("poly", "--epochs", "2")
    interrupt_after(monkeypatch, samples)
    assert cli.main(["train", *words, "--out", "run", "--overwrite"]) == 130
    assert SavedNetwork.load("run").network.sha256 == old["weights_sha256"]
    assert not (tmp_path / "run/metrics.json").exists()
    resumed = train(*words, "--resume")
    assert (resumed["first_epoch"] > 0) == (samples > 0)
    assert SavedNetwork.load("run").network.sha256 == whole["weights_sha256"]
    assert not (tmp_path / "run/checkpoint.samnet").exists()


def test_a_run_cut_short_in_its_first_epoch_leaves_no_network_but_resumes(monkeypatch, capsys):
    interrupt_after(monkeypatch, 0)
    words = ["train", "poly", "--epochs", "3", "--out", "run"]
    assert cli.main(words) == 130
    assert "no trained network" in refusal(capsys, "predict", "run", "poly")
    assert "Add --resume" in refusal(capsys, *words)
    assert train("poly", "--resume")["epochs"] == 3


def test_from_keeps_the_weights_the_split_and_the_device(capsys):
    first = train("iris", *SMALL, "--epochs", "2", "--seed", "3", "--device", "up5k", out="first")
    assert "smallest device that it fits is the iCE40UP5K" in capsys.readouterr().out
    assert 0 < first["estimated_clocks_per_inference"] < first["estimated_clocks_per_sample"]
    same = train("iris", "--from", "first", "--epochs", "0", out="same")
    assert all(same[key] == first[key] for key in ("weights_sha256", "test", "seed", "settle", "device"))
    tuned = train("iris", "--from", "first")
    assert tuned["shape"] == first["shape"] and tuned["train"]["accuracy"] > first["train"]["accuracy"]
    words = ["train", "iris", "--from", "first", "--out", "other"]
    assert "hidden was 12 and is now 13" in refusal(capsys, *words, "--hidden", "13")


def test_from_keeps_the_scaling_on_new_rows(tmp_path):
    x = np.linspace(0, 10, 200)
    wide = write_csv(tmp_path / "wide.csv", [("x", "y"), *zip(x, x, strict=True)])
    part = write_csv(tmp_path / "part.csv", [("y", "x"), *zip(x[:100] + 2, x[:100], strict=True)])
    train(wide, *SMALL, "--epochs", "30", out="first")
    before = train(part, "--from", "first", "--target", "y", "--epochs", "0", out="before")
    after = train(part, "--from", "first", "--target", "y")
    assert SavedNetwork.load("run").coding == SavedNetwork.load("first").coding
    assert before["test"]["rmse"] == pytest.approx(2, abs=0.4) and after["test"]["rmse"] < 0.5


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("absent.csv --variant tinny", "unknown variant"),
        ("absent.csv --variant tiny", "--variant needs --engine rtl"),
        ("absent.csv --variant tiny --port x", "its bitstream"),
        ("absent.csv --rtl mine.sv", "--rtl needs --engine rtl"),
        ("absent.csv --device up6k", "unknown device"),
        ("absent.csv --from nowhere", "no trained network"),
        ("poly --balance", "this is a regression"),
        ("poly --settle -1", "settle must be"),
        ("poly --device up5k --hidden 400,400", "does not fit the iCE40UP5K"),
        ("poly --device up5k --engine rtl --variant parallel", "as the parallel variant"),
    ],
)
def test_options_that_cannot_be_met_are_refused_before_anything_is_written(words, cause, tmp_path, capsys):
    assert cause in refusal(capsys, "train", *words.split(), "--out", "run")
    assert not (tmp_path / "run").exists()


def test_a_run_is_planned_from_python(tmp_path):
    job = prepare(RunRequest(tmp_path / "run", Options(epochs=7)), lambda _: load_dataset("poly"))
    assert (str(job.config.shape), job.config.epochs) == ("5:40:5", 7)


def test_the_commands_open_an_estimators_network(tmp_path, capsys):
    x, y = load_iris(return_X_y=True)
    name = write_csv(tmp_path / "new.csv", x.tolist())
    classifier = SAMClassifier(12, tc=8, epochs=10).fit(x, np.array(["z", "y", "x"])[y])
    classifier.save("classes")
    assert [row[0] for row in predict(capsys, "classes", name)[0][1:]] == classifier.predict(x).tolist()
    regressor = SAMRegressor(12, tc=8).partial_fit(x, y)
    regressor.save("values.samnet")
    rows, notes = predict(capsys, "values.samnet", name)
    assert np.array(rows[1:], float)[:, 0] == pytest.approx(regressor.predict(x)) and "stopped" not in notes


def test_an_estimator_opens_a_commands_network(tmp_path, capsys):
    train(name := fruit(tmp_path), *SMALL, "--epochs", "20")
    loaded = SAMClassifier.load("run")
    assert loaded.predict(tmp_path / name).tolist() == [row[0] for row in predict(capsys, "run", name)[0][1:]]
    with pytest.raises(ValueError, match="reads text in the column 'colour'"):
        loaded.predict(np.zeros((1, 3)))
    with pytest.raises(ValueError, match="results of a run"):
        loaded.save("run", overwrite=True)
    with pytest.warns(UserWarning, match="stopped at epoch 20 of 50"):
        SAMClassifier.load(FIXTURES / "format1_interrupted.samnet")


@pytest.mark.parametrize("options", [[], ["--target", "chord"], ["--window", "4", "--form", "flat"]])
def test_a_run_resumes_with_a_slip_merged_beside_spellings_kept_apart(options, tmp_path):
    chords = ["CM7", "Cm7", "G7"] * 40
    chords[30] = chords[63] = "cm7"
    rows = [(n * 7 % 23, chord, "ab"[n // 10 % 2]) for n, chord in enumerate(chords)]
    words = [
        write_csv(tmp_path / "t.csv", [("size", "chord", "mood"), *rows]),
        *options,
        *SMALL[:4],
        "--epochs=9",
    ]
    first = train(*words)
    assert train(*words, "--resume")["weights_sha256"] == first["weights_sha256"]


def test_going_on_with_new_rows_never_merges_two_known_categories(tmp_path):
    def chords(name, cells):
        return write_csv(tmp_path / name, [("chord", "y"), *((c, "ab"[n % 2]) for n, c in enumerate(cells))])

    coding = load_dataset(chords("old.csv", ["CM7", "Cm7"] * 20)).plain_coding
    new = chords("new.csv", ["CM7"] * 39 + ["Cm7"])
    dataset = load_dataset(new, test=new, coding=coding)
    assert sorted(coding.inputs.transform(dataset.train)[0].sum(axis=0)) == [1, 39]
