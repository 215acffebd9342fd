"""SAMRegressor and SAMClassifier among scikit-learn's tools."""

import numpy as np
import pytest
from sklearn.datasets import load_iris, make_friedman1
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from samnet import SAMClassifier, SAMRegressor


@parametrize_with_checks([SAMClassifier(32, tc=8, epochs=15), SAMRegressor(32, tc=16, epochs=15)])
def test_scikit_learns_conventions(estimator, check):
    check(estimator)


def test_grid_search_over_a_pipeline():
    x, y = load_iris(return_X_y=True)
    grid = {"samclassifier__epochs": np.array([0, 30]), "samclassifier__hidden": [8, (16, 8)]}
    search = GridSearchCV(make_pipeline(PCA(3), SAMClassifier()), grid, cv=3, error_score="raise")
    search.fit(x, np.array(["a", "B", "c"])[y])
    assert search.best_params_["samclassifier__epochs"] == 30 and search.best_score_ > 0.9


def test_partial_fit_learns_from_a_stream():
    x, y = make_friedman1(21_000, 5, random_state=0)
    regressor, scores = SAMRegressor(), []
    for start in range(1000, len(x), 500):
        regressor.partial_fit(x[start : start + 500], y[start : start + 500])
        scores.append(regressor.score(x[:200], y[:200]))
    assert scores[0] < 0.9 and scores[-1] > 0.96


def test_partial_fit_learns_a_class_that_comes_late():
    x, y = load_iris(return_X_y=True)
    classifier = SAMClassifier()
    with pytest.raises(ValueError, match="needs `classes`"):
        classifier.partial_fit(x, y)
    classifier.partial_fit(x[y != 1], y[y != 1], classes=[0, 1, 2])
    for _ in range(30):
        classifier.partial_fit(x, y)
    assert classifier.score(x, y) > 0.95
    with pytest.raises(ValueError, match="not among the classes"):
        classifier.partial_fit(x, y + 1)


def test_a_failed_fit_leaves_the_fitted_network_whole():
    x, y = load_iris(return_X_y=True)
    classifier = SAMClassifier(epochs=10).fit(x, y)
    with pytest.raises(ValueError, match="number of neurons"):
        classifier.set_params(hidden=10**6).fit(x, y + 10)
    assert classifier.score(x, y) > 0.9


@pytest.mark.parametrize("task", ["classes", "values"])
def test_partial_fit_row_by_row_does_as_well_as_batches(task):
    x, y = make_friedman1(1900, 5, noise=1, random_state=0)
    kind, named = (SAMClassifier, {"classes": [False, True]}) if task == "classes" else (SAMRegressor, {})
    y = y > 14 if named else y
    scores = []
    for size in (1, 200, 1200):
        estimator = kind()
        for start in range(0, 1200, size):
            estimator.partial_fit(x[start : start + size], y[start : start + size], **named)
        assert estimator.samples_seen_ == 1200
        scores.append(estimator.score(x[1200:], y[1200:]))
    assert min(scores) > 0.7 and scores[0] > max(scores) - 0.02


def test_balanced_classes_find_a_rare_one():
    rng = np.random.default_rng(0)
    y = rng.uniform(size=3000) < 0.03
    x = rng.normal(size=(len(y), 3)) + y[:, None]
    plain, balanced = (
        SAMClassifier(16, tc=8, class_weight=weight).fit(x[:1500], y[:1500]).predict(x[1500:])
        for weight in (None, "balanced")
    )
    assert plain[y[1500:]].mean() < 0.4 and balanced[y[1500:]].mean() > 0.65 and balanced.mean() < 0.3


@pytest.mark.parametrize("labels", [["b", "10", "a"], [10, 2, -1], [True, False, True], [2.0, 1.0, 7.0]])
def test_a_saved_classifier_loads_with_its_labels_and_goes_on_learning(labels, tmp_path):
    x, y = load_iris(return_X_y=True)
    y = np.array(labels)[y]
    fitted = SAMClassifier(16, tc=8, epochs=10, device="up5k").fit(x, y)
    fitted.save(tmp_path / "run")
    loaded = SAMClassifier.load(tmp_path / "run")
    assert loaded.predict(x).tolist() == fitted.predict(x).tolist() and loaded.device == "up5k"
    assert loaded.partial_fit(x, y).score(x, y) > 0.9 and loaded.network_.sha256 != fitted.network_.sha256
    with pytest.raises(ValueError, match="overwrite=True"):
        loaded.save(tmp_path / "run")
    with pytest.raises(ValueError, match="trained for classification"):
        SAMRegressor.load(tmp_path / "run")
