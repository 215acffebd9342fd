"""A training run's report: one HTML file that needs no other, and the fit as a picture."""

import base64
import io
import warnings
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
import numpy as np
from matplotlib.figure import Figure

from samnet.data import ClassScaling
from samnet.data.recordings.forms import FINE
from samnet.engine import answers
from samnet.network import Network, initial_network
from samnet.sequences import Sequences, total_steps
from samnet.training.evaluation import Evaluation
from samnet.training.job import Job
from samnet.training.progress import Progress, loaded_trainer
from samnet_flow.runs import plots, summary
from samnet_flow.runs.run_folder import FIT, REPORT

_MOST_RECORDED_VALUES = 40_000_000  # a record holds every weight at every step


def report_files(
    job: Job, progress: Progress, after: plots.Evaluations, metrics: dict[str, Any]
) -> dict[str, bytes]:
    config, network, inputs = job.config, progress.kept, job.row_inputs
    start = job.start.last if job.start and job.start.epoch == 0 else initial_network(config)
    before = _predictions(job, start, plots.shown_rows(job, after))
    with matplotlib.rc_context(plots.STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figures = {
            "fit": plots.fit(job, before, after),
            "curve": plots.learning_curve(*np.transpose(progress.curve)),
            "weights": plots.weight_ranges(config.shape, network.layers),
        }
        if job.coding.form:
            figures["recording"] = _recording(job, after["train"])
        first = inputs.sample(0) if isinstance(inputs, Sequences) else inputs[0]
        if total_steps(inputs[:1], config.shape) * config.shape.parameters <= _MOST_RECORDED_VALUES:
            record = loaded_trainer(config, network).run_recorded(first)
            figures["raster"] = plots.raster(config.shape, record.spikes)
        images = {name: base64.b64encode(_render(figure, "svg")).decode() for name, figure in figures.items()}
        picture = _render(figures["fit"], "png")
    template = files(__package__).joinpath("report.html.j2").read_text("utf-8")
    page = jinja2.Template(template, autoescape=True, undefined=jinja2.StrictUndefined).render(
        title=Path(job.dataset.train.source).name,
        job=summary.describe_job(job),
        results=summary.describe_results(job, metrics),
        notes=(*job.dataset.notes, *job.notes),
        form=job.coding.form,
        task=job.dataset.task,
        images=images,
        recalls={rows: metrics[rows]["recall"] for rows in after if "recall" in metrics[rows]},
        labels=getattr(job.coding.targets, "labels", ()),
        ranges=_ranges(network),
        shape=config.shape,
    )
    return {FIT: picture, REPORT: page.encode(errors="replace")}


def _predictions(job: Job, network: Network, shown: dict[str, slice]) -> dict[str, np.ndarray]:
    shape, trainer, found = job.config.shape, loaded_trainer(job.config, network), {}
    for rows, some in shown.items():
        test = job.dataset.test if rows == "test" else None
        inputs = job.row_inputs if test is None else job.coding.input_codes(test, shape)[0]
        found[rows] = job.coding.decode(answers(trainer, inputs[some]), shape)
    return found


def _recording(job: Job, found: Evaluation) -> Figure:
    """The first training sample, under the network's answer."""
    _, levels, _ = job.coding.levels(job.dataset.train.take(np.arange(1)))
    targets = job.coding.targets
    answer, truth = (
        targets.labels[values[0]]
        if isinstance(targets, ClassScaling)
        else ", ".join(f"{v:.4g}" for v in values[0])
        for values in (found.predicted, found.expected)
    )
    return plots.recording(job.coding.inputs.names, levels / FINE, f"answer: {answer}; expected: {truth}")


def _render(figure: Figure, kind: str) -> bytes:
    contents = io.BytesIO()
    if layout := figure.get_layout_engine():  # left to savefig, it would cost a second drawing each time
        layout.execute(figure)
        figure.set_layout_engine(None)
    figure.savefig(contents, format=kind, dpi=110)
    return contents.getvalue()


def _ranges(network: Network) -> list[tuple[str, float, float]]:
    """Each layer's largest weight and threshold, as shares of the largest that the core can hold."""
    limit = 2 ** (network.shape.weight_bits - 1)
    return [
        (name, np.abs(layer[:, :-1]).max() / limit, np.abs(layer[:, -1]).max() / limit)
        for name, layer in zip(plots.layer_names(network.shape)[1:], network.layers, strict=True)
    ]
