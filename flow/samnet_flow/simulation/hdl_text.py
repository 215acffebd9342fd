"""An HDL file as one piece of UTF-8, with the files that it includes written into it.

Compilers are given that and nothing else. So a build that is keyed on its sources is keyed on every file that
was read, and the same bytes can go to another machine or into an export.
"""

import codecs
import hashlib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from samnet.errors import SamnetError
from samnet_flow.tools import cache

_COMMENT, _STRING = r"//[^\n]*|/\*.*?\*/", r'"(?:\\.|[^"\\\n])*"'
_NOT_CODE = re.compile(f"{_COMMENT}|{_STRING}", re.DOTALL)
_TOKEN = re.compile(
    rf'{_COMMENT}|`define[ \t]+(?P<macro>\w+)[ \t]+"(?P<value>[^"\n]*)"'
    rf'|`include[ \t]*(?:"(?P<name>[^"\n]*)"|`(?P<named_by>\w+))|{_STRING}',
    re.DOTALL,
)
_LINE_MARK = re.compile(rb"^`line .*\n", re.MULTILINE)
_MOST_PIECES = 20_000


class Piece(NamedTuple):
    file: Path
    line: int
    text: str

    @property
    def code(self) -> str:
        return _NOT_CODE.sub(" ", self.text)

    @property
    def uncommented(self) -> str:
        """The code with its strings."""
        return _NOT_CODE.sub(lambda found: found[0] if found[0][0] == '"' else " ", self.text)


def pieces(file: Path, folders: Sequence[Path] = ()) -> list[Piece]:
    """The text in the order in which a compiler meets it. Headers are sought nearby, then in `folders`.

    Every branch of an `ifdef is followed. An `include that finds no file stays, as it may be in a branch
    that is not taken.
    """
    macros: dict[str, set[str]] = {}

    def expand(*open_files: Path) -> Iterator[Piece]:
        current = open_files[-1]
        text, start = _decoded(current), 0
        for token in _TOKEN.finditer(text) if "`" in text else ():
            if token["macro"]:
                macros.setdefault(token["macro"], set()).add(token["value"])
            names = {token["name"]} if token["name"] else macros.get(token["named_by"], set())
            if token["named_by"] and len(names) != 1:
                raise SamnetError(
                    f"{current} includes `{token['named_by']}, which is not defined before it as one file's "
                    "name in quotes; write the name in the `include"
                )
            places = [*(open_file.parent for open_file in reversed(open_files)), *folders]
            found = (place / name for name in names for place in places if (place / name).is_file())
            if header := next(found, None):
                yield Piece(current, text.count("\n", 0, start) + 1, text[start : token.start()])
                start = token.end()
                if not any(map(header.samefile, open_files)):  # or else its guard would skip it
                    yield from expand(*open_files, header)
        yield Piece(current, text.count("\n", 0, start) + 1, text[start:])

    found = []
    for piece in expand(file):
        found.append(piece)
        if len(found) > _MOST_PIECES:
            raise SamnetError(f"{file} and its headers include files more than {_MOST_PIECES // 2:,} times")
    return found


def self_contained(file: Path, folders: Sequence[Path] = ()) -> Path:
    """`file` if it is so already, or else a copy in the cache whose messages still name the real files."""
    parts = pieces(file, folders)
    if len(parts) == 1 and parts[0].text.encode() == file.read_bytes():
        return file
    text = "".join(f'`line {line} "{_quotable(origin)}" 0\n{text}\n' for origin, line, text in parts)

    def write(folder: Path) -> None:
        (folder / file.name).write_bytes(text.encode())

    return cache.keyed_folder("builds/included", [file.name, text], write) / file.name


def portable(source: Path) -> bytes:
    """The contents of a self-contained file, without the paths of this machine."""
    return _LINE_MARK.sub(b"", source.read_bytes())


def sha256(file: Path, folders: Sequence[Path] = ()) -> str:
    """Of the file with its headers. It is the same on any machine, and with any line endings."""
    return hashlib.sha256("".join(piece.text for piece in pieces(file, folders)).encode()).hexdigest()


def _decoded(file: Path) -> str:
    utf16 = file.read_bytes().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return file.read_text("utf-16" if utf16 else "utf-8-sig", "replace")


def _quotable(file: Path) -> str:
    return re.sub(r'["\\\n]', "_", str(file.absolute())).encode(errors="replace").decode()
