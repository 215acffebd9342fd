"""SpikeProp and SpikeLM: what each does to a network in one epoch."""

from abc import ABC, abstractmethod
from itertools import product

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from samnet.baselines import kernels
from samnet.baselines.jacobian import Jacobian
from samnet.baselines.network import Network, row_losses

# Multiplications for each terminal that delivers a spike before its neuron fires, as written in kernels.py.
FIRE_COST, WEIGHT_DERIVATIVE_COST, SOURCE_DERIVATIVE_COST = 4, 2, 3

HIDDEN_GAIN = 5.0  # a hidden spike moves an output by only a share of its own shift


class Trainer(ABC):
    def __init__(
        self, network: Network, inputs: np.ndarray, targets: np.ndarray, rng: np.random.Generator
    ) -> None:
        self.network, self.inputs, self.targets, self.rng = network, inputs, targets, rng
        self.updates = 0
        self.multiplications = 0
        # Each layer's step is divided by the spikes it receives, so that one setting suits every shape.
        self.hidden_scale = HIDDEN_GAIN * len(inputs) / np.isfinite(inputs).sum()
        self.output_scale = 1 / len(network.hidden)

    @abstractmethod
    def epoch(self) -> None:
        """Learn from every row once."""

    def _count_derivatives(self, hidden_visited: int, output_visited: int) -> None:
        self.multiplications += (FIRE_COST + WEIGHT_DERIVATIVE_COST) * (hidden_visited + output_visited)
        self.multiplications += SOURCE_DERIVATIVE_COST * output_visited


class SpikeProp(Trainer):
    """Gradient descent, one row at a time in shuffled order."""

    DECAY_UPDATES = 2000

    def __init__(
        self, network: Network, inputs: np.ndarray, targets: np.ndarray, rng: np.random.Generator, rate: float
    ) -> None:
        super().__init__(network, inputs, targets, rng)
        self.rate = rate

    def epoch(self) -> None:
        rate = self.rate / np.sqrt(1 + self.updates / self.DECAY_UPDATES)
        visited = kernels.descend(
            self.network.hidden,
            self.network.output,
            self.inputs,
            self.targets,
            self.rng.permutation(len(self.inputs)),
            rate * self.hidden_scale,
            rate * self.output_scale,
            self.network.signed,
        )
        self.updates += len(self.inputs)
        self._count_derivatives(*visited)


class SpikeLM(Trainer):
    """Levenberg-Marquardt: one step for all rows, or for each batch when they are too many for one matrix."""

    MAX_RESIDUALS = 1024
    BATCH_RESIDUALS = 512  # once the rows must be split; a row costs less in a smaller batch
    MAX_BATCH_CELLS = 2**22  # rows × one neuron's weights
    CHECK_BATCHES = 4
    FACTORS = np.array([0.1, 1.0, 10.0])  # of the damping; all are tried, and the best step is taken
    LENGTHS = (1.5, 1.0, 0.5)  # of each step
    MIN_DAMPING, MAX_DAMPING, MAX_BATCH_DAMPING = 1e-6, 0.01, 1e3

    def __init__(
        self,
        network: Network,
        inputs: np.ndarray,
        targets: np.ndarray,
        rng: np.random.Generator,
        damping: float,
    ) -> None:
        super().__init__(network, inputs, targets, rng)
        self.damping = damping
        self.scale = np.repeat(
            [self.hidden_scale, self.output_scale], [network.hidden.size, network.output.size]
        )
        residuals = self.MAX_RESIDUALS if targets.size <= self.MAX_RESIDUALS else self.BATCH_RESIDUALS
        self.batch_rows = max(
            1, min(residuals // targets.shape[1], self.MAX_BATCH_CELLS // network.hidden[0].size)
        )
        self.max_damping = self.MAX_DAMPING if len(inputs) <= self.batch_rows else self.MAX_BATCH_DAMPING

    def epoch(self) -> None:
        order = self.rng.permutation(len(self.inputs))
        start = 0
        for batch in np.array_split(order, -(-len(order) // self.batch_rows)):
            # A step must also suit rows beyond its batch, or each batch would undo the one before.
            checked = min(len(order), self.CHECK_BATCHES * len(batch))
            self._update(batch, order.take(np.arange(start, start + checked), mode="wrap"))
            start += len(batch)

    def _update(self, batch: np.ndarray, check: np.ndarray) -> None:
        jacobian = Jacobian(self.network, self.inputs[batch])
        residuals = (jacobian.output.readout - self.targets[batch]).ravel()
        system = DampedSystem(jacobian, residuals, self._free_scale(jacobian, residuals))
        inputs, targets = self.inputs[check], self.targets[check]
        # The loss jumps where a spike appears or vanishes, and ever shorter steps would stall there. So
        # the damping is capped and the best step is taken even uphill; the epoch loop keeps the best weights.
        cap = max(self.max_damping, self.damping / 10)
        best_loss, start = np.inf, self.network
        for (damping, step), length in product(system.steps(self.damping * self.FACTORS), self.LENGTHS):
            trial = start.moved(length * step)
            loss = self._loss(trial, inputs, targets)
            if loss < best_loss:
                best_loss, self.network = loss, trial
                self.damping = min(max(damping, self.MIN_DAMPING), cap)
        self.updates += 1
        self._count_derivatives(jacobian.hidden.visited, jacobian.output.visited)
        self.multiplications += jacobian.multiplications + system.multiplications

    def _free_scale(self, jacobian: Jacobian, residuals: np.ndarray) -> np.ndarray:
        """Each weight's step scale: zero where Bohte's constraint holds it at zero against the gradient."""
        network = self.network
        if network.signed:
            return self.scale
        at_zero = np.concatenate([network.hidden.ravel(), network.output.ravel()]) == 0
        return self.scale * ~(at_zero & (jacobian.transpose_times(residuals)[0] * network.signs() > 0))

    def _loss(self, network: Network, inputs: np.ndarray, targets: np.ndarray) -> float:
        hidden, output = network.run(inputs)
        self.multiplications += FIRE_COST * (hidden.visited + output.visited)
        return float(row_losses(output, targets).mean())


class DampedSystem:
    """Minimises |r + J·step|² + μ·Σ step²/scale, in the smaller of the residual and weight dimensions."""

    def __init__(self, jacobian: Jacobian, residuals: np.ndarray, scale: np.ndarray) -> None:
        self.jacobian, self.scale = jacobian, scale
        n_residuals, n_weights = jacobian.shape
        self.in_weights = n_weights < n_residuals
        self.multiplications = 0
        if self.in_weights:
            scaled = jacobian.dense() * np.sqrt(scale)
            self.matrix, self.right = scaled.T @ scaled, scaled.T @ residuals
            self.multiplications += n_residuals * n_weights * (n_weights + 1) // 2
        else:
            self.matrix, self.right = jacobian.gram(scale), residuals
        self.unit = np.trace(self.matrix) / n_residuals

    def steps(self, dampings: np.ndarray) -> list[tuple[float, np.ndarray]]:
        """(damping, step) for each that can be solved; μ = damping × the mean diagonal of J·scale·Jᵀ."""
        size = len(self.matrix)
        solved, solutions = [], []
        for damping in dampings:
            damped = self.matrix.copy()
            damped.flat[:: size + 1] += damping * self.unit
            self.multiplications += size**3 // 6 + size**2
            try:
                factor = cho_factor(damped.T, overwrite_a=True, check_finite=False)
            except LinAlgError:
                continue
            solved.append(float(damping))
            solutions.append(cho_solve(factor, self.right, check_finite=False))
        if not solved:
            return []
        if self.in_weights:
            steps = -np.sqrt(self.scale) * solutions
        else:
            steps = -self.scale * self.jacobian.transpose_times(np.array(solutions))
        return list(zip(solved, steps, strict=True))
