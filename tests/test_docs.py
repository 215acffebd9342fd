"""The manual's commands and programs run, and its links lead somewhere.

A block marked `sh` or `python` must succeed, and `sh fails` must not. `sh slow` takes minutes or needs
hardware, so only its options and targets are checked.
"""

import os
import re
import shlex
import subprocess

import pytest

from samnet_flow.cli import build_parser, main
from samnet_flow.tools import programs
from tests.paths import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(.*)\n((?s:.*?))^```$", re.MULTILINE)


def blocks(page, *kinds):
    return [(kind, text) for kind, text in BLOCK.findall(page.read_text("utf-8")) if kind in kinds]


def pages_with(*kinds):
    return pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, *kinds)], ids=lambda p: p.name)


def commands(text):
    return [words for line in text.splitlines() if (words := shlex.split(line, comments=True))]


@pytest.fixture
def users_folder(tmp_path, monkeypatch):
    """Holds the files that the manual supposes its reader has."""
    rows = [f"{n % 7 + 9 * (n % 2)},{['clay', 'sand'][n % 3 > 0]},{['elm', 'oak'][n % 2]}" for n in range(18)]
    for name in ("trees.csv", "new_trees.csv"):
        (tmp_path / name).write_text("\n".join(["height,soil,species", *rows]))
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", programs.require("icarus").env["PATH"])


def status_of(words):
    """Where it can, samnet runs in this process, which has its imports already."""
    if words[0] == "cd":
        return os.chdir(words[1]) or 0
    if words[0] == "samnet" and ">" not in words:
        return main(words[1:])
    return subprocess.call(" ".join(word if word == ">" else shlex.quote(word) for word in words), shell=True)


@pages_with("sh", "sh fails", "python")
def test_the_examples_run(page, users_folder, capsys):
    for kind, text in blocks(page, "sh", "sh fails", "python"):
        if kind == "python":
            exec(text, {})
            continue
        for words in commands(text):
            assert status_of(words) == (kind == "sh fails"), words
            assert ("the RTL failed its check" in capsys.readouterr().err) == (kind == "sh fails")


@pages_with("sh slow")
def test_the_slow_commands_are_understood(page):
    for _, text in blocks(page, "sh slow"):
        for program, *arguments in commands(text):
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
