"""A spiking neural network that learns without a multiplier: the reference model."""

from typing import TYPE_CHECKING

from samnet.reference.user_model import use_model

if TYPE_CHECKING:
    from samnet.estimators import SAMClassifier, SAMRegressor

__all__ = ["SAMClassifier", "SAMRegressor", "use_model"]


def __getattr__(name: str) -> object:
    """scikit-learn and Numba take a second to import, which the command line must not pay for its help."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from samnet import estimators

    return getattr(estimators, name)
