"""SpikeProp and SpikeLM, software-only comparisons."""

from samnet.baselines.estimators import (
    SpikeLMClassifier,
    SpikeLMRegressor,
    SpikePropClassifier,
    SpikePropRegressor,
)

__all__ = ["SpikeLMClassifier", "SpikeLMRegressor", "SpikePropClassifier", "SpikePropRegressor"]
