"""Before RTL runs unchecked or leaves in an export, a user's modules and model must give the same bits."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from samnet.config import RATES, RULES, Config, LayerSettings, Settings, Shape
from samnet.engine import Engine
from samnet.errors import SamnetError
from samnet.hardware.variants import Variant
from samnet.host.driver import CoreDriver
from samnet.network import Network, initial_network
from samnet.provenance import Provenance
from samnet.reference.trainer import ReferenceTrainer
from samnet.reference.user_model import model_in_use
from samnet.sequences import Sequences
from samnet_flow.simulation.compiled_core import open_library
from samnet_flow.simulation.sources import rtl_files, rtl_sources

_WORK = 20_000_000  # synapse operations a trial
_MOST_SAMPLES = 200


def sources_for(
    shape: Shape, variant: Variant, rtl: Sequence[Path], trained_with: Provenance | None
) -> list[Path]:
    """`rtl_sources`, once they are known to suit the saved network, if there is one, and the model in use."""
    sources = rtl_sources(rtl, variant)
    provenance = trained_with or Provenance.now()
    provenance.require_model()
    provenance.require_rtl(rtl_files(rtl))
    if not provenance.rtl:  # or else they agreed when they trained it
        require_agreement(shape, variant, rtl)
    return sources


def require_agreement(shape: Shape, variant: Variant, rtl: Sequence[Path]) -> None:
    """A short comparison on random samples. `samnet sim` and `samnet regress` are the thorough ones."""
    model = model_in_use()
    if not (rtl or model):
        return
    with open_library(shape, variant, rtl_sources(rtl, variant)) as transport:
        core, trainer = CoreDriver(transport, shape), ReferenceTrainer(shape)
        if all(_outcome(core, *trial) == _outcome(trainer, *trial) for trial in _trials(shape)):
            return
    theirs = ", ".join(map(str, rtl)) or "the built-in RTL"
    advice = "`samnet sim` with the same files shows the first difference"
    if not (model and rtl):
        advice = f"Give the same equations {'in RTL with --rtl' if model else 'in Python with --model'}"
    raise SamnetError(f"{theirs} and {model.path if model else 'the built-in model'} differ. {advice}")


def _trials(shape: Shape) -> Iterator[tuple[Network, Settings]]:
    """Each rule at a fast rate, from usual weights and from weights of any size, which saturate."""
    limit = 2 ** (shape.weight_bits - 1)
    wild = np.random.default_rng(0).integers(-limit, limit, shape.parameters, np.int32)
    layers = (LayerSettings(True, RATES[2], RATES[2]),) * len(Settings().layers)
    for network in (initial_network(Config(shape)), Network(shape, wild)):
        for number, rule in enumerate(RULES.values()):
            yield network, Settings(rule, layers=layers, random_rounding=number == 0)


def _outcome(engine: Engine, network: Network, settings: Settings) -> tuple[object, ...]:
    shape, random = network.shape, np.random.default_rng(0)
    count = min(max(_WORK // (shape.synapses * shape.steps), 2), _MOST_SAMPLES)
    size = (count, shape.steps, shape.inputs) if shape.frames else (count, shape.inputs)
    codes = random.integers(shape.input_levels + 1, size=size, dtype=np.uint16)
    inputs = Sequences.of(list(codes)) if shape.frames else codes
    targets = random.integers(shape.output_levels + 1, size=(count, shape.outputs), dtype=np.uint16)
    engine.load(network)
    engine.configure(settings)
    return engine.run(inputs, targets).tolist(), engine.network().sha256, engine.saturations()
