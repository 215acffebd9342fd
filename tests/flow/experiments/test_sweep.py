"""`samnet sweep`: locally, interrupted, and on a Dask cluster that loses a worker."""

import csv
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pytest

from samnet.data import load_dataset
from samnet.errors import SamnetError
from samnet.reference.trainer import ReferenceTrainer
from samnet.training import recipes
from samnet.training.loop import train
from samnet_flow.cli import main
from samnet_flow.experiments import executor, grid, measures
from samnet_flow.experiments.grid import Point
from tests.paths import ROOT

GRID = ["--hidden", "6", "8,4", "--code", "2x8", "--epochs", "5", "--seeds", "2"]


def write_table(path, seed=0):
    x = np.random.default_rng(seed).random((60, 2)).round(3)
    path.write_text(
        "a,b,colour,y\n" + "".join(f"{a},{b},{'red' if a > b else 'blue'},{a * b:.4f}\n" for a, b in x)
    )
    return path


@pytest.fixture
def data(tmp_path):
    return write_table(tmp_path / "data.csv")


def sweep(data, out, *options):
    return main(["sweep", str(data), "--out", str(out), "--jobs", "1", *options])


def rows(out, name="runs.csv"):
    """Without the time taken, which alone may differ."""
    with (out / name).open(newline="") as file:
        return [
            {key: value for key, value in row.items() if key != "seconds"} for row in csv.DictReader(file)
        ]


def saved_runs(out):
    journal = out / "runs.jsonl"
    return journal.read_bytes().count(b"\n") if journal.exists() else 0


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def trained_points(monkeypatch):
    """Records what is trained, and presses Ctrl-C once there are `stop_at` runs."""

    class Points(list):
        stop_at = None

    points, run_point = Points(), grid._run_point

    def spy(*arguments):
        if len(points) == points.stop_at:
            raise KeyboardInterrupt
        points.append(arguments[-1])
        return run_point(*arguments)

    monkeypatch.setattr(grid, "_run_point", spy)
    return points


def test_a_run_is_the_one_that_train_makes(data, tmp_path):
    assert sweep(data, tmp_path / "sweep", *GRID) == 0
    found = rows(tmp_path / "sweep")
    assert [(row["hidden"], row["seed"]) for row in found] == [
        ("6", "0"),
        ("6", "1"),
        ("8,4", "0"),
        ("8,4", "1"),
    ]
    options = ["--hidden", "8,4", "--nc", "2", "--tc", "8", "--epochs", "5", "--seed", "1"]
    assert main(["train", str(data), *options, "--out", str(tmp_path / "train")]) == 0
    metrics = json.loads((tmp_path / "train" / "metrics.json").read_text())
    assert found[3]["weights_sha256"] == metrics["weights_sha256"]
    assert float(found[3]["test_rmse"]) == metrics["test"]["rmse"]
    median = float(rows(tmp_path / "sweep", "summary.csv")[1]["test_rmse"])
    assert median == pytest.approx(np.median([float(row["test_rmse"]) for row in found[2:]]))


def test_settling_steps_are_an_axis_and_a_model_reaches_the_workers(data, tmp_path):
    options = ["--hidden", "6", "--tc", "8", "--settle", "0", "3", "--epochs", "5", "--seeds", "1"]
    model = f"--model={ROOT / 'examples/refractory/neuron.py'}"
    assert sweep(data, tmp_path / "stock", *options) == 0
    assert sweep(data, tmp_path / "here", *options, model) == 0
    assert sweep(data, tmp_path / "workers", *options, model, "--jobs", "2") == 0
    assert [row["settle"] for row in rows(tmp_path / "stock")] == ["0", "3"]
    assert rows(tmp_path / "stock") != rows(tmp_path / "here") == rows(tmp_path / "workers")
    assert sweep(data, tmp_path / "here", *options) == 1


def test_rate_and_precision_reach_the_configuration():
    poly = load_dataset("poly")
    usual, changed = Point().job(poly).config, Point(rate=17, frac_bits=20).job(poly).config
    assert (changed.first_rate, changed.stages) == (17, usual.stages)
    assert (changed.shape.frac_bits, changed.shape.weight_bits) == (20, 22)


@pytest.mark.parametrize(
    ("name", "rule"), [("poly", "paper"), ("poly", "dither"), ("iris", "dither"), ("xor2", "paper")]
)
def test_lowest_errors_are_those_of_judging_every_epoch_in_full(name, rule):
    job = Point(rule, (9,), epochs=61, seed=3, rate=10).job(load_dataset(name))
    shape, trainer = job.config.shape, ReferenceTrainer(job.config.shape)
    networks = [point.network for point in train(trainer, job.config, job.inputs, job.targets, every=1)]
    found = measures.final_and_lowest(job)
    lowest = found.pop("lowest")
    assert found == measures.final(job)
    for on, table in (("train", job.dataset.train), ("test", job.dataset.test)):
        if table is None:
            assert lowest[on] is None
            continue
        inputs, targets = job.coding.input_codes(table, shape)[0], job.coding.target_codes(table, shape)
        errors = []
        for network in networks:
            trainer.load(network)
            errors.append(np.square(trainer.run(inputs).astype(int) - targets).sum())
        best = np.argmin(errors)
        assert lowest[on] == {**measures.scores(job, networks[best])[on], "epoch": best}


def test_an_interrupted_sweep_goes_on_and_a_larger_one_adds(data, tmp_path, trained_points):
    out = tmp_path / "out"
    trained_points.stop_at = 3
    assert sweep(data, out, *GRID) == 130
    assert saved_runs(out) == 3
    assert not (out / "metrics.json").exists()
    with (out / "runs.jsonl").open("a") as file:
        file.write('{"point": {"ru')  # as a power cut leaves it
    trained_points.stop_at = None
    assert sweep(data.rename(tmp_path / "moved.csv"), out, *GRID, "--resume") == 0
    assert sweep(tmp_path / "moved.csv", out, *GRID, "--seeds", "3") == 0
    assert len(trained_points) == len(set(trained_points)) == saved_runs(out) == 6
    assert sweep(tmp_path / "moved.csv", out, *GRID, "--seeds", "3") == 0
    assert sweep(tmp_path / "moved.csv", tmp_path / "whole", *GRID, "--seeds", "3") == 0
    assert rows(out) == rows(tmp_path / "whole")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("rows", "other data"),
        (["--ignore", "b"], "other data"),
        (["--freeze-hidden"], "lacks the one with"),
        (["--seeds", "1"], "seed 1"),
        (["--lowest"], "other measurements"),
        ("defaults", "other defaults"),
        ("journal", "line 5, is not a saved run"),
    ],
)
def test_other_results_are_never_mixed_in(data, tmp_path, capsys, monkeypatch, change, message):
    out = tmp_path / "out"
    assert sweep(data, out, *GRID) == 0
    if change == "rows":
        write_table(data, seed=1)
    elif change == "defaults":
        monkeypatch.setitem(recipes.VALUES, "window", 0.25)
    elif change == "journal":
        with (out / "runs.jsonl").open("a") as file:
            file.write("[]\n")
    options, before = [*GRID, *(change if isinstance(change, list) else [])], contents(out)
    assert sweep(data, out, *options) == 1
    assert message in capsys.readouterr().err
    assert contents(out) == before
    assert sweep(data, out, *options, "--overwrite") == 0
    assert saved_runs(out) == len(rows(out))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--tc", "8", "0"], "tc must be from 1"),
        (["--rule", "hebb"], "the rule must be one of"),
        (["--code", "2x8", "--nc", "3"], "either --code"),
        (["--seeds", "100001"], "the limit is 100,000"),
    ],
)
def test_a_bad_grid_is_refused_and_loses_nothing(data, tmp_path, capsys, options, message):
    out = tmp_path / "out"
    assert sweep(data, out, *GRID) == 0
    before = contents(out)
    assert sweep(data, out, *options, "--overwrite") == 1
    assert message in capsys.readouterr().err
    assert contents(out) == before


def test_another_commands_folder_is_left_alone(data, tmp_path, capsys):
    (tmp_path / "metrics.json").write_text("mine")
    assert sweep(data, tmp_path, *GRID) == 1
    assert "already holds metrics.json" in capsys.readouterr().err
    assert (tmp_path / "metrics.json").read_text() == "mine"


def test_a_worker_with_another_model_is_refused(data, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(grid, "model_digest", lambda: "another")
    assert sweep(data, tmp_path / "out", *GRID) == 1
    assert "another version of samnet" in capsys.readouterr().err


LOOPBACK_ONLY = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def started(folder: Path, module, *arguments):
    """A process with a folder of its own, which is also its home and its place for temporary files."""
    folder.mkdir(exist_ok=True)
    environment = {**os.environ, "HOME": str(folder), "TMPDIR": str(folder)}
    command = [sys.executable, "-m", module, *arguments]
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log) as process,
    ):
        try:
            yield process
        finally:
            process.kill()


def until(condition):
    deadline = time.monotonic() + 300
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


@pytest.fixture
def scheduler(tmp_path):
    folder, options = tmp_path / "scheduler", ["--port", "0", "--scheduler-file", "address.json"]
    with started(folder, "distributed.cli.dask_scheduler", *LOOPBACK_ONLY, *options) as process:
        file = folder / "address.json"
        until(lambda: file.exists() and file.read_text().rstrip().endswith("\n}"))
        process.address = json.loads(file.read_text())["address"]
        yield process


def test_a_cluster_that_loses_a_worker_gives_the_local_results(scheduler, tmp_path):
    from distributed import Client

    options = ["--hidden", "20", "24", "--code", "2x16", "--epochs", "300", "--seeds", "12", "--lowest"]
    here = tmp_path / "client"
    here.mkdir()
    data, out = write_table(here / "data.csv"), here / "out"
    assert sweep(data, tmp_path / "local", *options) == 0
    with ExitStack() as stack:
        observer = stack.enter_context(Client(scheduler.address, set_as_default=False))
        command = ["sweep", "data.csv", *options, "--out", "out", "--scheduler", scheduler.address]
        client = stack.enter_context(started(here, "samnet_flow", *command))
        until(lambda: observer.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)))
        data.unlink()  # so the workers can only have it from the scheduler
        one_thread = [scheduler.address, *LOOPBACK_ONLY, "--no-nanny", "--nthreads", "1"]
        doomed, _ = (
            stack.enter_context(
                started(tmp_path / name, "distributed.cli.dask_worker", *one_thread, "--name", name)
            )
            for name in ("doomed", "survivor")
        )

        def busy():
            workers = observer.scheduler_info()["workers"]
            return {
                workers[at]["name"] for at, tasks in observer.processing().items() if tasks and at in workers
            }

        until(lambda: saved_runs(out) and "doomed" in busy())
        doomed.send_signal(signal.SIGKILL)
        assert saved_runs(out) < 24
        assert client.wait(300) == 0, (here / "log").read_text()
    assert saved_runs(out) == 24
    assert rows(out) == rows(tmp_path / "local")


def test_a_cluster_without_workers_or_scheduler_does_not_hang(scheduler, monkeypatch):
    monkeypatch.setattr(executor, "NO_WORKER_SECONDS", 0)
    with pytest.raises(SamnetError, match="has had no worker"):
        list(executor.run_tasks(abs, [1], scheduler=scheduler.address))

    wait = executor._next_finished
    monkeypatch.setattr(executor, "NO_WORKER_SECONDS", 300)
    monkeypatch.setattr(executor, "CONNECT_SECONDS", 2)
    monkeypatch.setattr(executor, "_next_finished", lambda *arguments: scheduler.kill() or wait(*arguments))
    with pytest.raises(SamnetError, match="lost the Dask scheduler"):
        list(executor.run_tasks(abs, [1], scheduler=scheduler.address))
