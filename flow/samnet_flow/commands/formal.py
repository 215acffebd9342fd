"""Prove the code, the arithmetic, the handshakes and that weights hold, with Yosys and ABC.

A proof counts only if all its covers are reached too. A failure leaves a counterexample in DIR.
"""

import argparse
from pathlib import Path

from samnet_flow.commands import _rtl

RESULTS = "formal.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="folder for logs and results")
    parser.add_argument(
        "--only",
        metavar="NAME",
        action="append",
        default=[],
        help="run the proofs whose names start so, such as code, arithmetic, axi or hold; may be repeated",
    )
    parser.add_argument("--jobs", metavar="N", type=int, help="proofs at once (default: one a core)")
    _rtl.add_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from dataclasses import asdict
    from functools import partial

    from samnet.errors import SamnetError
    from samnet_flow.experiments.executor import run_tasks
    from samnet_flow.outputs import OutputFolder
    from samnet_flow.proofs.plan import PROOFS, PROPERTIES
    from samnet_flow.proofs.prover import prove
    from samnet_flow.simulation.sources import rtl_sources
    from samnet_flow.tools import programs

    for prefix in args.only:
        if not any(proof.name.startswith(prefix) for proof in PROOFS):
            raise SamnetError(
                f"no proof starts with '{prefix}'; they are {', '.join(p.name for p in PROOFS)}"
            )
    proofs = [proof for proof in PROOFS if proof.name.startswith(tuple(args.only) or "")]
    work = partial(prove, sources=[file.absolute() for file in rtl_sources(args.rtl)], out=args.out)
    folders = [proof.name for proof in PROOFS]
    out = OutputFolder(args.out, "formal", verdicts=[RESULTS, *folders], work=folders, overwrite=True)
    out.check()
    programs.require("yosys")

    verdicts = {}
    with out.claimed():
        for proof, verdict in run_tasks(work, reversed(proofs), jobs=args.jobs):  # the slowest first
            verdicts[proof.name] = verdict
            counts = f"{verdict.assertions:2} assertions, {verdict.covers:2} covers, {verdict.seconds:3.0f} s"
            line = f"{verdict.status:9} {proof.name:29} {proof.method:11} {counts}  {verdict.detail}"
            print(line.rstrip(), flush=True)
        out.write_json(RESULTS, {proof.name: asdict(verdicts[proof.name]) for proof in proofs})

    unproved = [proof for proof in proofs if verdicts[proof.name].status != "proved"]
    for name, claim in PROPERTIES.items():
        if all(proof in proofs and proof not in unproved for proof in PROOFS if proof.property == name):
            print(f"proved: {claim}")
    if unproved:
        claims = dict.fromkeys(PROPERTIES[proof.property] for proof in unproved)
        raise SamnetError(f"not proved: {'; '.join(claims)}")
