"""`samnet train` and `samnet predict`, as users call them."""

import base64
import csv
import io
import json
import re
import subprocess
import sys
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest

from samnet import SAMClassifier
from samnet.reference.trainer import ReferenceTrainer
from samnet.saved import SavedNetwork
from samnet_flow import cli
from samnet_flow.runs import report
from samnet_flow.runs.run_folder import run_folder

report_files = report.report_files


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Drawing takes most of a short run, so only the report's own tests do it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(report, "report_files", lambda *_: {})


def train(*words, out="run"):
    assert cli.main(["train", *words, "--out", out]) == 0
    with open(f"{out}/metrics.json") as file:  # noqa: PTH123
        return json.load(file)


def refusal(capsys, *words):
    assert cli.main(words) == 1
    return capsys.readouterr().err


def predict(capsys, *words):
    capsys.readouterr()
    assert cli.main(["predict", *words]) == 0
    printed = capsys.readouterr()
    return list(csv.reader(io.StringIO(printed.out))), printed.err


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path.name


def interrupt_after(monkeypatch, samples):
    run, seen = ReferenceTrainer.run, []

    def interrupted(self, inputs, targets=None, order=None):
        if targets is not None and sum(seen) >= samples:
            monkeypatch.setattr(ReferenceTrainer, "run", run)
            run(self, inputs, targets, order[:3])  # part of an epoch, which must not be kept
            raise KeyboardInterrupt
        seen.append(0 if targets is None else len(order))
        return run(self, inputs, targets, order)

    monkeypatch.setattr(ReferenceTrainer, "run", interrupted)


def test_poly_is_measured_as_in_the_paper(capsys):
    metrics = train("poly", "--epochs", "20")
    assert "the paper: mean 0.04, maximum 0.128" in capsys.readouterr().out
    assert (metrics["shape"], metrics["steps"], metrics["saturations"]) == ("5:40:5", 20 * 16 * 40, 0)
    _, *rows = predict(capsys, "run", "poly")[0]
    x = np.linspace(0, 1.5, 61)
    y = (2 * x - 1.6) ** 3 - 2 * x + 4
    rounded = y.min() + 0.064 * np.floor((y - y.min()) / 0.064 + 0.5 + 1e-9)
    errors = np.abs(np.array(rows, float)[:, 0] - rounded)
    assert metrics["train"]["mae"] == pytest.approx(errors[::4].mean())
    assert metrics["train"]["max_error"] == round(errors[::4].max(), 3) > 0
    assert metrics["test"]["rmse"] == pytest.approx(np.sqrt(np.mean(np.delete(errors, np.s_[::4]) ** 2)))


def test_several_targets_are_learned_in_their_own_units(tmp_path, capsys):
    a, b = np.random.default_rng(0).uniform(-1, 1, (2, 300))
    rows = [("a", "big", "b", "small"), *zip(a, 5e6 + 1e3 * a * b, b, 1e-6 * (a - b), strict=True)]
    name = write_csv(tmp_path / "t.csv", rows)
    scores = train(name, "--target", "big", "--target", "SMALL", "--epochs", "60")["test"]["targets"]
    assert 0 < scores["big"]["rmse"] < 60 and 0 < scores["small"]["rmse"] < 0.1e-6
    new = write_csv(tmp_path / "new.csv", [("note", "B", "a"), ("x", -0.5, 0.5), ("y", "?", 99)])
    (header, first, _), notes = predict(capsys, "run", new)
    assert header == ["big", "small"]
    assert float(first[0]) == pytest.approx(5e6 - 250, abs=100)
    assert float(first[1]) == pytest.approx(1e-6, rel=0.2)
    assert "1 value outside the trained range" in notes and "1 missing cell" in notes


def test_test_rows_do_not_touch_the_weights(tmp_path):
    rng = np.random.default_rng(0)
    for name, scale in (("train", 1), ("near", 1), ("far", 50)):
        np.savez(tmp_path / name, x=scale * rng.normal(size=(60, 3)), y=scale * rng.normal(size=60))
    near, far = (train("train.npz", "--test", f"{n}.npz", "--keep", "best", out=n) for n in ("near", "far"))
    assert near["weights_sha256"] == far["weights_sha256"] and near["test"] != far["test"]


def test_command_and_estimator_reach_the_same_weights(tmp_path):
    x = np.random.default_rng(0).normal(size=(80, 3))
    y = (x[:, 0] > np.random.default_rng(1).normal(size=80)) * 7
    np.savez(tmp_path / "t.npz", x=x, y=y)
    metrics = train("t.npz", "--test", "t.npz", "--seed", "5")
    estimator = SAMClassifier(random_state=5).fit(x, y)
    assert metrics["weights_sha256"] == estimator.network_.sha256
    assert metrics["test"]["accuracy"] == estimator.score(x, y)
    again = train("t.npz", "--test", "t.npz", "--seed", "5", "--epochs", str(metrics["epochs"]), out="again")
    assert again["weights_sha256"] == metrics["weights_sha256"]


@pytest.mark.parametrize("keep", ["last", "best"])
def test_an_interrupted_run_resumes_to_the_same_file(keep, tmp_path, monkeypatch, capsys):
    words = ["poly", "--epochs", "700", "--keep", keep]
    train(*words, out="whole")
    interrupt_after(monkeypatch, 16 * 100)
    assert cli.main(["train", *words, "--out", "run"]) == 130
    assert "--resume" in capsys.readouterr().err
    assert 0 < (epoch := SavedNetwork.load("run").progress.epoch) < 700
    assert f"stopped at epoch {epoch} of 700" in predict(capsys, "run", "poly")[1]
    assert train(*words, "--resume")["first_epoch"] == epoch
    assert (tmp_path / "run/network.samnet").read_bytes() == (tmp_path / "whole/network.samnet").read_bytes()


def test_keep_best_saves_and_measures_the_best_epoch(capsys):
    words = ["poly", "--rule", "paper", "--epochs", "600"]
    last, best = train(*words, out="last"), train(*words, "--keep", "best")
    assert best["kept_epoch"] < 600 and best["train"]["rmse"] < last["train"]["rmse"]
    shorter = train("poly", "--rule", "paper", "--epochs", str(best["kept_epoch"]), out="shorter")
    assert shorter["weights_sha256"] == best["weights_sha256"] == SavedNetwork.load("run").network.sha256


def test_resume_refuses_other_data_or_options(tmp_path, capsys):
    rows = [("x", "y"), *((i, i * i) for i in range(30))]
    name = write_csv(tmp_path / "t.csv", rows)
    words = ["train", name, "--out", "run", "--resume", "--epochs"]
    assert "no run to resume" in refusal(capsys, *words, "3")
    train(name, "--epochs", "3")
    assert "epochs was 3 and is now 4" in refusal(capsys, *words, "4")
    write_csv(tmp_path / name, [*rows[:10], *rows[:9:-1]])
    assert "training rows differ" in refusal(capsys, *words, "3")
    assert (tmp_path / "run/metrics.json").exists()


def test_a_network_is_replaced_only_on_request_and_by_a_trained_one(tmp_path, monkeypatch, capsys):
    first = train("poly", "--epochs", "2")["weights_sha256"]
    assert "--overwrite" in refusal(capsys, "train", "xor2", "--out", "run")
    assert "missing.csv" in refusal(capsys, "train", "missing.csv", "--out", "run", "--overwrite")
    interrupt_after(monkeypatch, 0)
    assert cli.main(["train", "xor2", "--out", "run", "--overwrite"]) == 130
    assert SavedNetwork.load("run").network.sha256 == first
    assert not (tmp_path / "run/metrics.json").exists()
    assert train("xor2", "--overwrite")["train"]["accuracy"] == 1


def test_two_runs_cannot_share_a_folder(tmp_path, capsys):
    with run_folder(tmp_path / "run", overwrite=False).claimed():
        assert "another run" in refusal(capsys, "train", "poly", "--out", "run", "--overwrite")
    train("poly", "--epochs", "1")


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--hidden=100000", "number of neurons"),
        ("--hidden=8000,8000", "weights and thresholds"),
        ("--hidden=4,4,4,4", "hidden layers"),
        ("--hidden=0", "number of neurons"),
        ("--tc=0", "tc must be"),
        ("--nc=-1", "nc must be"),
        ("--epochs=-1", "epochs must be"),
        ("--seed=-1", "seed must be"),
    ],
)
def test_impossible_networks_are_refused(option, cause, tmp_path, capsys):
    assert cause in refusal(capsys, "train", "iris", option, "--out", "run")
    assert not (tmp_path / "run").exists()


def test_saturations_are_shown(monkeypatch, capsys):
    from samnet.training import recipes

    monkeypatch.setitem(recipes.CURVE, "threshold_rate_offset", -12)
    metrics = train("poly", "--epochs", "5")
    assert metrics["saturations"] >= metrics["weight_saturations"] > 0
    assert f"saturations: {metrics['saturations']:,} (" in capsys.readouterr().out


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_users_text_stays_text(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(report, "report_files", report_files)
    labels = ["=1+1", "007", "-3", '<b>"a",', "$\\bad{$", "猫"]
    rows = [("x", "<script>y</script>"), *((i % 6, labels[i % 6]) for i in range(60))]
    name = write_csv(tmp_path / "<i>.csv", rows)
    train(name, "--epochs", "100")
    assert predict(capsys, "run", name)[0][:7] == [[c] for c in ("<script>y</script>", "'=1+1", *labels[1:])]

    page = Page((tmp_path / "run/report.html").read_text("utf-8"))
    assert not page.tags & {"script", "b", "i", "link"}
    assert "<script>y</script>" in page.text and "<i>.csv" in page.text
    images = [re.fullmatch(r"data:image/svg\+xml;base64,(.*)", address)[1] for address in page.addresses]
    confusion, _, _, _ = (ElementTree.fromstring(base64.b64decode(image)) for image in images)
    assert set(labels) <= set(confusion.itertext())
    assert (tmp_path / "run/fit.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("words", [["poly", "--epochs", "0"], ["xor", "--epochs", "1", "--hidden", "9,8,7"]])
def test_regression_has_a_report(words, tmp_path, monkeypatch):
    monkeypatch.setattr(report, "report_files", report_files)
    metrics = train(*words)
    page = Page((tmp_path / "run/report.html").read_text("utf-8"))
    assert len(page.addresses) == 4 and metrics["weights_sha256"] in page.text


def test_help_imports_nothing_slow():
    code = "import sys; from samnet_flow import cli; cli.build_parser(); print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "samnet_flow.commands.train" in modules
    assert not {"numpy", "numba", "sklearn", "matplotlib"} & set(modules)
