"""What a network learns from its training rows: the rows themselves, or parts of recordings."""

from dataclasses import replace

import numpy as np

from samnet import seeding
from samnet.config import Config
from samnet.data.recordings.samples import Recordings
from samnet.sequences import Inputs, Sequences

_MOST_COPIES, _ENOUGH_SAMPLES = 20, 2000
_TRIMMED_ENDS = 0.6  # the others stay whole


def in_pieces(inputs: Inputs, config: Config) -> tuple[Inputs, np.ndarray]:
    """With long sequences cut into pieces. Also returns the row that each comes from."""
    if isinstance(inputs, Sequences) and config.piece:
        return inputs.pieces(config.piece, config.shape.settle)
    return inputs, np.arange(len(inputs))


def trimmed_copies(rows: Recordings, config: Config) -> tuple[Recordings, np.ndarray]:
    """Each recording, then copies with a little cut from their ends; and the row that each comes from.

    A few flat rows are soon learned by heart. The copies teach that a shape may come a little early or late.
    """
    copies = min(max(_ENOUGH_SAMPLES // len(rows), 1), _MOST_COPIES)
    owners = np.repeat(np.arange(len(rows)), copies)
    rows = rows.take(owners)
    draws = seeding.uniform(config.seed, seeding.TRIMS, 2 * len(rows)).reshape(2, -1) / _TRIMMED_ENDS
    draws[:, ::copies] = 0
    front, back = np.round(np.where(draws < 1, draws, 0) * config.trim * rows.lengths).astype(np.int64)
    return replace(rows, starts=rows.starts + front, lengths=rows.lengths - front - back), owners
