"""Run one function on many tasks, in local processes or on an existing Dask cluster."""

import logging
import operator
import pickle
import queue
import signal
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, CancelledError
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from samnet.errors import SamnetError
from samnet.reference.user_model import UserModel, model_in_use, use_model

if TYPE_CHECKING:
    from distributed import Client

Task = TypeVar("Task")
Result = TypeVar("Result")

CONNECT_SECONDS = 10.0
NO_WORKER_SECONDS = 120.0  # long enough for a cluster to replace its workers


def run_tasks[Task, Result](
    function: Callable[[Task], Result],
    tasks: Iterable[Task],
    *,
    scheduler: str | None = None,
    jobs: int | None = None,
) -> Generator[tuple[Task, Result]]:
    """Yield `(task, function(task))` for every task, in order of completion.

    `jobs` local processes do the work: by default one a core, and this process itself if one is enough.
    With `scheduler`, the Dask cluster at that address does it. The function, tasks and results are pickled,
    so they must carry their data and not name files; bind what all tasks share with `functools.partial`.
    A user's model goes with them.
    An exception in a task is raised here. That, Ctrl-C or closing the iterator cancels the other tasks.
    """
    if jobs is not None and jobs < 1:
        raise SamnetError(f"--jobs must be at least 1, not {jobs}")
    if jobs is not None and scheduler is not None:
        raise SamnetError("--jobs counts local processes, so it cannot be used with --scheduler")
    function = partial(_with_model, model_in_use(), function)
    if scheduler is None:
        return _run_locally(function, list(tasks), jobs)
    return _run_on_cluster(function, list(tasks), scheduler)


def _with_model[Task, Result](
    model: UserModel | None, function: Callable[[Task], Result], task: Task
) -> Result:
    with use_model(model):
        return function(task)


def _run_locally[Task, Result](
    function: Callable[[Task], Result], tasks: list[Task], jobs: int | None
) -> Generator[tuple[Task, Result]]:
    import joblib

    pool = joblib.Parallel(
        n_jobs=max(1, min(jobs or joblib.cpu_count(), len(tasks))),
        return_as="generator_unordered",
        batch_size=1,
        max_nbytes=None,
        initializer=_leave_interrupts_to_the_parent,
    )
    finished = pool(joblib.delayed(_numbered)(function, *entry) for entry in enumerate(tasks))
    left = len(tasks)
    try:
        for index, result in finished:
            left -= 1
            yield tasks[index], result
    except BrokenExecutor as error:
        raise SamnetError(
            "a worker process died: it crashed or was killed, perhaps for lack of memory (try fewer --jobs)"
        ) from error
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib remarks on the tasks that it cancels
            finished.close()
        if left and pool.n_jobs > 1:
            _wait_for_the_stopped_pool()


def _wait_for_the_stopped_pool() -> None:
    """joblib leaves a daemon thread to free its semaphores, and reports a leak if the program ends first."""
    for thread in threading.enumerate():
        if thread.name == "QueueFeederThread":
            thread.join(timeout=2)


def _numbered[Task, Result](function: Callable[[Task], Result], index: int, task: Task) -> tuple[int, Result]:
    return index, function(task)


def _leave_interrupts_to_the_parent() -> None:
    # A handler, since SIG_IGN would be inherited by the tools that a task starts.
    signal.signal(signal.SIGINT, lambda *_: None)


def _run_on_cluster[Task, Result](
    function: Callable[[Task], Result], tasks: list[Task], scheduler: str
) -> Generator[tuple[Task, Result]]:
    if not tasks:
        return
    with _connect(scheduler) as client:
        import cloudpickle
        from distributed import KilledWorker

        # Sent as bytes, so that the scheduler needs no samnet and Dask does not look inside. Unlike
        # scattered data, they stay with the scheduler and outlive any worker.
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # "sending large graph"
            shared = client.submit(pickle.loads, cloudpickle.dumps(function), pure=False)
            arguments = client.map(pickle.loads, [cloudpickle.dumps(task) for task in tasks], pure=False)
        futures = client.map(operator.call, [shared] * len(tasks), arguments, pure=False)
        pending = dict(zip(futures, tasks, strict=True))
        finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        for future in futures:
            future.add_done_callback(finished.put)
        while pending:
            future = _next_finished(finished, client, scheduler)
            try:
                result = future.result(timeout=CONNECT_SECONDS)
            except KilledWorker as error:
                raise SamnetError(f"a task killed every worker of {scheduler} that tried it") from error
            except CancelledError as error:
                raise SamnetError(f"lost the Dask scheduler at {scheduler}") from error
            except ModuleNotFoundError as error:
                raise SamnetError(f"install samnet on every worker of {scheduler}: {error}") from error
            except TimeoutError:
                if future.status == "error":
                    raise
                future.add_done_callback(finished.put)  # its worker died holding it, so it runs again
                continue
            future.release()
            yield pending.pop(future), result


def _connect(scheduler: str) -> Client:
    try:
        from distributed import Client
        from distributed.comm import get_address_host_port
    except ImportError:
        raise SamnetError("--scheduler needs Dask: pip install 'samnet[dask]'") from None
    try:
        get_address_host_port(scheduler)
    except ValueError, NotImplementedError:
        raise SamnetError(
            f"--scheduler needs an address such as tcp://HOST:8786, not {scheduler!r}"
        ) from None
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # its failures are raised here
    try:
        return Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise SamnetError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from error


def _next_finished(finished: queue.SimpleQueue[Any], client: Client, scheduler: str) -> Any:
    """Wait for a future, for as long as the cluster has a worker."""
    staffed = time.monotonic()
    while True:
        try:
            return finished.get(timeout=1)
        except queue.Empty:
            pass
        if client.status != "running":
            raise SamnetError(f"lost the Dask scheduler at {scheduler}")
        if client.nthreads():
            staffed = time.monotonic()
        elif time.monotonic() - staffed > NO_WORKER_SECONDS:
            raise SamnetError(f"the cluster at {scheduler} has had no worker for {NO_WORKER_SECONDS:g} s")
