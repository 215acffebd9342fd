"""Settings and fixtures for all tests."""

import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from samnet.errors import SamnetError
from samnet.hardware.variants import VARIANTS, find_variant
from samnet.reference.user_model import use_model
from samnet_flow.simulation.sources import rtl_sources

# pytest already runs one process a core. This must come before NumPy is imported.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

os.environ.setdefault("SAMNET_QUICK_BUILDS", "1")

# A shell's background job ignores Ctrl-C, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# The same examples on every run, and no verdict that depends on the machine's speed.
settings.register_profile("samnet", derandomize=True, deadline=None, suppress_health_check=["too_slow"])
settings.load_profile("samnet")


@pytest.fixture(params=["icarus", "verilator"])
def simulator(request):
    """Runs a test once on each simulator."""
    return request.param


def pytest_addoption(parser):
    parser.addoption("--variant", help="test this variant of the core alone")
    parser.addoption("--rtl", action="append", default=[], type=Path, help="a file of replacement modules")
    parser.addoption("--model", type=Path, help="a file of replacement equations")


def pytest_generate_tests(metafunc):
    if "variant" in metafunc.fixturenames:
        chosen = metafunc.config.getoption("--variant")
        variants = [find_variant(chosen)] if chosen else VARIANTS.values()
        metafunc.parametrize("variant", variants, ids=lambda variant: variant.name)


def pytest_configure(config):
    """A file that would be refused stops the run at once."""
    try:
        rtl_sources(config.getoption("--rtl"))
        with use_model(config.getoption("--model")):
            pass
    except (SamnetError, OSError) as error:
        raise pytest.UsageError(str(error)) from None


@pytest.fixture
def user_rtl(request):
    """The files of `make test RTL=...`. A test that takes them also runs with the model of MODEL=."""
    folder, model = request.config.invocation_params.dir, request.config.getoption("--model")
    with use_model(model and folder / model):
        yield [folder / file for file in request.config.getoption("--rtl")]


@pytest.fixture
def sources(user_rtl):
    """The core's files, with the user's modules swapped in."""
    return rtl_sources(user_rtl)
