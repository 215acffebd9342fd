"""The paper's claims, each with a test that decides it from the measurements."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import stats

from samnet.data import load_dataset
from samnet_flow.experiments.paper_runs import (
    CODES,
    EXAMPLE_CODE,
    EXAMPLE_RATE,
    HIDDEN,
    RATES,
    RULES,
    Experiments,
)
from samnet_flow.experiments.tables import markdown_table

PAPER_MAE, PAPER_MAX_ERROR = 0.04, 0.128

_XOR_RANGE = 80  # code steps, from 0.1 to 0.9
_POLY_STEP = 0.064  # one code step in y


class Finding(NamedTuple):
    holds: bool | None  # None: the seeds scatter too much to say
    measured: str


Test = Callable[[Experiments, str], Finding]


def smooth_surface(runs: Experiments, rule: str) -> Finding:
    steps = np.median([run["code_steps"] for run in runs.surfaces[rule]])
    return Finding(bool(steps < 0.05 * _XOR_RANGE), f"RMSE {steps:.2f} code steps")


def errors_fall(runs: Experiments, rule: str) -> Finding:
    ends = {
        label: np.median([(run[key][0], run[key][-1]) for run in runs.examples[rule]], axis=0)
        for label, key in (("E", "E"), ("test RMSE", "test_rmse"))
    }
    text = ", ".join(f"{label} {first:.3g} → {last:.3g}" for label, (first, last) in ends.items())
    return Finding(all(last < first for first, last in ends.values()), text)


def generalises_better(runs: Experiments, rule: str) -> Finding:
    lowest, final = (
        runs.errors(rule, "test", at_best).mean(axis=-1) < runs.errors(rule, "train", at_best).mean(axis=-1)
        for at_best in (True, False)
    )
    return Finding(
        bool(lowest.any()), f"{lowest.sum()} of {lowest.size} settings (final weights: {final.sum()})"
    )


def _best_code(runs: Experiments, rule: str, lowest: bool) -> Finding:
    """The paper names no rate, so each code gets its best hidden size and rate."""
    errors = runs.errors(rule, "test", lowest).reshape(len(CODES), -1, runs.seeds)
    best = np.array([cells[cells.mean(axis=1).argmin()] for cells in errors])
    claimed = CODES.index(EXAMPLE_CODE)
    rival = min(np.delete(best, claimed, axis=0), key=np.mean)
    text = ", ".join(f"{code}: {own.mean():.3f}" for code, own in zip(CODES, best, strict=True))
    return Finding(_clearly_positive(rival - best[claimed]), text)


def _more_hidden(runs: Experiments, rule: str, lowest: bool) -> Finding:
    errors = runs.errors(rule, "test", lowest)[:, :, list(RATES).index(EXAMPLE_RATE)].mean(axis=0)
    few, middle, many = errors[0], errors[len(HIDDEN) // 2], errors[-1]
    text = ", ".join(f"{size}: {own.mean():.3f}" for size, own in zip(HIDDEN, errors, strict=True))
    return Finding(_clearly_positive((few - middle) / 2 - (middle - many)), text)


def _clearly_positive(by_seed: np.ndarray) -> bool | None:
    """The sign of the mean, if a t-test at the 5% level finds one."""
    if len(by_seed) < 2 or abs(by_seed.mean()) <= stats.t.ppf(0.975, len(by_seed) - 1) * stats.sem(by_seed):
        return None
    return bool(by_seed.mean() > 0)


def close_fit(runs: Experiments, rule: str) -> Finding:
    """The paper shows one example, so one seed that matches it is enough."""
    scores = [run["after"]["train"] for run in runs.examples[rule]]
    matching = sum(s["mae"] <= PAPER_MAE and s["max_error"] <= PAPER_MAX_ERROR for s in scores)
    mae, largest = np.median([(s["mae"], s["max_error"]) for s in scores], axis=0)
    return Finding(matching > 0, f"{matching} of {len(scores)} seeds; median {mae:.3g} and {largest:.3g}")


def continuity(runs: Experiments, rule: str) -> Finding:
    dataset = load_dataset("poly")
    assert dataset.test is not None
    train_x, test_x = dataset.train.numbers(0), dataset.test.numbers(0)
    outputs = [run["before"]["y"] for run in runs.examples[rule]]
    gap = np.median([np.abs(np.interp(test_x, train_x, y["train"]) - y["test"]).mean() for y in outputs])
    return Finding(bool(gap < _POLY_STEP), f"{gap / _POLY_STEP:.2f} code steps from the line through them")


CLAIMS: dict[str, tuple[str, Test]] = {
    "smooth_surface": ("The network learns the smooth XOR surface (fig. 5)", smooth_surface),
    "errors_fall": ("E and RMSE fall with training (figs. 6, 7)", errors_fall),
    "test_beats_training": ("Test error is sometimes below training error (figs. 8, 9)", generalises_better),
    "best_code": ("(5, 20) generalises best: minimum over epochs (fig. 9)", partial(_best_code, lowest=True)),
    "best_code_final": ("The same, with the final weights", partial(_best_code, lowest=False)),
    "saturation": (
        "More hidden neurons stop helping: minimum over epochs (fig. 9)",
        partial(_more_hidden, lowest=True),
    ),
    "saturation_final": ("The same, with the final weights", partial(_more_hidden, lowest=False)),
    "close_fit": (f"Mean training error {PAPER_MAE}, maximum {PAPER_MAX_ERROR} (fig. 10b)", close_fit),
    "continuity": ("Before training, test outputs follow the training outputs (fig. 10a)", continuity),
}


def judge(runs: Experiments) -> dict[str, dict[str, Finding]]:
    """By claim and rule."""
    return {name: {rule: test(runs, rule) for rule in RULES} for name, (_, test) in CLAIMS.items()}


def table(findings: dict[str, dict[str, Finding]]) -> str:
    words = {True: "Holds", False: "Does not hold", None: "Undecided"}
    rows = [
        [CLAIMS[name][0], *(f"**{words[found.holds]}.** {found.measured}" for found in by_rule.values())]
        for name, by_rule in findings.items()
    ]
    return markdown_table([["Claim", *(f"Rule `{rule}`" for rule in RULES)], *rows])
