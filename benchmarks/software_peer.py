"""The peer of the software benchmark: snnTorch, with the same shape, spikes and targets."""

from collections.abc import Iterator

import numpy as np
import snntorch
import torch

from samnet.reference import nfr
from samnet.training.job import Job


class Peer:
    """Two `Leaky` layers, trained by backpropagation through time and Adam."""

    def __init__(self, job: Job, batch: int, rate: float) -> None:
        torch.set_num_threads(1)
        torch.manual_seed(job.config.seed)
        self._job, self._batch, shape = job, batch, job.config.shape
        inputs, hidden, outputs = shape.sizes
        self._layers = torch.nn.ModuleList(
            [torch.nn.Linear(inputs, hidden), torch.nn.Linear(hidden, outputs)]
        )
        self._neurons = [snntorch.Leaky(beta=0.9) for _ in self._layers]
        self._optimizer = torch.optim.Adam(self._layers.parameters(), rate)
        steps = np.arange(shape.steps) % shape.tc
        spikes = [nfr.encode(code, shape.input_nc, shape.tc)[steps] for code in range(shape.input_levels + 1)]
        self._spikes = torch.tensor(np.stack(spikes, axis=1), dtype=torch.float32)  # [step, code, neuron]

    def _results(self, codes: nfr.Codes) -> torch.Tensor:
        shape = self._job.config.shape
        spikes = self._spikes[:, torch.from_numpy(codes.astype(np.int64))].flatten(2)
        for layer, neurons in zip(self._layers, self._neurons, strict=True):
            potential, fired = neurons.reset_mem(), []
            for current in layer(spikes):  # one product for all steps is the peer's fastest form
                spike, potential = neurons(current, potential)
                fired.append(spike)
            spikes = torch.stack(fired)
        return spikes[shape.settle :].sum(0).unflatten(1, (shape.outputs, shape.output_nc)).sum(2)

    def run(self, codes: nfr.Codes) -> np.ndarray:
        with torch.no_grad():
            return np.concatenate(
                [self._results(codes[i : i + 500]).numpy() for i in range(0, len(codes), 500)]
            )

    def batches(self) -> Iterator[int]:
        """Train without end, yielding the time steps of each batch."""
        job, shape = self._job, self._job.config.shape
        while True:
            for batch in torch.randperm(len(job.inputs)).split(self._batch):
                rows = batch.numpy()
                results, targets = (
                    self._results(np.asarray(job.inputs)[rows]),
                    torch.from_numpy(job.targets[rows].astype(np.float32)),
                )
                if job.dataset.task == "classification":
                    loss = torch.nn.functional.cross_entropy(results, targets.argmax(1))
                else:
                    loss = torch.nn.functional.mse_loss(results, targets) / shape.output_levels**2
                self._optimizer.zero_grad()
                loss.backward()
                self._optimizer.step()
                yield len(rows) * shape.steps
