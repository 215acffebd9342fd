"""Exports of networks for recordings: their C gives Python's codes, and drives the core as the model runs."""

import ctypes
import re
from dataclasses import replace

import numpy as np
import pytest

from samnet.config import Config, Shape
from samnet.data import load_dataset
from samnet.data.coding import scaled_features
from samnet.data.ramps import two_sided
from samnet.data.recordings.forms import Flat, Stream
from samnet.saved import FILE_NAME, SavedNetwork
from samnet.sequences import Sequences, per_window
from samnet.training.job import Job
from samnet.training.progress import loaded_trainer, run_to_end
from samnet_flow.export.readings import number_unit, row_readings
from tests.flow.export.exports import NAMES, assert_passes, compiled_c, export, fusesoc, write_csv
from tests.flow.export.test_export import export_in_single_port_ram

WINDOW = 36
NO_CORE = """
#include "samnet_network.h"
int samnet_bus_read(uint32_t a, uint32_t *w) { *w = a; return 1; }
int samnet_bus_write(uint32_t a, uint32_t w) { return a || w; }
#if SAMNET_STREAMS
int samnet_send_beats(const uint16_t *b, size_t n, int e) { return b || n || e; }
int samnet_receive(uint16_t r[SAMNET_OUTPUTS]) { return *r = 1; }
#else
int samnet_exchange(const uint16_t *p, size_t n, uint16_t *r) { *r = 0xffff; return !p || !n; }
#endif
"""


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    """By task. The channels are a wave with gaps, a noise and a switch."""
    rng, rows = np.random.default_rng(0), np.arange(1200)
    speed = rows // 100 % 3 + 1
    wave = [f"{value:.3f}" if rng.random() > 0.03 else "" for value in np.sin(rows * speed / 5)]
    columns = wave, rng.normal(speed, 1).round(2), rng.choice(["on", "off"], len(rows))
    found = {}
    for task, target in (("classification", [f"s{n}" for n in speed]), ("regression", speed + rows / 1000)):
        path = tmp_path_factory.mktemp("logs") / "log.csv"
        write_csv(path, [[*NAMES, "y"], *zip(*columns, target, strict=True)])
        found[task] = load_dataset(path, target=["y"], task=task, window=WINDOW, hop=17)
    return found


def trained(dataset, form, folder):
    rows, levels, _ = dataset.plain_coding.levels(dataset.train)
    features, streams = form.features(levels, rows.starts, rows.lengths), isinstance(form, Stream)
    ramps = two_sided(scaled_features(features.frames if streams else features), 2)
    coding = replace(dataset.plain_coding, form=form, ramps=ramps)
    shape = Shape(coding.width, (5,), coding.targets.width, 1, 2, 6, 14, 16, 22, settle=2, frames=streams)
    job = Job.of(dataset, coding, Config(shape, epochs=1, first_rate=11, last_rate=11, output_weight_range=2))
    saved = SavedNetwork(job.config, coding, run_to_end(job), job.codes_sha256)
    saved.save(folder / FILE_NAME)
    return saved


def moments_of(coding, rows):
    """Each recording as integer readings, and as doubles."""
    readings = row_readings(coding, rows.moments)
    doubles = np.column_stack(coding.inputs.cells(rows.moments)[1]).astype(np.float64)
    spans = [slice(start, start + length) for start, length in zip(rows.starts, rows.lengths, strict=True)]
    return {"_int": [readings[span] for span in spans], "": [doubles[span] for span in spans]}


def c_codes(library, suffix, moments, shape):
    codes = np.zeros(shape.inputs, np.uint16)
    if not shape.frames:
        count = ctypes.c_size_t(len(moments))
        assert not getattr(library, f"samnet_recording_codes{suffix}")(moments.ctypes, count, codes.ctypes)
        return codes
    framer, call = np.full(1000, 0xAB, np.uint8), getattr(library, f"samnet_frame_codes{suffix}")
    library.samnet_framer_start(framer.ctypes)
    return np.array([codes.copy() for row in moments if call(framer.ctypes, row.ctypes, codes.ctypes)])


@pytest.mark.parametrize(
    "form",
    [Stream(), Stream((1, 4), 5), Stream((2, 5), 3, 5, (2,)), Flat(7), Flat(5, True), Flat(WINDOW + 5, True)],
    ids=repr,
)
def test_the_c_codes_a_recording_as_python_does(logs, tmp_path, form):
    dataset = logs["classification"]
    saved = trained(dataset, form, tmp_path)
    coding, shape = saved.coding, saved.config.shape
    library = compiled_c(export(tmp_path, tmp_path / "out", "--no-verilog") / "c", NO_CORE)
    # Apart, as recordings from arrays are, and of unequal lengths.
    rows = dataset.train.take(np.arange(0, len(dataset.train), 3))
    rows = replace(rows, lengths=rows.lengths - np.arange(len(rows)) % 8)
    expected, _ = coding.input_codes(rows, shape)
    for suffix, recordings in moments_of(coding, rows).items():
        for number, moments in enumerate(recordings):
            wanted = expected.sample(number) if shape.frames else expected[number]
            np.testing.assert_array_equal(c_codes(library, suffix, moments, shape), wanted)
    assert library.samnet_predict_recording_int(None, ctypes.c_size_t(0), None)


@pytest.mark.parametrize("options", ["--variant=parallel", "--bus=axi", "--bus=wishbone --name=pump"])
def test_the_bench_streams_frames_by_each_route(logs, tmp_path, options):
    trained(logs["classification"], Stream(), tmp_path)
    plain, name = options == "--bus=axi", "pump" if "pump" in options else "samnet_network"
    folder = export(tmp_path, tmp_path / "out", *options.split(), *["--no-verilog"] * (not plain))
    assert_passes(fusesoc(folder, "icarus", *["--flag=plain"] * plain, name=name))
    assert (lint := fusesoc(folder, "lint", name=name)).returncode == 0, lint.stdout


PROGRAM = """
static void tell(const samnet_answer_int_t *answer) { printf("answer %d\\n", (int)answer->ANSWER); }

int main(void) {
  samnet_answer_int_t answer, target = { TARGET };
  samnet_sequence_t sequence;
  require(samnet_check(), "finding the core");
  require(!samnet_predict_recording_int(moments, SAMNET_FEWEST_MOMENTS - 1, &answer), "refusing too few");
  require(samnet_begin_int(&sequence, NULL, 0) || !samnet_end_int(&sequence, NULL), "refusing no frame");
#ifdef RESTARTS /* with a running answer on its way */
  const uint16_t beats[1 + SAMNET_INPUTS] = {2};
  require(samnet_send_beats(beats, 1 + SAMNET_INPUTS, 0), "leaving a packet open");
  require(!samnet_begin_int(&sequence, NULL, 0), "refusing to begin in an open packet");
  require(!samnet_bus_write(0x84, 0), "refusing a code while an answer is due");
  require(samnet_check(), "starting again");
#endif
  for (int n = 0; n < 3; n++) require(samnet_train_recording_int(moments, COUNT, &target), "training");
  require(samnet_predict_recording_int(moments, COUNT, &answer), "predicting");
  tell(&answer);
  for (int learns = 0; learns < 2; learns++) {
    require(samnet_begin_int(&sequence, learns ? &target : NULL, learns ? 2 : 5), "beginning");
    for (int n = 0; n < COUNT; n++) {
      const int status = samnet_add_int(&sequence, &moments[n * SAMNET_COLUMNS], &answer);
      if (status == SAMNET_ANSWERED) tell(&answer);
      else require(status, "adding");
    }
    require(samnet_end_int(&sequence, &answer), "ending");
    tell(&answer);
  }
  for (uint32_t n = 0, word; !samnet_bus_read(0x1000 + 4 * n, &word); n++) printf("weight %d\\n", (int)word);
  return example();
}
"""


@pytest.mark.parametrize(("task", "bus"), [("classification", None), ("regression", "wishbone")])
def test_the_c_streams_and_learns_on_the_compiled_core_as_the_model_does(logs, tmp_path, task, bus):
    saved = trained(logs[task], Stream((2,), 2, 2), tmp_path)
    coding, shape, rows = saved.coding, saved.config.shape, logs[task].test.take(np.array([0]))
    inputs, (targets,) = coding.input_codes(rows, shape)[0], coding.target_codes(rows, shape)
    frames, model = inputs.sample(0), loaded_trainer(saved.config, saved.network)

    def in_c(results, counted):
        spans = Sequences(frames, 0 * counted, counted + shape.settle)
        answers = coding.decode(per_window(results, spans, shape), shape)
        return (number_unit(coding.targets.scales[0]).readings(answers) if bus else answers).ravel().tolist()

    model.run(inputs, targets[None], np.zeros(3, int))
    expected = in_c(model.run(inputs), inputs.lengths - shape.settle)
    for every, taught in ((5, None), (2, targets)):
        counted = np.add.reduceat(
            np.arange(len(frames)) >= shape.settle, range(0, len(frames), every), dtype=int
        )
        expected += in_c(model.run_stream(frames, every, taught)[counted > 0], counted[counted > 0])

    assert len(set(expected)) > 1

    folder = (
        export_in_single_port_ram(saved, tmp_path / "out", bus) if bus else export(tmp_path, tmp_path / "out")
    )
    (moments,), (target,) = moments_of(coding, rows)["_int"], in_c(targets[None], np.array([shape.tc]))
    macros = {"COUNT": len(moments), "TARGET": f"{{{target}}}" if bus else target, "ANSWER": "label"}
    macros |= {"ANSWER": "values[0]", "RESTARTS": 1} if bus else {}
    example = folder / "c" / "example.c"
    example.write_text(
        example.read_text().replace("int main(", "static int example(")
        + "".join(f"#define {name} {value}\n" for name, value in macros.items())
        + f"static const int32_t moments[] = {{{', '.join(map(str, moments.ravel()))}}};\n"
        + PROGRAM
    )
    result = fusesoc(folder, "example")
    assert result.returncode == 0, result.stdout
    answers, weights = (
        [*map(int, re.findall(rf"^{word} (-?\d+)$", result.stdout, re.M))] for word in ("answer", "weight")
    )
    assert answers == expected
    assert weights == model.network().parameters.tolist()
    assert "\nrunning: " in result.stdout and "\nat the end: " in result.stdout
