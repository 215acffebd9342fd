"""Reading recordings, cutting logs, splitting them honestly, and the integer forms."""

import tracemalloc

import numpy as np
import pytest

from samnet.data import load_dataset, read_rows
from samnet.data.recordings.arrays import from_arrays
from samnet.data.recordings.forms import FINE, Flat, Stream
from samnet.errors import SamnetError
from samnet.sequences import Sequences
from samnet.training.defaults import plan
from samnet.training.job import Options
from samnet.training.trials import folds

TS = "# a comment\n@problemName t\n@classLabel true up Down\n@data\n1,2,3:4,?,6:up\n3,2:1,0:Down\n"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text):
    with open(name, "w") as file:  # noqa: PTH123
        file.write(text)
    return name


def log(name="log.csv", **columns):
    rows = (",".join(map(str, row)) for row in zip(*columns.values(), strict=True))
    return write(name, "\n".join([",".join(columns), *rows]))


def noise(*shape):
    return np.random.default_rng(0).normal(size=shape).round(3)


def labels(rows, run=20):
    return np.array(["a", "b"])[np.arange(rows) // run % 2]


def ends(path, **options):
    """The row, counted from 0, at which each window ends."""
    return (load_dataset(path, test=path, **options).train.row_numbers - 2).tolist()


def test_a_ts_file_and_both_kinds_of_padding_give_the_same_recordings():
    x = np.array([[[1, 2, 3], [4, np.nan, 6]], [[3, 2, np.nan], [1, 0, np.nan]]])
    np.savez("nan.npz", x=x, y=["up", "Down"])
    np.savez("lengths.npz", x=np.where([[[0] * 3], [[0, 0, 1]]], 99, x), y=["up", "Down"], lengths=[3, 2])
    for path in (
        write("a.ts", TS),
        write("b.TS", "\ufeff" + TS.replace("\n", "\r\n\r\n")),
        "nan.npz",
        "lengths.npz",
    ):
        dataset = load_dataset(path, sequence=True)
        first, second = dataset.train.arrays()
        np.testing.assert_array_equal(first, x[0])
        np.testing.assert_array_equal(second, x[1, :, :2])
        assert dataset.targets.labels == ("Down", "up")


def test_a_ts_file_states_its_task():
    path = write("a.ts", "@targetLabel true\n@data\n" + "".join(f"{n},1:{n % 2}\n" for n in range(8)))
    assert load_dataset(path).task == "regression"


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (TS.replace("1,0:", "1:"), "sample 2 is ragged"),
        (TS.replace("3,2:1,0", "3,2"), "sample 2 has 1 channel and sample 1 has 2"),
        (TS.replace("3,2", "3,x"), "line 6 holds something other than numbers"),
        (TS.replace(":Down", ""), "line 6 does not end in"),
        (TS.replace("3,2", "3,inf"), "sample 2: channel 1 is infinite"),
        ("@timeStamps true\n" + TS, "time stamps"),
        ("@data\n1,2\n", "no target"),
        ("@data\n", "no samples"),
        ("", "no @data"),
    ],
)
def test_a_bad_ts_file_is_refused(text, problem):
    with pytest.raises(SamnetError, match=problem):
        load_dataset(write("a.ts", text))


def test_samples_that_are_cut_already_are_not_taken_for_a_log():
    np.savez("a.npz", x=np.random.default_rng(0).random((40, 2, 5)), y=np.arange(40) // 20)
    with pytest.raises(SamnetError, match="give --sequence"):
        load_dataset("a.npz", window=4)


def test_bad_arrays_are_refused():
    np.savez("a.npz", x=np.array([np.ones(2), np.ones(3)], object), y=[0, 1])
    with pytest.raises(SamnetError, match="x cannot be ragged"):
        load_dataset("a.npz", sequence=True)
    with pytest.raises(SamnetError, match="sample 1 is ragged: its channels have from 1 to 3"):
        from_arrays(np.array([[[1, 2, 3], [1, np.nan, np.nan]]]))
    with pytest.raises(SamnetError, match="from 1 to 3, not 4"):
        from_arrays(np.ones((2, 1, 3)), lengths=np.array([3, 4]))
    with pytest.raises(SamnetError, match="samples × channels × time"):
        from_arrays(np.ones((2, 2, 2, 2)))


@pytest.mark.parametrize(
    "spell",
    [
        lambda t: t / 100,
        lambda t: 1_700_000_000_000 + 10 * t,
        lambda t: np.datetime64("2024-03-01T23:59:50") + np.timedelta64(t, "s"),
        lambda t: str(np.datetime64("2024-03-01T23:59:50") + np.timedelta64(t, "s"))[11:],
    ],
)
def test_no_window_crosses_a_gap_and_the_time_is_no_input(spell):
    times = [spell(t) for t in (*range(25), *range(26, 61))]
    path = log(x=noise(60), timestamp=times, y=labels(60))
    assert ends(path, window=10, hop=10) == [9, 19, 34, 44, 54]
    assert load_dataset(path, window=10).inputs.names == ["x"]


def test_a_jittering_or_coarse_clock_has_no_gaps():
    for times in (np.arange(60) + noise(60) / 6, np.arange(60) // 4):
        assert ends(log(t=times, x=noise(60), y=labels(60)), window=10, hop=10) == [*range(9, 60, 10)]


def test_no_window_crosses_a_group_even_if_groups_take_turns():
    blocks = log(unit=[7] * 25 + [3] * 35, x=noise(60), y=labels(60))
    assert ends(blocks, window=10, hop=10, group="UNIT") == [9, 19, 34, 44, 54]
    turns = log(unit=["p", "q"] * 30, x=noise(60), y=labels(60))
    assert ends(turns, window=10, hop=10, group="unit") == [18, 38, 58, 19, 39, 59]
    returns = log(unit=["p"] * 15 + ["q"] * 30 + ["p"] * 15, x=noise(60), y=labels(60))
    assert ends(returns, window=10, hop=10, group="unit") == [9, 54, 24, 34, 44]


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"window": 10}, "row 32, column 't'.*time runs backwards.*--group"),
        ({"window": 31, "group": "g"}, "longer than every group.*30 rows"),
        ({"window": 10, "group": "h"}, "no column 'h'"),
        ({"window": 1}, "from 2 up"),
        ({"hop": 2}, "--hop needs --window"),
        ({"window": 5, "sequence": True}, "does not go with --sequence"),
        ({"sequence": True}, "trained with --window"),
    ],
)
def test_a_log_that_cannot_be_cut_is_refused(options, problem):
    path = log(g=np.arange(60) // 30, t=np.arange(60) % 30, x=noise(60), y=labels(60))
    with pytest.raises(SamnetError, match=problem):
        load_dataset(path, **options)


def test_a_new_log_at_another_rate_is_refused():
    dataset = load_dataset(log(t=np.arange(60), x=noise(60), y=labels(60)), window=10)
    with pytest.raises(SamnetError, match="another sampling rate"):
        read_rows(log(t=np.arange(60) / 2, x=noise(60)), dataset.plain_coding)


def test_short_groups_do_not_change_the_sampling_rate():
    short = log(g=np.arange(90) // 3, t=np.arange(90) * 10, x=noise(90), y=labels(90, 3))
    coding = load_dataset(short, window=2, group="g").plain_coding
    assert coding.cutting.step == 10
    assert len(read_rows(log(g=[0] * 60, t=np.arange(60) * 10, x=noise(60)), coding)) == 59


def readings(rows, name):
    return rows.moments.numbers(rows.moments.find([name])[0]).tolist()


@pytest.mark.parametrize("mark", ["", "NaN", "-999"])
def test_a_slow_sensors_reading_stands_until_its_next_one_in_training_and_prediction(mark):
    slow = [f"{t}.5" if t % 25 == 0 else mark for t in range(100)]
    path = log(x=noise(100), slow=slow, y=labels(100))
    dataset = load_dataset(path, window=10, test=path, missing=["-999"])
    expected = [t // 25 * 25 + 0.5 for t in range(100)]
    for rows in (dataset.train, dataset.test, read_rows(path, dataset.plain_coding)):
        assert readings(rows, "slow") == expected
    assert "96 missing cells of 'slow' filled with the reading before" in "".join(dataset.notes)


def test_an_array_holds_its_readings_too():
    np.savez("log.npz", x=np.c_[noise(60), np.where(np.arange(60) % 2, np.nan, np.arange(60))], y=labels(60))
    train = load_dataset("log.npz", window=10).train.compact()
    assert readings(train, "x2")[:6] == [0, 0, 2, 2, 4, 4]


def test_a_reading_crosses_no_group_or_gap_and_a_failed_sensors_goes_stale():
    coding = load_dataset(
        log(g=[0] * 60, t=range(60), x=noise(60), y=labels(60)), window=3, group="g"
    ).plain_coding
    groups, times = [0] * 9 + [1] * 3, [*range(6), 20, 21, 22, 0, 1, 2]
    rows = read_rows(log(g=groups, t=times, x=[1, "", "", "", "", 2, "", 3, "", "", 4, ""]), coding)
    nan = np.nan
    np.testing.assert_array_equal(readings(rows, "x"), [1, 1, 1, 1, nan, 2, nan, 3, 3, nan, 4, 4])


def test_targets_and_remarks_are_not_held():
    y = [n if n % 10 == 9 else "" for n in range(200)]
    remarks = [f"remark {n}" if n % 40 == 0 else "" for n in range(200)]
    path = log(x=noise(200), remark=remarks, y=y)
    dataset = load_dataset(path, window=10, hop=5, test=path, task="regression")
    assert dataset.inputs.names == ["x"]
    assert dataset.targets.values(dataset.train)[:, 0].tolist() == [*range(9, 200, 10)]


def parts(dataset):
    """The test split, then every fold."""
    yield dataset.train, dataset.test
    found = folds(dataset, 0)
    assert len(found) > 1
    for kept, held in found:
        yield dataset.train.take(kept), dataset.train.take(held)


def test_the_test_windows_and_every_fold_are_whole_groups():
    path = log(g=np.arange(1000) // 100, x=noise(1000), y=labels(1000, 100))
    dataset = load_dataset(path, window=10, hop=1, group="g")
    assert "2 of 10 whole groups" in "".join(dataset.notes)
    for kept, held in parts(dataset):
        assert not {*kept.numbers(0)} & {*held.numbers(0)}
        assert {*held.spellings(2)} == {"a", "b"}


def test_without_groups_they_are_later_with_a_margin_and_scale_nothing():
    path = log(x=np.append(noise(950), noise(50) + 5), y=labels(1000))
    dataset = load_dataset(path, window=10, hop=1)
    assert "the last fifth in time, with a margin of 10 rows" in "".join(dataset.notes)
    assert dataset.inputs.used[0].high < 4
    for kept, held in parts(dataset):
        assert held.starts.min() - (kept.starts.max() + 10) == 10


def test_classes_recorded_one_after_another_are_each_tested():
    path = log(g=np.arange(1000) // 500, x=noise(1000), y=labels(1000, 500))
    for options in ({"ignore": ["g"]}, {"group": "g"}):
        for kept, held in parts(load_dataset(path, window=10, hop=1, **options)):
            assert {*held.spellings(2)} == {*kept.spellings(2)} == {"a", "b"}
            apart = np.abs(kept.starts[:, None] - held.starts)
            assert apart[kept.groups[:, None] == held.groups].min() >= 20


def test_the_forms_by_hand():
    levels, spans = np.array([[10], [20], [50], [31], [0], [7], [9]]), (np.array([0, 5]), np.array([5, 2]))
    assert Flat(2, True).features(levels, *spans).tolist() == [[30, 54, 20, 106], [14, 18, 0, 8]]
    assert Flat(3).features(levels, *spans)[1].tolist() == [14, 14, 18]
    frames = Stream((1,), pool=2).features(levels, *spans)
    assert frames.sample(0).tolist() == [[30, FINE], [80, FINE + 25]]
    assert frames.sample(1).tolist() == [[16, FINE]]


@pytest.mark.parametrize("form", [Stream((1, 3), 3, 3, (1,)), Stream(), Flat(4, True)])
def test_a_window_gives_the_same_features_alone_as_among_others(form):
    levels, starts = (
        np.random.default_rng(0).integers(FINE, size=(99, 2), dtype=np.uint16),
        np.arange(0, 80, 7),
    )
    together = form.features(levels, starts, np.full(len(starts), 20))
    for n, start in enumerate(starts):
        alone = form.features(levels[start : start + 20], np.array([0]), np.array([20]))
        pair = (together[n], alone[0]) if isinstance(form, Flat) else (together.sample(n), alone.sample(0))
        np.testing.assert_array_equal(*pair)


def test_pieces_count_every_frame_once():
    pieces, owners = Sequences(np.zeros((99, 1)), np.array([0, 80]), np.array([72, 9])).pieces(32, 2)
    assert (pieces.starts.tolist(), pieces.lengths.tolist(), owners.tolist()) == (
        [0, 35, 80],
        [37, 37, 9],
        [0, 0, 1],
    )


@pytest.mark.parametrize("form", ["stream", "flat"])
def test_memory_does_not_grow_with_the_overlap(form):
    np.savez("log.npz", x=noise(100_000, 2), y=np.arange(100_000) // 3000 % 2)
    tracemalloc.start()
    job = plan(load_dataset("log.npz", window=1000, hop=1), Options(form=form), search=False)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(job.row_inputs) > 10_000
    assert peak < 60e6  # copies of the windows would take 1,600 MB
