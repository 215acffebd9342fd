"""Settings that follow from the shape of the data, and the largest shapes accepted."""

from samnet.errors import SamnetError

MAX_OUTPUTS = 256
MAX_WEIGHTS = 10_000_000
MAX_INPUT_SPIKES = 100_000_000  # rows × input neurons, 8 bytes each


def fields(classification: bool) -> int:
    """Narrow fields separate classes; wide ones interpolate."""
    return 8 if classification else 5


def learning_rate(classification: bool, signed: bool) -> float:
    if not signed:
        return 0.003
    return 0.01 if classification else 0.02


def hidden(input_neurons: int, outputs: int) -> int:
    return 5 if input_neurons <= 3 and outputs == 1 else min(max(10, 2 * outputs), 64)


def epochs(rows: int, weights: int, budget: float, most: int) -> int:
    """As many epochs as fit a budget of rows × weights, so that large tables take bounded time."""
    return min(max(int(budget / (rows * (weights + 2000))), 2), most)


def check_outputs(outputs: int) -> None:
    _check_limit(outputs, MAX_OUTPUTS, "outputs", "one is needed for each class or target column")


def check_size(rows: int, input_neurons: int, weights: int) -> None:
    _check_limit(weights, MAX_WEIGHTS, "weights", "use fewer columns, fields or hidden neurons")
    _check_limit(rows * input_neurons, MAX_INPUT_SPIKES, "input spikes", "use fewer rows, columns or fields")


def _check_limit(count: int, limit: int, what: str, advice: str) -> None:
    if count > limit:
        raise SamnetError(f"this network needs {count:,} {what} and the limit is {limit:,}: {advice}")
