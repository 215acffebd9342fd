"""Files made from templates, and the folder that receives them."""

from collections.abc import Mapping
from pathlib import Path

import jinja2

from samnet.atomic import write_atomically
from samnet.errors import SamnetError

Files = Mapping[str, bytes]  # by path inside the folder

_PLAIN = frozenset(range(0x20, 0x7F)) - set(b'"\\?')  # ?? would start a trigraph


def c_string(text: str) -> str:
    """A literal that holds `text` as UTF-8, whatever is in it."""
    return '"' + "".join(chr(byte) if byte in _PLAIN else f"\\{byte:03o}" for byte in text.encode()) + '"'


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


def check_free(folder: Path, names: list[str], overwrite: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise SamnetError(f"--out names a folder, but {folder} is a file")
    if not overwrite and (taken := [name for name in names if (folder / name).exists()]):
        raise SamnetError(f"{folder} already holds {taken[0]}. Choose another --out, or add --overwrite")


def write_files(folder: Path, files: Files) -> None:
    for name, contents in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, contents)
