"""From the kind of a first difference to the modules that could have caused it, the likeliest first."""

import re
from typing import NamedTuple

import numpy as np

from samnet.config import SETTING_FRAC_BITS
from samnet.reference.neuron import leak
from samnet_tb.env.contents import read_packet
from samnet_tb.env.evidence import Evidence, Sample
from samnet_tb.env.record import DOUBLED, MISSING, Comparison, Place, Table, parameter_columns, state_columns

LEAD_PREFIX = "look at "

_ASSERTION = re.compile(r"(?:ERROR|%Error): (?:\S*/)?(\w+)\.sv:\d+")  # the bench's own checks are fatal

# For failures that are not a value inside a sample. The first pattern that the message matches wins.
_BY_MESSAGE = (
    (r"the mailbox", "the mailbox breaks its rules", "samnet_mailbox samnet_axil_port samnet_wishbone_port"),
    (r"result codes|running answers:", "only the codes are wrong",
     "nfr_decoder folded_outputs parallel_outputs"),
    (r"read of address 0x4[8c]", "a count of saturations is wrong",
     "samnet_counter sam_saturate folded_engine parallel_engine"),
    (r"read of address 0x4", "a counter is wrong", "samnet_counter samnet_native samnet_registers"),
    (r"read of address 0x2c", "the generator's state is wrong", "learn_dither samnet_registers"),
    (r"read of layer", "the host reads another value than the model holds",
     "folded_cursor folded_parameters folded_learner parallel_engine samnet_registers"),
    (r"trace port", "the trace port misreports an event, or a host's write goes astray",
     "folded_engine folded_learner folded_inputs folded_cursor parallel_engine"),
    (r"read of|write to|(read|write) response", "the bus's answer is wrong",
     "samnet_registers samnet_axil_port"),
    (r"hangs", "nothing moves on the pins",
     "samnet_timing folded_walker folded_cursor folded_engine parallel_engine nfr_receiver samnet_axil_port"),
    (r"the result", "the result stream breaks AXI's rules", "nfr_decoder folded_outputs parallel_outputs"),
    (r"", "the core's control went astray",
     "samnet_native nfr_receiver nfr_decoder folded_engine parallel_engine"),
)  # fmt: skip


class Lead(NamedTuple):
    reason: str
    modules: list[str]

    def __str__(self) -> str:
        return f"{LEAD_PREFIX}{', '.join(self.modules)}: {self.reason}"


def diagnose(message: str, evidence: Evidence) -> Lead:
    comparison = evidence.comparison
    if comparison and evidence.sample and (place := comparison.first_place()):
        reason, modules = _from_values(comparison, evidence.sample, place)
    elif broken := _ASSERTION.search(message):
        reason, modules = "one of the core's own assertions failed", broken[1]
    else:
        reason, modules = next(entry[1:] for entry in _BY_MESSAGE if re.search(entry[0], message))
    modules = modules.replace("sam_neuron", "sam_neuron sam_cell")
    if evidence.shape.frames:
        modules = re.sub("samnet_timing|nfr_receiver", r"samnet_frames \g<0>", modules)
    other_engine = "parallel_" if evidence.lanes else "folded_"
    return Lead(
        reason, [name for name in dict.fromkeys(modules.split()) if not name.startswith(other_engine)]
    )


def _from_values(comparison: Comparison, sample: Sample, place: Place) -> tuple[str, str]:
    got = comparison.actual[place.step, comparison.column(place)]
    if got in (MISSING, DOUBLED):
        return (
            f"the core {'skipped' if got == MISSING else 'repeated'} this value",
            "samnet_timing folded_walker folded_cursor folded_inputs folded_engine parallel_engine",
        )
    if place.layer == 0:
        return "an input's spike is wrong", "nfr_encoder nfr_receiver folded_inputs parallel_encoders"
    of_neuron = place.kind in ("spike", "potential")
    if got > MISSING:
        source = (
            "sam_neuron sam_leak sam_sum" if of_neuron else "learn_weight learn_weight_step learn_threshold"
        )
        return (
            "a register is not reset, or a wire not driven",
            f"{source} folded_neurons folded_learner parallel_layer",
        )
    return (_from_neuron if of_neuron else _from_update)(comparison, sample, place)


def _charged(comparison: Comparison, sample: Sample, states: Table) -> Table:
    """U, the potential before a spike takes its toll."""
    reset = sample.settings.reset << (comparison.shape.frac_bits - SETTING_FRAC_BITS)
    return (states >> 1) + (states & 1) * reset


def _from_neuron(comparison: Comparison, sample: Sample, place: Place) -> tuple[str, str]:
    shape, (step, layer, neuron, *_) = comparison.shape, place
    earlier, columns = comparison.earlier(step).astype(np.int64), state_columns(shape, layer)
    wanted, got = comparison.expected[step, columns], comparison.actual[step, columns]
    row = earlier[parameter_columns(shape, layer)[neuron]]
    drive = row[:-1] @ (comparison.expected[step, state_columns(shape, layer - 1)] & 1)
    charged = _charged(comparison, sample, wanted)
    excess = _charged(comparison, sample, got) - charged

    if charged[neuron] != drive + leak(int(earlier[columns[neuron]]) >> 1):
        return "the model's potential saturates here", "sam_saturate sam_neuron"
    if not excess[neuron] and charged[neuron] == row[-1]:
        return "the potential is exactly at its threshold, which must fire (eq. 2)", "sam_neuron"
    if not excess[neuron]:
        return "the potential is right, but not its comparison with the threshold (eq. 2)", "sam_neuron"
    fired = (got & 1).astype(bool)
    if not fired.all() and np.array_equal(excess != 0, fired) and not np.ptp(excess[fired]):
        return "only neurons that fire are wrong, all by one amount: the reset (eq. 5)", "sam_neuron"
    if not step:
        return (
            "the first step is wrong, where the potential is just the sum of weights (eq. 1)",
            "sam_sum sam_neuron sam_leak sam_saturate folded_lanes folded_fired parallel_layer",
        )
    return (
        "earlier steps were right, so suspect the leak before the sum (eq. 1)",
        "sam_leak sam_neuron sam_sum folded_neurons folded_fired parallel_layer",
    )


def _from_update(comparison: Comparison, sample: Sample, place: Place) -> tuple[str, str]:
    shape, step = comparison.shape, place.step
    differs = comparison.expected[step] != comparison.actual[step]
    # Errors flow down from the output, so the highest wrong layer is nearest to the fault.
    layer = max(n for n in range(1, shape.layers + 1) if differs[parameter_columns(shape, n)].any())
    columns, is_output = parameter_columns(shape, layer), layer == shape.layers
    wrong, earlier, after = (
        differs[columns],
        comparison.earlier(step)[columns],
        comparison.expected[step, columns],
    )
    wanted, got = after - earlier, comparison.actual[step, columns] - earlier
    limit = 2 ** (shape.weight_bits - 1)

    if read_packet(shape, sample.packet).targets is None or not sample.settings.layers[layer - 1].learn:
        return (
            f"layer {layer} must not learn here",
            "folded_learner parallel_layer samnet_registers learn_weight",
        )
    if np.isin(after[wrong], [-limit, limit - 1]).all():
        return "the model's weight saturates here", "sam_saturate learn_weight"
    opposite = np.array_equal(got[wrong], -wanted[wrong])
    if not wrong[:, :-1].any() and wanted[wrong[:, -1], :-1].any():
        return (
            f"layer {layer}'s weights move rightly, and only its thresholds do not (eq. 26)",
            "learn_threshold",
        )
    if not wrong[:, -1].any():
        reason = f"layer {layer}'s thresholds move rightly, so its errors are right; its weights move"
        if opposite:
            return (
                f"{reason} the wrong way (eq. 25)",
                "learn_weight learn_threshold folded_learner parallel_layer",
            )
        return (
            f"{reason} by the wrong step (eq. 17, 24)",
            "learn_weight_step sam_trace learn_weight folded_neurons folded_inputs parallel_layer",
        )
    if opposite:
        source = "learn_weight learn_output_error" if is_output else "learn_feedback_term learn_feedback_sign"
        return f"layer {layer}'s weights and thresholds move the wrong way", source
    erring = np.sign(wanted[:, -1]) != np.sign(got[:, -1])  # a threshold's move shows its neuron's error
    if not erring.any() or np.abs(got - wanted).max() == 1:
        return f"layer {layer} moves the right way by the wrong amount (eq. 25)", "learn_weight sam_saturate"
    if is_output:
        return (
            "the output layer learns from the wrong errors",
            "learn_output_error nfr_encoder samnet_timing folded_outputs parallel_outputs",
        )
    margin = (
        _charged(comparison, sample, comparison.expected[step, state_columns(shape, layer)]) - earlier[:, -1]
    )
    window = sample.settings.window << (shape.frac_bits - SETTING_FRAC_BITS)
    if (erring & ((margin < -window) | (margin >= window))).any():
        return f"a neuron of layer {layer} learns outside the window (eq. 21)", "learn_gate"
    return (
        f"the layers above are right, and layer {layer} gets the wrong errors (eq. 21 to 23)",
        "learn_feedback_sign learn_feedback_term learn_dither learn_gate folded_learner "
        "parallel_hidden_errors",
    )
