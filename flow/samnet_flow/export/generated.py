"""Files made from templates, and the folder that receives them."""

import re
from collections.abc import Mapping
from pathlib import Path

import jinja2

from samnet.atomic import write_atomically

Files = Mapping[str, bytes]  # by path inside the folder

_PLAIN = frozenset(range(0x20, 0x7F)) - set(b'"\\?')  # ?? would start a trigraph


def c_string(text: str) -> str:
    """A literal that holds `text` as UTF-8, whatever is in it, and that --name will not alter."""
    escaped = "".join(chr(byte) if byte in _PLAIN else f"\\{byte:03o}" for byte in text.encode())
    return '"' + re.sub("(?i)(?<=samnet)_", r"\\137", escaped) + '"'


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters["c_string"] = c_string


def render(name: str, /, **values: object) -> bytes:
    return _TEMPLATES.get_template(f"{name}.j2").render(values).encode()


def write_files(folder: Path, files: Files) -> None:
    for name, contents in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, contents)
