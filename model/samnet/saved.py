"""The saved network: one zip file of JSON and plain integers. docs/training.md gives the format."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

import numpy as np

from samnet.atomic import write_atomically
from samnet.config import MAX_PARAMETERS, Config, Shape
from samnet.data import InputCounts
from samnet.data.coding import Coding, Rows
from samnet.data.recordings.forms import Stream
from samnet.engine import Engine, Saturations, answers
from samnet.errors import SamnetError
from samnet.hardware.devices import Device, find_device
from samnet.network import Network
from samnet.provenance import Provenance
from samnet.reference.trainer import ReferenceTrainer
from samnet.training.job import Job
from samnet.training.progress import Best, Progress, require_models_answers

FILE_NAME = "network.samnet"
VERSION = 3

_FINE_STAGES = 3  # the faster rates before these would undo what a whole run has learned

_HEADER, _KEPT, _LAST = "network.json", "parameters.i32", "last.i32"
_MOST_BYTES = {_HEADER: 32_000_000, _KEPT: 4 * MAX_PARAMETERS, _LAST: 4 * MAX_PARAMETERS}
_DAMAGED = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),  # from the archive
    *(ValueError, LookupError, TypeError, OverflowError),  # from its contents
)


@dataclass(frozen=True, eq=False)
class SavedNetwork:
    config: Config
    coding: Coding
    progress: Progress
    codes_sha256: str  # of the training rows, so that a run resumes only on the same ones
    device: Device | None = None  # that it was trained to fit
    device_cost: float | None = None
    provenance: Provenance = field(default_factory=Provenance)

    @classmethod
    def of(cls, job: Job, progress: Progress) -> Self:
        return cls(
            job.config, job.coding, progress, job.codes_sha256, job.device, job.device_cost, job.provenance
        )

    @property
    def network(self) -> Network:
        return self.progress.kept

    @property
    def finished(self) -> bool:
        return self.progress.epoch == self.config.epochs

    @property
    def stage(self) -> int:
        """The stage of the falling rate at which more learning should go on."""
        stages = self.config.stages
        return max(min(stages * self.progress.epoch // max(self.config.epochs, 1), stages - _FINE_STAGES), 0)

    def notes(self) -> list[str]:
        """Lines that whatever uses or exports this network must show."""
        reached = f"epoch {self.progress.epoch:,} of {self.config.epochs:,}"
        return (
            [] if self.finished else [f"this network's training stopped at {reached}; --resume finishes it"]
        )

    def predict(self, rows: Rows, engine: Engine | None = None) -> tuple[np.ndarray, InputCounts]:
        """Class indices or target values, as `Coding.decode` gives them. By default the model runs."""
        results, counts = self.results(rows, engine)
        return self.coding.decode(results, self.config.shape), counts

    def results(self, rows: Rows, engine: Engine | None = None) -> tuple[np.ndarray, InputCounts]:
        """As `predict`, but the output codes; for sequences, scaled to a window of `tc` steps."""
        self.provenance.require_model()
        blocks, counts = self.coding.input_blocks(rows, self.config.shape)
        engine = engine or ReferenceTrainer(self.config.shape)
        engine.load(self.network)
        engine.configure(self.config.settings())
        results = []
        for codes in blocks:
            require_models_answers(engine, self.config, self.network, codes)
            results.append(answers(engine, codes))
        return np.concatenate(results), counts

    def save(self, path: Path) -> None:
        progress, best = self.progress, self.progress.best
        header = {
            "version": VERSION,
            "config": self.config.to_dict(),
            "coding": self.coding.to_dict(),
            "codes_sha256": self.codes_sha256,
            "device": self.device and {"name": self.device.name, "cost": self.device_cost},
            "provenance": self.provenance.to_dict(),
            "epoch": progress.epoch,
            "dither_state": progress.last.dither_state,
            "best": best
            and {"epoch": best.epoch, "error": best.error, "dither_state": best.network.dither_state},
            "curve": progress.curve,
            "saturations": progress.saturations._asdict(),
        }
        networks = {_KEPT: progress.kept} | ({_LAST: progress.last} if best else {})
        contents = io.BytesIO()
        with zipfile.ZipFile(contents, "w") as archive:
            # A bare ZipInfo has a fixed date, so equal runs give equal files.
            archive.writestr(zipfile.ZipInfo(_HEADER), json.dumps(header))
            for name, network in networks.items():
                archive.writestr(zipfile.ZipInfo(name), network.parameters.astype("<i4").tobytes())
        write_atomically(path, contents.getvalue())

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """From the file, or from a run's folder."""
        path = Path(path) / FILE_NAME if Path(path).is_dir() else Path(path)
        if not path.is_file():
            raise SamnetError(f"there is no trained network at {path}; `samnet train` makes one")
        with path.open("rb") as file:
            try:
                _require(path.stat().st_size <= 2 * sum(_MOST_BYTES.values()), "it is too large")
                with zipfile.ZipFile(file) as archive:
                    header = json.loads(_read(archive, _HEADER))
                    if (version := _whole(header, "version", 1, 2**31)) <= VERSION:
                        return cls._from_archive(archive, header)
            except _DAMAGED as error:
                cause = f"it lacks {error}" if isinstance(error, KeyError) else error
                raise SamnetError(f"{path} is damaged, or is not a saved network: {cause}") from None
        raise SamnetError(
            f"{path} has format {version}, and this samnet reads up to {VERSION}: upgrade samnet"
        )

    @classmethod
    def _from_archive(cls, archive: zipfile.ZipFile, header: dict[str, Any]) -> Self:
        config, coding = Config.from_dict(header["config"]), Coding.from_dict(header["coding"])
        shape = config.shape
        _check_types(config)
        _require(
            (shape.inputs, shape.outputs) == (coding.width, coding.targets.width)
            and shape.frames == isinstance(coding.form, Stream),
            "its scaling does not fit its shape",
        )
        best = None
        if record := header["best"]:
            epoch = _whole(record, "epoch", 0, config.epochs)
            best = Best(epoch, _network(archive, _KEPT, shape, record), float(record["error"]))
        progress = Progress(
            _whole(header, "epoch", 0, config.epochs),
            _network(archive, _LAST if best else _KEPT, shape, header),
            best,
            tuple((int(epoch), float(error)) for epoch, error in header["curve"]),
            Saturations(*(_whole(header["saturations"], name, 0, 2**63) for name in Saturations._fields)),
        )
        device = cost = None
        if record := header["version"] > 1 and header["device"]:
            device = find_device(str(record["name"]))
            cost = None if record["cost"] is None else float(record["cost"])
        provenance = Provenance.from_dict(header["provenance"]) if header["version"] > 1 else Provenance()
        return cls(config, coding, progress, str(header["codes_sha256"]), device, cost, provenance)


def _require(condition: bool, problem: str) -> None:
    if not condition:
        raise SamnetError(problem)


def _whole(record: dict[str, Any], key: str, low: int, high: int) -> int:
    _require(type(record[key]) is int and low <= record[key] <= high, f"bad {key!r}")
    return record[key]


def _check_types(config: Config) -> None:
    for record in (config, config.shape):
        for entry in fields(record):
            if entry.type in (int, bool):
                _require(type(getattr(record, entry.name)) is entry.type, f"bad {entry.name!r}")
    _require(all(type(size) is int for size in config.shape.hidden), "bad 'hidden'")


def _read(archive: zipfile.ZipFile, name: str) -> bytes:
    member = archive.NameToInfo[name]
    _require(member.file_size <= _MOST_BYTES[name], f"{name} is too large")
    _require(member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED), f"{name} is packed oddly")
    with archive.open(member) as file:
        return file.read(member.file_size + 1)


def _network(archive: zipfile.ZipFile, name: str, shape: Shape, record: dict[str, Any]) -> Network:
    parameters = np.frombuffer(_read(archive, name), "<i4").astype(np.int32)
    _require(len(parameters) == shape.parameters, f"{name} does not fit the shape {shape}")
    limit = 2 ** (shape.weight_bits - 1)
    _require(-limit <= parameters.min() and parameters.max() < limit, f"{name} has a value out of range")
    return Network(shape, parameters, _whole(record, "dither_state", 1, 0xFFFF))
