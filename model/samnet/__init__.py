"""A spiking neural network that learns without a multiplier: the reference model."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from samnet.estimators import SAMClassifier, SAMRegressor
    from samnet.reference.user_model import use_model

__all__ = ["SAMClassifier", "SAMRegressor", "use_model"]


def __getattr__(name: str) -> object:
    """Imports wait until now, because scikit-learn is slow and the set-up loads this file on Python 3.11."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "reference.user_model" if name == "use_model" else "estimators"
    return getattr(importlib.import_module(f"samnet.{module}"), name)
