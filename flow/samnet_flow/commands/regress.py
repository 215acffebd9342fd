"""Run the core's random tests over many seeds, and measure their coverage.

Each seed chooses a simulator, a shape, widths and a variant, and runs every test on them. DIR gets
report.html, junit.xml, metrics.json and the log of each seed that failed. A full run, of 100 seeds or more
over all variants with the built-in model, also fails if it misses a coverage target.
"""

import argparse
import time
from pathlib import Path

from samnet.errors import SamnetError
from samnet_flow.commands import _rtl

FULL_RUN = 100  # seeds


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", metavar="DIR", type=Path, default=Path("build/regress"), help="default: %(default)s")
    add("--seeds", metavar="N", type=int, default=FULL_RUN, help="default: %(default)s")
    add("--first-seed", metavar="N", type=int, default=0, help="default: %(default)s")
    add("--variant", help="test this variant alone: folded, tiny, parallel, or folded:N for N lanes")
    _rtl.add_arguments(parser)
    add(
        "--tests",
        metavar="FILE.py",
        type=Path,
        action="append",
        default=[],
        help="also run this file's pyuvm tests on every seed; may be repeated",
    )
    add("--max-failures", metavar="N", type=int, default=30, help="stop after these (default: %(default)s)")
    add("--jobs", metavar="N", type=int, help="local processes (default: one a core)")
    add("--scheduler", metavar="ADDRESS", help="run the seeds on this Dask cluster")
    add = parser.add_argument_group("replay").add_argument
    add("--seed", metavar="N", type=int, help="run this seed alone, here, and keep its files in DIR/seed-N")
    add("--test", metavar="NAME", help="with --seed: run this test alone")
    add("--waves", action="store_true", help="with --seed: also write waves.fst")


def run(args: argparse.Namespace) -> int:
    from samnet.hardware.variants import find_variant
    from samnet.reference.user_model import model_in_use
    from samnet_flow.regress import reports
    from samnet_flow.regress.cases import case_for
    from samnet_flow.regress.regression import Regression
    from samnet_flow.regress.user_tests import UserTests
    from samnet_flow.regress.worker import pack_sources
    from samnet_flow.simulation.sources import rtl_sources
    from samnet_tb.env.plan import load_plan

    ours = {name for feature in load_plan() for name in feature.tests}
    user_tests = UserTests.read(args.tests, ours)
    _check(args, sorted([*ours, *user_tests.names]))
    began, replaying = time.monotonic(), args.seed is not None
    variant = find_variant(args.variant) if args.variant else None
    regression = Regression(
        pack_sources(rtl_sources(args.rtl, variant)),
        [str(file.absolute()) for file in args.rtl],
        _replay_command(args),
        # The plan's bins are corners of the built-in equations, which others may not have.
        gated=not replaying and args.seeds >= FULL_RUN and variant is None and not model_in_use(),
        user_tests=user_tests,
    )
    with reports.folder(args.out).claimed() as out:
        if replaying:
            regression.replay(case_for(args.seed, variant), args.test, args.waves)
        else:
            cases = [case_for(args.first_seed + number, variant) for number in range(args.seeds)]
            regression.run(cases, args.max_failures, args.scheduler, args.jobs)
        reports.write(out, regression, time.monotonic() - began)

    print(*reports.describe_failures(regression), reports.headline(regression), sep="\n")
    if replaying:
        print(f"Files: {args.out / f'seed-{args.seed}'}")
    else:
        for gate in regression.gates:
            missed = ": MISSED" if gate in regression.missed_gates else ""
            print(f"  {gate.name:<10} {reports.describe_gate(gate)}{missed}")
        if not regression.gated:
            print(f"  The targets apply only to {FULL_RUN} seeds or more over all variants, with no --model.")
        print(f"Report: {args.out / reports.REPORT}")
    return 0 if regression.passed else 1


def _check(args: argparse.Namespace, known: list[str]) -> None:
    ranges = {
        "jobs": (1, 10**4),
        "seeds": (1, 10**6),
        "max_failures": (1, 10**9),
        "first_seed": (0, 10**9),
        "seed": (0, 2 * 10**9),
    }
    for name, (low, high) in ranges.items():
        if (value := getattr(args, name)) is not None and not low <= value <= high:
            raise SamnetError(f"--{name.replace('_', '-')} must be from {low} to {high:,}, not {value:,}")
    if args.seed is None and (args.test or args.waves):
        raise SamnetError("--test and --waves replay one seed, so they need --seed")
    if args.test and args.test.partition("/")[0] not in known:
        raise SamnetError(f"unknown test '{args.test}'; choose from {', '.join(known)}")


def _replay_command(args: argparse.Namespace) -> list[str]:
    """Into a folder of its own, so that the report that lists it stays."""
    out = args.out if args.seed is not None else args.out / "replay"
    variant = [f"--variant={args.variant}"] if args.variant else []
    return [
        args.command_line[0],
        "regress",
        *variant,
        *(f"--rtl={file}" for file in args.rtl),
        *([f"--model={args.model}"] if args.model else []),
        *(f"--tests={file}" for file in args.tests),
        f"--out={out}",
    ]
