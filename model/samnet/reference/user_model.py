"""A user's file of equations, and which one is in use.

The choice holds for the whole process, as every trainer, check and report must follow the same equations.
"""

import hashlib
import json
import os
import threading
import tokenize
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from samnet.errors import SamnetError

# Names a file of `UserModel.to_json`. This is how a simulator's Python comes by its parent's model.
HANDOVER_VARIABLE = "SAMNET_MODEL_HANDOVER"


@dataclass(frozen=True)
class UserModel:
    """It holds the text, so that it can travel, and so that an edit during a run changes nothing."""

    path: str
    source: str = field(repr=False)

    @classmethod
    def read(cls, path: str | Path) -> Self:
        """Runs nothing."""
        try:
            with tokenize.open(path) as file:
                return cls(str(path), file.read())
        except SyntaxError, UnicodeDecodeError:
            raise SamnetError(f"{path} is not a Python file in UTF-8") from None

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.source.encode()).hexdigest()

    def to_json(self) -> str:
        return json.dumps(vars(self))


_in_use: UserModel | None = None
if _handed_over := os.environ.get(HANDOVER_VARIABLE):
    _in_use = UserModel(**json.loads(Path(_handed_over).read_bytes()))
_users: list[int] = []  # the threads inside `use_model`
_outer: UserModel | None = None
_changed = threading.Condition()


def model_in_use() -> UserModel | None:
    return _in_use


@contextmanager
def use_model(model: UserModel | str | Path | None) -> Iterator[None]:
    """Run the file, and replace the reference's equations with its functions. None means the built-in ones.

    A thread that wants another model than the one in use waits for its turn, as on a shared Dask worker.
    """
    global _in_use, _outer
    if isinstance(model, str | Path):
        model = UserModel.read(model)
    if model:
        # Numba is slow to import. The equations register themselves as replaceable when they are imported.
        from samnet.reference import learning, neuron  # noqa: F401
        from samnet.reference.replacing import rebuilt_for

        rebuilt_for(model)
    thread = threading.get_ident()
    with _changed:
        _changed.wait_for(lambda: _in_use == model or set(_users) <= {thread})
        nested, before = thread in _users, _in_use
        if not _users:
            _outer = _in_use
        _users.append(thread)
        _in_use = model
    try:
        yield
    finally:
        with _changed:
            _users.remove(thread)
            if nested or not _users:
                _in_use = before if nested else _outer
            _changed.notify_all()
