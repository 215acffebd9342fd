"""The core's source files, with a user's own modules in place of ours."""

import re
from collections.abc import Sequence
from pathlib import Path

import samnet_rtl

from samnet.errors import SamnetError
from samnet.hardware.variants import VARIANTS, Variant

RTL = Path(samnet_rtl.__file__).parent
BOARD = RTL / "boards"
CORE = "samnet_core"

_COMMENT_OR_STRING = re.compile(rb'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.DOTALL)
_DEFINITION = re.compile(rb"\b(?:module|package)\s+(?:automatic\s+|static\s+)?(\w+)")


def rtl_sources(replacements: Sequence[Path] = (), variant: Variant | None = None) -> list[Path]:
    """In compilation order. A file that would replace nothing in `variant` is refused, as it would pass."""
    modules = sorted(file for file in RTL.glob("*/**/*.sv") if not file.is_relative_to(BOARD))
    ours = {file.stem: file for file in [RTL / "samnet_pkg.sv", *modules]}
    other_engines = {
        other.engine for other in VARIANTS.values() if variant and other.engine != variant.engine
    }
    in_use = {name for name, file in ours.items() if file.parent.name not in other_engines}
    defined: dict[str, Path] = {}
    for file in replacements:
        names = _defined_in(file)
        for name in names:
            if name in defined:
                raise SamnetError(f"{name} is defined in both {defined[name]} and {file}")
            defined[name] = file
    if replacements and not in_use & defined.keys():
        where = f"the {variant.name} variant" if variant else "the core"
        raise SamnetError(
            f"{', '.join(map(str, replacements))} defines {', '.join(defined) or 'no module'}, which "
            f"replaces nothing in {where}; its modules are {', '.join(sorted(in_use))}"
        )
    return list(dict.fromkeys([*(defined.get(name, file) for name, file in ours.items()), *replacements]))


def _defined_in(file: Path) -> list[str]:
    code = _COMMENT_OR_STRING.sub(b" ", file.read_bytes())
    return list(dict.fromkeys(name.decode() for name in _DEFINITION.findall(code)))
