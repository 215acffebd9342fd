"""Plain statistics, for choices that depend on how columns go with the targets."""

import numpy as np


def outcomes(targets: np.ndarray) -> np.ndarray:
    """Rows × columns: scaled targets as they are, and class indices as a flag for each class."""
    return targets if targets.ndim == 2 else (targets[:, None] == np.unique(targets)).astype(np.float32)


def relation(values: np.ndarray, columns: np.ndarray) -> float:
    """The strongest correlation of `values` with any of the columns, in standard errors."""
    if len(values) < 4:
        return 0.0
    x, y = values - values.mean(dtype=np.float64), columns - columns.mean(axis=0, dtype=np.float64)
    spread = (x @ x) * np.square(y).sum(axis=0)
    shared = float((np.square(x @ y) / np.where(spread > 1e-20, spread, np.inf)).max(initial=0))
    return float(np.sqrt(-(len(values) - 2) * np.log(max(1 - shared, 1e-4))))


def unexplained(inputs: np.ndarray, outputs: np.ndarray) -> float:
    """The variance that a linear fit leaves, allowing for chance; 0 if it could fit anything."""
    design = np.column_stack([inputs, np.ones(len(inputs))]).astype(np.float64)
    weights, _, rank, _ = np.linalg.lstsq(design, outputs)
    free = len(inputs) - rank
    return float(np.square(outputs - design @ weights).sum() / free) if free > 0 else 0.0
