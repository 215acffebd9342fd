"""Run one sample again, alone and with waves, and tell the user where to look."""

import os
import re
import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from samnet.errors import SamnetError
from samnet.hardware.variants import Variant
from samnet.host.driver import CoreDriver
from samnet.reference.user_model import model_in_use
from samnet_flow.debugging import layout, values
from samnet_flow.launcher import SimulationError
from samnet_flow.simulation.checked_core import open_bench
from samnet_flow.simulation.simulators import WAVES_FILE
from samnet_flow.simulation.sources import rtl_sources
from samnet_tb.env.diagnosis import LEAD_PREFIX, diagnose
from samnet_tb.env.evidence import Evidence

FOLDER = "replay"
VALUES, RASTERS = "values.txt", "rasters.png"


def plain_reason(error: SimulationError) -> str:
    """The first failure, without its test's name or its lead."""
    reason = re.split(r"(?:^|\n)\w+Test failed: (?:Mismatch: )?", error.reason)
    return next(filter(None, reason)).partition(f"\n{LEAD_PREFIX}")[0]


def waves_command(run_dir: Path) -> str:
    model = model_in_use()
    return shlex.join(["samnet", "waves", str(run_dir), *([f"--model={model.path}"] if model else [])])


def replay(run_dir: Path, evidence: Evidence, user_rtl: Sequence[Path]) -> str | None:
    """Load the model's state into a fresh core and run the sample. Returns the failure, if there is one."""
    variant, folder = Variant("replayed", evidence.lanes), run_dir / FOLDER
    sources = rtl_sources(user_rtl, variant)
    try:
        with open_bench(
            evidence.build, sources, folder, evidence.simulator, waves=True, probed=evidence.probed
        ) as bench:
            driver = CoreDriver(bench, evidence.shape)
            if sample := evidence.sample:
                driver.load(sample.before)
                driver.configure(sample.settings)
                bench.exchange(np.array([sample.packet], np.uint16), evidence.shape.outputs)
            driver.saturations()
            driver.network()
    except SimulationError as error:
        return plain_reason(error)
    finally:
        layout.write(folder)
    return None


def examine(run_dir: Path, evidence: Evidence) -> list[str]:
    """Write the table and the rasters of a sample that differed. Returns lines for the user."""
    if not (evidence.comparison and (place := evidence.comparison.first_place())):
        return []
    from samnet_flow.debugging import rasters  # Matplotlib is slow to import

    folder = run_dir / FOLDER
    folder.mkdir(exist_ok=True)
    (folder / VALUES).write_text(values.table(evidence.comparison, place), encoding="utf-8")
    rasters.draw(evidence.comparison, place).savefig(folder / RASTERS, dpi=100)
    return [f"values around it: {folder / VALUES}", f"spike rasters: {folder / RASTERS}"]


def explain(run_dir: Path, reason: str) -> list[str]:
    """The lines that follow a failure's message. Trouble here must not hide that failure."""
    lines: list[str] = []
    try:
        if not (evidence := Evidence.load(run_dir)):
            return lines
        lead = diagnose(reason, evidence)
        files = _module_files(evidence.user_rtl)
        suspects = [name for name in lead.modules if name in files]
        yours = [name for name in suspects if files[name] in evidence.user_rtl]
        lines += [f"likely cause: {lead.reason}"]
        for rank, name in enumerate(dict.fromkeys([*yours, *suspects])):
            where = os.path.relpath(files[name].resolve()) + (" (yours)" if name in yours else "")
            lines += [f"{'' if rank else 'look at:':8} {name} in {where}"]
        lines += examine(run_dir, evidence)
        print("the RTL failed its check; replaying the last sample with waves", file=sys.stderr, flush=True)
        again = replay(run_dir, evidence, evidence.user_rtl)
    except (SamnetError, OSError) as error:
        return [*lines, f"no replay: {error}"]
    lines += [f"waves: {run_dir / FOLDER / WAVES_FILE}; open with: {waves_command(run_dir)}"]
    if again is None:
        lines += [
            "the sample passes on its own, so something earlier set the fault up; --waves records it all"
        ]
    elif again != reason:
        lines += [f"on its own, the sample fails otherwise: {again}"]
    return lines


def _module_files(user_rtl: Sequence[Path]) -> dict[str, Path]:
    ours = rtl_sources()
    files = {file.stem: file for file in ours}
    for file in user_rtl:
        with suppress(SamnetError):  # it holds only helpers of the user's own
            files |= {replaced.stem: file for replaced in set(ours) - set(rtl_sources([file]))}
    return files
