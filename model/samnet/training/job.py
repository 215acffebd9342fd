"""Everything that decides a run's weights."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from samnet.config import DEFAULT_RULE, Config
from samnet.data import Dataset
from samnet.data.coding import Coding
from samnet.data.recordings.samples import Recordings
from samnet.errors import SamnetError
from samnet.hardware.devices import Device
from samnet.provenance import Provenance
from samnet.reference.nfr import Codes
from samnet.sequences import Inputs, Sequences, total_steps
from samnet.training.lessons import in_pieces, trimmed_copies

if TYPE_CHECKING:
    from samnet.training.progress import Progress


@dataclass(frozen=True)
class Options:
    """The user's choices. None leaves one to the defaults."""

    rule: str = DEFAULT_RULE
    hidden: tuple[int, ...] | None = None
    nc: int | None = None
    tc: int | None = None
    epochs: int | None = None
    seed: int = 0
    freeze_hidden: bool = False
    settle: int | None = None  # beside a given `tc`, None means as many again
    device: str | None = None
    balance: bool | tuple[float, ...] = False  # True draws all classes equally often; or a weight for each
    form: str | None = None  # for recordings: "stream" or "flat"

    def class_weights(self, dataset: Dataset) -> tuple[float, ...]:
        if not self.balance:
            return ()
        if dataset.task != "classification":
            raise SamnetError("--balance evens out classes, and this is a regression; drop it, or see --task")
        if isinstance(self.balance, tuple):
            return self.balance
        counts = np.bincount(dataset.targets.transform(dataset.train), minlength=dataset.targets.width)
        return tuple((counts.max() / np.maximum(counts, 1)).tolist())


@dataclass(frozen=True, eq=False)
class Job:
    dataset: Dataset
    coding: Coding
    config: Config
    inputs: Inputs  # of what is learned: the training rows, or parts of recordings
    targets: Codes
    row_inputs: Inputs  # of the training rows, whole
    owners: np.ndarray  # the row that each of `inputs` comes from
    device: Device | None = None  # that the network was made to fit
    device_cost: float | None = None  # what that lost on held-out rows: points of accuracy, or % of RMSE
    start: Progress | None = None  # where it begins, if not with random weights
    notes: tuple[str, ...] = ()  # lines for the output: the choices that were made for the user
    provenance: Provenance = field(default_factory=Provenance.now)

    @classmethod
    def of(cls, dataset: Dataset, coding: Coding, config: Config) -> Self:
        whole, _ = coding.input_codes(dataset.train, config.shape)
        inputs, owners = in_pieces(whole, config)
        if config.trim and isinstance(dataset.train, Recordings):
            copies, owners = trimmed_copies(dataset.train, config)
            inputs, _ = coding.input_codes(copies, config.shape)
        targets = coding.target_codes(dataset.train, config.shape)[owners]
        return cls(dataset, coding, config, inputs, targets, whole, owners)

    @property
    def steps(self) -> int:
        """In a sample; of sequences, the mean."""
        return round(total_steps(self.inputs, self.config.shape) / len(self.inputs))

    @cached_property
    def codes_sha256(self) -> str:
        digest = hashlib.sha256()
        inputs = self.inputs
        if isinstance(inputs, Sequences):
            digest.update(np.array([inputs.starts, inputs.lengths], "<i8").data)
            inputs = inputs.frames
        for codes in (inputs, self.targets):
            digest.update(codes.astype("<u2", order="C", copy=False).data)
        return digest.hexdigest()
