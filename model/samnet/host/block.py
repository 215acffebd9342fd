"""The block in which a program keeps what a core has learned. docs/integration.md gives its format."""

import codecs
import hashlib
import struct
import zlib
from pathlib import Path

import numpy as np

from samnet.config import MAX_PARAMETERS, Shape
from samnet.errors import SamnetError
from samnet.network import Network
from samnet.saved import SavedNetwork

MAGIC = b"SAMW"
VERSION = 1

_HEADER = struct.Struct("<4sHH8sI")  # magic, version, bytes a parameter, identity, parameters
_STATE_BYTES, _CRC_BYTES = 2, 4
_MOST_BYTES = _HEADER.size + 4 * MAX_PARAMETERS + _STATE_BYTES + _CRC_BYTES


def parameter_bytes(shape: Shape) -> int:
    return -(-shape.weight_bits // 8)


def block_bytes(shape: Shape) -> int:
    return _length(shape.parameters, parameter_bytes(shape))


def header(origin: SavedNetwork) -> bytes:
    """The same for every block that descends from `origin`, whatever name, variant or release exported it."""
    shape = origin.config.shape
    sizes = ":".join(map(str, shape.sizes))
    identity = hashlib.sha256(f"{sizes} {origin.codes_sha256} {origin.network.sha256}".encode()).digest()
    return _HEADER.pack(MAGIC, VERSION, parameter_bytes(shape), identity[:8], shape.parameters)


def to_block(origin: SavedNetwork, network: Network) -> bytes:
    words = network.parameters.astype("<i4").view(np.uint8).reshape(-1, 4)
    body = header(origin) + words[:, : parameter_bytes(network.shape)].tobytes()
    body += network.dither_state.to_bytes(_STATE_BYTES, "little")
    return body + zlib.crc32(body).to_bytes(_CRC_BYTES, "little")


def read_block(path: Path, origin: SavedNetwork) -> Network:
    """Whatever follows the block is ignored, as in a dump of a whole flash sector."""
    with path.open("rb") as file:
        data = file.read(_MOST_BYTES)
    if not data.startswith(MAGIC):
        raise SamnetError(f"{path} is not a block of learned weights. {_not_a_block(data)}")
    if len(data) < _HEADER.size:
        raise SamnetError(f"{path} is cut short: it has only {len(data)} bytes")
    _, version, width, _, count = _HEADER.unpack_from(data)
    if version != VERSION:
        raise SamnetError(f"{path} is damaged, or has format {version}; this samnet reads format {VERSION}")
    if len(data) < (length := _length(count, width)):
        raise SamnetError(f"{path} is cut short or damaged: it has {len(data):,} bytes of {length:,}")
    body = data[: length - _CRC_BYTES]
    if zlib.crc32(body).to_bytes(_CRC_BYTES, "little") != data[len(body) : length]:
        raise SamnetError(f"{path} is damaged: its checksum is wrong. Was it written or copied as text?")
    if not body.startswith(header(origin)):
        raise SamnetError(
            f"{path} was saved by another network. Name the run that its core was exported from"
        )

    shape, words = origin.config.shape, np.zeros((count, 4), np.uint8)
    words[:, -width:] = np.frombuffer(body[_HEADER.size : -_STATE_BYTES], np.uint8).reshape(count, width)
    parameters = (words.view("<i4").ravel() >> 8 * (4 - width)).astype(np.int32)
    limit = 2 ** (shape.weight_bits - 1)
    if not -limit <= parameters.min() <= parameters.max() < limit:
        raise SamnetError(f"{path} is damaged: it holds a weight of more than {shape.weight_bits} bits")
    return Network(shape, parameters, int.from_bytes(body[-_STATE_BYTES:], "little"))


def _not_a_block(data: bytes) -> str:
    if (start := data.find(MAGIC + VERSION.to_bytes(2, "little"))) > 0:
        return f"One starts {start:,} bytes into it: leave those out"
    if data[: _HEADER.size].strip(b"\0\xff") == b"":
        return (
            "It is empty, or starts as erased memory does. Check that samnet_save ran, and the dump's address"
        )
    if data.startswith(MAGIC[::-1]):
        return "The bytes of each word are in reverse order. Save the memory byte by byte"
    if data.isascii() or data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE)):
        return "It is text. Give what samnet_save wrote, as a binary file; `xxd -r` or objcopy converts hex"
    return "Give what samnet_save wrote, as a binary file"


def _length(parameters: int, width: int) -> int:
    return _HEADER.size + parameters * width + _STATE_BYTES + _CRC_BYTES
