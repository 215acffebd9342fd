"""Which corners of the equations one sample reached, named as in testplan.toml."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any

import numpy as np

from samnet.config import RULES, SETTING_FRAC_BITS, TRACE_FRAC_BITS, Rule, Shape
from samnet.network import split_layers
from samnet.reference import learning, neuron, nfr
from samnet_tb.env.frame_bins import sequence_bins
from samnet_tb.env.predictor import Prediction

Steps = Any  # arrays of [step, ...], which the model's equations take as they take numbers
Hits = Iterator[tuple[str, Any]]  # a bin, and where it was hit, if anywhere


def layer_names(shape: Shape) -> list[str]:
    return [*(f"hidden{number}" for number in range(1, shape.layers)), "output"]


def rule_name(rule: Rule) -> str:
    return next((name for name, named in RULES.items() if named == rule), "mixed")


def rule_bin(rule: Rule) -> str:
    words = (("counted", "timed"), ("dithered", "fixed"), ("signed", "binary"))
    return ".".join(["rule", *(pair[flag] for pair, flag in zip(words, rule, strict=True))])


def sample_bins(prediction: Prediction) -> set[str]:
    frames = prediction.before.shape.frames
    if prediction.rejected:
        return sequence_bins(prediction) if frames else {f"packet.{prediction.contents.fault or 'unloaded'}"}
    bins = {name for name, where in _Sample(prediction).hits() if np.count_nonzero(where)}
    return bins | sequence_bins(prediction) if frames else bins


class _Sample:
    """Recovers margins, errors and feedback from the spikes, potentials and weights that were compared."""

    def __init__(self, prediction: Prediction) -> None:
        assert prediction.record is not None
        self.prediction, self.settings = prediction, prediction.settings
        inputs, targets, _, self.steps, *_ = prediction.contents
        self.inputs, self.targets = np.unique(inputs).tolist(), [] if targets is None else targets.tolist()
        self.shape = shape = prediction.before.shape
        record, borders = prediction.record, np.cumsum(shape.sizes)[:-1]
        self.spikes = np.split(record.spikes.astype(np.int64), borders, axis=1)
        self.potentials = np.split(record.potentials.astype(np.int64), borders, axis=1)[1:]
        history = np.vstack([prediction.before.parameters, record.parameters[:-1]]).astype(np.int64)
        # [step, neuron, sender] before each step, with the thresholds as the last sender
        self.weights: list[Steps] = [
            history[:, at] for at in split_layers(shape, np.arange(shape.parameters))
        ]
        self.scale = shape.frac_bits - SETTING_FRAC_BITS
        self.margins = [
            potential + spikes * (self.settings.reset << self.scale) - weights[..., -1]
            for potential, spikes, weights in zip(self.potentials, self.spikes[1:], self.weights, strict=True)
        ]
        self.names, self.rule_name = layer_names(shape), rule_name(self.settings.rule)

    def hits(self) -> Hits:
        yield from self._codes()
        for layer in range(self.shape.layers):
            yield from self._neurons(layer)
        if self.prediction.trains:
            yield from self._learning()

    def _codes(self) -> Hits:
        shape = self.shape
        yield f"packet.{'training' if self.prediction.trains else 'inference'}", True
        for kind, values, levels in (
            ("input", self.inputs, shape.input_levels),
            ("target", self.targets, shape.output_levels),
            ("result", self.prediction.result, shape.output_levels),
        ):
            for code in values:
                between = "part_neuron" if code % shape.tc else "whole_neurons"
                yield f"code.{kind}.{'zero' if code == 0 else 'full' if code == levels else between}", True
        fired = np.hstack(self.spikes[1:])
        yield "firing.never", not fired.any()
        yield "firing.always", fired.all()
        yield "reset_amount.zero", self.settings.reset == 0 and fired.any()
        yield "reset_amount.largest", self.settings.reset == 255 and fired.any()

    def _neurons(self, layer: int) -> Hits:
        kind, margin = self.names[layer].rstrip("123"), self.margins[layer]
        drive = np.einsum("sji,si->sj", self.weights[layer][..., :-1], self.spikes[layer])
        drive[1:] += neuron.leak(self.potentials[layer][:-1])
        yield from _overflows(f"saturation.potential.{kind}", drive, self.shape.potential_bits)
        senders = self.spikes[layer]
        source, fired = "hidden" if layer else "input", senders.sum(axis=1)
        yield f"senders.{source}.none", fired == 0
        yield f"senders.{source}.all", (fired == senders.shape[1]) & (fired > 1)
        yield (
            f"senders.{source}.only_the_last",
            (fired == senders[:, -1]) & (fired > 0) & (senders.shape[1] > 1),
        )
        yield f"margin.{kind}.at_threshold", (margin == 0) & (drive != 0)
        yield f"margin.{kind}.one_below", (margin == -1) & (drive != 0)

    def _learning(self) -> Hits:
        shape, settings = self.shape, self.settings
        rule, window = settings.rule, settings.window << self.scale
        errors, surplus = self._output_errors()
        yield f"errors.{'timed' if rule.timed_errors else 'counted'}.none", not errors.any()
        for name, sign in (("too_many", 1), ("too_few", -1)):
            yield f"count_error.{name}.forgiven", surplus == sign
            yield f"count_error.{name}.early", not rule.timed_errors and errors[:-1] == sign
            yield f"count_error.{name}.last_step", not rule.timed_errors and errors[-1] == sign
        states = [self.prediction.before.dither_state]
        for _ in range(self.steps):
            states.append(learning.next_dither(states[-1]))
        yield "dither.stuck_at_zero", states[0] == 0 and not rule.fixed_level and errors.any()
        dither: Steps = np.array(states[1:])[:, None]
        level = learning.PAPER_LEVEL if rule.fixed_level else dither & settings.dither_mask
        rounding = learning.random_rounding(dither) if settings.random_rounding else learning.NEAREST
        yield from self._updates(shape.layers - 1, errors, rounding)
        for layer in reversed(range(shape.layers - 1)):
            erred_above = errors.any(axis=1)
            coarse = learning.feedback_weight(self.weights[layer + 1][..., :-1], shape.frac_bits)
            feedback, margin = np.einsum("sk,skj->sj", errors, coarse), self.margins[layer]
            spikes, binary = self.spikes[layer + 1], rule.binary_teacher
            errors = learning.hidden_error(feedback, level, spikes, margin, window, binary)
            yield from self._updates(layer, errors, rounding)
            if not settings.layers[layer].learn:
                continue
            yield rule_bin(rule), errors
            yield "erring.hidden.none", erred_above & ~errors.any(axis=1)
            # An edge counts only where it alone decides the error.
            but_for_window = learning.hidden_error(feedback, level, spikes, 0, 1, binary) != 0
            but_for_level = learning.hidden_error(feedback, 0, spikes, margin, window, binary) != 0
            edges = {"below": -window - 1, "lowest": -window, "highest": window - 1, "above": window}
            for name, edge in edges.items():
                yield f"window.{name}", but_for_window & (margin == edge) & (window > 0)
            for name, sign in (("positive", 1), ("negative", -1)):
                for place, excess in (("at_level", 0), ("one_over", 1)):
                    reached = but_for_level & (sign * feedback == level + excess)
                    yield f"feedback.{'fixed' if rule.fixed_level else 'dithered'}.{name}.{place}", reached

    def _output_errors(self) -> tuple[Steps, Steps]:
        """The errors, and the surplus that each step carries on."""
        shape, spikes = self.shape, self.spikes[-1]
        teacher = np.hstack([nfr.encode(code, shape.output_nc, shape.tc) for code in self.targets])
        teacher = teacher[np.arange(self.steps) % shape.tc]
        errors, surplus = np.zeros_like(spikes), np.zeros_like(spikes)
        if self.settings.rule.timed_errors:
            return spikes - teacher, surplus
        for step in range(shape.settle, self.steps):
            errors[step], surplus[step] = learning.count_error(
                surplus[step - 1], spikes[step], teacher[step], step == self.steps - 1
            )
        return errors, surplus

    def _updates(self, layer: int, errors: Steps, rounding: Steps) -> Hits:
        shape, settings, name = self.shape, self.settings.layers[layer], self.names[layer]
        if not settings.learn:
            yield f"frozen.{name}", errors
            return
        traces: Steps = np.array([*accumulate(self.spikes[layer], neuron.next_trace, initial=0)][1:])
        steps: Steps = learning.weight_step(traces, settings.rate, shape.frac_bits, rounding)
        nearest = learning.weight_step(traces, settings.rate, shape.frac_bits, learning.NEAREST)
        yield "rounding.random.up", errors.any(axis=1)[:, None] & (steps > nearest)
        yield "rounding.random.down", errors.any(axis=1)[:, None] & (steps < nearest)
        change = errors[..., None] * steps[:, None]
        raised = errors * learning.threshold_step(settings.threshold_rate, shape.frac_bits)
        yield f"errors.{self.rule_name}.{name}.too_many", change > 0
        yield f"errors.{self.rule_name}.{name}.too_few", change < 0
        yield "trace.zero", errors.any(axis=1) & (traces == 0).any(axis=1)
        yield "trace.top_bit", errors.any(axis=1) & (traces >= 8 << TRACE_FRAC_BITS).any(axis=1)
        yield f"rate.{settings.rate}", errors
        yield f"threshold_rate.{settings.threshold_rate}", errors
        kind, weights = name.rstrip("123"), self.weights[layer]
        erring = np.count_nonzero(errors, axis=1)
        yield f"erring.{kind}.one", erring == 1
        yield f"erring.{kind}.all", (erring == errors.shape[1]) & (erring > 1)
        yield f"erring.{kind}.both_ways", (errors > 0).any(axis=1) & (errors < 0).any(axis=1)
        yield f"erring.{kind}.first_step", erring[0]
        yield f"erring.{kind}.last_step", erring[-1]
        yield f"erring.{kind}.successive_steps", erring[1:] * erring[:-1]
        yield from _overflows(f"saturation.weight.{kind}", weights[..., :-1] - change, shape.weight_bits)
        yield from _overflows(f"saturation.threshold.{kind}", weights[..., -1] + raised, shape.weight_bits)


def _overflows(name: str, values: Steps, bits: int) -> Hits:
    yield f"{name}.high", values >= 2 ** (bits - 1)
    yield f"{name}.low", values < -(2 ** (bits - 1))
