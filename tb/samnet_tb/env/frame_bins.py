"""Which corners of the sequence protocol one packet reached, named as in testplan.toml."""

import numpy as np

from samnet.config import MAX_CODE, Shape
from samnet_tb.env.contents import OPEN, read_packet
from samnet_tb.env.predictor import Prediction


def sequence_bins(prediction: Prediction) -> set[str]:
    reached = _faulty(prediction) if prediction.rejected else _sound(prediction)
    return {name for name, present in reached.items() if present}


def _faulty(prediction: Prediction) -> dict[str, object]:
    contents, record = prediction.contents, prediction.record
    if not contents.fault or (contents.steps and not record):
        return {"cut.unloaded": True}
    if not contents.fault.startswith(("input", "part")):
        return {f"cut.{contents.fault}": True}
    just_answered = contents.answered_at and contents.steps % contents.every == 0
    when = "after_an_answer" if just_answered else "after_frames" if contents.steps else "first_frame"
    shape, before = prediction.before.shape, prediction.before.parameters
    rest = len(prediction.packet) - 1 - prediction.trains * shape.outputs - contents.inputs.size
    return {
        f"cut.{contents.fault}.{when}": True,
        "cut.has_learned": record and (record.parameters[-1] != before).any(),
        "cut.has_counted": record and record.result.any(),
        "cut.frames_thrown_away": record and rest >= 2 * shape.inputs,
        "cut.in_the_last_frame": record and rest == shape.inputs,
    }


def _sound(prediction: Prediction) -> dict[str, object]:
    assert prediction.record
    shape, running = prediction.before.shape, prediction.running
    steps, every = prediction.contents.steps, prediction.contents.every
    kind = "learning" if prediction.trains else "inference"
    spikes = prediction.record.spikes[shape.settle :, -shape.sizes[-1] :]
    tallies = spikes.sum(axis=0) * (not running)
    return {
        f"sequence.{kind}.one_frame": steps == 1,
        f"sequence.{kind}.only_settles": steps <= shape.settle,
        f"sequence.{kind}.one_counted_step": steps == shape.settle + 1,
        f"sequence.{kind}.several_windows": steps > shape.steps,
        f"running.{kind}.every_frame": running and every == 1,
        f"running.{kind}.ends_on_an_answer": running and every > 1 and steps % every == 0,
        f"running.{kind}.ends_between_answers": running and steps % every,
        f"running.{kind}.none_due": every > steps,
        f"running.{kind}.while_settling": running and every <= shape.settle,
        f"running.{kind}.tallies_cleared": np.count_nonzero(np.any(running or [[]], axis=1)) > 1,
        "long.tally_at_its_largest": (tallies == shape.largest_tally).any(),
        "long.tally_stopped": (tallies > shape.largest_tally).any(),
        "long.steps_wrap": steps > 2**16,
        "long.longest_period": running and every == MAX_CODE,
    }


def reset_bins(shape: Shape, beats: list[int], answering: bool) -> set[str]:
    """Of a reset that comes when the core has taken these beats, and not the last."""
    contents = read_packet(shape, beats, ended=False)
    kind = "inference" if contents.targets is None else "learning"
    phase = "discarding" if contents.fault != OPEN else kind if contents.steps else "before_a_frame"
    return {f"reset.sequence.{'running_answer' if answering else phase}"}
