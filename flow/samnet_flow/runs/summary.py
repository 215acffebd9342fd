"""What a training run says about itself, on the terminal and in its report."""

from typing import Any

from samnet.data.table import counted
from samnet.training.job import Job

_PAPER_POLY = "the paper: mean 0.04, maximum 0.128"


def describe_job(job: Job) -> str:
    config, shape = job.config, job.config.shape
    frozen = ", hidden layers frozen" if config.freeze_hidden else ""
    return (
        f"network {shape}, nc {shape.input_nc} in and {shape.output_nc} out, tc {shape.tc}; "
        f"rule {config.rule}{frozen}; {counted(config.epochs, 'epoch')}, seed {config.seed}"
    )


def describe_results(job: Job, metrics: dict[str, Any]) -> list[str]:
    lines = []
    if metrics["kept_epoch"] != metrics["epochs"]:
        lines.append(f"kept epoch {metrics['kept_epoch']:,}, which had the lowest training error")
    for rows in ("train", "test"):
        if scores := metrics[rows]:
            is_papers = rows == "train" and job.dataset.from_paper and job.dataset.train.source == "poly"
            lines.append(f"{rows}: {_describe_scores(scores)}" + (f" ({_PAPER_POLY})" if is_papers else ""))
            lines += [f"  {name!r}: {_describe_scores(s)}" for name, s in scores.get("targets", {}).items()]
    saturations = f"saturations: {metrics['saturations']:,}"
    if metrics["saturations"]:
        saturations += (
            f" (steps that held a weight or threshold at its limit: {metrics['weight_saturations']:,}; "
            f"a potential: {metrics['potential_saturations']:,})"
        )
    speed = f"{metrics['steps']:,} training steps in {metrics['seconds']:.2f} s"
    return [*lines, saturations, speed, f"weights_sha256: {metrics['weights_sha256']}"]


def _describe_scores(scores: dict[str, Any]) -> str:
    if "accuracy" in scores:
        return f"accuracy {scores['accuracy']:.1%} on {counted(scores['rows'], 'row')}"
    steps = f" ({scores['code_steps']['rmse']:.2f} code steps)" if "code_steps" in scores else ""
    return (
        f"RMSE {scores['rmse']:.4g}{steps}, mean error {scores['mae']:.4g}, maximum {scores['max_error']:.4g}"
    )
