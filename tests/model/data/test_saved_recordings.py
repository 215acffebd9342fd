"""Logs and sequences as loggers and other programs really write them."""

import numpy as np
import pytest

from samnet.data import load_dataset, read_table
from samnet.errors import SamnetError

TS = "@classLabel true {}\n@data\n{}\n"


def log(rows=60, header="time", time=str):
    return [f"{header},x,state", *(f"{time(n)},{n * 7 % 11 / 4},{'ab'[n // 10 % 2]}" for n in range(rows))]


@pytest.fixture
def saved(tmp_path):
    def save(lines, name="log.csv"):
        (tmp_path / name).write_text("\n".join(lines))
        return tmp_path / name

    return save


@pytest.mark.parametrize(("rows", "mark"), [(60, ""), (600, ""), (600, "\ufeff")])
def test_a_second_header_is_named(saved, rows, mark):
    lines = log(rows)
    with pytest.raises(SamnetError, match=f"row {rows - 9} repeats the header"):
        load_dataset(saved([*lines[: rows - 10], mark + lines[0], *lines[rows - 10 :]]), window=4)


def test_equal_rows_of_words_are_no_second_header(saved):
    assert len(read_table(saved(["red,oak", "blue,elm"] * 10))) == 20


@pytest.mark.parametrize("last", ["60,1.", "# stopped"])
def test_a_remark_or_a_row_that_was_cut_short_is_shown(saved, last):
    with pytest.raises(SamnetError, match=f"row 62: fewer .* reads '{last}'. Remove the row"):
        load_dataset(saved([*log(), last]), window=4)


def test_zeros_that_pad_a_file_are_no_row(saved):
    assert len(read_table(saved([*log(), "\0" * 100]))) == 60


@pytest.mark.parametrize("days", [("03/04", "04/04"), ("04/03", "04/04")])
@pytest.mark.parametrize(("header", "between"), [("time", " "), ("date,time", ",")])
def test_a_log_runs_past_midnight_with_its_day_and_month_in_doubt(saved, days, header, between):
    def time(n):
        return f"{days[n >= 30]}/2025{between}{'23:59' if n < 30 else '00:00'}:{(n + 30) % 60:02}"

    dataset = load_dataset(saved(log(60, header, time)), window=4)
    assert dataset.train.cutting.step == 1 and any("with 0 gaps" in note for note in dataset.notes)


def test_a_log_of_one_row_a_day_must_still_show_its_order(saved):
    lines = log(36, "date", lambda n: f"01/{n % 12 + 1:02}/{2020 + n // 12}")
    with pytest.raises(SamnetError, match="the day or the month may come first"):
        load_dataset(saved(lines), window=4)


def test_a_time_beside_a_row_number_is_no_input(saved):
    dataset = load_dataset(saved(log(60, ",Zeit [s]", lambda n: f"{n},{n / 100}")), window=4)
    assert (dataset.train.cutting.time, dataset.inputs.names) == ("Zeit [s]", ["x"])


@pytest.mark.parametrize(
    ("declared", "written", "labels"),
    [
        ("up down", "up UP down", ("down", "up")),
        ("1 2", "1.0 1 2.0", ("1.0", "2.0")),
        ("a A", "a a A", ("A", "a")),
    ],
)
def test_the_header_says_which_labels_are_one_class(saved, declared, written, labels):
    data = "\n".join(f"{n},−1,2:{label}" for n, label in enumerate(written.split()))
    assert load_dataset(saved([TS.format(declared, data)], "s.ts")).targets.labels == labels


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TS.format("a,b", "1,2:a"), "which are 'a,b'. It ends in 'a'"),
        (TS.format("a b", "1,,2:a"), "line 3 has an empty value"),
        (TS.format("a b", "1,2:a") * 2, "line 4 starts a second header"),
        ("@data\n1,2:a", "ends in a label, but neither @classLabel"),
    ],
)
def test_a_faulty_ts_file_is_refused_with_the_cause(saved, text, cause):
    with pytest.raises(SamnetError, match=cause):
        load_dataset(saved([text], "s.ts"))


def sequences(folder, shape=(6, 2, 9), y=(0, 1) * 3, **more):
    np.savez(folder / "s.npz", x=np.random.default_rng(0).normal(size=shape), y=y, **more)
    return load_dataset(folder / "s.npz", sequence=True)


def test_labels_as_bytes_and_lengths_as_a_column_are_read(tmp_path):
    dataset = sequences(tmp_path, y=["défaut".encode(), b"ok"] * 3, lengths=np.full((6, 1), 7))
    assert dataset.targets.labels == ("défaut", "ok") and set(dataset.train.lengths) == {7}


def test_pickled_labels_are_not_blamed_on_x(tmp_path):
    with pytest.raises(SamnetError, match=r"y holds Python objects.*astype\(str\)"):
        sequences(tmp_path, y=np.array(["a", "b"] * 3, object))


@pytest.mark.parametrize(("shape", "warns"), [((6, 2, 9), False), ((6, 9, 2), True)])
def test_time_on_the_middle_axis_is_pointed_out(tmp_path, shape, warns):
    assert any("swapaxes" in note for note in sequences(tmp_path, shape).notes) == warns
