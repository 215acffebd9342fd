"""Everything that decides a run's weights."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from samnet.config import Config
from samnet.data import Dataset
from samnet.data.coding import Coding
from samnet.reference.nfr import Codes


@dataclass(frozen=True)
class Options:
    """The user's choices. None leaves one to the defaults."""

    rule: str = "dither"
    hidden: tuple[int, ...] | None = None
    nc: int | None = None
    tc: int | None = None
    epochs: int | None = None
    seed: int = 0
    freeze_hidden: bool = False


@dataclass(frozen=True, eq=False)
class Job:
    dataset: Dataset
    coding: Coding
    config: Config
    inputs: Codes  # of the training rows
    targets: Codes

    @classmethod
    def of(cls, dataset: Dataset, coding: Coding, config: Config) -> Self:
        inputs, _ = coding.input_codes(dataset.train, config.shape)
        return cls(dataset, coding, config, inputs, coding.target_codes(dataset.train, config.shape))

    @cached_property
    def codes_sha256(self) -> str:
        digest = hashlib.sha256()
        for codes in (self.inputs, self.targets):
            digest.update(codes.astype("<u2", order="C", copy=False).data)
        return digest.hexdigest()
