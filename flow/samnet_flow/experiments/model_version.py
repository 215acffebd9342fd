"""Telling one copy of the model's source from another."""

from functools import cache
from pathlib import Path

import samnet
from samnet.errors import SamnetError
from samnet_flow.tools.cache import digest


@cache
def model_digest() -> str:
    return digest(None, sorted(Path(samnet.__file__).parent.rglob("*.py")))


def require_same_version(clients_digest: str) -> None:
    if model_digest() != clients_digest:
        raise SamnetError("a worker has another version of samnet; install the same one everywhere")
