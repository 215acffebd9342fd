"""The commands and the estimators on recordings, as users call them."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest

from samnet import SAMClassifier, SAMRegressor
from samnet.data.recordings.forms import Flat, Stream
from samnet.errors import SamnetError
from samnet.saved import SavedNetwork
from samnet.training import selection
from samnet_flow import cli
from samnet_flow.runs import report, training_run
from tests.paths import ROOT

report_files = report.report_files


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """With short trials, and without drawing."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(report, "report_files", lambda *_: {})
    monkeypatch.setattr(selection, "_FIRST_STEPS", {False: 20_000, True: 40_000})


def tones(count, seed=0, length=40):
    """The class is the pitch, at any phase."""
    random, y = np.random.default_rng(seed), np.arange(count) % 2
    x = np.sin(np.outer(0.3 + 0.6 * y, np.arange(length)) + random.uniform(0, 7, (count, 1)))
    return random.normal(x, 0.1)[:, None], y


def bumps(count):
    """The class is where the bump lies."""
    y = np.arange(count) % 3
    x = np.exp(-np.square((np.arange(60) - 25 - 10 * y[:, None]) / 2))
    return np.random.default_rng(0).normal(x, 0.05)[:, None], y


def write_log(name="log.csv"):
    x, y = tones(10, length=100)
    rows = (f"{n},{t / 10},{v:.3f},{['low', 'high'][y[n]]}" for n in range(10) for t, v in enumerate(x[n, 0]))
    Path(name).write_text("\n".join(["run,time,level,pitch", *rows]))
    return name, "--window", "40", "--group", "run"


def train(*words, out="run"):
    assert cli.main(["train", *words, "--out", out]) == 0
    return json.loads(Path(out, "metrics.json").read_text())


def predict(capsys, *words):
    capsys.readouterr()
    assert cli.main(["predict", *words]) == 0
    return list(csv.reader(io.StringIO(capsys.readouterr().out)))


def refusal(capsys, *words):
    assert cli.main(words) == 1
    return capsys.readouterr().err


def test_the_form_follows_the_data():
    for (x, y), form in ((tones(60), Stream), (bumps(60), Flat)):
        fitted = SAMClassifier().fit(x[:42], y[:42])
        assert isinstance(fitted.coding_.form, form)
        assert fitted.score(x[42:], y[42:]) == 1


def test_the_command_and_the_estimator_agree_on_unequal_lengths(capsys):
    (x, y), lengths = tones(30), 20 + np.arange(30) % 21
    np.savez("a.npz", x=x, y=y, lengths=lengths)
    metrics = train("a.npz", "--sequence", "--test", "a.npz", "--form", "stream", "--epochs", "30")
    listed = [sample[:, :length] for sample, length in zip(x, lengths, strict=True)]
    fitted = SAMClassifier(form="stream", epochs=30).fit(listed, y)
    assert metrics["weights_sha256"] == fitted.network_.sha256
    assert metrics["steps"] == 30 * lengths.sum()
    assert predict(capsys, "run", "a.npz") == [["y"], *([str(label)] for label in y)]
    np.testing.assert_array_equal(SAMClassifier.load("run").predict(listed), y)

    np.savez("wide.npz", x=np.ones((3, 2, 40)))
    assert "has 2 channels, and the network was trained on 1" in refusal(capsys, "predict", "run", "wide.npz")
    with pytest.raises(SamnetError, match="sample 1 has 3 moments"):
        fitted.predict(x[:, :, :3])


def test_an_amount_does_not_depend_on_the_length():
    random = np.random.default_rng(0)
    y = random.uniform(1, 3, 100)
    x = [random.normal(level, 0.1, (1, random.integers(20, 90))) for level in y]
    fitted = SAMRegressor(form="stream", epochs=20).fit(x, y)
    assert fitted.predict([np.full((1, length), 2.0) for length in (30, 900)]) == pytest.approx(2, abs=0.15)


def test_channels_of_0_and_1_are_the_input_spikes():
    x = np.random.default_rng(0).random((8, 3, 30)) < 0.2
    fitted = SAMClassifier(epochs=1).fit(x, np.arange(8) % 2)
    shape = fitted.config_.shape
    codes, _ = fitted.coding_.input_codes(x, shape)
    np.testing.assert_array_equal(codes.sample(5), shape.tc * np.vstack([x[5], np.ones(30)]).T)


def test_partial_fit_takes_recordings():
    fitted = SAMClassifier(form="stream")
    for seed in range(6):
        fitted.partial_fit(*tones(50, seed), classes=[0, 1])
    assert fitted.score(*tones(20, 9)) > 0.9


def test_a_device_narrows_the_network_or_refuses():
    x = np.random.default_rng(0).random((4, 2100, 5)) < 0.5
    assert SAMClassifier(device="up5k", epochs=0).fit(x[:, :700], [0, 1, 0, 1]).config_.shape.frames
    with pytest.raises(SamnetError, match="does not fit"):
        SAMClassifier(64, device="up5k", epochs=0).fit(x, [0, 1, 0, 1])


@pytest.mark.parametrize("form", ["stream", "flat"])
def test_a_log_from_training_to_prediction(capsys, monkeypatch, form):
    monkeypatch.setattr(report, "report_files", report_files)
    metrics = train(*write_log(), "--form", form, "--epochs", "60")
    assert (metrics["form"]["kind"], metrics["test"]["rows"], metrics["test"]["accuracy"]) == (form, 8, 1)
    page = Path("run/report.html").read_text()
    assert "A recording" in page and "on that recording" in page and "whole groups" in page
    rows = predict(capsys, "run", "log.csv", "--hop", "60")
    assert rows[0] == ["end_row", "run", "time", "pitch"]
    assert rows[1:4] == [["41", "0", "3.9", "low"], ["101", "0", "9.9", "low"], ["141", "1", "3.9", "high"]]
    assert "no column 'rnu'" in refusal(capsys, "predict", "run", "log.csv", "--group", "rnu")
    again = train("log.csv", "--from", "run", "--epochs", "0", out="again")
    assert (again["test"], again["weights_sha256"]) == (metrics["test"], metrics["weights_sha256"])
    assert "trained with 40" in refusal(capsys, "train", "log.csv", "--from=run", "--window=9", "--out=no")


def test_an_interrupted_run_resumes_to_the_same_weights(monkeypatch):
    words, advance = (*write_log(), "--form", "stream", "--epochs", "50"), training_run.advance

    def interrupted(*arguments):
        for progress in advance(*arguments):
            yield progress
            if progress.epoch:
                raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(training_run, "advance", interrupted)
        assert cli.main(["train", *words, "--out", "run"]) != 0
    resumed = train(*words, "--resume")
    assert resumed["first_epoch"] > 0
    assert resumed["weights_sha256"] == train(*words, out="whole")["weights_sha256"]


def test_a_sweep_trains_as_train_does(capsys):
    words = (*write_log(), "--form", "stream", "--epochs", "3")
    sweep = ["sweep", *words, "--seeds", "1", "--jobs", "1", "--out", "grid"]
    assert cli.main(sweep) == 0
    (run,) = csv.DictReader(Path("grid/runs.csv").read_text().splitlines())
    assert run["weights_sha256"] == train(*words)["weights_sha256"]
    assert "only tables" in refusal(capsys, "compare", *write_log(), "--out", "no")
    assert "--form is for sequences" in refusal(capsys, "train", "iris", "--form", "flat", "--out", "no")


@pytest.mark.parametrize("form", ["stream", "flat"])
def test_a_stored_network_of_windows_answers_as_it_did(capsys, form):
    """Every release must pass this."""
    Path("new.csv").write_text(
        "time,level\n" + "".join(f"{t / 10},{[-1, -1, 0, 1, 1, 1, 0][t % 7]}\n" for t in range(40))
    )
    SavedNetwork.load(ROOT / f"tests/fixtures/format2_{form}.samnet").save(Path("copy.samnet"))
    expected = ["41", "3.9", "high", "1", {"stream": "0", "flat": "0.0625"}[form]]
    assert predict(capsys, "copy.samnet", "new.csv", "--scores")[1] == expected


def test_only_a_stored_network_of_format_3_holds_readings(capsys):
    """Every release must pass this. The file learned the sign of `level`, read every 50 rows."""
    levels = {0: "1", 20: "-1", 100: "1"}
    Path("new.csv").write_text(
        "time,level\n" + "".join(f"{t / 10},{levels.get(t, '')}\n" for t in range(140))
    )
    SavedNetwork.load(ROOT / "tests/fixtures/format3.samnet").save(Path("copy.samnet"))
    answers = predict(capsys, "copy.samnet", "new.csv", "--hop", "20")[1:]
    assert [row[-1] for row in answers] == ["up", "down", "down", "down", "down", "up", "up"]
    assert cli.main(["predict", str(ROOT / "tests/fixtures/format2_flat.samnet"), "new.csv"]) == 0
    assert "137 missing cells filled with the training median" in capsys.readouterr().err
