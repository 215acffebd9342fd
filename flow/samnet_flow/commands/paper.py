"""Regenerate figures 5 to 10 of Motoki et al. (2022) with both rules, and test the paper's claims.

Runs are saved as they finish, and the same command goes on after an interruption.
"""

import argparse

from samnet_flow.commands import _many_runs

GRID, CLAIMS = "grid.csv", "claims.md"
PAPER_EPOCHS, PAPER_SEEDS = 10_000, 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--epochs",
        metavar="N",
        type=_many_runs.count,
        default=PAPER_EPOCHS,
        help="fewer give a quick look (default: %(default)s)",
    )
    _many_runs.add_arguments(parser, seeds=PAPER_SEEDS)


def run(args: argparse.Namespace) -> None:
    from samnet.provenance import Provenance
    from samnet_flow.experiments import paper_claims, paper_plots, paper_runs, sweep
    from samnet_flow.outputs import METRICS, OutputFolder

    out = OutputFolder(
        args.out,
        "paper",
        verdicts=(METRICS, GRID, CLAIMS, *paper_plots.FIGURES),
        work=paper_runs.JOURNALS,
        overwrite=args.overwrite or (args.out / paper_runs.JOURNALS[0]).exists(),
    )
    workers = _many_runs.workers(args, paper_runs.RUNS_A_SEED)
    with out.claimed():
        runs = paper_runs.Experiments.run(out.path, args.overwrite, args.epochs, args.seeds, workers)
        findings = paper_claims.judge(runs)
        text = paper_claims.table(findings)
        if (args.epochs, args.seeds) != (PAPER_EPOCHS, PAPER_SEEDS):
            text += f"\n\nWith --epochs {args.epochs} and --seeds {args.seeds}, which are not the paper's."
        if args.model:
            text += f"\n\nWith the equations of {Provenance.now().model}, which are not the paper's."
        out.write({GRID: sweep.runs_table(runs.grid), CLAIMS: f"{text}\n".encode(), **paper_plots.draw(runs)})
        seconds = runs.seconds()
        out.write_json(
            METRICS,
            {
                "epochs": args.epochs,
                "seeds": args.seeds,
                "seconds": seconds,
                "provenance": Provenance.now().to_dict(),
                "claims": {
                    claim: {rule: finding._asdict() for rule, finding in by_rule.items()}
                    for claim, by_rule in findings.items()
                },
                "settings": sweep.summarise(runs.grid),
            },
        )
    print(text)
    print(
        f"{seconds['all']:,.0f} CPU seconds; wrote fig5.png to fig10.png, {CLAIMS} and {GRID} in {out.path}"
    )
