"""Gives an export its own name, so that several fit in one design and one program."""

import re
from pathlib import PurePosixPath

from samnet.errors import SamnetError
from samnet_flow.export.generated import Files
from samnet_flow.export.keywords import KEYWORDS

DEFAULT = "samnet_network"

_LONGEST = 64
_C_HEADERS = ("assert", "float", "limits", "math", "stddef", "stdint", "stdio", "stdlib")
_UNIT = re.compile(rb"^\s*(?:module|package)\s+(?:automatic\s+|static\s+)?(\w+)", re.MULTILINE)


def check_name(name: str) -> None:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name) or len(name) > _LONGEST:
        problem = f"must be at most {_LONGEST} letters, digits and underscores, with no digit first"
    elif name in KEYWORDS:
        problem = "is a keyword of SystemVerilog"
    elif name.lower() in _C_HEADERS:
        problem = f"would hide C's own {name.lower()}.h"
    else:
        return
    raise SamnetError(f"--name {name!r} {problem}")


def renamed(files: Files, name: str) -> Files:
    """`samnet_network` becomes NAME, and `samnet_x` and any other module `x` become NAME_x.

    Users' text is safe from this, as `c_string` hides the prefix in it.
    """
    if name == DEFAULT:
        return files
    units = {unit for path, text in files.items() if path.endswith(".sv") for unit in _UNIT.findall(text)}
    others = b"|".join(sorted(unit for unit in units if not unit.startswith(b"samnet_")))
    forms = {
        rb"samnet_t\b": f"{name}_registers_t",  # pid_t and clock_t are taken
        rb"samnet_network": name,
        rb"SAMNET_NETWORK": name.upper(),
        rb"samnet_": f"{name}_",
        rb"SAMNET_": f"{name.upper()}_",
    }
    hdl_forms = forms | {rb"\b(?=(?:%s)\b)" % others: f"{name}_"}

    def rename(text: bytes, path: str) -> bytes:
        chosen = hdl_forms if path.endswith((".sv", ".core")) else forms
        pattern, new = b"|".join(b"(%s)" % old for old in chosen), list(chosen.values())
        return re.sub(pattern, lambda match: new[(match.lastindex or 0) - 1].encode(), text)

    def rename_path(path: str) -> str:
        place = PurePosixPath(path)
        return str(place.with_name(rename(place.name.encode(), path).decode()))

    result = {rename_path(path): rename(text, path) for path, text in files.items()}
    if len({path.lower() for path in result}) < len(files):
        raise SamnetError(f"--name {name!r} is the name of another file in the export; choose another")
    return result
