"""SpikeProp and SpikeLM as users call them."""

import numpy as np
import pytest
from sklearn.datasets import load_iris, make_regression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.utils.estimator_checks import check_estimator

from samnet.baselines import SpikeLMClassifier, SpikeLMRegressor, SpikePropClassifier, SpikePropRegressor
from samnet.baselines.trainers import SpikeLM
from samnet.errors import SamnetError

CLASSIFIERS = [SpikePropClassifier, SpikeLMClassifier]
REGRESSORS = [SpikePropRegressor, SpikeLMRegressor]
XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", CLASSIFIERS + REGRESSORS)
def test_scikit_learn_conventions(estimator):
    check_estimator(estimator(hidden=4, epochs=2))


def test_binary_xor_is_solved_and_spikelm_needs_far_fewer_epochs():
    epochs = []
    for classifier in CLASSIFIERS:
        models = [classifier(random_state=seed).fit(*XOR) for seed in range(50)]
        solved = [model for model in models if model.converged_]
        assert len(solved) >= 45
        for model in solved:
            assert ((model.spike_times(XOR[0])[:, 0] - [16, 10, 10, 16]) ** 2).sum() / 2 < 1
            assert (model.shape_, model.n_parameters_) == ((3, 5, 1), 320)
            assert model.n_iter_ == len(model.loss_curve_)
        epochs.append(np.median([model.n_iter_ for model in models]))
    assert epochs[1] <= epochs[0] / 5


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_bohte_setup_solves_xor(classifier):
    assert sum(classifier(setup="bohte", random_state=seed).fit(*XOR).converged_ for seed in range(10)) >= 7


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_iris(classifier):
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    assert cross_val_score(classifier(random_state=0), *load_iris(return_X_y=True), cv=folds).mean() >= 0.94


@pytest.mark.parametrize("regressor", REGRESSORS)
def test_polynomial_between_its_training_points(regressor):
    x = np.linspace(0, 1.5, 61)[:, None]
    y = (2 * x[:, 0] - 1.6) ** 3 - 2 * x[:, 0] + 4
    assert regressor(random_state=0).fit(x[::4], y[::4]).score(x, y) > 0.95


def test_spikelm_learns_in_batches(monkeypatch):
    monkeypatch.setattr(SpikeLM, "MAX_RESIDUALS", 40)
    monkeypatch.setattr(SpikeLM, "BATCH_RESIDUALS", 40)
    x, y = make_regression(400, 3, random_state=0)
    model = SpikeLMRegressor(epochs=2, random_state=0).fit(x[:300], y[:300])
    assert model.n_updates_ == 16
    assert model.score(x[300:], y[300:]) > 0.9


def test_early_stopping_prevents_overfitting():
    x, y = make_regression(400, 5, noise=80, random_state=0)
    stopped, full = (
        SpikeLMRegressor(epochs=25, early_stopping=stop, random_state=0).fit(x[:100], y[:100])
        for stop in (True, False)
    )
    assert stopped.loss_curve_ == full.loss_curve_[: stopped.n_iter_]
    assert stopped.score(x[100:], y[100:]) > full.score(x[100:], y[100:]) + 0.1


def test_ignoring_a_rare_class_is_not_convergence():
    model = SpikePropClassifier(epochs=5, random_state=0).fit(np.zeros((200, 1)), np.arange(200) == 0)
    assert model.loss_ < 0.25
    assert not model.converged_


def test_a_wild_rate_gives_finite_answers_and_counts_silent_neurons():
    x, y = load_iris(return_X_y=True)
    model = SpikePropClassifier(learning_rate=10, epochs=5, random_state=0).fit(x, y)
    assert np.isfinite(model.loss_curve_).all() and np.isfinite(model.decision_function(x)).all()
    hidden, output = model.network_.run(model.code_.encode(x))
    assert model.n_silent_ == {"hidden": np.isinf(hidden.times).sum(), "output": np.isinf(output.times).sum()}
    assert sum(model.n_silent_.values()) > 0


def test_grazing_crossings_are_counted():
    model = SpikePropClassifier(random_state=0).fit(*XOR)
    model.network_.hidden[:] = 0
    model.network_.hidden[0, -1, 0] = 1.000001  # the reference spike alone just reaches the threshold
    silent, grazing = model._count_spikes(np.array(XOR[0], float))
    assert (silent["hidden"], grazing["hidden"]) == (16, 4)


@pytest.mark.parametrize("regressor", REGRESSORS)
def test_extreme_and_constant_values(regressor):
    x = np.array([[-1e308, 1], [0, 1], [1e308, 1]])
    assert regressor(random_state=0).fit(x, [5, 5, 5]).predict(x).tolist() == [5, 5, 5]
    predicted = regressor(random_state=0).fit(x, x[:, 0]).predict(x)
    np.testing.assert_allclose(predicted / 1e308, [-1, 0, 1], atol=0.05)


@pytest.mark.parametrize(
    ("model", "data", "cause"),
    [
        (SpikeLMClassifier(hidden=0), XOR, "hidden"),
        (SpikeLMClassifier(hidden=1, setup="bohte"), XOR, "at least 2"),
        (SpikeLMClassifier(hidden=10**7), XOR, "weights and the limit"),
        (SpikeLMClassifier(epochs=2.5), XOR, "epochs"),
        (SpikeLMClassifier(fields=2), XOR, "fields"),
        (SpikeLMClassifier(setup="other"), XOR, "bohte, silva"),
        (SpikeLMClassifier(damping=0), XOR, "damping"),
        (SpikePropClassifier(learning_rate=np.nan), XOR, "learning_rate"),
        (SpikePropClassifier(), ([[0], [np.nan]], [0, 1]), "NaN"),
        (SpikePropClassifier(), ([[0], [1]], [1, 1]), "one class"),
        (SpikePropClassifier(), (np.zeros((900, 1)), np.arange(900) // 3), "300 outputs"),
        (SpikePropRegressor(), ([[0], [1]], ["low", "high"]), "low"),
    ],
)
def test_bad_input_names_its_cause(model, data, cause):
    with pytest.raises(SamnetError, match=cause):
        model.fit(*data)
