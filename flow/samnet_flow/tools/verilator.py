"""Compile Verilator's C++ output, building its runtime library once for all designs."""

import os
import re
import shutil
from pathlib import Path

from samnet_flow.tools import cache, process
from samnet_flow.tools.programs import Tool

# Lint is a separate step, so warnings stop no build; a design's own $error and $fatal still must.
# The dependency file is left out because make cannot read source paths with spaces.
FLAGS = ("-O3", "--assert", "-Wno-fatal", "-Werror-USERERROR", "-Werror-USERFATAL", "--no-MMD")

# For short simulations, where optimising the C++ costs more than it saves.
QUICK_BUILD = ("-CFLAGS", "-O0", "--output-split", "0")

MAKEFILE = """\
VM_CLASSES_FAST += {main}
include {prefix}.mk
override OPT_FAST = -O2
override OPT_GLOBAL = -O2
# Every design shares the runtime, so a quick build's -O0 must not reach it.
$(VK_GLOBAL_OBJS): CPPFLAGS := $(filter-out -O0,$(CPPFLAGS))
describe-runtime:
\t@echo $(VK_GLOBAL_OBJS)
\t@echo $(OPT_GLOBAL) $(CXXFLAGS) $(CPPFLAGS)
\t@$(CXX) --version
"""

# Flags that differ between designs and leave the runtime's code as it is.
DESIGN_FLAGS = re.compile(r"-DVM_(TIMING|TRACE\w*)=\d|-fcoroutines|-O0")


def library_flags(tool: Tool) -> list[str]:
    """Verilator arguments that find the compression libraries of FST waveforms."""
    pairs = [("-CFLAGS", flag) for flag in tool.cflags] + [("-LDFLAGS", flag) for flag in tool.ldflags]
    return [argument for pair in pairs for argument in pair]


def make(tool: Tool, folder: Path, prefix: str = "Vtop", main: Path | None = None) -> None:
    """Compile and link what Verilator wrote into `folder`, and delete the intermediate files.

    `main` is compiled in one unit with the model, which saves two seconds of reading the same headers again.
    """
    if main:
        shutil.copyfile(main, folder / "samnet_main.cpp")
    makefile = MAKEFILE.format(prefix=prefix, main="samnet_main" if main else "")
    (folder / "samnet.mk").write_text(makefile, encoding="utf-8")

    def run_make(*targets: str) -> list[str]:
        command = ["make", "-f", "samnet.mk", f"-j{os.cpu_count() or 1}", *targets]
        return process.check(command, "compiling C++", cwd=folder, env=tool.env, log=folder / "build.log")

    objects, flags, *compiler = run_make("describe-runtime")
    key = [MAKEFILE, tool.path, tool.version, compiler, DESIGN_FLAGS.sub("", flags).split()]
    store = cache.keyed_folder("builds/verilator-runtime", key, lambda _: None)
    if not all((store / name).exists() for name in objects.split()):
        with cache.locked(store):
            missing = [name for name in objects.split() if not (store / name).exists()]
            if missing:
                run_make(*missing)
            for name in missing:
                (folder / name).replace(store / name)
    for name in objects.split():
        # A fresh copy is newer than its sources, so make keeps it.
        shutil.copyfile(store / name, folder / name)
    run_make()
    for pattern in ("*.o", "*.gch", "*__ALL.a"):
        for file in folder.glob(pattern):
            file.unlink()
