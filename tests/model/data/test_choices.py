"""What is decided from the rows: spellings, row counters, unread columns, cycles and extreme values."""

import numpy as np
import pytest

from samnet.data import load_dataset
from samnet.data.ramps import input_ramps, two_sided
from samnet.errors import SamnetError

ROWS = np.arange(120)
GROUP = ROWS // 40
A, B = np.random.default_rng(0).normal(size=(2, 120)).round(3)


def cycled(*cells):
    return [cells[i % len(cells)] for i in ROWS]


def said(data, words):
    return any(words in note for note in data.notes)


@pytest.mark.parametrize(
    "labels",
    [
        ("CM7", "Cm7", "G"),
        ("1.1", "1.10", "1.2"),
        ("AA", "Aa", "aa"),
        ("Polish", "polish", "x"),
        ("01", "1", "2"),
    ],
)
def test_spellings_of_different_things_stay_apart(write, labels):
    cells = np.array(labels)[GROUP]
    data = load_dataset(write(a=A + 4 * GROUP, y=cells))
    assert sorted(data.targets.labels) == sorted(labels) and said(data, "kept apart")
    assert data.targets.inverse(data.targets.transform(data.test)).tolist() == [
        *cells[data.test.row_numbers - 2]
    ]
    assert len(load_dataset(write(kind=cells, y=A + 4 * GROUP)).inputs.names) == 3


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (cycled("yes", "no", "Yes", "NO", "yes", "no", "YES"), ("no", "yes")),
        (["cm7", *cycled("CM7", "G")[1:]], ("CM7", "G")),
        (cycled("Y", "N", "y", "N", "n", "Y"), ("N", "Y")),
        (cycled("1", "0", "1.0", "0", "1"), ("0", "1")),
    ],
)
def test_slips_are_mended(write, cells, labels):
    assert load_dataset(write(a=A, y=cells)).targets.labels == labels


def test_spellings_in_doubt_are_named(write):
    assert said(load_dataset(write(a=A, y=cycled("AA", "aa", "B"))), "kept apart 'AA' and 'aa'")


def test_na_is_a_category_unless_it_is_a_gap(write):
    path = write(region=cycled("EU", "NA", "APAC", "EU"), y=cycled("US", "NA", "DE"))
    data = load_dataset(path, test=path)
    assert data.inputs.names == ["region=EU", "region=APAC", "region=NA"]
    assert data.inputs.transform(data.test)[0][1].tolist() == [0, 0, 1]
    assert (data.targets.labels, len(data.test)) == (("DE", "NA", "US"), 120)
    gaps = load_dataset(path, missing=["NA"])
    assert (gaps.inputs.width, gaps.targets.labels) == (2, ("DE", "US"))
    assert said(
        load_dataset(write(a=A, y=cycled("YES", "NO", "NA"))), "skipped 40 rows without a target ('NA')"
    )


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize(
    "count", [ROWS + 1, 5000 - ROWS, 10 * ROWS, ROWS + ROWS // 3, ROWS + 1000 * GROUP], ids=range(5)
)
@pytest.mark.parametrize("y", [np.array([*"xyz"])[GROUP], np.sort(A)], ids=["classes", "numbers"])
def test_a_counter_in_a_sorted_file_is_dropped(write, header, count, y):
    path = write(header=header, a=B + 2 * GROUP, sample=count, y=y)
    data = load_dataset(path)
    assert data.inputs.width == 1 and said(data, "only counts the rows; --use")
    assert load_dataset(path, use=["sample" if header else "column2"]).inputs.width == 2


def test_a_counter_is_dropped_after_the_rows_were_shuffled(write):
    order = np.argsort(A)
    assert load_dataset(write(n=order, b=B, y=GROUP[order])).inputs.names == ["b"]


@pytest.mark.parametrize(
    "columns",
    [
        {"step": ROWS, "y": ROWS * 3 + A},
        {"step": ROWS, "y": GROUP},
        {"step": 1900 + ROWS, "rain": B, "y": ROWS / 50 + B + A},
        {"step": ROWS, "heat": B, "y": (ROWS / 10) ** 2},
        {"step": 32 * ROWS, "heat": B, "y": np.sin(ROWS / 20) + B / 9 + A / 50},
        {"step": ROWS // 2, "heat": B, "y": GROUP},
    ],
)
def test_years_sweeps_and_sorted_measurements_stay(write, columns):
    assert "step" in load_dataset(write(**columns)).inputs.names


@pytest.mark.parametrize(
    "form",
    [
        "{n}.5 kg",
        "{n}%",
        "XOF {n}.25",
        "{n}.5k",
        "20{y}-W{w}",
        "{w} janv. 20{y}",
        "{n}h {w}m",
        "0x{n:04X}",
        "{n}/{w}",
        "{n}°{w}'N",
    ],
)
def test_quantities_that_cannot_be_read_are_named(write, form):
    cells = [form.format(n=n, y=10 + n // 20, w=10 + n % 20) for n in ROWS]
    with pytest.raises(SamnetError, match=r"column 'v'.*--ignore"):
        load_dataset(write(v=cells, a=A, y=B))


@pytest.mark.parametrize("form", ["P{n:03}", "INV-2024-{n:04}", "tree {n}", "10.0.{n}.7", "img_{n}.png"])
def test_names_are_dropped(write, form):
    path = write(v=[form.format(n=n) for n in ROWS], a=A, y=B)
    assert load_dataset(path).inputs.names == ["a"]
    assert load_dataset(path, use=["v"]).inputs.width > 90


@pytest.mark.parametrize(
    ("step", "unit", "cycles"),
    [
        (1, "m", ()),
        (30, "m", ("day",)),
        (5, "h", ("day", "week")),
        (1, "D", ("week",)),
        (4, "D", ("week", "year")),
        (7, "D", ("year",)),
        (1, "M", ("year",)),
        (1, "Y", ()),
    ],
)
def test_a_date_has_the_cycles_that_it_spans(write, step, unit, cycles):
    dates = (np.datetime64("1950", unit) + step * ROWS).astype("datetime64[m]")
    assert load_dataset(write(when=dates, y=A)).inputs.columns[0].cycles == cycles


def test_a_future_date_keeps_its_place_in_each_cycle(write):
    past = np.datetime64("2020-01-01T00:00") + 9001 * ROWS
    future = write("new.csv", when=["2031-07-02T12:00", "2032-01-04T18:00"], y=[0, 0])
    data = load_dataset(write(when=past, y=A), test=future)
    first, second = (
        {name for name, value in zip(data.inputs.names, row, strict=True) if value > 0.99}
        for row in data.inputs.transform(data.test)[0]
    )
    assert first == {"when", "when=noon", "when=Wednesday", "when=July"}
    assert second == {"when", "when=evening", "when=Sunday"}


@pytest.mark.parametrize("faults", [(1.7, 2.1), (10, 40), (-1000, -1100)])
def test_extreme_values_get_an_input_only_if_they_matter(write, faults):
    rng = np.random.default_rng(0)
    state = np.repeat([0, 1, 2], [960, 20, 20])
    x = np.array([1, *faults])[state] + rng.normal(0, np.where(state, 0.02, 0.1))
    data = load_dataset(write(x=x, y=state))
    scaled = data.inputs.transform(data.train)[0]
    codes = np.array([ramp.codes(scaled[:, 0], 32) for ramp in input_ramps(data, 3)], float).T
    worn, broken = (codes[data.targets.transform(data.train) == n].mean(axis=0) for n in (1, 2))
    assert abs(worn - broken).max() > 6
    data = load_dataset(write(x=x, y=rng.integers(2, size=1000)))
    assert input_ramps(data, 3) == two_sided(data.inputs.transform(data.train)[0], 3)


@pytest.mark.parametrize("far", [(80, 120), (80, 95, 120)])
def test_two_or_three_far_values_get_an_input_only_if_they_matter(write, far):
    rng = np.random.default_rng(0)
    x, usual = np.append(far, rng.normal(size=500)), rng.integers(2, size=500 + len(far))
    for y, added in ((np.where(x > 50, 2, usual), 1), (usual, 0)):
        path = write(x=x, y=y)
        data = load_dataset(path, test=path)
        assert len(input_ramps(data, 2)) == len(two_sided(data.inputs.transform(data.train)[0], 2)) + added
