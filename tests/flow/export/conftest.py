import pytest

from tests.flow.export.exports import messy_table, train


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a run")
    return folder, train(messy_table(folder, classes=True), folder)
