"""Measure the tests: plant sampled faults in the RTL with Yosys, and count those that the tests catch.

Fails unless 98% are killed, among the mutants that are neither proved equivalent nor argued harmless.
"""

import argparse
from pathlib import Path

TARGET = 0.98


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", metavar="DIR", type=Path, required=True, help="folder for logs and mutants.json")
    add("--mutants", metavar="N", type=int, default=240, help="how many to sample (default: %(default)s)")
    add("--seed", metavar="N", type=int, default=1, help="for the sampling (default: %(default)s)")
    add("--seeds", metavar="N", type=int, default=6, help="test seeds for survivors (default: %(default)s)")
    add("--variant", choices=("folded", "parallel"), help="mutate this engine alone (default: both)")
    add("--jobs", metavar="N", type=int, help="processes at once (default: one a core)")


def run(args: argparse.Namespace) -> None:
    import json

    from samnet.atomic import write_atomically
    from samnet.errors import SamnetError
    from samnet_flow.mutation.campaign import SUBJECTS, run_campaign, tally

    for option, lowest, highest in (("mutants", 2, 10_000), ("seed", 1, 2**31 - 1), ("seeds", 1, 1000)):
        if not lowest <= getattr(args, option) <= highest:
            raise SamnetError(f"--{option} must be from {lowest} to {highest:,}")
    args.out.mkdir(parents=True, exist_ok=True)
    (args.out / "mutants.json").unlink(missing_ok=True)
    subjects = [subject for subject in SUBJECTS if args.variant in (None, subject.variant.name)]
    trials = run_campaign(args.out, args.mutants, args.seed, args.seeds, args.jobs, subjects)

    rows = [
        {
            "variant": trial.subject.variant.name,
            **vars(m),
            "change": m.change,
            **trial.fates[m.number]._asdict(),
        }
        for trial in trials
        for m in trial.mutants
    ]
    counts = tally(trials)
    killed, unproved = counts["killed"], len(rows) - counts["equivalent"]
    totals = {"all": len(rows), "not_equivalent": unproved, "not_harmless": unproved - counts["harmless"]}
    scores = {name: killed / total if total else 0 for name, total in totals.items()}
    results = {"seed": args.seed, "scores": scores, "counts": counts, "mutants": rows}
    write_atomically(args.out / "mutants.json", f"{json.dumps(results, indent=2)}\n".encode())

    for row in rows:
        if row["status"] in ("survived", "harmless", "error"):
            print("{status}: {variant} {number}, {source} {signal} {change} {detail}".format(**row).rstrip())
    labels = ("of all", "without those proved equivalent", "without those argued harmless too")
    for label, (name, total) in zip(labels, totals.items(), strict=True):
        print(f"killed {killed} of {total}, {scores[name]:.1%}, {label}")
    print(f"every mutant's fate: {args.out / 'mutants.json'}")
    if scores["not_harmless"] < TARGET:
        raise SamnetError(f"fewer than {TARGET:.0%} are killed; give each survivor a test or a reason")
