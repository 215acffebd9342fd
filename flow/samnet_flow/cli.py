"""The `samnet` command.

Each module in samnet_flow.commands is one subcommand. It has a docstring whose first line is its help,
`add_arguments(parser)` and `run(args) -> int | None`, and imports anything slow inside `run`.
"""

import argparse
import atexit
import gc
import importlib
import io
import os
import pkgutil
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from samnet.errors import SamnetError
from samnet.reference.user_model import use_model
from samnet_flow import commands

OUT_OF_MEMORY = "out of memory; try fewer rows or columns, a smaller network, or fewer --jobs"

_WITHOUT_MODEL = ("encode", "formal", "lint")  # every other command runs the reference


class _Once(argparse.Action):
    def __call__(
        self, parser: argparse.ArgumentParser, namespace: object, *given: object, **_: object
    ) -> None:
        if getattr(namespace, self.dest):
            parser.error(f"give {self.option_strings[0]} once, with every function in one file")
        setattr(namespace, self.dest, given[0])


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version  # slow to import

        print("samnet", version("samnet"))
        parser.exit()


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="samnet", description="A spiking neural network that learns on the chip without a multiplier."
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for found in pkgutil.iter_modules(commands.__path__):
        if found.name.startswith("_"):  # shared by commands, but not one itself
            continue
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        description = (module.__doc__ or "").strip()
        subparser = subparsers.add_parser(
            found.name,
            help=description.partition("\n")[0].replace("%", "%%"),
            description=description,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.add_arguments(subparser)
        if found.name not in _WITHOUT_MODEL:
            subparser.add_argument(
                "--model",
                metavar="FILE.py",
                type=Path,
                action=_Once,
                help="run this file, and use its functions in place of the reference model's own",
            )
        subparser.set_defaults(run_command=module.run, model=None)
    return parser


def exit_status(action: Callable[[], int | None]) -> int:
    """Run `action`, and turn what users can cause into a message and an exit status."""
    try:
        status = action()
        sys.stdout.flush()
        return status or 0
    except BrokenPipeError:
        # Python flushes again at exit, and would complain then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except KeyboardInterrupt:
        print("samnet: interrupted", file=sys.stderr)
        return 128 + signal.SIGINT
    except SamnetError as error:
        message = str(error)
    except MemoryError:
        message = OUT_OF_MEMORY
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
    print(f"samnet: error: {message}", file=sys.stderr)
    return 1


def main(argv: Sequence[str] | None = None) -> int:
    def run() -> int | None:
        args = build_parser().parse_args(argv)
        program = sys.argv[0] if sys.argv[0].endswith("/samnet") else "samnet"
        args.command_line = [program, *(sys.argv[1:] if argv is None else argv)]
        if args.model is None:
            return args.run_command(args)
        with use_model(args.model):
            return args.run_command(args)

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")  # as the files that it reads are
    # The libraries leave a great many objects that last to the end. Searching them for cycles, again and
    # again and once more on the way out, would take a quarter of a short command's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # `kill` unwinds the stack as Ctrl-C does, so that a running simulator is stopped too.
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        return exit_status(run)
    finally:
        signal.signal(signal.SIGTERM, previous)
