"""The epoch loop that both methods share, and the trial that decides when more epochs would overfit."""

from collections.abc import Callable, Iterator

import numpy as np

from samnet.baselines.network import Network, row_losses
from samnet.baselines.trainers import Trainer

OVERFIT_STANDARD_ERRORS = 1.5


def _epochs(trainer: Trainer, epochs: int, goal: float) -> Iterator[tuple[float, Network]]:
    """Each epoch's training loss and the best network so far, until that loss is below `goal`."""
    best, best_loss = trainer.network, np.inf
    for _ in range(epochs):
        trainer.epoch()
        loss = float(row_losses(trainer.network.run(trainer.inputs)[1], trainer.targets).mean())
        if loss < best_loss:
            best, best_loss = trainer.network.copy(), loss
        yield loss, best
        if loss < goal:
            return


def train(
    trainer: Trainer, epochs: int, goal: float, after_epoch: Callable[[int, Network], None]
) -> list[float]:
    """Each epoch's loss. `after_epoch` gets the epoch, and the network with the lowest loss so far."""
    curve = []
    for loss, best in _epochs(trainer, epochs, goal):
        curve.append(loss)
        after_epoch(len(curve), best)
    return curve


def useful_epochs(
    trainer: Trainer, epochs: int, goal: float, inputs: np.ndarray, targets: np.ndarray, patience: int
) -> tuple[int, int]:
    """The best epoch on held-out `inputs` if later ones overfit, else `epochs`; and the epochs run."""
    best_epoch, best = 0, np.full(len(inputs), np.inf)
    for epoch, (_, network) in enumerate(_epochs(trainer, epochs, goal), 1):
        losses = row_losses(network.run(inputs)[1], targets)
        if losses.mean() < best.mean():
            best_epoch, best = epoch, losses
        rise = losses - best
        overfits = rise.mean() > OVERFIT_STANDARD_ERRORS * rise.std() / np.sqrt(len(rise))
        if overfits and epoch >= 2 * best_epoch + patience:
            break
    return best_epoch if overfits else epochs, epoch
