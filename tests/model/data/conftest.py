import pytest


@pytest.fixture
def write(tmp_path):
    def write_columns(file="data.csv", header=True, **columns):
        rows = [list(columns)] * header + list(zip(*columns.values(), strict=True))
        (tmp_path / file).write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
        return tmp_path / file

    return write_columns
