"""What the defaults must achieve. benchmarks/accuracy.py measures the long cases."""

from statistics import median

import numpy as np
import pytest
from sklearn import datasets
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neural_network import MLPRegressor

from samnet import SAMClassifier, SAMRegressor
from samnet.data import load_dataset
from samnet.network import initial_network
from samnet.training.defaults import plan
from samnet.training.evaluation import evaluate
from samnet.training.job import Options
from samnet.training.progress import loaded_trainer, run_to_end


def medians(name, seeds, keep_best=False, **options):
    """Gives a function from a path in metrics.json to its median over the seeds."""
    runs = []
    for seed in range(seeds):
        job = plan(load_dataset(name), Options(seed=seed, **options))
        runs.append(evaluate(loaded_trainer(job.config, run_to_end(job, keep_best).kept), job))

    def score(rows, *keys):
        values = [run[rows].scores for run in runs]
        for key in keys:
            values = [value[key] for value in values]
        return median(values)

    return score


def test_poly():
    score = medians("poly", 10)
    assert score("train", "mae") <= 0.01 and score("train", "max_error") <= 0.064
    assert score("test", "rmse") <= 0.055


def test_poly_with_a_finer_code():
    assert medians("poly", 3, nc=20, tc=40, epochs=3000)("train", "unrounded", "max_error") <= 0.01


def test_poly_with_the_papers_rule():
    score = medians("poly", 10, keep_best=True, rule="paper", epochs=10_000)
    assert score("train", "mae") <= 0.04 and score("train", "max_error") <= 0.128


@pytest.mark.parametrize(("rule", "steps"), [("dither", 0.55), ("paper", 2)])
def test_xor(rule, steps):
    assert medians("xor", 1, rule=rule)("train", "code_steps", "rmse") <= steps


@pytest.mark.parametrize(("load", "mlp"), [(datasets.load_iris, 0.953), (datasets.load_breast_cancer, 0.975)])
def test_tables_come_within_a_point_of_an_mlp(load, mlp):
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    assert cross_val_score(SAMClassifier(), *load(return_X_y=True), cv=folds).mean() >= mlp - 0.01


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_noisy_tables_get_few_epochs_and_clean_ones_many():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(1200, 10))
    noisy = x[:, 0] + x[:, 1] + 1.5 * rng.normal(size=len(x))
    brief = SAMRegressor(tc=16).fit(x[:400], noisy[:400])
    mlp = MLPRegressor(hidden_layer_sizes=(64,), random_state=0).fit(x[:400], noisy[:400])
    ours, theirs = (np.sqrt(np.mean((e.predict(x[400:]) - noisy[400:]) ** 2)) for e in (brief, mlp))
    assert ours <= 1.05 * theirs
    assert SAMRegressor(tc=16).fit(x[:400], x[:400, 0] * x[:400, 1]).n_iter_ >= 9 * brief.n_iter_


@pytest.fixture(scope="module")
def product():
    """The sign of a product: neither column says anything alone, and the other eight never do."""
    x = np.random.default_rng(0).normal(size=(2000, 10))
    y = x[:, 0] * x[:, 1] > 0
    return (x[:1500], y[:1500]), (x[1500:], y[1500:])


def test_hidden_learning_matters(product):
    train, test = product
    learned, frozen = (SAMClassifier(epochs=20, freeze_hidden=f).fit(*train) for f in (False, True))
    assert learned.score(*test) > 0.92 and frozen.score(*test) < 0.75
    assert np.array_equal(frozen.network_.layers[0], initial_network(frozen.config_).layers[0])


@pytest.mark.parametrize("hidden", [(32, 16), (32, 16, 16)])
def test_deeper_layers_learn(product, hidden):
    train, test = product
    deep = SAMClassifier(hidden, epochs=30).fit(*train)
    assert deep.score(*test) > 0.9
    for after, before in zip(deep.network_.layers, initial_network(deep.config_).layers, strict=True):
        assert (after != before).mean() > 0.5
