"""What a regression leaves behind: a summary to print, JUnit XML, one HTML page and metrics.json."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import jinja2

from samnet_flow.outputs import METRICS, OutputFolder
from samnet_flow.regress.code_coverage import KINDS
from samnet_flow.regress.regression import Gate, Regression

JUNIT, REPORT = "junit.xml", "report.html"

_OURS = "samnet regress"
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff]")


def folder(path: Path) -> OutputFolder:
    seeds = "seed-[0-9]*"  # `samnet waves` adds to these
    return OutputFolder(
        path, "regress", verdicts=(METRICS, JUNIT, REPORT, seeds), work=[seeds], overwrite=True
    )


def write(out: OutputFolder, regression: Regression, seconds: float) -> None:
    for case, result in regression.results.items():
        for name, contents in result.files.items():
            file = out.path / f"seed-{case.seed}" / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(contents)
    out.write(
        {
            METRICS: _metrics(regression, seconds),
            JUNIT: _junit(regression),
            REPORT: _page(regression, seconds),
        }
    )


def headline(regression: Regression) -> str:
    statuses = Counter(outcome.status for _, outcome in regression.outcomes)
    seeds = len(regression.results)
    parts = [f"{statuses['passed']:,} tests passed", f"{len(regression.failures):,} failed"]
    parts += [f"{statuses['skipped']:,} did not run"] if statuses["skipped"] else []
    text = f"{', '.join(parts)}, on {seeds:,} seed{'s' * (seeds != 1)}"
    if regression.seeds_left_out:
        text += f"; stopped with {regression.seeds_left_out:,} seeds to go"
    return text


def describe_failures(regression: Regression) -> Iterator[str]:
    for case, outcome, command in regression.failures:
        yield f"FAILED {outcome.name}, seed {case.seed} ({case})"
        yield from (f"  {line}" for line in outcome.message.splitlines())
        yield f"  replay: {command}"


def describe_gate(gate: Gate) -> str:
    return f"{gate.share} ({gate.hit:,} of {gate.total:,}), target {gate.target}%"


def _metrics(regression: Regression, seconds: float) -> bytes:
    metrics = {
        "command": _OURS,
        "passed": regression.passed,
        "seeds": len(regression.results),
        "tests": len(regression.outcomes),
        "failures": len(regression.failures),
        "gated": regression.gated,
        "coverage": {gate.name: {"hit": gate.hit, "total": gate.total} for gate in regression.gates},
        "waived": sum(map(len, regression.code.waived.values())),
        "seconds": round(seconds, 1),
    }
    return json.dumps(metrics, indent=2).encode() + b"\n"


def _junit(regression: Regression) -> bytes:
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name=_OURS)
    for case, outcome in regression.outcomes:
        test = SubElement(
            suite, "testcase", classname=outcome.name, name=f"seed {case.seed}", time=f"{outcome.seconds:.3f}"
        )
        if outcome.status != "passed":
            verdict = SubElement(test, outcome.status, message=outcome.message)
            verdict.text = f"{case}\nreplay: {regression.command_for(case, outcome.name)}"
    for gate in regression.gates if regression.gated else ():
        test = SubElement(suite, "testcase", classname="coverage", name=gate.name, time="0")
        if not gate.met:
            SubElement(test, "failure", message=describe_gate(gate))
    for total, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error"), ("skipped",) * 2):
        suite.set(total, str(len(suite.findall(f".//{tag}"))))
    indent(root)
    return _NOT_XML.sub("?", tostring(root, encoding="unicode")).encode()


def _page(regression: Regression, seconds: float) -> bytes:
    code = regression.code
    tests: dict[str, Counter[str]] = defaultdict(Counter)
    for _, outcome in regression.outcomes:
        tests[outcome.name][outcome.status] += 1
    still_signals: dict[tuple[str, int, str], list[str]] = defaultdict(list)
    for point in code.missed:
        if point.kind == "toggle":
            signal = re.split(r"[\[:]", point.name)[0]
            still_signals[point.file, point.line, signal].append(point.name.removeprefix(signal))
    source_files = sorted({point.file for point in regression.points}, key=lambda file: Path(file).name)
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters["basename"] = lambda file: Path(file).name
    template = environment.from_string(files(__package__).joinpath("report.html.j2").read_text("utf-8"))
    page = template.render(
        regression=regression,
        headline=headline(regression),
        seconds=seconds,
        tests=tests,
        by_file={file: [Gate(kind, *code.counts(kind, file)) for kind in KINDS] for file in source_files},
        missed_lines={point: line for point, line in code.missed.items() if point.kind != "toggle"},
        still_signals=still_signals,
        seeds=sorted(regression.results.items(), key=lambda item: item[0].seed),
    )
    return page.encode(errors="replace")
