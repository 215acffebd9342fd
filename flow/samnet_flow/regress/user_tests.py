"""A user's own tests, read without running them, in a form that can travel to a worker."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from samnet.errors import SamnetError


@dataclass(frozen=True)
class UserTests:
    names: tuple[str, ...] = ()
    modules: tuple[str, ...] = ()  # that cocotb loads
    files: dict[str, bytes] = field(default_factory=dict)  # those, and the files beside them that they import

    @classmethod
    def read(cls, paths: Sequence[Path], taken: Collection[str]) -> Self:
        """`taken` names our tests. A file that would add no test is refused, as it would pass."""
        names: list[str] = []
        modules: list[str] = []
        files: dict[str, bytes] = {}
        for number, path in enumerate(paths):
            if not (found := list(_tests_in(path))):
                raise SamnetError(f"{path} holds no test; mark each test's class with @pyuvm.test()")
            for name in found:
                if name in taken or name in names:
                    raise SamnetError(f"there is already a test named {name}; rename the one in {path}")
                names.append(name)
            # The file's own name might be no module's name, or that of a library.
            modules.append(f"user{number}_{re.sub(r'[^A-Za-z0-9]', '_', path.stem)}")
            files[f"{modules[-1]}.py"] = path.read_bytes()
            _add_imports(path, files)
        return cls(tuple(names), tuple(modules), files)


def _parsed(path: Path) -> ast.Module:
    try:
        return ast.parse(path.read_bytes())
    except SyntaxError as error:
        raise SamnetError(f"{path}, line {error.lineno}: {error.msg}") from None


def _tests_in(path: Path) -> Iterator[str]:
    for node in _parsed(path).body:
        if isinstance(node, ast.ClassDef | ast.AsyncFunctionDef):
            marks = (ast.unparse(decorator) for decorator in node.decorator_list)
            if any(re.match(r"(\w+\.)?test\b", mark) for mark in marks):
                yield node.name


def _add_imports(path: Path, files: dict[str, bytes]) -> None:
    for node in ast.walk(_parsed(path)):
        match node:
            case ast.Import(names=aliases):
                imported = [alias.name for alias in aliases]
            case ast.ImportFrom(module=str(module)):
                imported = [module]
            case _:
                continue
        for file in filter(Path.is_file, (path.with_name(f"{name}.py") for name in imported)):
            if file.name not in files:
                files[file.name] = file.read_bytes()
                _add_imports(file, files)
            elif files[file.name] != file.read_bytes():
                raise SamnetError(f"the tests import two different files named {file.name}; rename {file}")
