"""What a run says about how far to trust it, and what `predict` adds to its answers."""

import csv
import json

import numpy as np
import pytest

from samnet_flow import cli
from samnet_flow.runs import report

SMALL = ("--hidden", "8", "--tc", "8")


@pytest.fixture
def samnet(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(report, "report_files", lambda *_: {})

    def run(*words, status=0, **files):
        for name, lines in files.items():
            (tmp_path / f"{name}.csv").write_text("".join(f"{line}\n" for line in lines))
        assert cli.main(list(words)) == status
        return capsys.readouterr()[status]

    return run


def test_a_class_that_is_never_predicted_is_named(samnet, tmp_path):
    rows = ["x,state", *(f"{i % 2},{'fault' if i < 4 else 'ok'}" for i in range(100))]
    test = ["x,state", "0,fault", "1,ok", "0,ok", "1,ok"]
    said = samnet(
        "train", "a.csv", "--test", "b.csv", *SMALL, "--epochs", "20", "--out", "run", a=rows, b=test
    )
    scores = json.loads((tmp_path / "run/metrics.json").read_text())
    assert (scores["train"]["baseline"], scores["test"]["baseline"]) == (0.96, 0.75)
    assert scores["test"]["recall"] == {"fault": 0, "ok": 1}
    for words in (
        "baseline 75.0%",
        "recall: 'fault' 0.0%",
        "no better than the baseline",
        "never predicts 'fault'",
    ):
        assert words in said


def test_the_baseline_answers_the_training_mean(samnet, tmp_path):
    rows, test = ["x,y", *(f"{i % 10},{i % 10 + 0.5}" for i in range(100))], ["x,y", "1,1.5", "8,8.5"]
    said = samnet(
        "train", "a.csv", "--test", "b.csv", *SMALL, "--epochs", "30", "--out", "run", a=rows, b=test
    )
    assert json.loads((tmp_path / "run/metrics.json").read_text())["test"]["baseline"] == pytest.approx(3.5)
    assert "baseline RMSE 3.5" in said and "warning" not in said
    assert "--scores is for classes" in samnet("predict", "run", "b.csv", "--scores", status=1)
    reverse = ["x,y", "1,8.5", "8,1.5"]
    said = samnet("train", "a.csv", "--test", "b.csv", *SMALL, "--epochs", "30", "--out", "other", b=reverse)
    assert "on the test rows, the network does no better than the baseline" in said


def test_predict_adds_scores_and_carries_columns(samnet):
    rows = ["x,size", *(f"{i % 10},{'big' if i % 10 > 4 else 'small'}" for i in range(100))]
    samnet("train", "a.csv", *SMALL, "--epochs", "30", "--out", "run", a=rows)
    new = ["Id,x,size", "007,0,?", ",,", "=A1,9,big", "12345678901234567890,9,big"]
    said = samnet("predict", "run", "b.csv", "--scores", "--with", "id", "--with", "size", b=new)
    header, *answers = csv.reader(said.splitlines())
    assert header == ["Id", "given_size", "size", "score_big", "score_small"]
    assert [row[0] for row in answers] == ["007", "", "'=A1", "12345678901234567890"]
    assert [answers[0][1:3], answers[2][1:3]] == [["?", "small"], ["big", "big"]]
    scores = np.array([row[3:] for row in answers], float)
    assert scores[[0, 2]].argmax(axis=1).tolist() == [1, 0] and 0.5 < scores.max() <= 1
    assert "no column 'key'" in samnet("predict", "run", "b.csv", "--with", "key", status=1)
