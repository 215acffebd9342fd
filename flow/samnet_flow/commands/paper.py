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
    from samnet_flow.experiments import paper_claims, paper_plots, paper_runs, sweep
    from samnet_flow.experiments.result_folder import ResultFolder

    results = (GRID, CLAIMS, *paper_plots.FIGURES)
    out = ResultFolder(args.out, args.overwrite, results=results, journal=paper_runs.XOR_JOURNAL)
    workers = _many_runs.workers(args, paper_runs.RUNS_A_SEED)
    out.check()
    with out.claimed():
        runs = paper_runs.Experiments.run(out, args.epochs, args.seeds, workers)
        findings = paper_claims.judge(runs)
        text = paper_claims.table(findings)
        if (args.epochs, args.seeds) != (PAPER_EPOCHS, PAPER_SEEDS):
            text += f"\n\nWith --epochs {args.epochs} and --seeds {args.seeds}, which are not the paper's."
        sweep.write_runs(out, GRID, runs.grid)
        paper_plots.draw(out.path, runs)
        out.write_text(CLAIMS, text)
        seconds = runs.seconds()
        out.write_metrics(
            {
                "epochs": args.epochs,
                "seeds": args.seeds,
                "seconds": seconds,
                "claims": {
                    claim: {rule: finding._asdict() for rule, finding in by_rule.items()}
                    for claim, by_rule in findings.items()
                },
                "settings": sweep.summarise(runs.grid),
            }
        )
    print(text)
    print(
        f"{seconds['all']:,.0f} CPU seconds; wrote fig5.png to fig10.png, {CLAIMS} and {GRID} in {out.path}"
    )
