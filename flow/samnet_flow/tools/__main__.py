"""`python -m samnet_flow.tools NAME...` sets tools up and says where they are."""

import sys

from samnet_flow.cli import exit_status
from samnet_flow.tools.programs import RECIPES, require


def set_up(names: list[str]) -> None:
    for name in names or RECIPES:
        tool = require(name)
        print(f"{name} {tool.version} {tool.path}")


sys.exit(exit_status(lambda: set_up(sys.argv[1:])))
