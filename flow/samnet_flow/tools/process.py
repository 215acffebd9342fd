"""Run a tool with its output in a log, and never leave it running."""

import os
import selectors
import shlex
import subprocess
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO

from samnet.errors import SamnetError

Command = Sequence[str | Path]
LineHandler = Callable[[str], None]


class ToolError(SamnetError):
    """A tool failed."""


class ToolTimeout(ToolError):
    """A tool was stopped because it ran, or was silent, for too long."""


def run(
    command: Command,
    *,
    cwd: Path,
    env: Mapping[str, str],
    log: Path,
    on_line: LineHandler | None = None,
    timeout: float | None = None,
    silence: float | None = None,
) -> int:
    """Append the command and its output to `log`, and return its exit status.

    `on_line` gets each line as it arrives. The tool is stopped after `timeout` seconds, after `silence`
    seconds without output, and on any exception here, Ctrl-C included.
    """
    with log.open("a", encoding="utf-8", buffering=1) as file:
        print("$", shlex.join(map(str, command)), file=file)
        with subprocess.Popen(
            command,
            cwd=cwd,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as child:
            assert child.stdout is not None
            try:
                for raw in _lines(child.stdout, timeout, silence):
                    line = raw.decode(errors="replace")
                    print(line, file=file)
                    if on_line:
                        on_line(line)
                return child.wait()
            except TimeoutError as reason:
                raise ToolTimeout(f"{Path(command[0]).name} was stopped: {reason}; see {log}") from None
            finally:
                _stop(child)


def check(command: Command, what: str, *, cwd: Path, env: Mapping[str, str], log: Path) -> list[str]:
    """Run a build step and return its output. If it fails, say that `what` failed, and why."""
    lines: list[str] = []
    if run(command, cwd=cwd, env=env, log=log, on_line=lines.append):
        first_error = next((i for i, line in enumerate(lines) if _is_error(line)), max(len(lines) - 20, 0))
        raise ToolError("\n".join([f"{what} failed (see {log}):", *lines[first_error : first_error + 20]]))
    return lines


def tail(log: Path, count: int = 20) -> str:
    """The last lines of a log."""
    with log.open(encoding="utf-8") as file:
        return "".join(deque(file, count)).rstrip()


def _is_error(line: str) -> bool:
    return any(mark in line.lower() for mark in ("error:", "%error", "syntax error", "fatal:", "sorry:"))


def _lines(pipe: IO[bytes], timeout: float | None, silence: float | None) -> Iterator[bytes]:
    start = heard = time.monotonic()
    pending = b""
    with selectors.DefaultSelector() as selector:
        selector.register(pipe, selectors.EVENT_READ)
        while True:
            if selector.select(0.2):
                chunk = os.read(pipe.fileno(), 1 << 16)
                if not chunk:
                    break
                *lines, pending = (pending + chunk).split(b"\n")
                yield from lines
                heard = time.monotonic()
            if timeout is not None and time.monotonic() - start > timeout:
                raise TimeoutError(f"it ran for more than {timeout:g} s")
            if silence is not None and time.monotonic() - heard > silence:
                raise TimeoutError(f"it printed nothing for {silence:g} s")
    if pending:
        yield pending


def _stop(child: subprocess.Popen[bytes]) -> None:
    # Ask first: make passes the signal on to its compilers, and Icarus closes its waveform file.
    child.terminate()
    try:
        child.wait(0.5)
    except subprocess.TimeoutExpired:
        pass
    finally:
        child.kill()
        child.wait()
