"""Saving and restoring in C, on a core that is only an array, and `samnet import`."""

import ctypes
import json
import zlib
from dataclasses import replace

import numpy as np
import pytest

from samnet.host import block
from samnet.host.registers import LEARNED, UNLOADED, Register
from samnet.network import Network
from samnet.saved import SavedNetwork
from samnet_flow.cli import main
from tests.flow.export.exports import NAMES, compiled_c, export
from tests.paths import ROOT

ARRAY = """
#include "samnet_network.h"
uint32_t words[SAMNET_WINDOW_BYTES / 4];
int samnet_bus_read(uint32_t a, uint32_t *w) { *w = words[a / 4]; return 0; }
int samnet_bus_write(uint32_t a, uint32_t w) {
  if (a == 0x50) words[6] = w ? 0 : 4; else words[a / 4] = w;
  return 0;
}
int samnet_exchange(const uint16_t *p, size_t n, uint16_t *r) { return p + n != r; }
"""
FAILED, DAMAGED, FOREIGN = -1, -2, -3
STATUS, DITHER, FIRST = Register.STATUS // 4, Register.DITHER_STATE // 4, Register.PARAMETERS // 4


@pytest.fixture(scope="module")
def learned(trained):
    """It reaches both ends of the range, and has moved most at the first input."""
    start = trained[1].network
    network = Network(start.shape, start.parameters.copy(), 0xBEEF)
    limit = 2 ** (start.shape.weight_bits - 1)
    network.layers[0][:, 0] = -limit
    network.layers[-1][-1, -1] = limit - 1
    return network


@pytest.fixture(scope="module")
def library(trained, tmp_path_factory):
    return compiled_c(export(trained[0], tmp_path_factory.mktemp("c"), "--no-verilog") / "c", ARRAY)


@pytest.fixture
def words(library):
    words = np.ctypeslib.as_array((ctypes.c_int32 * 2048).in_dll(library, "words"))
    words[:] = 0
    return words


def restore(library, data):
    return library.samnet_restore(data, ctypes.c_size_t(len(data)))


def sealed(body):
    return body + zlib.crc32(body).to_bytes(4, "little")


def foreign(saved):
    other = replace(saved.network, parameters=saved.network.parameters ^ 1)
    return block.to_block(replace(saved, progress=replace(saved.progress, last=other)), other)


def test_c_restores_and_saves_pythons_block(trained, learned, library, words):
    data = block.to_block(trained[1], learned)
    assert restore(library, data + b"\xff" * 9) == 0
    assert words[FIRST:][: len(learned.parameters)].tolist() == learned.parameters.tolist()
    assert words[DITHER] == learned.dither_state
    words[STATUS], buffer = LEARNED, ctypes.create_string_buffer(len(data) + 1)
    assert library.samnet_save(buffer) == 0
    assert (buffer.raw, words[STATUS]) == (data + b"\0", 0)


def test_a_damaged_or_foreign_block_changes_nothing(trained, learned, library, words):
    data = block.to_block(trained[1], learned)
    for bit in range(8 * len(data)):
        assert restore(library, (int.from_bytes(data) ^ 1 << bit).to_bytes(len(data))) in (DAMAGED, FOREIGN)
    assert {restore(library, data[:length]) for length in range(len(data))} == {DAMAGED}
    assert restore(library, b"\xff" * len(data)) == DAMAGED
    assert restore(library, foreign(trained[1])) == FOREIGN
    if learned.shape.weight_bits % 8:
        assert restore(library, sealed(data[:-7] + b"\x7f" + data[-6:-4])) == DAMAGED
    assert not words.any()


@pytest.mark.parametrize("fault", ["the storage fails", "a stream trains", "no weights"])
def test_a_save_that_fails_is_not_whole_and_leaves_the_status(trained, library, words, fault):
    status, taken = UNLOADED if fault == "no weights" else LEARNED, []

    @ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_uint8)
    def put(_, byte):
        taken.append(byte)
        if len(taken) == 50 and fault == "a stream trains":
            words[STATUS] = LEARNED
        return len(taken) == 50 and fault == "the storage fails"

    words[STATUS] = status
    assert library.samnet_save_to(put, None) == FAILED
    assert words[STATUS] == status and len(taken) < block.block_bytes(trained[1].config.shape)


def test_an_imported_block_is_an_ordinary_run(trained, learned, tmp_path, capsys):
    run, saved = trained
    (tmp_path / "<b>.bin").write_bytes(block.to_block(saved, learned) + b"\xff" * 999)
    command = ["import", str(run), str(tmp_path / "<b>.bin"), f"--out={tmp_path / 'home'}"]
    assert main(command) == 0
    assert "8 of the" in capsys.readouterr().out
    home = SavedNetwork.load(tmp_path / "home")
    assert (home.network.sha256, home.network.dither_state) == (learned.sha256, learned.dither_state)

    metrics = json.loads((tmp_path / "home" / "metrics.json").read_text())
    assert [(part["changed"], part["saturated"]) for part in metrics["layers"]] == [
        (7, 7),
        (0, 0),
        (0, 0),
        (1, 1),
    ]
    assert [part["name"] for part in metrics["inputs"]] == NAMES[:1]
    page = (tmp_path / "home" / "report.html").read_text()
    assert "<b>" not in page and "&#34;b&#34;" in page

    assert main(["predict", str(tmp_path / "home"), str(run / "data.csv")]) == 0
    export(tmp_path / "home", tmp_path / "again", "--no-verilog")
    assert (main(command), main([*command, "--overwrite"])) == (1, 0)
    assert main([*command, "--overwrite", f"--out={run}"]) == 1


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data, _: data.hex().encode(), "as a binary file"),
        (lambda data, _: data[:9], "cut short"),
        (lambda data, _: data[:-1], "cut short"),
        (lambda data, _: data[:40] + bytes([data[40] ^ 1]) + data[41:], "checksum"),
        (lambda data, _: sealed(data[:4] + b"\2" + data[5:-4]), "format 2"),
        (lambda _, saved: foreign(saved), "another network"),
    ],
)
def test_import_names_what_is_wrong_with_a_block(trained, learned, tmp_path, capsys, spoil, cause):
    (tmp_path / "block").write_bytes(spoil(block.to_block(trained[1], learned), trained[1]))
    assert main(["import", str(trained[0]), str(tmp_path / "block"), f"--out={tmp_path / 'out'}"]) == 1
    assert cause in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_a_block_of_format_1_still_opens():
    origin = SavedNetwork.load(ROOT / "tests/fixtures/format1.samnet")
    network = block.read_block(ROOT / "tests/fixtures/learned_format1.bin", origin)
    assert network.parameters.tolist() == (-origin.network.parameters).tolist() and network.dither_state == 77
