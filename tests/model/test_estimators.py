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
