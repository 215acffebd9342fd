"""The saved network's file."""

import json
import os
import zipfile

import numpy as np
import pytest

from samnet.data import read_rows, read_table
from samnet.errors import SamnetError
from samnet.reference.trainer import ReferenceTrainer
from samnet.saved import SavedNetwork
from tests.paths import FIXTURES

STORED = FIXTURES / "format1.samnet"


def edited(tmp_path, header=None, **members):
    with zipfile.ZipFile(STORED) as archive:
        contents = {name: archive.read(name) for name in archive.namelist()}
    if header:
        record = json.loads(contents["network.json"])
        header(record)
        contents["network.json"] = json.dumps(record)
    contents |= {f"{name}.i32": change(contents[f"{name}.i32"]) for name, change in members.items()}
    with zipfile.ZipFile(tmp_path / "edited", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in contents.items():
            archive.writestr(name, data)
    return tmp_path / "edited"


def test_a_file_of_format_1_still_gives_its_answers(tmp_path):
    """Every release must pass this. The file learned price = 2·size, plus 10 if the colour is red."""
    (tmp_path / "new.csv").write_text("colour,size\nred,2\nblue,2\nblue,8\nred,?\n")
    saved = SavedNetwork.load(STORED)
    answers, _ = saved.predict(read_table(tmp_path / "new.csv"))
    assert answers[:, 0] == pytest.approx([14, 4, 16, 20], abs=1)
    assert answers[:, 0] == pytest.approx([13.958333, 4.0625, 16.041667, 19.947917])
    assert saved.network.sha256 == "0cd47c415c651f3d7d4f18e953e55b8ac05e10dc6174441e78acc05a5f420f73"


def test_a_file_of_format_2_still_gives_its_answers(tmp_path):
    """Every release must pass this. The file learned 2·size, plus 10 if red and 6 at a weekend."""
    rows = ("Farbe;Größe;Tag", "rot;2,5;05.02.2025", "blau;2,5;08.02.2025", "blau;-999;03.02.2025")
    (tmp_path / "new.csv").write_text("\n".join([*rows, "blau;405;03.02.2025"]), "utf-8")
    saved = SavedNetwork.load(FIXTURES / "format2.samnet")
    saved.save(tmp_path / "copy")
    for network in (saved, SavedNetwork.load(tmp_path / "copy")):
        answers, _ = network.predict(read_rows(tmp_path / "new.csv", network.coding))
        assert answers[:3, 0] == pytest.approx([15, 11, 11], abs=1)
        assert answers[:, 0] == pytest.approx([14.9458499, 10.6262401, 11.0582011, 28.7686012])
        assert network.network.sha256 == "914be991808f776f3150fe26c95a4bb4570a65759720d00aca1bff0c34a3a238"
        assert (network.device.name, network.config.shape.settle, network.progress.best.epoch) == (
            "up5k",
            4,
            127,
        )


def test_a_core_that_answers_unlike_the_model_is_refused(tmp_path):
    class Core:
        def __init__(self, shape, fault):
            model = ReferenceTrainer(shape)
            self.load, self.configure = model.load, model.configure
            self.run = lambda codes: model.run(codes) + fault

    (tmp_path / "new.csv").write_text("colour,size\nred,2\nblue,8\n")
    saved, rows = SavedNetwork.load(STORED), read_table(tmp_path / "new.csv")
    assert len(saved.predict(rows, Core(saved.config.shape, 0))[0]) == len(rows)
    with pytest.raises(SamnetError, match="answers differently"):
        saved.predict(rows, Core(saved.config.shape, 1))


def test_saving_loses_nothing(tmp_path):
    saved = SavedNetwork.load(STORED)
    saved.save(tmp_path / "copy")
    copy = SavedNetwork.load(tmp_path / "copy")
    assert (copy.config, copy.coding, copy.codes_sha256) == (saved.config, saved.coding, saved.codes_sha256)
    for ours, theirs in ((copy.network, saved.network), (copy.progress.last, saved.progress.last)):
        assert (ours.sha256, ours.dither_state) == (theirs.sha256, theirs.dither_state)


def test_a_cut_or_altered_file_is_refused_or_unharmed(tmp_path):
    whole, saved, path = STORED.read_bytes(), SavedNetwork.load(STORED), tmp_path / "damaged"
    for at in range(0, len(whole), 97):
        path.write_bytes(whole[:at])
        with pytest.raises(SamnetError, match="damaged"):
            SavedNetwork.load(path)
    for at in [*range(60), *range(60, len(whole), 13), *range(len(whole) - 220, len(whole))]:
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        try:
            loaded = SavedNetwork.load(path)
        except SamnetError:
            continue
        assert (loaded.network.sha256, loaded.config, loaded.coding) == (
            saved.network.sha256,
            saved.config,
            saved.coding,
        )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda h: h.update(version=4), "upgrade samnet"),
        (lambda h: h.pop("coding"), "lacks 'coding'"),
        (lambda h: h.update(dither_state=0), "dither_state"),
        (lambda h: h.update(epoch=10**6), "epoch"),
        (lambda h: h.update(config=[]), "damaged"),
        (lambda h: h["config"]["shape"].update(hidden=[8000, 8000]), "weights and thresholds"),
        (lambda h: h["config"]["shape"].update(hidden=[3]), "does not fit the shape"),
        (lambda h: h["config"]["shape"].update(tc=7.5), "tc"),
        (lambda h: h["coding"]["ramps"].pop(), "scaling does not fit"),
        (lambda h: h["coding"]["ramps"][0].update(source=99), "ramps"),
    ],
)
def test_a_wrong_header_is_refused(change, cause, tmp_path):
    with pytest.raises(SamnetError, match=cause):
        SavedNetwork.load(edited(tmp_path, change))


def test_wrong_weights_are_refused(tmp_path):
    with pytest.raises(SamnetError, match="out of range"):
        SavedNetwork.load(edited(tmp_path, parameters=lambda old: np.int32(2**17).tobytes() + old[4:]))
    with pytest.raises(SamnetError, match="too large"):
        SavedNetwork.load(edited(tmp_path, parameters=lambda _: bytes(17_000_000)))


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError("no space left")

    (tmp_path / "network").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="no space"):
        SavedNetwork.load(STORED).save(tmp_path / "network")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]
