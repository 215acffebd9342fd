"""A short training run on the synthesized netlist, under the scoreboard."""

from collections.abc import Iterable
from pathlib import Path

from samnet.config import Config
from samnet.errors import SamnetError
from samnet.hardware.variants import Variant
from samnet.host.driver import CoreDriver
from samnet.network import Network
from samnet_flow.debugging.replay import plain_reason
from samnet_flow.launcher import SimulationError
from samnet_flow.simulation.checked_core import open_bench
from samnet_flow.simulation.simulators import TIMESCALE
from samnet_flow.simulation.sources import RTL
from samnet_flow.synthesis.workload import smooth_task
from samnet_flow.synthesis.yosys import Netlist, run_yosys
from samnet_flow.tools import programs

HDL = Path(__file__).with_name("hdl")

# For each family: the cell models in Yosys's share folder, and ours. Yosys has none of Xilinx's block RAM.
MODELS = {
    "ice40": (["ice40/cells_sim.v"], []),
    "ecp5": (["lattice/common_sim.vh", "lattice/ccu2c_sim.vh"], [HDL / "ecp5_block_ram.sv"]),
}
_MODEL_OPTIONS = "`define NO_ICE40_DEFAULT_ASSIGNMENTS\n`define NO_INCLUDES\n"
_UNMODELLED_RAM_PARAMETERS = (
    *(f"INITVAL_{row:02X}" for row in range(64)),
    *("REGMODE_A", "REGMODE_B", "RESETMODE", "ASYNC_RESET_RELEASE", "CSDECODE_A", "CSDECODE_B"),
    *("CLKAMUX", "CLKBMUX", "GSR"),
)
_SAMPLES = 4
_MOST_CLOCKS = 100_000


def check_netlist(
    netlist: Netlist, config: Config, network: Network, variant: Variant, folder: Path, simulator: str
) -> int:
    """Load `network`, train, infer and read every weight back. Returns the steps that were checked."""
    shape = config.shape
    samples = min(_SAMPLES, 1 + _MOST_CLOCKS // (shape.steps * variant.clocks_per_step(shape)))
    inputs, targets = smooth_task(shape, samples)
    sources = [RTL / "samnet_pkg.sv", *simulation_sources(netlist, variant.rtl_parameters(shape))]
    try:
        with open_bench(variant.build(shape), sources, folder, simulator, probed=False) as bench:
            core = CoreDriver(bench, shape)
            core.load(network)
            core.configure(config.settings())
            core.run(inputs, targets)
            core.run(inputs[:1])
            core.network()
            core.saturations()
    except SimulationError as error:
        reason = plain_reason(error)
        raise SamnetError(f"the netlist failed its check\n  {reason}\n  log: {error.results.log}") from None
    return bench.totals["steps"]


def simulation_sources(netlist: Netlist, parameters: Iterable[str]) -> list[Path]:
    """The netlist and its cells' models. It accepts `parameters`, which a bench sets, and ignores them."""
    folder = netlist.path.parent
    gates, models = folder / "netlist.v", folder / "cell_models.v"
    commands = [
        f"read_json {netlist.path.name}",
        f"setparam {' '.join(f'-unset {name}' for name in _UNMODELLED_RAM_PARAMETERS)} t:DP16KD",
        "splitnets",  # Verilator would see loops through the bits of one vector
        "rename -hide w:* c:*",
        "opt_clean -purge",
        f"write_verilog -noattr {gates.name}",
    ]
    run_yosys(commands, "writing the netlist", folder, "netlist")
    declared = f"module {netlist.top} #(parameter {', '.join(f'{name} = 0' for name in parameters)}) ("
    gates.write_text(gates.read_text("utf-8").replace(f"module {netlist.top}(", declared), "utf-8")
    theirs, ours = MODELS[netlist.device.family.name]
    share = programs.require("yosys").prefix / "share" / "yosys"
    texts = [
        _MODEL_OPTIONS,
        *((share / name).read_text("utf-8") for name in theirs),
        f"`timescale {TIMESCALE}",
    ]
    models.write_text("\n".join([*texts, ""]), "utf-8")
    return [gates, *ours, models]
