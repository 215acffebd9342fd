"""Settings and fixtures for all tests."""

import os

import pytest
from hypothesis import settings

# pytest already runs one process a core. This must come before NumPy is imported.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

# The same examples on every run, and no verdict that depends on the machine's speed.
settings.register_profile("samnet", derandomize=True, deadline=None, suppress_health_check=["too_slow"])
settings.load_profile("samnet")


@pytest.fixture(params=["icarus", "verilator"])
def simulator(request):
    """Runs a test once on each simulator."""
    return request.param
