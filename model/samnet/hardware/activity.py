"""How much happens in a sample, which decides its clocks and its energy."""

from operator import mul
from typing import NamedTuple, Self

from samnet.config import Shape


class Activity(NamedTuple):
    """Means for one sample. The tuples have an entry for each layer, the inputs first."""

    spikes: tuple[float, ...]
    errors: tuple[float, ...]  # each updates one neuron's weights and threshold
    learning_steps: float  # in which an output erred
    steps: float

    @classmethod
    def worst(cls, shape: Shape) -> Self:
        """Every neuron fires and errs at every step."""
        every = tuple(size * shape.steps for size in shape.sizes)
        return cls(every, (0, *every[1:]), shape.steps, shape.steps)

    @classmethod
    def typical(cls, shape: Shape) -> Self:
        """For choices that must follow from the shape alone: a third fire, and a tenth of steps learn."""
        learning = shape.steps / 10
        errors = (0, *(learning * size / 8 for size in shape.hidden), 1.5 * learning)
        return cls(tuple(size * shape.steps / 3 for size in shape.sizes), errors, learning, shape.steps)

    def without_learning(self) -> Self:
        return self._replace(errors=(0,) * len(self.errors), learning_steps=0)

    def weights_read(self, shape: Shape) -> float:
        """By an engine that reads only the weights of senders that fired and of neurons that erred."""
        return sum(map(mul, self.spikes, shape.sizes[1:], strict=False)) + sum(
            map(mul, self.errors[1:], shape.sizes, strict=False)
        )
