"""What a sweep measures of one run: the final errors, and the lowest that any epoch had."""

from typing import Any

from samnet.network import Network
from samnet.reference.trainer import ReferenceTrainer
from samnet.training.evaluation import evaluate
from samnet.training.job import Job
from samnet.training.loop import train
from samnet.training.progress import loaded_trainer
from samnet_flow.experiments.minima import MinimumTracker


def final(job: Job) -> dict[str, Any]:
    return outcome(job, trained(job, ReferenceTrainer(job.config.shape)))


def final_and_lowest(job: Job) -> dict[str, Any]:
    """For the training and the test rows, also the scores of the epoch with the least squared code error."""
    tracker = MinimumTracker(job)
    result = outcome(job, trained(job, tracker))
    lowest = {rows: {**scores(job, best)[rows], "epoch": epoch} for rows, epoch, best in tracker.minima()}
    return {**result, "lowest": {"train": None, "test": None, **lowest}}


def trained(job: Job, trainer: ReferenceTrainer) -> ReferenceTrainer:
    for _ in train(trainer, job.config, job.inputs, job.targets):
        pass
    return trainer


def outcome(job: Job, trainer: ReferenceTrainer) -> dict[str, Any]:
    network = trainer.network()
    return {
        "shape": str(job.config.shape),
        "tc": job.config.shape.tc,
        "settle": job.config.shape.settle,
        "epochs": job.config.epochs,
        **scores(job, network),
        "saturations": sum(trainer.saturations()),
        "weights_sha256": network.sha256,
    }


def scores(job: Job, network: Network) -> dict[str, Any]:
    found: dict[str, Any] = {"train": None, "test": None}
    for rows, evaluation in evaluate(loaded_trainer(job.config, network), job).items():
        found[rows] = {name: value for name, value in evaluation.scores.items() if isinstance(value, float)}
    return found
