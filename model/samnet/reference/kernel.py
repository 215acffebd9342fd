"""The compiled loop that takes samples through the equations, one time step after another."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samnet.config import MAX_HIDDEN_LAYERS
from samnet.reference import learning, neuron, nfr, simd
from samnet.reference.replacing import COMPILER_OPTIONS, entry_point, equation, is_user_model
from samnet.reference.signature import Signer, sign_step
from samnet.reference.simd import BLOCK, any_set, append_set, count_set, load, repeat, store

Ints = NDArray[np.int32]
Counters = NDArray[np.int64]

equation(nfr.spike_count)
equation(nfr.next_spike)


class Plan(NamedTuple):
    """The shape and the settings. Arrays have one entry a layer, the input being layer 0."""

    size: Ints
    start: Ints  # of the layer in the arrays of `State`, where each is padded to whole blocks
    matrix: Ints  # of the layer's [block, sender, neuron] weights in `parameters`; the last sender is θ
    learn: Ints
    rate: Ints
    threshold_rate: Ints
    input_nc: int
    output_nc: int
    tc: int
    settle: int
    frames: bool
    largest_tally: int
    frac_bits: int
    weight_bits: int
    potential_bits: int
    timed_errors: bool
    fixed_level: bool
    binary_teacher: bool
    random_rounding: bool
    reset: int
    window: int
    dither_mask: int


class State(NamedTuple):
    """One entry a neuron. Nothing here outlives a sample."""

    potential: Ints
    own: Ints  # the state of a user's neuron
    trace: Ints
    phase: Ints  # of an input's or a teacher's NFR code
    surplus: Ints
    decoded: Ints
    quota: Ints  # spikes a window in an input's or a teacher's NFR code
    spike: Ints
    margin: Ints
    error: Ints
    feedback: Ints
    step: Ints  # of each sender's weights, in the layer that is being updated
    moving: Ints  # a list of those senders whose weights may change
    fired: Ints  # for each layer, a list of the neurons that fired in this step


class Samples(NamedTuple):
    """Sample n is row n of the inputs, held for every step. With frames, the rows from `starts[n]` on."""

    inputs: nfr.Codes
    targets: nfr.Codes  # with no rows, nothing is learned
    order: NDArray[np.int64]
    starts: NDArray[np.int64]
    lengths: NDArray[np.int64]
    every: int  # unless it is 0, an answer also comes after this many frames
    ends: bool  # False for a sequence that is cut short, none of whose steps is the last


class Record(NamedTuple):
    """[step, ...] values of the last sample. With no rows, nothing is recorded."""

    spike: Ints
    potential: Ints
    parameters: Ints
    signer: Signer  # of every sample


DITHER_STATE, WEIGHT_SATURATIONS, POTENTIAL_SATURATIONS, LEARNING_STEPS, SPIKES = range(5)
ERRORS = SPIKES + MAX_HIDDEN_LAYERS + 2  # these two have a counter for each layer
COUNTERS = ERRORS + MAX_HIDDEN_LAYERS + 2


@equation
def _at(index: int) -> np.uint64:
    """Spares Numba's test for a negative index."""
    return np.uint64(index)


@equation
def _weights_of(plan: Plan, layer: int, block: int) -> int:
    """A block's weights lie together, so that a wide layer's are read in order."""
    return plan.matrix[layer] + block * (plan.size[layer - 1] + 1)


@equation
def _unpadded(values: simd.Values, neurons: int) -> simd.Values:
    """Zero past a layer's last neuron. The built-in equations are silent there; a user's may not be."""
    return values * (simd.places() < neurons) if is_user_model() else values


@equation
def _spread(codes: nfr.Codes, nc: int, tc: int, count: Ints, start: int) -> None:
    for value in range(len(codes)):
        for position in range(nc):
            count[_at(start + value * nc + position)] = nfr.spike_count(int(codes[value]), position, tc)


@equation
def _encode(state: State, at: int, tc: int) -> simd.Values:
    spike, phase = nfr.next_spike(load(state.quota, at), load(state.phase, at), tc)
    store(state.phase, at, phase)
    return spike


@equation
def _emit(state: State, start: int, block: int, spike: simd.Values, fired: int) -> int:
    at = start + block
    store(state.spike, at, spike)
    store(state.trace, at, neuron.next_trace(load(state.trace, at), spike))
    return append_set(state.fired, fired, spike, block)


@equation
def _forward(plan: Plan, state: State, parameters: Ints, counters: Counters) -> bool:
    """Eq. 6 to 11. Returns whether a potential saturated."""
    saturated = repeat(0)
    first = fired = 0
    for block in range(0, plan.start[1], BLOCK):
        fired = _emit(state, 0, block, _encode(state, block, plan.tc), fired)
    counters[SPIKES] += fired
    for layer in range(1, len(plan.size)):
        start = plan.start[layer]
        width, last = plan.start[layer + 1] - start, fired
        for block in range(0, width, BLOCK):
            at, column = start + block, _weights_of(plan, layer, block)
            drive = repeat(0)
            for entry in range(first, last):
                drive = drive + load(parameters, column + state.fired[_at(entry)] * BLOCK)
            threshold = load(parameters, column + plan.size[layer - 1] * BLOCK)
            potential, own = load(state.potential, at), load(state.own, at)
            spike, margin, potential, own, clipped = neuron.cell(
                potential, own, drive, threshold, plan.reset, plan.potential_bits, plan.frac_bits
            )
            if is_user_model():
                store(state.own, at, own & 0xFFFF)
            spike = _unpadded(spike, plan.size[layer] - block)
            store(state.potential, at, potential)
            store(state.margin, at, margin)
            saturated = saturated | _unpadded(clipped, plan.size[layer] - block)
            fired = _emit(state, start, block, spike, fired)
        counters[SPIKES + layer] += fired - last
        first = last
    return any_set(saturated)


@equation
def _output_errors(plan: Plan, state: State, step: int, last_step: bool) -> bool:
    """Returns whether there is any."""
    errors = repeat(0)
    for at in range(plan.start[-2], plan.start[-1], BLOCK):
        spike, teacher = load(state.spike, at), _encode(state, at, plan.tc)
        if plan.timed_errors:
            error = spike - teacher
        elif step >= plan.settle:
            error, surplus = learning.count_error(load(state.surplus, at), spike, teacher, last_step)
            store(state.surplus, at, surplus)
        else:
            continue
        error = _unpadded(error, plan.start[-2] + plan.size[-1] - at)
        store(state.error, at, error)
        errors = errors | error
    return any_set(errors)


@equation
def _hidden_errors(plan: Plan, state: State, parameters: Ints, layer: int, level: int) -> None:
    """Eq. 22 and 23, with the weights as they were before this step's update."""
    start, above = plan.start[layer], plan.start[layer + 1]
    for at in range(start, above, BLOCK):
        store(state.feedback, at, repeat(0))
    for receiver in range(plan.size[layer + 1]):
        sign = state.error[_at(above + receiver)]
        if sign:
            column = _weights_of(plan, layer + 1, receiver & -BLOCK) + receiver % BLOCK
            for sender in range(plan.size[layer]):
                weight = learning.feedback_weight(parameters[_at(column + sender * BLOCK)], plan.frac_bits)
                state.feedback[_at(start + sender)] += sign * weight
    for at in range(start, above, BLOCK):
        feedback, spike, margin = load(state.feedback, at), load(state.spike, at), load(state.margin, at)
        errors = learning.hidden_error(feedback, level, spike, margin, plan.window, plan.binary_teacher)
        store(state.error, at, errors)


@equation
def _update(plan: Plan, state: State, parameters: Ints, layer: int, rounding: int) -> bool:
    """Eq. 24 to 27. Returns whether a weight or a threshold saturated."""
    saturated = repeat(0)
    start, below, senders = plan.start[layer], plan.start[layer - 1], plan.size[layer - 1]
    width, rate = plan.start[layer + 1] - start, plan.rate[layer]
    moving = 0
    for block in range(0, senders, BLOCK):
        steps = learning.weight_step(load(state.trace, below + block), rate, plan.frac_bits, rounding)
        store(state.step, block, steps)
        # A user's rule may change a weight whose step is 0.
        moves = simd.places() < senders - block if is_user_model() else steps > 0
        moving = append_set(state.moving, moving, moves, block)
    for block in range(0, width, BLOCK):
        error, column = load(state.error, start + block), _weights_of(plan, layer, block)
        if not any_set(error):
            continue
        for entry in range(moving):
            sender = state.moving[_at(entry)]
            at, step = column + sender * BLOCK, state.step[_at(sender)]
            weight, clipped = learning.next_weight(load(parameters, at), error, step, plan.weight_bits)
            store(parameters, at, weight)
            saturated = saturated | clipped
        at = column + senders * BLOCK
        step = learning.threshold_step(plan.threshold_rate[layer], plan.frac_bits)
        threshold, clipped = learning.next_threshold(load(parameters, at), error, step, plan.weight_bits)
        store(parameters, at, threshold)
        saturated = saturated | clipped
    return any_set(saturated)


@equation
def _learn(plan: Plan, state: State, parameters: Ints, counters: Counters) -> bool:
    dither = counters[DITHER_STATE]
    level = learning.PAPER_LEVEL if plan.fixed_level else dither & plan.dither_mask
    rounding = learning.random_rounding(dither) if plan.random_rounding else learning.NEAREST
    counters[LEARNING_STEPS] += 1
    for layer in range(len(plan.size) - 2, 0, -1):
        _hidden_errors(plan, state, parameters, layer, level)
    saturated = False
    for layer in range(1, len(plan.size)):
        erring = 0
        for at in range(plan.start[layer], plan.start[layer + 1], BLOCK):
            erring += count_set(load(state.error, at))
        counters[ERRORS + layer] += erring
        if plan.learn[layer]:
            saturated |= _update(plan, state, parameters, layer, rounding)
    return saturated


@equation
def _copy(source: Ints, target: Ints) -> None:
    for at in range(0, len(source), BLOCK):
        store(target, at, load(source, at))


@equation
def _answer(plan: Plan, state: State, result: nfr.Codes) -> None:
    """Eq. 30's sum, after which the tallies start again."""
    at = plan.start[-2]
    for value in range(len(result)):
        total = 0
        for _ in range(plan.output_nc):
            total += min(state.decoded[_at(at)], plan.largest_tally)
            state.decoded[_at(at)] = 0
            at += 1
        result[value] = total


@entry_point(nogil=True, **COMPILER_OPTIONS)
def run_samples(
    plan: Plan,
    state: State,
    parameters: Ints,
    counters: Counters,
    samples: Samples,
    results: nfr.Codes,
    record: Record,
) -> None:
    """Fills a row of `results` for each answer."""
    inputs, targets, output, tc = samples.inputs, samples.targets, plan.start[-2], plan.tc
    answers = 0
    for position, row in enumerate(samples.order):
        for values in (state.potential, state.trace, state.phase, state.surplus, state.decoded):
            for at in range(0, len(values), BLOCK):
                store(values, at, repeat(0))
        for at in range(0, len(state.own) if is_user_model() else 0, BLOCK):
            store(state.own, at, repeat(0))
        if len(targets):
            _spread(targets[row], plan.output_nc, tc, state.quota, output)
        first, steps = (samples.starts[row], samples.lengths[row]) if plan.frames else (row, plan.settle + tc)
        for step in range(steps):
            if plan.frames or not step:
                _spread(inputs[first + step], plan.input_nc, tc, state.quota, 0)
            counters[POTENTIAL_SATURATIONS] += _forward(plan, state, parameters, counters)
            if step >= plan.settle:  # eq. 30
                for at in range(output, plan.start[-1], BLOCK):
                    store(state.decoded, at, load(state.decoded, at) + load(state.spike, at))
            if len(targets):
                counters[DITHER_STATE] = learning.next_dither(counters[DITHER_STATE])
                if _output_errors(plan, state, step, samples.ends and step == steps - 1):
                    counters[WEIGHT_SATURATIONS] += _learn(plan, state, parameters, counters)
            if len(record.signer.events):
                sign_step(record.signer, position, step, state.spike, state.potential, parameters)
            if len(record.spike):
                _copy(state.spike, record.spike[step])
                _copy(state.potential, record.potential[step])
                _copy(parameters, record.parameters[step])
            if step == steps - 1 or (samples.every and (step + 1) % samples.every == 0):
                _answer(plan, state, results[answers])
                answers += 1
