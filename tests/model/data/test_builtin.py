"""The classic tables, which are read from scikit-learn's files without its loaders."""

import numpy as np
import pytest
from sklearn import datasets

from samnet.data.builtin import CLASSIC_LOADERS, classic_table


@pytest.mark.parametrize(("name", "loader"), CLASSIC_LOADERS.items())
def test_a_classic_table_is_what_scikit_learn_loads(name, loader):
    table, bunch = classic_table(name), getattr(datasets, loader)()
    assert table.names == (*bunch.feature_names, "class")
    assert np.array_equal(table.matrix, bunch.data)
    assert table.spellings(-1).tolist() == bunch.target_names[bunch.target].astype(str).tolist()
