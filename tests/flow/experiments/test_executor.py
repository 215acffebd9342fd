"""The executor with local processes. test_sweep.py covers a Dask cluster at work."""

import os
import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest

from samnet.errors import SamnetError
from samnet_flow.experiments import executor
from samnet_flow.experiments.executor import run_tasks


def test_results_come_in_order_of_completion_from_other_processes(tmp_path):
    released = tmp_path / "released"

    def work(task):
        while task == "slow" and not released.exists():
            time.sleep(0.01)
        return task.upper(), os.getpid()

    results = run_tasks(work, ["slow", "quick"], jobs=2)
    first = next(results)
    released.touch()
    found = [first, *results]
    assert [(task, text) for task, (text, _) in found] == [("quick", "QUICK"), ("slow", "SLOW")]
    assert len({os.getpid(), *(pid for _, (_, pid) in found)}) == 3


def test_no_tasks_give_no_results():
    assert list(run_tasks(abs, [])) == []


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_error_in_a_task_keeps_its_type_and_message(jobs):
    def work(task):
        raise SamnetError("no such column")

    with pytest.raises(SamnetError, match=r"^no such column$"):
        list(run_tasks(work, range(3), jobs=jobs))


def test_a_dead_worker_is_an_error():
    with pytest.raises(SamnetError, match="worker process died"):
        list(run_tasks(lambda _: os.kill(os.getpid(), signal.SIGKILL), range(4), jobs=2))


SLEEPERS = """
import os, sys, threading, time
from joblib.externals.loky.backend.queues import Queue
from samnet_flow.cli import exit_status
from samnet_flow.experiments.executor import run_tasks

# As on a busy machine. If the program ends before this thread, joblib may report a leak.
feed = Queue._feed
Queue._feed = lambda *arguments: (feed(*arguments), time.sleep(0.5))

def work(task):
    os.write(1, b"%d\\n" % os.getpid())
    time.sleep(600)

status = exit_status(lambda: list(run_tasks(work, range(9), jobs=2)))
assert threading.active_count() == 1, threading.enumerate()
sys.exit(status)
"""


def test_ctrl_c_stops_the_workers_quietly():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", SLEEPERS], text=True, process_group=0, **pipes) as parent:
        workers = [psutil.Process(int(parent.stdout.readline())) for _ in range(2)]
        os.killpg(parent.pid, signal.SIGINT)
        _, errors = parent.communicate(timeout=60)
    assert (parent.returncode, errors) == (130, "samnet: interrupted\n")
    assert not psutil.wait_procs(workers, timeout=30)[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"jobs": 0}, "at least 1"),
        ({"jobs": 2, "scheduler": "unused"}, "cannot be used with --scheduler"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(SamnetError, match=message):
        run_tasks(abs, [1], **options)


def test_missing_dask_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(SamnetError, match=r"samnet\[dask\]"):
        list(run_tasks(abs, [1], scheduler="unused"))


@pytest.mark.parametrize("address", ["", "no-port", "no-such-scheme://"])
def test_a_malformed_address_is_refused(address):
    with pytest.raises(SamnetError, match="needs an address such as"):
        list(run_tasks(abs, [1], scheduler=address))


def test_an_unreachable_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(executor, "CONNECT_SECONDS", 0.3)
    with socket.socket() as ours:  # bound, so nobody else has the port, but not listening
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(SamnetError, match=f"cannot reach a Dask scheduler at {address}"):
            list(run_tasks(abs, [1], scheduler=address))
