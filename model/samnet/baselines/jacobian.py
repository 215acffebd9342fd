"""d(output times)/d(weights) over a batch of rows, built from the derivatives that SpikeProp descends."""

from collections.abc import Iterator

import numpy as np

from samnet.baselines import kernels
from samnet.baselines.network import Network


class Jacobian:
    """Has a row for each (data row, output) and a column for each weight, in the order of `Network.moved`.

    A weight acts only through its neuron's firing time, so each neuron's columns are the product of
    d(outputs)/d(its time) and d(its time)/d(its weights). Kept in that form, J·Jᵀ needs neither the whole
    matrix in memory nor a separate pass over the weights for each output.
    """

    def __init__(self, network: Network, inputs: np.ndarray) -> None:
        self.inputs = inputs
        self.hidden, self.output = network.run(inputs)
        self.shape = (self.output.times.size, network.size)
        self.chain = np.empty((len(inputs), *network.output.shape[:2]))
        for row, out in enumerate(self.chain):
            kernels.source_derivative(
                network.output, self.hidden.times[row], self.output.times[row], self.output.slopes[row], out
            )
        self.multiplications = 0  # spent in matrix products so far

    def _neurons(self) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
        """For each neuron: its columns, then d(outputs)/d(time) and d(time)/d(weights) for each row."""
        rows, n_outputs, _ = self.chain.shape
        identity = np.broadcast_to(np.eye(n_outputs), (rows, n_outputs, n_outputs))
        start = 0
        for sources, layer, chain in (
            (self.inputs, self.hidden, self.chain),
            (self.hidden.times, self.output, identity),
        ):
            for j in range(chain.shape[2]):
                times, slopes = layer.times[:, j].copy(), layer.slopes[:, j].copy()
                local = kernels.weight_derivative_rows(sources, times, slopes).reshape(rows, -1)
                yield slice(start, start + local.shape[1]), chain[:, :, j], local
                start += local.shape[1]

    def dense(self) -> np.ndarray:
        blocks = [chain[:, :, None] * local[:, None, :] for _, chain, local in self._neurons()]
        self.multiplications += self.shape[0] * self.shape[1]
        return np.concatenate(blocks, axis=2).reshape(self.shape)

    def transpose_times(self, vectors: np.ndarray) -> np.ndarray:
        """Jᵀ·v for each row v of `vectors`."""
        vectors = vectors.reshape(-1, *self.chain.shape[:2])
        parts = [np.einsum("vro,ro->vr", vectors, chain) @ local for _, chain, local in self._neurons()]
        self.multiplications += len(vectors) * len(self.inputs) * self.shape[1]
        return np.concatenate(parts, axis=1)

    def gram(self, scale: np.ndarray) -> np.ndarray:
        """J·diag(scale)·Jᵀ."""
        rows, n_outputs, n_hidden = self.chain.shape
        total = np.zeros((rows, n_outputs, rows, n_outputs))
        for j, (columns, chain, local) in enumerate(self._neurons()):
            used = np.flatnonzero(local.any(axis=0) & (scale[columns] > 0))  # most late terminals never count
            scaled = local[:, used] * np.sqrt(scale[columns][used])
            overlap = scaled @ scaled.T
            self.multiplications += rows * (rows + 1) // 2 * len(used)
            if j < n_hidden:
                total += (chain[:, :, None] * overlap[:, None, :])[..., None] * chain
                self.multiplications += total.size
            else:
                total[:, j - n_hidden, :, j - n_hidden] += overlap
        return total.reshape(self.shape[0], self.shape[0])
