"""The manual's commands and programs run, and its links lead somewhere.

A block marked `sh` or `python` must succeed, and `sh fails` must not. `sh slow` takes minutes or needs
hardware, so only its options and targets are checked. An `output` block has lines that the `sh` block
before it prints, with any numbers.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from samnet_flow.cli import build_parser, main
from tests.paths import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(.*)\n((?s:.*?))^```$", re.MULTILINE)


def blocks(page, *kinds):
    return [(kind, text) for kind, text in BLOCK.findall(page.read_text("utf-8")) if kind in kinds]


def pages_with(*kinds):
    return pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, *kinds)], ids=lambda p: p.name)


def commands(text):
    return [(line, words) for line in text.splitlines() if (words := shlex.split(line, comments=True))]


def without_numbers(text):
    return set(re.sub(r"\d[\d,.]*", "N", text).splitlines())


@pytest.fixture
def users_folder(tmp_path, monkeypatch):
    """Holds the files that the manual supposes its reader has, and .venv is active."""
    rows = [f"{n % 7 + 9 * (n % 2)},{['clay', 'sand'][n % 3 > 0]},{['elm', 'oak'][n % 2]}" for n in range(18)]
    for name in ("trees.csv", "new_trees.csv"):
        (tmp_path / name).write_text("\n".join(["height,soil,species", *rows]))
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


def status_of(line, words):
    """Where it can, samnet runs in this process, which has its imports already."""
    if words[0] == "export":
        os.environ["PATH"] = subprocess.check_output(f'{line}; printf %s "$PATH"', shell=True, text=True)
        return 0
    if words[0] == "samnet" and ">" not in words:
        return main(words[1:])
    return subprocess.call(line, shell=True)


@pages_with("sh", "sh fails", "python")
def test_the_examples_run(page, users_folder, capfd):
    printed = None
    for kind, text in blocks(page, "sh", "sh fails", "sh slow", "python", "output"):
        if kind == "python":
            exec(text, {})
        elif kind == "output":
            assert printed is None or without_numbers(text) <= without_numbers(printed), printed
        elif kind == "sh slow":
            printed = None
        else:
            printed = ""
            for line, words in commands(text):
                status, (out, err) = status_of(line, words), capfd.readouterr()
                assert status == ("the RTL failed its check" in err) == (kind == "sh fails"), line + out + err
                printed += out


def test_the_tutorial_quotes_the_top_level_that_it_runs():
    ((_, quoted),) = blocks(ROOT / "docs/tutorial.md", "systemverilog")
    assert " ".join(quoted.split()) in " ".join((ROOT / "examples/picorv32/soc.sv").read_text().split())


@pages_with("sh slow")
def test_the_slow_commands_are_understood(page):
    for _, text in blocks(page, "sh slow"):
        for _, (program, *arguments) in commands(text):
            if program.endswith("samnet"):
                build_parser().parse_args(arguments)
            elif program == "make":
                subprocess.run(["make", "--dry-run", *arguments], cwd=ROOT, check=True, capture_output=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/([\w-]+\.md)\)", (ROOT / "README.md").read_text("utf-8")))
    assert listed == {page.name for page in ROOT.glob("docs/*.md")}
