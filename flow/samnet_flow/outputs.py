"""The one policy for every command's --out folder.

- One command writes to a folder at a time.
- A command replaces only what the same kind of command wrote there, and only while nobody has edited it.
- Beside a network, the name metrics.json is kept for its training run, which may yet be resumed.
- A product, such as a network or a bitstream, stays until its successor is whole.
- A verdict, such as metrics.json, is set aside when a run begins, so that a run that fails cannot seem to
  have passed. It waits in .samnet/earlier until a run ends well.
"""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import KW_ONLY, dataclass
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Self

from filelock import FileLock, Timeout

from samnet.atomic import write_atomically
from samnet.errors import SamnetError
from samnet.saved import FILE_NAME

METRICS = "metrics.json"
LOCK, LEDGER, EARLIER = ".samnet/lock", ".samnet/written.json", ".samnet/earlier"

_FORMAT = 1

# The first release kept no ledger. These contents show which kind of command filled a folder.
_MARKS = {
    "train": {
        METRICS: rb'"(kept_epoch|first_mismatch)":',
        "report.html": rb"<title>samnet: ",
        "sim.log": rb"samnet_tb",
    },
    "export": {"samnet_network.core": rb"::samnet_network:", "README.md": rb"\A# samnet_network\n"},
    "board": {"icebreaker.json": rb'"stored_rows":', "icebreaker.work/*/samnet_network.sv": rb""},
    "synth": {METRICS: rb'\n  "lut4":', "core/slang.f": rb"samnet_core"},
    "regress": {METRICS: rb'"samnet regress"', "report.html": rb"<title>samnet regression"},
    "formal": {"formal.json": rb'"assertions":', "*/slang.f": rb"formal_"},
    "mutate": {"mutants.json": rb'"not_harmless":', "*/original.il": rb""},
    "sweep": {METRICS: rb'\A\{\n  "runs":', "runs.jsonl": rb'"recipe":'},
    "paper": {METRICS: rb'\n  "claims":', "xor.jsonl": rb'"recipe":'},
    "compare": {METRICS: rb'\n  "spikeprop":'},
}
_FIRST_EXPORT = re.compile(
    r"README\.md|samnet_network\.core|c/(example\.c|samnet_(network\.[ch]|registers\.h))"
    r"|tb/(Vcore\.h|core_shim\.cpp|simulated_platform\.cpp|samnet_network_(tb\.sv|vectors\.hex|learned\.hex))"
)


class _Entry(NamedTuple):
    kind: str
    sha256: Sequence[str] = ()  # the contents that samnet gave the file; none means any


@dataclass(frozen=True)
class OutputFolder:
    """`products`, `verdicts` and `work` are paths inside the folder, or glob patterns for them."""

    path: Path
    kind: str  # the command; those that replace each other's results, as train and sim do, share a kind
    _: KW_ONLY
    products: Sequence[str] = ()
    verdicts: Sequence[str] = ()
    work: Sequence[str] = ()  # logs and folders that tools write themselves; they may be verdicts too
    overwrite: bool = False  # True too for a command that always renews its results, or that resumes

    def check(self) -> None:
        """Refuse as `claimed` would, changing nothing. Call it before slow preparations."""
        if self.path.exists() and not self.path.is_dir():
            raise SamnetError(f"--out names a folder, but {self.path} is a file")
        ledger = self._ledger()
        for name in self._found([*self.products, *self.verdicts, *self.work]):
            self._require_ours(name, ledger)
        if METRICS in self.verdicts and FILE_NAME not in self.products and (self.path / FILE_NAME).exists():
            raise SamnetError(f"{self.path} holds a {FILE_NAME}; try --out {self.path / self.kind}")
        taken = [name for name in self._found([*self.products, *self.verdicts]) if not self._is_work(name)]
        if taken and not self.overwrite:
            raise SamnetError(
                f"{self.path} already holds {taken[0]}. Choose another --out, or add --overwrite"
            )

    @contextmanager
    def claimed(self, *, begin: bool = True) -> Iterator[Self]:
        """Hold the folder for one run. One that may yet be refused passes begin=False and calls `begin`."""
        self.check()
        (self.path / LOCK).parent.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(self.path / LOCK).acquire(blocking=False)
        except Timeout:
            raise SamnetError(f"another run is writing to {self.path}; choose another --out") from None
        with held:
            self.check()
            # Work is entered before it exists, so that what a killed run leaves is known too.
            self._save(self._ledger() | dict.fromkeys(self.work, _Entry(self.kind)))
            try:
                if begin:
                    self.begin()
                yield self
                shutil.rmtree(self.path / EARLIER / self.kind, ignore_errors=True)
            finally:
                with suppress(OSError):  # it must not hide why the run ended
                    self._save(self._existing())

    def begin(self) -> None:
        """Set the earlier verdicts aside. Those of a run that failed do not displace a good run's."""
        earlier = self.path / EARLIER / self.kind
        aside = earlier / "failed" if earlier.exists() else earlier
        for name in self._found(self.verdicts):
            if os.path.lexists(self.path / name):  # it may have gone with its folder
                (aside / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(self.path / name, aside / name)
                self._drop_empty_folders(name)
        shutil.rmtree(earlier / "failed", ignore_errors=True)

    def write(self, files: Mapping[str, bytes]) -> None:
        """No file takes its place until all are on the disk."""
        ledger = self._ledger()
        for name, contents in files.items():
            # The old contents stay known, in case the run is killed between the ledger and the file.
            old = []
            if os.path.lexists(self.path / name):
                self._require_ours(name, ledger)
                old = [_sha256(self.path / name)]
            ledger[name] = _Entry(self.kind, [*old, hashlib.sha256(contents).hexdigest()])
        with ExitStack() as cleanup:
            staged = {}
            for name, contents in files.items():
                file = self.path / name
                file.parent.mkdir(parents=True, exist_ok=True)
                staged[file] = file.with_name(f".{file.name}.new")
                cleanup.callback(staged[file].unlink, missing_ok=True)
                write_atomically(staged[file], contents)
            self._save(ledger)
            for file, new in staged.items():
                new.replace(file)

    def write_json(self, name: str, value: object) -> None:
        self.write({name: f"{json.dumps(value, indent=2)}\n".encode()})

    def write_only(self, files: Mapping[str, bytes]) -> None:
        """As `write`, and then delete the other files that this kind of command wrote and nobody edited."""
        self.write(files)
        for name, entry in self._ledger().items():
            stale = entry.kind == self.kind and name not in files and (self.path / name).is_file()
            if stale and _sha256(self.path / name) in entry.sha256:
                self.remove(name)

    def remove(self, name: str) -> None:
        """Delete a file of this command's, if it is there."""
        if os.path.lexists(self.path / name):
            self._require_ours(name, self._ledger())
            (self.path / name).unlink()
            self._drop_empty_folders(name)

    def _found(self, patterns: Sequence[str]) -> list[str]:
        paths = (path for pattern in patterns for path in sorted(self.path.glob(pattern)))
        names = (path.relative_to(self.path).as_posix() for path in paths)
        return list(dict.fromkeys(name for name in names if not name.startswith(".samnet/")))

    def _is_work(self, name: str) -> bool:
        return any(_within(name, pattern) for pattern in self.work)

    def _require_ours(self, name: str, ledger: Mapping[str, _Entry]) -> None:
        file = self.path / name
        entry = ledger.get(name) or next((e for at, e in ledger.items() if _within(name, at)), None)
        if file.suffix == ".samnet" and file.is_file():
            return  # a network is samnet's, wherever it was copied from
        if entry is None:
            whose = "which samnet did not write"
        elif entry.kind != self.kind:
            whose = f"which is one of another command's results (samnet {entry.kind})"
        elif entry.sha256 and not (file.is_file() and _sha256(file) in entry.sha256):
            whose = "which has been changed since samnet wrote it"
        else:
            return
        raise SamnetError(
            f"{self.path} already holds {name}, {whose}. Choose another --out, or move that away; "
            "samnet will not replace it"
        )

    def _ledger(self) -> dict[str, _Entry]:
        ledger = {}
        # With a ledger that cannot be read, files are known by their marks or left alone.
        with suppress(FileNotFoundError, ValueError, LookupError, TypeError, AttributeError):
            entries = json.loads((self.path / LEDGER).read_bytes())["files"]
            ledger = {name: _Entry(**entry) for name, entry in entries.items() if _stays_inside(name)}
        known = {entry.kind for entry in ledger.values()}
        for kind in _MARKS.keys() - known:
            ledger = self._of_first_release(kind) | ledger
        return ledger

    def _existing(self) -> dict[str, _Entry]:
        """The ledger without the names that are free again, which the user may now take."""
        ledger = self._ledger()
        work = {name: entry for at, entry in ledger.items() if not entry.sha256 for name in self._found([at])}
        return work | {name: entry for name, entry in ledger.items() if os.path.lexists(self.path / name)}

    def _of_first_release(self, kind: str) -> dict[str, _Entry]:
        marks = _MARKS[kind]
        names = [
            name
            for pattern, mark in marks.items()
            for name in self._found([pattern])
            if (self.path / name).is_file() and re.search(mark, (self.path / name).read_bytes())
        ]
        if not names or kind != self.kind:
            return dict.fromkeys(names, _Entry(kind))
        others = self._found([*self.products, *self.verdicts, *self.work])
        if kind == "export":  # it may share rtl/ and c/ with the user's own sources
            core = self.path / "samnet_network.core"
            listed = (
                re.findall(r"\brtl/\w+\.\w+", core.read_text("utf-8", "replace")) if core.is_file() else []
            )
            others = [*self._found(listed), *filter(_FIRST_EXPORT.fullmatch, self._found(["c/*", "tb/*"]))]
        names += [name for name in others if name not in marks or self._is_work(name)]
        return {
            name: _Entry(kind, [] if self._is_work(name) else [_sha256(self.path / name)])
            for name in names
            if self._is_work(name) or (self.path / name).is_file()
        }

    def _save(self, ledger: Mapping[str, _Entry]) -> None:
        files = {name: entry._asdict() for name, entry in sorted(ledger.items())}
        write_atomically(self.path / LEDGER, json.dumps({"format": _FORMAT, "files": files}).encode())

    def _drop_empty_folders(self, name: str) -> None:
        with suppress(OSError):
            for folder in PurePosixPath(name).parents[:-1]:
                (self.path / folder).rmdir()


def _within(name: str, pattern: str) -> bool:
    path = PurePosixPath(name)
    return any(place.full_match(pattern) for place in (path, *path.parents[:-1]))


def _stays_inside(name: str) -> bool:
    path = PurePosixPath(name)
    return bool(path.parts) and not path.is_absolute() and ".." not in path.parts


def _sha256(file: Path) -> str:
    with file.open("rb") as contents:
        return hashlib.file_digest(contents, "sha256").hexdigest()
