"""Measure the tests: plant sampled faults in the RTL with Yosys, and count those that the tests catch.

Fails unless 99% are killed, among the mutants that are not proved equivalent to the original.
"""

import argparse
from pathlib import Path

TARGET = 0.99
RESULTS = "mutants.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", metavar="DIR", type=Path, required=True, help="folder for logs and mutants.json")
    add("--mutants", metavar="N", type=int, default=240, help="how many to sample (default: %(default)s)")
    add("--seed", metavar="N", type=int, default=1, help="for the sampling (default: %(default)s)")
    add("--seeds", metavar="N", type=int, default=6, help="test seeds for survivors (default: %(default)s)")
    add("--variant", choices=("folded", "parallel"), help="mutate this engine alone (default: both)")
    add("--jobs", metavar="N", type=int, help="processes at once (default: one a core)")


def run(args: argparse.Namespace) -> None:
    from samnet.errors import SamnetError
    from samnet_flow.mutation.campaign import CORES, run_campaign, tally
    from samnet_flow.outputs import OutputFolder

    for option, lowest, highest in (("mutants", 4, 10_000), ("seed", 1, 2**31 - 1), ("seeds", 1, 1000)):
        if not lowest <= getattr(args, option) <= highest:
            raise SamnetError(f"--{option} must be from {lowest} to {highest:,}")
    cores = {name: core for name, core in CORES.items() if name.startswith(args.variant or "")}
    out = OutputFolder(args.out, "mutate", verdicts=[RESULTS, *CORES], work=list(CORES), overwrite=True)
    with out.claimed():
        trials = run_campaign(args.out, args.mutants, args.seed, args.seeds, args.jobs, cores)
        rows = [
            {"variant": trial.name, **vars(m), "change": m.change, **trial.fates[m.number]._asdict()}
            for trial in trials
            for m in trial.mutants
        ]
        counts = tally(trials)
        killed = counts["killed"]
        totals = {"all": len(rows), "not_equivalent": len(rows) - counts["equivalent"]}
        scores = {name: killed / total if total else 0 for name, total in totals.items()}
        out.write_json(RESULTS, {"seed": args.seed, "scores": scores, "counts": counts, "mutants": rows})

    for row in rows:
        if row["status"] in ("survived", "error"):
            print("{status}: {variant} {number}, {source} {signal} {change} {detail}".format(**row).rstrip())
    labels = ("of all", "without those proved equivalent")
    for label, (name, total) in zip(labels, totals.items(), strict=True):
        print(f"killed {killed} of {total}, {scores[name]:.1%}, {label}")
    print(f"every mutant's fate: {args.out / RESULTS}")
    if scores["not_equivalent"] < TARGET:
        raise SamnetError(f"fewer than {TARGET:.0%} of the mutants that are not proved equivalent are killed")
