"""Train one network at each point of a grid, through the executor, resuming from a journal."""

import sys
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from samnet.config import RATES
from samnet.data import Dataset, load_dataset
from samnet.data.table import counted
from samnet.training.defaults import plan
from samnet.training.job import Job, Options
from samnet.training.progress import run_to_end
from samnet_flow.experiments import journal
from samnet_flow.experiments.data_source import DataSource
from samnet_flow.experiments.executor import run_tasks
from samnet_flow.experiments.model_version import model_digest, require_same_version
from samnet_flow.tools.cache import digest

Result = dict[str, Any]
Measure = Callable[[Job], Result]

_PROBE_ROWS = 16


@dataclass(frozen=True)
class Point(Options):
    rate: int | None = None  # the first; a falling rate keeps its number of stages
    frac_bits: int | None = None  # weights and potentials keep their ranges

    def job(self, dataset: Dataset, search: bool = True) -> Job:
        job = plan(dataset, self, search)
        config, shape = job.config, job.config.shape
        if self.rate is not None:
            last_rate = min(self.rate + config.stages - 1, RATES[-1])
            config = replace(config, first_rate=self.rate, last_rate=last_rate)
        if self.frac_bits is not None:
            extra = self.frac_bits - shape.frac_bits
            shape = replace(
                shape,
                frac_bits=self.frac_bits,
                weight_bits=shape.weight_bits + extra,
                potential_bits=min(shape.potential_bits + extra, 27),
            )
        return replace(job, config=replace(config, shape=shape))

    @property
    def setting(self) -> Point:
        """What runs that differ only in their seed have in common."""
        return replace(self, seed=0)

    def to_dict(self) -> dict[str, Any]:
        given = {name: value for name, value in asdict(self).items() if value or name != "form"}
        return given | {"hidden": self.hidden and ",".join(map(str, self.hidden))}


@dataclass(frozen=True)
class Workers:
    scheduler: str | None = None
    jobs: int | None = None


class Grid:
    """Making one checks every setting, and sorts the saved runs into those that belong to it and others."""

    def __init__(
        self, source: DataSource, points: Iterable[Point], measure: Measure, path: Path, discard: bool
    ) -> None:
        self.source, self.measure, self.path = source, measure, path
        self.points = list(dict.fromkeys(points))
        self._data = source.fingerprint()
        settings = dict.fromkeys(point.setting for point in self.points)
        self._recipes = {setting: _recipe(setting.job(source.split(0), search=False)) for setting in settings}
        self._saved: dict[Point, journal.Run] = {}
        self.conflict: str | None = None  # why a saved run does not belong
        known = {digest(point.to_dict()): point for point in self.points}
        self._earlier = [] if discard else journal.read(self.path)
        for run in self._earlier:
            point = known.get(digest(run["point"]))
            if run["data"] != self._data:
                self.conflict = "they were trained on other data, or with other data options"
            elif point is None:
                self.conflict = f"this grid lacks the one with {_described(run['point'])}"
            elif run.get("measure") != measure.__name__:
                self.conflict = "they took other measurements (--lowest)"
            elif run["recipe"] != self._recipes[point.setting]:
                self.conflict = (
                    "they come from another --model, or a samnet with other defaults or arithmetic"
                )
            else:
                self._saved[point] = run

    def run(self, workers: Workers, title: str) -> dict[Point, Result]:
        """Train what is missing. The journal is left as it was until the first new run arrives."""
        missing = sorted((point for point in self.points if point not in self._saved), key=lambda p: p.seed)
        work = partial(_run_point, self.source, self.measure, model_digest())
        finished = run_tasks(work, missing, scheduler=workers.scheduler, jobs=workers.jobs)
        if self._saved:
            print(
                f"{title}: {len(self._saved):,} of {len(self.points):,} runs are in {self.path}", flush=True
            )
        try:
            with closing(finished), progress_bar(title, len(self.points), len(self._saved)) as bar:
                for number, (point, result) in enumerate(finished):
                    if number == 0:
                        journal.rewrite(self.path, self._earlier)
                    self._save(point, result)
                    bar.update()
        finally:
            if 0 < len(self._saved) < len(self.points):
                kept = counted(len(self._saved), "run")
                print(f"kept {kept} in {self.path}; the same command goes on from there", file=sys.stderr)
        return {point: self._saved[point]["result"] for point in self.points}

    def _save(self, point: Point, result: Result) -> None:
        run = {
            "point": point.to_dict(),
            "data": self._data,
            "recipe": self._recipes[point.setting],
            "measure": self.measure.__name__,
            "result": result,
        }
        journal.append(self.path, run)
        self._saved[point] = run


def progress_bar(title: str, total: int, done: int = 0) -> tqdm:
    pause = 0.1 if sys.stderr.isatty() else 10
    return tqdm(desc=title, total=total, initial=done, unit="run", mininterval=pause, disable=done == total)


def _run_point(source: DataSource, measure: Measure, clients_digest: str, point: Point) -> Result:
    require_same_version(clients_digest)
    _warm_up(measure)
    dataset = source.split(point.seed)
    began = time.thread_time()
    result = measure(point.job(dataset))
    return {**result, "seconds": round(time.thread_time() - began, 4)}


@cache
def _warm_up(measure: Measure) -> None:
    """So that compiling is not counted in a run's time."""
    measure(Point(epochs=1).job(load_dataset("poly")))


def _recipe(job: Job) -> str:
    """Changes with the defaults and with the arithmetic, but not with a release that keeps both."""
    rows = slice(_PROBE_ROWS)
    probe = replace(
        job, config=replace(job.config, epochs=1), inputs=job.inputs[rows], targets=job.targets[rows]
    )
    model = job.provenance.model
    return digest(
        [job.config.to_dict(), job.codes_sha256, run_to_end(probe).last.sha256, model and model.sha256]
    )


def _described(point: dict[str, Any]) -> str:
    return ", ".join(
        f"{name} {value}" for name, value in point.items() if value is not None and value is not False
    )
