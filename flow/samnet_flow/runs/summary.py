"""What a training run says about itself, on the terminal and in its report."""

from typing import Any

from samnet.data.table import counted, listing
from samnet.training.job import Job

_PAPER_POLY = "the paper: mean 0.04, maximum 0.128"
_BARELY_BETTER = 0.99  # of the baseline's error
_MOST_RECALLS = 20  # on a line; the report and metrics.json have them all


def describe_job(job: Job) -> str:
    config, shape = job.config, job.config.shape
    frozen = ", hidden layers frozen" if config.freeze_hidden else ""
    settle = f", settle {shape.settle}" if shape.settle != shape.tc else ""
    return (
        f"network {shape}, nc {shape.input_nc} in and {shape.output_nc} out, tc {shape.tc}{settle}; "
        f"rule {config.rule}{frozen}; {counted(config.epochs, 'epoch')}, seed {config.seed}"
    )


def describe_results(job: Job, metrics: dict[str, Any]) -> list[str]:
    lines = []
    if metrics["kept_epoch"] != metrics["epochs"]:
        lines.append(f"kept epoch {metrics['kept_epoch']:,}, which had the lowest training error")
    for rows in ("train", "test"):
        if scores := metrics[rows]:
            is_papers = rows == "train" and job.dataset.from_paper and job.dataset.train.source == "poly"
            lines.append(f"{rows}: {_describe_scores(scores, f' ({_PAPER_POLY})' if is_papers else '')}")
            lines += [f"  {name!r}: {_describe_scores(s)}" for name, s in scores.get("targets", {}).items()]
            if "recall" in scores:
                lines.append(f"  recall: {_describe_recall(scores['recall'])}")
    lines += _warnings(metrics, bool(job.config.class_weights))
    saturations = f"saturations: {metrics['saturations']:,}"
    if metrics["saturations"]:
        saturations += (
            f" (steps that held a weight or threshold at its limit: {metrics['weight_saturations']:,}; "
            f"a potential: {metrics['potential_saturations']:,})"
        )
    speed = f"{metrics['steps']:,} training steps in {metrics['seconds']:.2f} s"
    return [*lines, saturations, speed, f"weights_sha256: {metrics['weights_sha256']}"]


def _describe_scores(scores: dict[str, Any], remark: str = "") -> str:
    if "accuracy" in scores:
        return (
            f"accuracy {scores['accuracy']:.1%} on {counted(scores['rows'], 'row')}; "
            f"baseline {scores['baseline']:.1%} (always the commonest class)"
        )
    steps = f" ({scores['code_steps']['rmse']:.2f} code steps)" if "code_steps" in scores else ""
    return (
        f"RMSE {scores['rmse']:.4g}{steps}, mean error {scores['mae']:.4g}, maximum {scores['max_error']:.4g}"
        f"{remark}; baseline RMSE {scores['baseline']:.4g} (always the mean)"
    )


def _describe_recall(recall: dict[str, float]) -> str:
    labels = [*recall] if len(recall) <= _MOST_RECALLS else sorted(recall, key=recall.__getitem__)
    shown = ", ".join(f"{label[:60]!r} {recall[label]:.1%}" for label in labels[:_MOST_RECALLS])
    return shown + (f" (the lowest of {len(labels):,})" if len(labels) > _MOST_RECALLS else "")


def _warnings(metrics: dict[str, Any], balanced: bool) -> list[str]:
    """What a good-looking score can hide, judged on the test rows if there are any."""
    rows = "test" if metrics["test"] else "train"
    scores, where, lines = metrics[rows], f"on the {rows} rows".replace("train", "training"), []
    if "accuracy" not in scores:
        for name, target in scores.get("targets", {"": scores}).items():
            if target["rmse"] > _BARELY_BETTER * target["baseline"]:
                which = f" for {name!r}" if name else ""
                lines.append(f"warning: {where}, the network does no better than the baseline{which}")
        return lines
    if scores["accuracy"] <= scores["baseline"]:
        mean = sum(scores["recall"].values()) / max(len(scores["recall"]), 1)
        remark = f" in accuracy, which --balance trades for recall (mean {mean:.1%})" if balanced else ""
        lines.append(f"warning: {where}, the network does no better than the baseline{remark}")
    if labels := scores["never_predicted"]:
        advice = "" if balanced else "; --balance helps with rare classes"
        lines.append(f"warning: {where}, the network never predicts {listing(labels)}{advice}")
    return lines
