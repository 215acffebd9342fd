"""Which of a user's own files trained a network. It holds names and hashes, so reading it runs nothing."""

import ast
import hashlib
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import resolve_name
from pathlib import Path, PurePath
from typing import Any, NamedTuple, Self

from samnet.errors import SamnetError
from samnet.reference.user_model import UserModel, model_in_use

_OURS = ("samnet", "samnet_tb", "samnet_flow")
_INSTALLED = {"site-packages", "dist-packages"}


class SourceFile(NamedTuple):
    name: str
    sha256: str

    def __str__(self) -> str:
        name = "".join(letter if letter.isprintable() else "?" for letter in self.name)
        return f"{name} (SHA-256 {self.sha256[:12]})"


@dataclass(frozen=True)
class Provenance:
    """With no files, the built-in model and RTL."""

    model: SourceFile | None = None
    rtl: tuple[SourceFile, ...] = ()

    @classmethod
    def now(cls, rtl: Sequence[SourceFile] = ()) -> Self:
        """Of a run with the model in use."""
        model = model_in_use()
        return cls(SourceFile(PurePath(model.path).name, _sha256(model)) if model else None, tuple(rtl))

    def to_dict(self) -> dict[str, Any]:
        return {"model": self.model and self.model._asdict(), "rtl": [file._asdict() for file in self.rtl]}

    @classmethod
    def from_dict(cls, record: dict[str, Any]) -> Self:
        def file(entry: dict[str, Any]) -> SourceFile:
            return SourceFile(str(entry["name"]), bytes.fromhex(entry["sha256"]).hex())

        return cls(
            None if record["model"] is None else file(record["model"]), tuple(map(file, record["rtl"]))
        )

    def require_model(self) -> None:
        """Refuse unless the model in use is the one that trained the network."""
        given, in_use = self.now().model, model_in_use()
        # A stored network may hold the hash of the model's file alone, whatever that file uses.
        if (self.model and self.model.sha256) in (given and given.sha256, in_use and in_use.sha256):
            return
        if self.model is None:
            raise SamnetError(f"the network was trained with the built-in model, not {given}; drop --model")
        trained = f"the network was trained with the model {self.model}"
        if given is None:
            raise SamnetError(f"{trained}; name that file with --model, or in Python with samnet.use_model")
        raise SamnetError(f"{trained}, and {given} differs from it, or uses a file that does")

    def require_rtl(self, given: Sequence[SourceFile]) -> None:
        """Refuse other modules than those that trained the network. One that the model trained names none."""
        if self.rtl and {file.sha256 for file in given} != {file.sha256 for file in self.rtl}:
            trained = f"the network was trained with the RTL {', '.join(map(str, self.rtl))}"
            if not given:
                raise SamnetError(f"{trained}; name each file with --rtl")
            raise SamnetError(f"{trained}, and {', '.join(map(str, given))} differs from it")


@cache  # a process runs a model's file only once, so later edits change nothing in it
def _sha256(model: UserModel) -> str:
    """Of the file, with the user's modules that it imports and the data files that any of them names."""
    used = list(_files_used(model, "", set()))
    return hashlib.sha256(" ".join([model.sha256, *used]).encode()).hexdigest() if used else model.sha256


def _files_used(file: UserModel, package: str, seen: set[str]) -> Iterator[str]:
    """Their hashes. The model has run, so its imports are in `sys.modules`."""
    for node in ast.walk(ast.parse(file.source)):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and PurePath(node.value).suffix:
            places = (Path(file.path).parent / node.value, Path(node.value))
            if data := next(filter(os.path.isfile, places), None):
                yield hashlib.sha256(data.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
        for name in _imported(node, package):
            path = getattr(sys.modules.get(name), "__file__", None) or ""
            if name not in seen and path.endswith(".py") and not _is_library(name, path):
                seen.add(name)
                module = UserModel.read(path)
                yield module.sha256
                yield from _files_used(module, sys.modules[name].__package__ or "", seen)


def _imported(node: ast.AST, package: str) -> list[str]:
    """Every name that may be a module which this statement runs, with the packages above it."""
    names = []
    if isinstance(node, ast.Import):
        names = [alias.name for alias in node.names]
    elif isinstance(node, ast.ImportFrom) and node.level <= len(package and package.split(".")):
        base = resolve_name("." * node.level + (node.module or ""), package)
        names = [f"{base}.{alias.name}" for alias in node.names]
    return [name.rsplit(".", up)[0] for name in names for up in range(name.count(".") + 1)]


def _is_library(name: str, path: str) -> bool:
    top = name.partition(".")[0]
    return top in _OURS or top in sys.stdlib_module_names or not _INSTALLED.isdisjoint(PurePath(path).parts)
