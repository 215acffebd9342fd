"""Which of a user's own files trained a network. It holds names and hashes, so reading it runs nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, NamedTuple, Self

from samnet.errors import SamnetError
from samnet.reference.user_model import model_in_use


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
        return cls(SourceFile(PurePath(model.path).name, model.sha256) if model else None, tuple(rtl))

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
        given = self.now().model
        if (given and given.sha256) == (self.model and self.model.sha256):
            return
        if self.model is None:
            raise SamnetError(f"the network was trained with the built-in model, not {given}; drop --model")
        trained = f"the network was trained with the model {self.model}"
        if given is None:
            raise SamnetError(f"{trained}; name that file with --model, or in Python with samnet.use_model")
        raise SamnetError(f"{trained}, and {given} differs from it")

    def require_rtl(self, given: Sequence[SourceFile]) -> None:
        """Refuse other modules than those that trained the network. One that the model trained names none."""
        if self.rtl and {file.sha256 for file in given} != {file.sha256 for file in self.rtl}:
            trained = f"the network was trained with the RTL {', '.join(map(str, self.rtl))}"
            if not given:
                raise SamnetError(f"{trained}; name each file with --rtl")
            raise SamnetError(f"{trained}, and {', '.join(map(str, given))} differs from it")
