"""Build .venv from requirements.txt, unless it is whole and current.

The Makefile runs this with whatever python3 there is, so it needs only the standard library and no
syntax that would hide the message about Python's version.
"""

import fcntl
import importlib.util
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
OLDEST = (3, 11)


def wanted(name: str) -> bytes:
    """What a step's stamp holds. It has the path because a copied venv still runs the original's code."""
    return bytes(ROOT) + b"\n" + (ROOT / name).read_bytes()


def stamp(name: str) -> Path:
    return VENV / (name + ".done")


def is_done(name: str) -> bool:
    return PYTHON.exists() and stamp(name).exists() and stamp(name).read_bytes() == wanted(name)


def install(name: str, lock: int, *arguments: str) -> None:
    contents = wanted(name)
    stamp(name).write_bytes(b"")
    command = [
        str(PYTHON),
        "-I",
        "-m",
        "pip",
        "install",
        "--quiet",
        "--disable-pip-version-check",
        "--no-compile",
    ]
    # pip holds the lock too, so that one which outlives this process cannot collide with the next run.
    if subprocess.call([*command, *arguments], cwd=str(ROOT), pass_fds=[lock]):
        sys.exit("samnet: error: pip could not install from " + name + "; fix the cause above and run again")
    stamp(name).write_bytes(contents)


def create_venv() -> None:
    if sys.version_info < OLDEST:
        sys.exit(
            f"samnet: error: Python 3.11 or later is needed, and {sys.executable} is "
            f"{sys.version.split()[0]}; name a newer one, as in `make sim PYTHON=python3.12`"
        )
    if importlib.util.find_spec("ensurepip") is None:
        sys.exit("samnet: error: this Python cannot make a venv; on Debian or Ubuntu, install python3-venv")
    if VENV.is_symlink():
        sys.exit("samnet: error: .venv is a link, and rebuilding it would empty its target; remove the link")
    print("Installing Python packages into .venv", file=sys.stderr)
    if stamp("requirements.txt").exists():
        stamp("requirements.txt").unlink()  # first, in case clearing is cut short
    venv.create(str(VENV), clear=True, symlinks=True, with_pip=True)


def main() -> None:
    with (ROOT / ".venv.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not is_done("requirements.txt"):
            create_venv()
            install("requirements.txt", lock.fileno(), "--requirement", "requirements.txt")
        if not is_done("pyproject.toml"):
            install("pyproject.toml", lock.fileno(), "--no-deps", "--editable", ".")


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
