"""A training run's folder: its files, and where an unfinished network waits."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from samnet.errors import SamnetError
from samnet.saved import FILE_NAME, SavedNetwork
from samnet_flow.outputs import METRICS, OutputFolder

FIT, REPORT, CHECKPOINT = "fit.png", "report.html", "checkpoint.samnet"

# What `samnet sim` adds. A later `train` sets these aside too, as they speak of another network.
_OF_A_SIMULATION = (
    *("sim.log", "results.xml", "last_sample.npz", "expected.hex"),
    *("waves.fst", "waves.gtkw", "waves.sucl", "replay", "corners"),
)


def run_folder(path: Path, overwrite: bool) -> OutputFolder:
    return OutputFolder(
        path,
        "train",
        products=(FILE_NAME, CHECKPOINT),
        verdicts=(METRICS, FIT, REPORT, *_OF_A_SIMULATION),
        work=_OF_A_SIMULATION,
        overwrite=overwrite,
    )


def interrupted_run(folder: Path) -> Path:
    """The file that --resume goes on from."""
    for name in (CHECKPOINT, FILE_NAME):
        if (folder / name).is_file():
            return folder / name
    raise SamnetError(f"{folder} holds no run to resume; drop --resume to start one")


def refuse_unfinished(folder: Path) -> None:
    """For a run that neither resumes nor overwrites. Its user may not know that there is a choice."""
    try:
        saved = SavedNetwork.load(interrupted_run(folder))
    except SamnetError:
        return
    if not saved.finished:
        raise SamnetError(
            f"{folder} holds an interrupted run. Add --resume to finish it or --overwrite to replace it, "
            "or choose another --out"
        )


@dataclass(frozen=True)
class Checkpoints:
    """A run saves itself as the folder's network or, while an earlier run's is there, beside it."""

    file: Path

    @classmethod
    def begin(cls, folder: Path, start: SavedNetwork, resume: bool) -> Self:
        """For a folder that this run has claimed."""
        if resume:
            file = interrupted_run(folder)
            found = SavedNetwork.load(file)
            if (found.config, found.codes_sha256) != (start.config, start.codes_sha256):
                raise SamnetError(f"another run has just replaced the one in {folder}")
            return cls(file)
        if not any((folder / name).exists() for name in (FILE_NAME, CHECKPOINT)):
            return cls(folder / FILE_NAME)
        start.save(folder / CHECKPOINT)  # at once, so that --resume cannot take the earlier run for this one
        return cls(folder / CHECKPOINT)

    @property
    def network(self) -> Path:
        return self.file.with_name(FILE_NAME)

    def save(self, saved: SavedNetwork) -> None:
        """Weights that have learned nothing yet never pass for the folder's network."""
        saved.save(self.file if saved.progress.epoch or saved.finished else self.file.with_name(CHECKPOINT))

    def finish(self) -> None:
        """The last checkpoint becomes the folder's network."""
        self.file.replace(self.network)
