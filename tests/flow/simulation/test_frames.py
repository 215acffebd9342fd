"""Sequences on the compiled core and in the checked bench."""

import numpy as np
import pytest

from samnet.errors import SamnetError
from samnet.host import driver
from samnet.host.driver import CoreDriver
from samnet_flow.simulation import compiled_core
from samnet_flow.simulation.compiled_core import open_library
from tests import frames
from tests.frames import SHAPE


def test_the_compiled_core_runs_sequences_as_the_model_does(variant, sources, monkeypatch):
    monkeypatch.setattr(compiled_core, "_CLOCKS_A_CALL", 1000)  # so that packets take several calls
    monkeypatch.setattr(driver, "_CODES_AT_ONCE", 100)
    with open_library(SHAPE, variant, sources) as transport:
        core = CoreDriver(transport, SHAPE)
        with pytest.raises(SamnetError, match="refused a sample"):
            transport.exchange([np.array([0, 1, 1], np.uint16)], SHAPE.outputs)
        with pytest.raises(SamnetError, match="takes sequences, not rows"):
            core.run(np.zeros((1, SHAPE.inputs), np.uint16))
        with pytest.raises(SamnetError, match="every 1 to 32,767 frames"):
            core.run_stream(np.zeros((1, SHAPE.inputs), np.uint16), 32768)
        frames.assert_like_the_model(core)
