"""The core's source files, with a user's own modules in place of ours."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import samnet_rtl

from samnet.errors import SamnetError
from samnet.hardware.variants import VARIANTS, Variant
from samnet.provenance import SourceFile
from samnet_flow.simulation import hdl_text
from samnet_flow.simulation.hdl_text import Piece

RTL = Path(samnet_rtl.__file__).parent
BOARD = RTL / "boards"
CORE = "samnet_core"
PACKAGE = "samnet_pkg"

_DEFINITION = re.compile(r"\b(module|package|interface)\s+(?:automatic\s+|static\s+)?(\w+)")
_PACKAGE_USE = re.compile(r"\b(\w+)\s*::")
# The name in a $readmemh or $readmemb, or any string but a header's that ends as a file's name does.
_MEMORY_FILE = re.compile(
    r'`include\s*"[^"\n]*"|(?:\$readmem[hb]\s*\(\s*|(?="[^"\s%]*\.[a-z]\w*(?<!\.svh)(?<!\.vh)"))("[^"\n]+")'
)


def rtl_sources(replacements: Sequence[Path] = (), variant: Variant | None = None) -> list[Path]:
    """In compilation order, each self-contained (see hdl_text).

    A file that would replace nothing in `variant` is refused, as it would pass.
    """
    modules = sorted(file for file in RTL.glob("*/**/*.sv") if not file.is_relative_to(BOARD))
    ours = {file.stem: file for file in [RTL / f"{PACKAGE}.sv", *modules]}
    if not replacements:
        return list(ours.values())
    other_engines = {
        other.engine for other in VARIANTS.values() if variant and other.engine != variant.engine
    }
    in_use = {name for name, file in ours.items() if file.parent.name not in other_engines}
    folders = _header_folders(replacements)
    texts = {file: hdl_text.pieces(file, folders) for file in replacements}
    included = {piece.file.resolve() for file, text in texts.items() for piece in text if piece.file != file}
    texts = {file: text for file, text in texts.items() if file.resolve() not in included}
    _refuse_memory_files([piece for text in texts.values() for piece in text])
    defined = _definitions(texts)
    if not in_use & defined.keys():
        where = f"the {variant.name} variant" if variant else "the core"
        raise SamnetError(
            f"{', '.join(map(str, replacements))} defines {', '.join(defined) or 'no module'}, which "
            f"replaces nothing in {where}; its modules are {', '.join(sorted(in_use))}"
        )
    chosen = ours | defined
    files = dict.fromkeys([*_needed_first(texts, chosen), *chosen.values(), *texts])
    return [hdl_text.self_contained(file, folders) if file in texts else file for file in files]


def rtl_files(replacements: Sequence[Path]) -> list[SourceFile]:
    """As a saved network records them. A file's hash covers its headers."""
    folders = _header_folders(replacements)
    return [SourceFile(file.name, hdl_text.sha256(file, folders)) for file in replacements]


def _header_folders(replacements: Sequence[Path]) -> list[Path]:
    return [*(file.parent for file in replacements), Path()]


def _refuse_memory_files(pieces: list[Piece]) -> None:
    """Such a file could change unseen, and would not travel. The core's own RAM is told its file's name."""
    if not any("$readmem" in piece.code for piece in pieces):
        return
    for piece in pieces:
        if found := next((match for match in _MEMORY_FILE.finditer(piece.uncommented) if match[1]), None):
            raise SamnetError(
                f"{piece.file} names the memory file {found[1]}, which would be in neither the network's "
                "hash nor an export. Write its values in the RTL, or in a header that you `include"
            )


def _definitions(texts: Mapping[Path, list[Piece]]) -> dict[str, Path]:
    """For each module and package, the first of the user's files that brings it."""
    defined: dict[str, Path] = {}
    written_in: dict[str, Path] = {}
    for file, text in texts.items():
        for piece in text:
            for _, name in _DEFINITION.findall(piece.code):
                if not written_in.setdefault(name, piece.file).samefile(piece.file):
                    raise SamnetError(f"{name} is defined in both {written_in[name]} and {piece.file}")
                defined.setdefault(name, file)
    return defined


def _needed_first(texts: Mapping[Path, list[Piece]], chosen: Mapping[str, Path]) -> list[Path]:
    """Files of macros, then packages, each after those that it uses."""
    code = {file: "".join(piece.code for piece in text) for file, text in texts.items()}
    kinds = {file: {kind for kind, _ in _DEFINITION.findall(text)} for file, text in code.items()}
    order: list[Path] = []
    seen: set[Path] = set()

    def add(file: Path) -> None:
        if file not in seen:
            seen.add(file)
            for name in _PACKAGE_USE.findall(code.get(file, "")):
                if name in chosen:
                    add(chosen[name])
            order.append(file)

    macros = [file for file in code if not kinds[file]]
    for file in [*macros, chosen[PACKAGE], *(file for file in code if "package" in kinds[file])]:
        add(file)
    return order
