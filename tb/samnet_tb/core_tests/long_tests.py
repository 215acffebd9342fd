"""Sequences long enough to fill every counter of a core with frames. They are too slow for Icarus."""

from dataclasses import replace

import numpy as np
import pyuvm

from samnet.config import MAX_CODE, RULES
from samnet_tb.core_tests.frame_tests import FrameSequence
from samnet_tb.env.coverage import CoveredTest


class LongSequences(FrameSequence):
    async def body(self) -> None:
        shape = self.shape
        await self.set_up(self.stimulus.stuck(firing=True, rule=RULES["dither"]))
        for extra in (0, 2):
            await self._play(shape.settle + shape.largest_tally + extra, train=False)
        scenario = self.learning_everywhere()
        slowly = tuple(replace(layer, rate=16, threshold_rate=16) for layer in scenario.settings.layers)
        await self.set_up(replace(scenario, settings=replace(scenario.settings, layers=slowly)))
        await self._play(2**16 + shape.steps, train=True, every=MAX_CODE)
        await self.read_everything()

    async def _play(self, frames: int, train: bool, every: int = 0) -> None:
        await self.exchange_batch([np.array(self.frames.sequence(frames, train, every), np.uint16)])


@pyuvm.test()
class LongSequencesTest(CoveredTest):
    """Tallies stop at their largest value, the longest period passes, and the count of steps wraps."""

    sequence = LongSequences
