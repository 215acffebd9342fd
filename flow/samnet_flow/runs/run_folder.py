"""A training run's folder: one run at a time, and no network lost by accident."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from samnet.errors import SamnetError
from samnet.saved import FILE_NAME, SavedNetwork
from samnet.training.job import Job
from samnet.training.progress import Progress

METRICS, FIT, REPORT = "metrics.json", "fit.png", "report.html"


@dataclass(frozen=True)
class RunFolder:
    path: Path
    overwrite: bool = False
    resume: bool = False

    @property
    def network(self) -> Path:
        return self.path / FILE_NAME

    def check(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise SamnetError(f"--out names a folder, but {self.path} is a file")
        if self.resume and not self.network.exists():
            raise SamnetError(f"{self.path} holds no run to resume; drop --resume to start one")
        if self.resume or self.overwrite:
            return
        if self.network.exists():
            raise SamnetError(
                f"{self.path} already holds a trained network. Choose another --out, or add --overwrite to "
                "replace it or --resume to finish its run"
            )
        if taken := [name for name in (METRICS, FIT, REPORT) if (self.path / name).exists()]:
            raise SamnetError(
                f"{self.path} already holds {taken[0]}. Choose another --out, or add --overwrite"
            )

    @contextmanager
    def claimed(self) -> Iterator[None]:
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(self.path / ".lock").acquire(blocking=False)
        except Timeout:
            raise SamnetError(f"another run is writing to {self.path}; choose another --out") from None
        with held:
            self.check()
            yield

    def begin(self, job: Job, keep_best: bool) -> Progress:
        """Where the run starts. Earlier results go, so that a run that fails cannot seem to have passed."""
        progress = self._resumed(job, keep_best) if self.resume else Progress.start(job, keep_best)
        for name in (METRICS, FIT, REPORT):
            (self.path / name).unlink(missing_ok=True)
        return progress

    def save(self, job: Job, progress: Progress) -> None:
        SavedNetwork(job.config, job.coding, progress, job.codes_sha256).save(self.network)

    def _resumed(self, job: Job, keep_best: bool) -> Progress:
        saved = SavedNetwork.load(self.network)
        then, now = (
            {**vars(config.shape), **vars(config), "keep": "best" if best else "last"}
            for config, best in ((saved.config, saved.progress.best), (job.config, keep_best))
        )
        changes = [
            f"{name} was {then[name]} and is now {now[name]}" for name in now if then[name] != now[name]
        ]
        if not changes and (saved.codes_sha256, saved.coding) != (job.codes_sha256, job.coding):
            changes = ["the training rows differ"]
        if changes:
            raise SamnetError(
                f"--resume needs the data and options of the run in {self.path}: {'; '.join(changes[:3])}"
            )
        return saved.progress
