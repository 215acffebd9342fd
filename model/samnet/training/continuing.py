"""Jobs that take up a saved network: to finish its run, or to start a new run from its weights."""

from dataclasses import replace

from samnet.data import Dataset
from samnet.errors import SamnetError
from samnet.hardware.devices import find_device
from samnet.saved import SavedNetwork
from samnet.training.fitting import require_fit
from samnet.training.job import Job, Options
from samnet.training.profiles import given
from samnet.training.progress import Progress
from samnet.training.selection import choose_epochs
from samnet.training.trials import Trials


def check_resumable(saved: SavedNetwork, options: Options, keep_best: bool) -> None:
    """What `options` leave open stays as it was stored, whatever today's defaults are."""
    saved.provenance.require_model()
    config = saved.config
    stored = {name: getattr(config, name) for name in ("rule", "epochs", "seed", "freeze_hidden")}
    stored["balance"] = bool(config.class_weights)
    changes = _shape_changes(saved, options) + _changes(stored, vars(options))
    changes += _changes(
        {"device": saved.device and saved.device.name, "keep": "best" if saved.progress.best else "last"},
        {
            "device": options.device and find_device(options.device).name,
            "keep": "best" if keep_best else "last",
        },
    )
    if changes:
        raise SamnetError(f"--resume needs the options of the interrupted run: {'; '.join(changes[:3])}")


def resumed(saved: SavedNetwork, dataset: Dataset) -> Job:
    job = Job.of(dataset, saved.coding, saved.config)
    if job.codes_sha256 != saved.codes_sha256:
        raise SamnetError("--resume needs the data of the interrupted run: the training rows differ")
    return replace(
        job,
        device=saved.device,
        device_cost=saved.device_cost,
        start=saved.progress,
        provenance=saved.provenance,
    )


def check_origin(origin: SavedNetwork, options: Options) -> None:
    if origin.provenance.model:  # the built-in model's weights may be the start for any other
        origin.provenance.require_model()
    if changes := _shape_changes(origin, options):
        raise SamnetError(f"--from keeps that network's shape: {'; '.join(changes)}")
    if options.device:
        require_fit(origin.config.shape, find_device(options.device))


def started_from(origin: SavedNetwork, dataset: Dataset, options: Options, keep_best: bool = False) -> Job:
    """A new run with the origin's weights, shape and scaling."""
    config = origin.config
    config = replace(
        config,
        rule=options.rule,
        epochs=given(options.epochs, config.epochs),
        seed=options.seed,
        freeze_hidden=options.freeze_hidden,
        class_weights=options.class_weights(dataset),
        first_rate=config.first_rate + origin.stage,
    )
    job = Job.of(dataset, origin.coding, config)
    device = find_device(options.device) if options.device else origin.device
    notes = origin.notes()
    if job.provenance.model and not origin.provenance.model:
        notes.append(f"these weights were learned with the built-in model, not {job.provenance.model}")
    if options.seed != origin.config.seed:
        notes.append("another seed holds out other rows, which this network may have learned already")
    job = replace(
        job,
        device=device,
        device_cost=origin.device_cost if device == origin.device else 0.0,
        start=Progress.at(job, origin.network, keep_best),
        notes=tuple(f"--from: {note}" for note in notes),
    )
    if options.epochs is None and not dataset.from_paper:
        return replace(job, config=replace(config, epochs=choose_epochs(Trials(job), config.shape)))
    return job


def _shape_changes(saved: SavedNetwork, options: Options) -> list[str]:
    shape = saved.config.shape
    stored: dict[str, object] = {
        "hidden": shape.hidden,
        "nc": shape.input_nc,
        "tc": shape.tc,
        "settle": shape.settle,
    }
    stored["form"] = saved.coding.form.kind if saved.coding.form else "a table"
    settle = options.settle if shape.frames else given(options.settle, options.tc)
    return _changes(stored, vars(options) | {"settle": settle})


def _changes(then: dict[str, object], now: dict[str, object]) -> list[str]:
    return [
        f"{name.replace('_', '-')} was {_spelled(value)} and is now {_spelled(now[name])}"
        for name, value in then.items()
        if now[name] not in (None, value)
    ]


def _spelled(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, tuple) else str(value).lower()
