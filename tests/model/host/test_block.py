"""Files that users give to `samnet import` in place of the block itself."""

import pytest

from samnet.errors import SamnetError
from samnet.host.block import read_block, to_block
from samnet.saved import SavedNetwork
from tests.paths import FIXTURES


@pytest.mark.parametrize(
    ("saved_as", "cause"),
    [
        (lambda block: b"\xff" * 4096 + block, "starts 4,096 bytes into it"),
        (lambda block: b"\xff" * len(block), "erased memory"),
        (lambda block: b"", "empty"),
        (lambda block: block[3::-1] + block[4:], "reverse order"),
        (lambda block: block.hex(" ").encode(), "It is text"),
        (lambda block: block.decode("latin-1").encode("utf-16"), "It is text"),
    ],
)
def test_the_refusal_says_what_the_file_is(saved_as, cause, tmp_path):
    origin = SavedNetwork.load(FIXTURES / "format1_interrupted.samnet")
    (tmp_path / "dump").write_bytes(saved_as(to_block(origin, origin.network)))
    with pytest.raises(SamnetError, match=cause):
        read_block(tmp_path / "dump", origin)
