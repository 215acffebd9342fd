"""The spike-response neuron and its derivatives, compiled.

Times are in ms, the threshold is 1, and a neuron that does not fire has time infinity. A layer's weights are
indexed [neuron, source, terminal]. These functions share a file because Numba's cache notices changes only in
the file of the function it compiled.
"""

import math

import numpy as np

from samnet.compiling import cached_njit

TAU = 7.0
TERMINALS = 16  # delays of 1 to 16 ms
EARLY, LATE = 10.0, 16.0  # output times that stand for 1 and 0
HORIZON = 30.0  # a neuron that has not fired by now is silent
MIN_SLOPE = 0.05  # thresholds a ms; a flatter crossing is grazing, and its derivative is capped
SILENT_SLOPE = 1.0  # stands in for the slope of a crossing that never happened

_DELAY_GROWTH = np.exp(np.arange(1, TERMINALS + 1) / TAU)
_DELAY_DECAY = math.exp(1 / TAU)


@cached_njit
def _arrivals(sources: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each delayed spike in time order, then the horizon: flat terminal index, s = t/τ, and exp(s)."""
    # Delays are whole ms, so every ms sees the sources in the order of their fractional parts.
    firing = np.empty(len(sources), np.int64)
    fraction = np.empty(len(sources))
    growth_of = np.empty(len(sources))
    count, first, last = 0, int(HORIZON), 0
    for i in range(len(sources)):
        if sources[i] < HORIZON:
            whole = int(sources[i])
            firing[count], fraction[count] = i, sources[i] - whole
            growth_of[i] = math.exp(sources[i] / TAU)
            count, first, last = count + 1, min(first, whole), max(last, whole)
    order = np.argsort(fraction[:count])

    terminal = np.empty(count * TERMINALS, np.int64)
    s = np.empty(count * TERMINALS + 1)
    growth = np.empty(count * TERMINALS + 1)
    n = 0
    for ms in range(first + 1, min(last + TERMINALS + 1, int(HORIZON))):
        for rank in order:
            i = firing[rank]
            k = ms - int(sources[i]) - 1
            if 0 <= k < TERMINALS:
                terminal[n] = i * TERMINALS + k
                s[n] = (ms + fraction[rank]) * (1 / TAU)
                growth[n] = growth_of[i] * _DELAY_GROWTH[k]
                n += 1
    s[n], growth[n] = HORIZON / TAU, math.exp(HORIZON / TAU)
    return terminal[:n], s, growth


@cached_njit
def fire(weights: np.ndarray, sources: np.ndarray, times: np.ndarray, slopes: np.ndarray) -> int:
    """Write each neuron's first threshold crossing and its slope there. Return the terminals visited.

    Between two arrivals the potential is exp(-s)·(a·s - b), so the neuron fires at the first root of
    f(s) = a·s - b - exp(s). f is concave: it has a root in the interval only if it ends above zero or peaks
    there above zero, and Newton's method from the left cannot overshoot that root.
    """
    terminal, s, growth = _arrivals(sources)
    visited = 0
    for j in range(len(weights)):
        flat = weights[j].reshape(-1)
        times[j], slopes[j] = np.inf, 0.0
        a = b = 0.0
        for n in range(len(terminal)):
            term = flat[terminal[n]] * growth[n] * math.e
            a += term
            b += term * s[n]
            visited += 1
            if a * s[n + 1] - b >= growth[n + 1] or (
                growth[n] < a < growth[n + 1] and a * (math.log(a) - 1) >= b
            ):
                root, exp_root = s[n], growth[n]
                for _ in range(64):
                    shortfall = exp_root - (a * root - b)
                    if shortfall <= 1e-15 * exp_root or a <= exp_root:
                        break
                    moved = min(root + shortfall / (a - exp_root), s[n + 1])
                    if moved == root:
                        break
                    root, exp_root = moved, math.exp(moved)
                times[j], slopes[j] = root * TAU, (a / exp_root - 1) / TAU
                break
    return visited


@cached_njit
def fire_rows(weights: np.ndarray, sources: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
    """`fire` for each row of `sources`."""
    times = np.empty((len(sources), len(weights)))
    slopes = np.empty((len(sources), len(weights)))
    visited = 0
    for row in range(len(sources)):
        visited += fire(weights, sources[row], times[row], slopes[row])
    return times, slopes, visited


@cached_njit
def _linearise(time: float, slope: float) -> tuple[float, float]:
    """Where to differentiate a crossing, and d(firing time)/d(potential) there.

    A silent neuron has no crossing. It is treated as firing at LATE, so that asking for an earlier spike
    raises its potential.
    """
    if time < HORIZON:
        return time, -1 / max(slope, MIN_SLOPE)
    return LATE, -1 / SILENT_SLOPE


@cached_njit
def add_weight_derivative(
    total: np.ndarray, sources: np.ndarray, time: float, slope: float, scale: float
) -> None:
    """Add scale · d(firing time)/d(weight) = -scale · ε / slope to one neuron's [source, terminal] array."""
    time, gain = _linearise(time, slope)
    for i in range(len(sources)):
        age = time - sources[i] - 1
        if age > 0:
            factor = scale * gain / TAU * math.exp(1 - age / TAU)
            for k in range(min(math.ceil(age), TERMINALS)):
                total[i, k] += factor * (age - k)
                factor *= _DELAY_DECAY


@cached_njit
def source_derivative(
    weights: np.ndarray, sources: np.ndarray, times: np.ndarray, slopes: np.ndarray, out: np.ndarray
) -> None:
    """Write d(firing time)/d(source time) = Σ w·ε' / slope, indexed [neuron, source]."""
    for j in range(len(weights)):
        time, gain = _linearise(times[j], slopes[j])
        for i in range(len(sources)):
            total = 0.0
            age = time - sources[i] - 1
            if age > 0:
                factor = math.exp(1 - age / TAU)
                for k in range(min(math.ceil(age), TERMINALS)):
                    total += weights[j, i, k] * factor * (TAU - age + k)
                    factor *= _DELAY_DECAY
            out[j, i] = -gain * total / TAU**2


@cached_njit
def weight_derivative_rows(sources: np.ndarray, times: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """One neuron's d(firing time)/d(weight), indexed [row, source, terminal]."""
    out = np.zeros((len(sources), sources.shape[1], TERMINALS))
    for row in range(len(sources)):
        add_weight_derivative(out[row], sources[row], times[row], slopes[row], 1.0)
    return out


@cached_njit
def descend(
    hidden: np.ndarray,
    output: np.ndarray,
    inputs: np.ndarray,
    targets: np.ndarray,
    order: np.ndarray,
    hidden_rate: float,
    output_rate: float,
    signed: bool,
) -> tuple[int, int]:
    """SpikeProp: one gradient step for each row in `order`. Return the terminals visited in each layer."""
    n_hidden, n_outputs = len(hidden), len(output)
    hidden_times, hidden_slopes = np.empty(n_hidden), np.empty(n_hidden)
    times, slopes, errors = np.empty(n_outputs), np.empty(n_outputs), np.empty(n_outputs)
    chain = np.empty((n_outputs, n_hidden))
    hidden_visited = output_visited = 0
    for row in order:
        sources = inputs[row]
        hidden_visited += fire(hidden, sources, hidden_times, hidden_slopes)
        output_visited += fire(output, hidden_times, times, slopes)
        source_derivative(output, hidden_times, times, slopes, chain)
        any_silent = False
        for o in range(n_outputs):
            any_silent |= times[o] >= HORIZON
            errors[o] = min(times[o], HORIZON) - targets[row, o]
            add_weight_derivative(output[o], hidden_times, times[o], slopes[o], -output_rate * errors[o])
        for j in range(n_hidden):
            error = 0.0
            for o in range(n_outputs):
                error += errors[o] * chain[o, j]
            if any_silent and hidden_times[j] >= LATE - 1:
                error = 1.0  # no gradient reaches a neuron this late, and the output needs it: wake it
            if error != 0:
                add_weight_derivative(
                    hidden[j], sources, hidden_times[j], hidden_slopes[j], -hidden_rate * error
                )
        if not signed:
            keep_signs(hidden, output)
    return hidden_visited, output_visited


@cached_njit
def keep_signs(hidden: np.ndarray, output: np.ndarray) -> None:
    """Bohte's constraint: no negative weight, except from the last hidden neuron, which only inhibits."""
    flat = hidden.reshape(-1)
    for n in range(len(flat)):
        flat[n] = max(flat[n], 0.0)
    for o in range(len(output)):
        for j in range(len(hidden)):
            for k in range(TERMINALS):
                weight = output[o, j, k]
                output[o, j, k] = min(weight, 0.0) if j == len(hidden) - 1 else max(weight, 0.0)
