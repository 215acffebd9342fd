"""The policy for output folders."""

import shutil
from dataclasses import replace

import pytest

from samnet.errors import SamnetError
from samnet_flow import outputs
from samnet_flow.outputs import EARLIER, LEDGER, OutputFolder


@pytest.fixture
def out(tmp_path):
    return OutputFolder(
        tmp_path / "out",
        "train",
        products=["network.samnet", "README.md"],
        verdicts=["metrics.json", "fit.png", "seed-*"],
        work=["sim.log", "seed-*"],
        overwrite=True,
    )


def run(out, text, fails=False):
    with out.claimed():
        (out.path / "sim.log").write_text(text)
        (out.path / f"seed-{text}").mkdir()
        (out.path / f"seed-{text}" / "log").write_text(text)
        if fails:
            raise KeyboardInterrupt
        out.write(dict.fromkeys(["network.samnet", "README.md", "metrics.json"], text.encode()))


def visible(folder):
    files = {str(file.relative_to(folder)): file for file in folder.rglob("*") if file.is_file()}
    return {name: file.read_text() for name, file in files.items() if not name.startswith(".samnet")}


def fill(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def test_results_are_replaced_only_on_request(out):
    run(out, "1")
    with pytest.raises(SamnetError, match=r"already holds network\.samnet.*--overwrite"):
        run(replace(out, overwrite=False), "2")
    assert set(visible(out.path).values()) == {"1"}
    run(out, "2")
    assert set(visible(out.path).values()) == {"2"}
    assert not (out.path / EARLIER / "train").exists()


def test_an_unfinished_training_run_keeps_the_name_of_its_metrics(out):
    fill(out.path, {"network.samnet": "unfinished"})
    with pytest.raises(SamnetError, match=r"holds a network\.samnet; try --out .*regress"):
        OutputFolder(out.path, "regress", verdicts=["metrics.json"], overwrite=True).check()
    OutputFolder(out.path, "formal", verdicts=["formal.json"]).check()
    out.check()


def test_failed_runs_show_no_old_verdict_and_lose_nothing(out):
    run(out, "1")
    for text in "23":
        with pytest.raises(KeyboardInterrupt):
            run(out, text, fails=True)
    assert visible(out.path) == {"network.samnet": "1", "README.md": "1", "sim.log": "3", "seed-3/log": "3"}
    assert visible(out.path / EARLIER / "train") == {"metrics.json": "1", "seed-1/log": "1"}


def test_what_a_killed_run_left_is_known(out, tmp_path):
    with out.claimed():
        (out.path / "sim.log").write_text("cut short")
        shutil.copytree(out.path, tmp_path / "killed")
    run(replace(out, path=tmp_path / "killed", overwrite=False), "1")
    assert (tmp_path / "killed" / "sim.log").read_text() == "1"


@pytest.mark.parametrize("name", ["README.md", "metrics.json", "fit.png", "sim.log", "seed-corn/notes"])
def test_a_users_file_is_never_replaced(out, name):
    fill(out.path, {name: "mine"})
    with pytest.raises(SamnetError, match="which samnet did not write"):
        run(out, "1")
    assert visible(out.path) == {name: "mine"}


@pytest.mark.parametrize("name", ["README.md", "fit.png", "seed-corn/notes"])
def test_nor_is_one_that_came_after_a_run(out, name):
    run(out, "1")
    fill(out.path, {name: "mine"})
    before = visible(out.path)
    with pytest.raises(SamnetError, match="samnet will not replace it"):
        run(out, "2")
    assert visible(out.path) == before


def test_commands_share_a_folder_but_not_a_file(out):
    run(out, "1")
    with OutputFolder(out.path, "board", products=["a.bin"]).claimed() as board:
        board.write_only({"a.bin": b"bits"})
    assert visible(out.path)["README.md"] == "1"
    with pytest.raises(SamnetError, match="another command's results"):
        OutputFolder(out.path, "synth", verdicts=["metrics.json"], overwrite=True).check()


def test_one_run_at_a_time(out):
    with out.claimed(), pytest.raises(SamnetError, match="another run is writing"):
        run(out, "1")


def test_a_full_disk_leaves_the_old_set_whole(out, monkeypatch):
    run(out, "1")
    write = outputs.write_atomically

    def full_at_the_second(path, contents):
        if "README" in path.name:
            raise OSError(28, "No space left on device")
        write(path, contents)

    monkeypatch.setattr(outputs, "write_atomically", full_at_the_second)
    with pytest.raises(OSError, match="No space"):
        run(out, "2")
    assert visible(out.path) == {"network.samnet": "1", "README.md": "1", "sim.log": "2", "seed-2/log": "2"}


def test_an_export_of_the_first_release_is_renewed_around_the_users_files(tmp_path):
    old = {
        "README.md": "# samnet_network\n",
        "samnet_network.core": "name: ::samnet_network:0\n - rtl/gone.sv\n - rtl/kept.sv\n",
        **dict.fromkeys(["rtl/gone.sv", "rtl/kept.sv", "c/example.c", "tb/Vcore.h"], "old"),
    }
    mine = {"rtl/top.sv": "mine", "c/main.c": "mine"}
    new = dict.fromkeys(["README.md", "rtl/kept.sv", "c/example.c"], "new")
    fill(tmp_path, old | mine)
    with pytest.raises(SamnetError, match=r"rtl/top\.sv, which samnet did not write"):
        OutputFolder(tmp_path, "export", products=[*new, "rtl/top.sv"], overwrite=True).check()
    with OutputFolder(tmp_path, "export", products=list(new), overwrite=True).claimed() as folder:
        folder.write_only({name: text.encode() for name, text in new.items()})
    assert visible(tmp_path) == new | mine


def test_a_run_of_the_first_release_is_renewed(out):
    fill(out.path, {"network.samnet": "", "metrics.json": '{"kept_epoch": 1}', "fit.png": "", "sim.log": ""})
    run(replace(out, products=["network.samnet"]), "1")
    assert set(visible(out.path).values()) == {"1"}


@pytest.mark.parametrize("ledger", ["", "[]", '{"files": {"README.md": 1}}'])
def test_a_damaged_ledger_vouches_for_nothing(out, ledger):
    fill(out.path, {LEDGER: ledger, "README.md": "mine"})
    with pytest.raises(SamnetError, match="did not write"):
        out.check()
