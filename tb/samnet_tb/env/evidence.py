"""What a simulation leaves in its folder so that its latest sample can be examined and replayed alone."""

import io
import json
import zipfile
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from samnet.atomic import write_atomically
from samnet.config import RULES, LayerSettings, Rule, Settings, Shape
from samnet.errors import SamnetError
from samnet.hardware.build import Build
from samnet.network import Network
from samnet.provenance import Provenance
from samnet_tb.env.record import Comparison

FILE_NAME = "last_sample.npz"


class Sample(NamedTuple):
    packet: list[int]
    before: Network  # the model's
    settings: Settings


@dataclass(frozen=True)
class Evidence:
    shape: Shape
    lanes: int
    probed: bool
    simulator: str
    user_rtl: list[Path]
    sample: Sample | None  # None before the first packet
    comparison: Comparison | None  # only if the sample's values differed
    began_ns: int = 0
    differed_ns: int = 0  # known only with waves
    single_port: bool = False
    provenance: Provenance = field(default_factory=Provenance)  # names the model
    steps_checked: int = 0
    trained_before: int | None = None  # samples, if the simulation ended with this one unanswered
    circuits: int = 1

    @property
    def build(self) -> Build:
        return Build(self.shape, self.lanes, self.single_port, self.circuits)

    def save(self, folder: Path) -> None:
        facts = {**vars(self), "shape": asdict(self.shape), "sample": None, "comparison": None}
        facts["provenance"] = self.provenance.to_dict()
        arrays: dict[str, Any] = {}
        if self.sample:
            facts["sample"] = [
                self.sample.packet,
                self.sample.before.dither_state,
                asdict(self.sample.settings),
            ]
            arrays["before"] = self.sample.before.parameters
        if self.comparison:
            arrays |= {"expected": self.comparison.expected, "actual": self.comparison.actual}
        contents = io.BytesIO()
        np.savez_compressed(contents, facts=json.dumps(facts, default=str), **arrays)
        write_atomically(folder / FILE_NAME, contents.getvalue())

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        try:
            with np.load(folder / FILE_NAME) as file:
                facts = json.loads(str(file["facts"]))
                shape = facts["shape"] = Shape.from_dict(facts["shape"])
                facts["user_rtl"] = [Path(name) for name in facts["user_rtl"]]
                if "provenance" in facts:
                    facts["provenance"] = Provenance.from_dict(facts["provenance"])
                if facts["sample"]:
                    packet, dither_state, settings = facts["sample"]
                    settings["layers"] = tuple(LayerSettings(**layer) for layer in settings["layers"])
                    rule = settings["rule"]  # version 0.1 stored its name
                    settings["rule"] = RULES[rule] if isinstance(rule, str) else Rule(*rule)
                    before = Network(shape, file["before"], dither_state)
                    facts["sample"] = Sample(packet, before, Settings(**settings))
                if "actual" in file:
                    facts["comparison"] = Comparison(shape, file["before"], file["expected"], file["actual"])
                return cls(**facts)
        except FileNotFoundError, NotADirectoryError:
            return None
        except zipfile.BadZipFile, EOFError, KeyError, TypeError, ValueError:
            raise SamnetError(f"{folder / FILE_NAME} is damaged; run the simulation again") from None
