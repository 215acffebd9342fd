"""Cuts sequences' packets into pieces that fit a board's requests, and whose answers fit its replies."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from samnet.config import Shape
from samnet.host.link import HEADER_WORDS, Layout, Op, Request
from samnet.host.packets import Packets, running_answers
from samnet.reference.nfr import Codes

_PACKED, _ENDS = 1 << 14, 1 << 15
_LISTING_WORDS = 2  # of each piece: what it is, and where
_MOST_BEATS = 1024


class _Piece(NamedTuple):
    description: int
    words: Codes


def piece_requests(shape: Shape, packets: Packets, layout: Layout, most_beats: int) -> Iterator[Request]:
    """No request has more than `most_beats`, which bounds the time that it takes."""
    pieces: list[_Piece] = []
    words = answers = beats = 0
    for packet in packets:
        packed = int(packet[1:].max(initial=0)) <= 0xFF
        edges = [0, *running_answers(shape, packet), len(packet)]
        for first, end in pairwise(edges):
            at = first
            while at < end:
                per_word = 1 + bool(packed and packet[at] <= 0xFF)  # a header may need all its bits
                room = (layout.request_words - words - _LISTING_WORDS) * per_word
                count = min(end - at, room, most_beats - beats, _MOST_BEATS)
                ends = at + count == len(packet)
                due = (at == first > 0) + ends
                if count <= 0 or (answers + due) * shape.outputs > layout.reply_words:
                    yield _request(pieces)
                    pieces, words, answers, beats = [], 0, 0, 0
                    continue
                pieces.append(_piece(packet[at : at + count], per_word == 2, ends))
                words += _LISTING_WORDS + len(pieces[-1].words)
                at, answers, beats = at + count, answers + due, beats + count
    if pieces:
        yield _request(pieces)


def _piece(beats: Codes, packed: bool, ends: bool) -> _Piece:
    data = beats.astype("u1" if packed else "<u2").tobytes()
    words = np.frombuffer(data + bytes(len(data) % 2), "<u2")
    return _Piece(len(beats) - 1 | packed * _PACKED | ends * _ENDS, words)


def _request(pieces: list[_Piece]) -> Request:
    listing, address = [], HEADER_WORDS + _LISTING_WORDS * len(pieces)
    for piece in pieces:
        listing += [piece.description, address]
        address += len(piece.words)
    return Request(Op.RUN, len(pieces), body=np.concatenate([listing, *(piece.words for piece in pieces)]))
