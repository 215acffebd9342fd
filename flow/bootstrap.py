"""Build .venv from requirements.txt, unless it is whole and current, on the Python of .python-version.

The Makefile runs this with whatever python3 there is, so it needs only the standard library.
"""

import argparse
import fcntl
import importlib.util
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
VERSION = (ROOT / ".python-version").read_text(encoding="ascii").strip()
OLDEST = (3, 11)  # that can fetch another
CONDA_PACKAGE = f"python {VERSION}.* *_cp{VERSION.replace('.', '')}"  # not the free-threaded build
PIP_INSTALL = ["-I", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
if not sys.dont_write_bytecode:  # then Python compiles only what is used; otherwise it would at every start
    PIP_INSTALL.append("--no-compile")

# cocotb has no free-threaded build, and embeds Python in the simulator through its shared library.
PRINT_IF_SUITABLE = f"""
import ensurepip, pathlib, sys, sysconfig
assert "%d.%d" % sys.version_info[:2] == "{VERSION}" and not sysconfig.get_config_var("Py_GIL_DISABLED")
libraries = pathlib.Path(sysconfig.get_config_var("LIBDIR")).glob("libpython{VERSION}.*")
assert any(library.suffix != ".a" for library in libraries)
print(pathlib.Path(sys._base_executable).resolve())
"""

FETCH = f"""
import sys
sys.path[:0] = sys.argv[1:]
from samnet.errors import SamnetError
from samnet_flow.tools import conda
try:
    prefix = conda.environment("python", ["{CONDA_PACKAGE}"], "put python{VERSION} on PATH")
except SamnetError as error:
    sys.exit("samnet: error: " + str(error))
print(prefix / "bin" / "python{VERSION}")
"""


def fail(message: str) -> SystemExit:
    return SystemExit("samnet: error: " + message)


def suitable(program: str) -> str:
    """The interpreter behind `program`, or nothing if samnet cannot run on it."""
    if not os.access(program, os.X_OK):
        return ""
    command = [program, "-I", "-c", PRINT_IF_SUITABLE]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout.strip()


def find_python() -> str:
    names = [f"python{VERSION}", "python3"]
    programs = [sys.executable, *(str(Path(folder, name)) for name in names for folder in os.get_exec_path())]
    return next(filter(None, map(suitable, programs)), None) or fetch_python()


def fetch_python() -> str:
    """From conda-forge, with the code that fetches the simulators, whose libraries are borrowed for it."""
    if sys.version_info < OLDEST:
        raise fail(
            f"the set-up needs Python 3.11 or later; name one, as in `make sim PYTHON=python{VERSION}`"
        )
    print(f"samnet runs on Python {VERSION}, and found none that it can use on PATH", file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        python, libraries = sys.executable, str(Path(folder, "libraries"))
        if importlib.util.find_spec("ensurepip"):
            venv.create(folder, symlinks=True, with_pip=True)
            python = str(Path(folder, "bin", "python"))
        elif not importlib.util.find_spec("pip"):
            raise fail("this Python has no pip; on Debian or Ubuntu, install python3-venv")
        needs = ["--constraint", "requirements.txt", "py-rattler", "filelock", "platformdirs"]
        if subprocess.call([python, *PIP_INSTALL, "--target", libraries, *needs], cwd=ROOT):
            raise fail("pip could not install py-rattler; fix the cause above and run again")
        command = [python, "-I", "-B", "-c", FETCH, libraries, str(ROOT / "model"), str(ROOT / "flow")]
        fetched = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    if fetched.returncode:
        raise SystemExit(fetched.returncode)
    return fetched.stdout.strip()


def wanted(name: str) -> bytes:
    """What a step's stamp holds. It has the path because a copied venv still runs the original's code."""
    return b"\n".join([bytes(ROOT), VERSION.encode(), (ROOT / name).read_bytes()])


def stamp(name: str) -> Path:
    return VENV / (name + ".done")


def is_done(name: str) -> bool:
    return PYTHON.exists() and stamp(name).exists() and stamp(name).read_bytes() == wanted(name)


def install(name: str, lock: int, *arguments: str) -> None:
    contents = wanted(name)
    stamp(name).write_bytes(b"")
    # pip holds the lock too, so that one which outlives this process cannot collide with the next run.
    if subprocess.call([str(PYTHON), *PIP_INSTALL, *arguments], cwd=ROOT, pass_fds=[lock]):
        raise fail("pip could not install from " + name + "; fix the cause above and run again")
    stamp(name).write_bytes(contents)


def create_venv() -> None:
    if VENV.is_symlink():
        raise fail(".venv is a link, and rebuilding it would empty its target; remove the link")
    python = find_python()
    print(f"Installing Python packages into .venv, on {python}", file=sys.stderr)
    stamp("requirements.txt").unlink(missing_ok=True)  # first, in case clearing is cut short
    if subprocess.call([python, "-I", "-m", "venv", "--clear", str(VENV)]):
        raise fail(f"{python} could not make .venv; fix the cause above and run again")


def set_up(chosen: bool) -> None:
    with (ROOT / ".venv.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        built_on = suitable(str(PYTHON))
        overruled = chosen and suitable(sys.executable) not in ("", built_on)
        if not built_on or overruled or not is_done("requirements.txt"):
            create_venv()
            install("requirements.txt", lock.fileno(), "--requirement", "requirements.txt")
        if not is_done("pyproject.toml"):
            install("pyproject.toml", lock.fileno(), "--no-deps", "--editable", ".")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--chosen", action="store_true", help="the user chose this Python, so replace a .venv of another")
    add("--find-python", action="store_true", help=f"only print a Python {VERSION}, fetching it if need be")
    args = parser.parse_args()
    if args.find_python:
        print(find_python())
    else:
        set_up(args.chosen)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
