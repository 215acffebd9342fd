"""Find or make a run's waveforms, and open them."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from samnet.errors import SamnetError
from samnet_flow.debugging import layout, replay
from samnet_flow.runs.run_folder import run_folder
from samnet_flow.simulation.simulators import WAVES_FILE
from samnet_flow.tools import programs
from samnet_tb.env.evidence import Evidence


def find_waves(run_dir: Path, again: bool = False, user_rtl: Sequence[Path] = ()) -> Path:
    """The folder of the waves to show: a replay's, else the run's own, else a new replay's."""
    for folder in () if again or user_rtl else (run_dir / replay.FOLDER, run_dir):
        if (folder / WAVES_FILE).exists():
            return folder
    if not (evidence := Evidence.load(run_dir)):
        raise SamnetError(
            f"{run_dir} holds no simulation; run `make sim`, or `samnet sim DATA --out DIR`, first"
        )
    evidence.provenance.require_model()
    user_rtl = user_rtl or evidence.user_rtl
    rtl = ", ".join(map(str, user_rtl)) or "the RTL"
    print(f"replaying the last sample with waves, on {rtl} as it is now", flush=True)
    with run_folder(run_dir, overwrite=True).claimed(begin=False):
        for line in replay.examine(run_dir, evidence):
            print(line)
        failure = replay.replay(run_dir, evidence, user_rtl)
    print(f"it fails: {failure}" if failure else "it passes")
    return run_dir / replay.FOLDER


def open_waves(folder: Path, viewer: str | None) -> None:
    viewer = viewer or ("surfer" if shutil.which("surfer") else "gtkwave")
    saved = folder / (layout.SURFER_FILE if viewer == "surfer" else layout.GTKWAVE_FILE)
    option = "--command-file" if viewer == "surfer" else "--save"
    arguments = [str((folder / WAVES_FILE).absolute()), *([option, str(saved)] if saved.exists() else [])]
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        command = shlex.join([viewer, *arguments])
        raise SamnetError(f"there is no display to open {viewer} on. Where there is one, run: {command}")
    program = shutil.which("surfer") if viewer == "surfer" else programs.require("gtkwave").path
    if not program:
        raise SamnetError("surfer is not on PATH; install it, or use --viewer gtkwave")
    print(f"opening {folder / WAVES_FILE} in {viewer}", flush=True)
    # GTK prints pages of harmless warnings.
    ended = subprocess.run(
        [program, *arguments], capture_output=True, text=True, errors="replace", check=False
    )
    if ended.returncode:
        raise SamnetError("\n".join([f"{viewer} failed:", *ended.stderr.splitlines()[-5:]]))
