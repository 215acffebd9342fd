"""Learning from rows as they come, with no known end."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from samnet import seeding
from samnet.saved import SavedNetwork
from samnet.training.job import Job
from samnet.training.lessons import in_pieces
from samnet.training.progress import Progress, loaded_trainer, total

_SAMPLES_AT_FIRST_RATE = 125
_ROWS_TO_SCALE_BY = 1000
_GROWTH = 1.5  # of the early rows from one scaling to the next, which keeps the repeated work in proportion


@dataclass(frozen=True, eq=False)
class Stream:
    """A network, and how far its stream has come.

    A few rows say little about a column's range. So the early rows are kept, and whenever there are half as
    many again, the scaling is fitted afresh and a new network learns them all.
    """

    saved: SavedNetwork
    samples: int = 0
    least_stage: int = 0
    early: tuple[np.ndarray, np.ndarray] | None = None  # until the scaling is final
    scaled_by: int = 0  # rows

    @classmethod
    def after(cls, saved: SavedNetwork, samples: int = 0) -> Self:
        """Goes on from a run, at the rate that it had reached."""
        return cls(saved, samples, saved.stage)

    @classmethod
    def fed(
        cls,
        stream: Self | None,
        x: np.ndarray,
        y: np.ndarray,
        freeze_hidden: bool,
        plan: Callable[[np.ndarray, np.ndarray], Job],
    ) -> Self:
        """`stream`, or a new one, after a pass over these rows."""
        if stream and not stream.early:
            return stream._learned(x, y, freeze_hidden)
        earlier = stream.early if stream and stream.early else (x[:0], y[:0])
        early = np.concatenate([earlier[0], x]), np.concatenate([earlier[1], y])
        rows, passes = len(early[0]), stream.saved.progress.epoch if stream else 0
        if stream and rows < min(_GROWTH * stream.scaled_by, _ROWS_TO_SCALE_BY):
            return replace(stream, early=early)._learned(x, y, freeze_hidden)
        job = plan(*early)
        saved = SavedNetwork.of(job, replace(Progress.start(job), epoch=passes))
        fresh = cls(saved, early=early if rows < _ROWS_TO_SCALE_BY else None, scaled_by=rows)
        return fresh._learned(*early, freeze_hidden)

    def _learned(self, x: np.ndarray, y: np.ndarray, freeze_hidden: bool) -> Self:
        self.saved.provenance.require_model()
        coding, progress = self.saved.coding, self.saved.progress
        config = replace(self.saved.config, freeze_hidden=freeze_hidden, epochs=progress.epoch + 1)
        inputs, owners = in_pieces(coding.input_codes(x, config.shape)[0], config)
        targets = coding.target_codes(y, config.shape)[owners]
        order = np.argsort(seeding.uniform(config.seed, seeding.ORDER, len(inputs), skip=self.samples))
        # With no end to plan for, the rate halves each time the samples seen have grown fourfold.
        _, bits = np.frexp((self.samples + owners) // _SAMPLES_AT_FIRST_RATE)
        stages = (bits + 1) // 2
        trainer = loaded_trainer(config, progress.kept)
        for stage in np.unique(stages).tolist():
            trainer.configure(config.settings(max(stage, self.least_stage)))
            trainer.run(inputs, targets, order[stages == stage])
        saturations = total(progress.saturations, trainer.saturations())
        progress = Progress(config.epochs, trainer.network(), None, progress.curve, saturations)
        saved = replace(self.saved, config=config, progress=progress, codes_sha256="")
        return replace(self, saved=saved, samples=self.samples + len(x))
