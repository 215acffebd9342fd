"""The core's random tests. Each suits any shape and variant, with or without the trace port."""

import pyuvm

from samnet_tb.core_tests import faults, sequences
from samnet_tb.env.coverage import CoveredTest


@pyuvm.test()
class PowerUpTest(CoveredTest):
    """Weights start as zeros and need no set-up; in single-port RAM they must be loaded first."""

    sequence = sequences.PowerUp


@pyuvm.test()
class TrainingTest(CoveredTest):
    """Both rules and a mixture move every layer, with gaps and back-pressure on every channel."""

    sequence = sequences.Training


@pyuvm.test()
class AnySettingsTest(CoveredTest):
    """Any value of any weight and setting, changed between samples."""

    sequence = sequences.AnySettings


@pyuvm.test()
class FrozenLayersTest(CoveredTest):
    """Each layer in turn holds its weights while errors pass through it."""

    sequence = sequences.FrozenLayers


@pyuvm.test()
class SaturationTest(CoveredTest):
    """Weights, thresholds and potentials saturate both ways, and are counted."""

    sequence = sequences.Saturation


@pyuvm.test()
class EdgesTest(CoveredTest):
    """Potentials, margins and feedback exactly at what they are compared with."""

    sequence = sequences.Edges


@pyuvm.test()
class StuckNetworksTest(CoveredTest):
    """Networks that never fire and networks that always fire."""

    sequence = sequences.StuckNetworks


@pyuvm.test()
class WorkloadsTest(CoveredTest):
    """The least and the most work that a step can give an engine that is driven by events."""

    sequence = sequences.Workloads


@pyuvm.test()
class MalformedPacketsTest(CoveredTest):
    """Short and long packets and codes out of range, among sound ones."""

    sequence = faults.MalformedPackets


@pyuvm.test()
class RefusedAccessesTest(CoveredTest):
    """Unmapped addresses, partial writes, read-only registers and weights out of range."""

    sequence = faults.RefusedAccesses


@pyuvm.test()
class AccessDuringTrainingTest(CoveredTest):
    """Reads and writes of registers and weights while samples run."""

    sequence = faults.AccessDuringTraining


@pyuvm.test()
class ResetAtAnyClockTest(CoveredTest):
    """Reset in a packet, a sample, a result, a read or a write."""

    sequence = faults.ResetAtAnyClock
