"""Find or fetch tools, and say where they are."""

import argparse
import sys

from samnet_flow.cli import exit_status
from samnet_flow.tools.programs import RECIPES, require, search_path


def set_up(names: list[str], as_path: bool) -> None:
    tools = [require(name) for name in names or RECIPES]
    if as_path:
        print(search_path(*tools))
    else:
        for tool in tools:
            print(tool.name, tool.version, tool.path)


parser = argparse.ArgumentParser(prog="python -m samnet_flow.tools", description=__doc__)
parser.add_argument("names", metavar="NAME", nargs="*", help=f"{', '.join(RECIPES)} (default: all)")
parser.add_argument("--path", action="store_true", help="print a PATH on which other programs find them")
args = parser.parse_args()
sys.exit(exit_status(lambda: set_up(args.names, args.path)))
