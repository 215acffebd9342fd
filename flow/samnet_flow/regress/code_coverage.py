"""Verilator's line, branch and toggle points, merged by their place in the source, less the waivers."""

import re
import tomllib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

KINDS = ("line", "branch", "toggle")


class Point(NamedTuple):
    """The same in every instance of a module and in every shape."""

    file: str
    line: int
    column: int
    kind: str
    name: str  # such as "else", or "count_o[3]:0->1"


@dataclass(frozen=True)
class Waiver:
    file: str  # a name, which may hold *
    kind: str
    pattern: str  # a regular expression for the start of a toggle's name, or for part of a source line
    reason: str

    def excuses(self, point: Point, source_line: str) -> bool:
        if point.kind != self.kind or not Path(point.file).match(self.file):
            return False
        if point.kind == "toggle":
            return bool(re.match(self.pattern, point.name))
        return bool(re.search(self.pattern, source_line))


@dataclass(frozen=True)
class CodeCoverage:
    hit: list[Point]
    missed: dict[Point, str]  # with its source line
    waived: dict[Waiver, list[Point]]

    def counts(self, kind: str, file: str | None = None) -> tuple[int, int]:
        """Points hit, and points that are not waived."""
        hit, missed = (
            sum(point.kind == kind and file in (None, point.file) for point in points)
            for points in (self.hit, self.missed)
        )
        return hit, hit + missed


def load_waivers() -> list[Waiver]:
    text = files("samnet_tb").joinpath("waivers.toml").read_text("utf-8")
    return [Waiver(**entry) for entry in tomllib.loads(text)["waiver"]]


def read_points(file: Path, root: Path) -> Counter[Point]:
    """The counts in a coverage.dat, for the sources under `root`. Points never hit have a count of 0."""
    points: Counter[Point] = Counter()
    prefix = f"{root}/"
    for fields, count in re.findall(r"^C '\x01(.*)' (\d+)$", file.read_text(encoding="utf-8"), re.MULTILINE):
        item = dict(field.split("\x02") for field in fields.split("\x01"))
        if item["t"] in KINDS and item["f"].startswith(prefix):
            place = item["f"].removeprefix(prefix), int(item["l"]), int(item["n"])
            points[Point(*place, item["t"], item["o"])] += int(count)
    return points


def judge(points: Mapping[Point, int], sources: Mapping[str, bytes], waivers: list[Waiver]) -> CodeCoverage:
    """A waiver excuses only points that were missed."""
    coverage = CodeCoverage([], {}, {waiver: [] for waiver in waivers})
    lines = {name: text.decode(errors="replace").split("\n") for name, text in sources.items()}
    for point, count in sorted(points.items()):
        source_line = lines[point.file][point.line - 1].strip()
        if count:
            coverage.hit.append(point)
        elif waiver := next((waiver for waiver in waivers if waiver.excuses(point, source_line)), None):
            coverage.waived[waiver].append(point)
        else:
            coverage.missed[point] = source_line
    return coverage
