"""What a user's model file must hold, and what the trainer and the engines count on each equation to do."""

import ast
import difflib
import inspect
import random
import re
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from numbers import Integral
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba.core.errors import NumbaError, UnsupportedBytecodeError
from numba.extending import is_jitted

from samnet.config import RATES, ROUNDING_BITS, TRACE_FRAC_BITS
from samnet.errors import SamnetError
from samnet.reference.simd import power
from samnet.reference.user_model import UserModel

Functions = Mapping[str, Callable[..., Any]]

# Each equation's arguments and results, named by the kind of value that `_ranges` allows.
_NEURON = "drive weight reset potential_bits"
_SIGNATURES = {
    "saturate": ("drive potential_bits", "potential any"),
    "leak": ("potential", "any"),
    "fire": (f"potential {_NEURON}", "spike any potential any"),
    "cell": (f"potential state {_NEURON} frac_bits", "spike any potential any any"),
    "next_trace": ("trace spike", "any"),
    "count_error": ("error spike spike spike", "error any"),
    "feedback_weight": ("weight frac_bits", "any"),
    "hidden_error": ("feedback level spike potential reset spike", "error"),
    "next_dither": ("dither", "state"),
    "random_rounding": ("dither", "rounding"),
    "weight_step": ("trace rate frac_bits rounding", "any"),
    "threshold_step": ("rate frac_bits", "any"),
    "next_weight": ("weight error step weight_bits", "weight any"),
    "next_threshold": ("weight error step weight_bits", "weight any"),
}
_PROBES = 1000
_POWER = "_samnet_power"
_ONLY_ON_ERRORS = "The engines update only neurons that have an error, so such a rule is not supported"


class _Powers(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if not isinstance(node.op, ast.Pow) or isinstance(node.right, ast.Constant):
            return node
        return ast.copy_location(ast.Call(ast.Name(_POWER), [node.left, node.right]), node)


def replacements_in(model: UserModel, built_in: Functions) -> dict[str, Callable[..., Any]]:
    """Run the file. One that would replace nothing is refused, as it would pass for the built-in model."""
    namespace: dict[str, Any] = {"__name__": "samnet_user_model", "__file__": model.path, _POWER: power}
    with _running(model):
        tree = ast.parse(model.source, model.path)
        exec(compile(ast.fix_missing_locations(_Powers().visit(tree)), model.path, "exec"), namespace)
    functions: Functions = {
        name: value
        for name, value in namespace.items()
        if (isinstance(value, FunctionType) or is_jitted(value)) and value is not built_in.get(name)
    }
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    defined = {node.name for node in tree.body if isinstance(node, ast.FunctionDef)}
    for name in sorted(defined - used - built_in.keys()):
        if meant := difflib.get_close_matches(name.lower(), built_in, 1, 0.75):
            raise SamnetError(f"{name} in {model.path} replaces nothing and is not used; is it {meant[0]}?")
    found = {name: function for name, function in functions.items() if name in built_in}
    if not found:
        raise SamnetError(
            f"{model.path} replaces nothing in the model; define one or more of {', '.join(built_in)}"
        )
    for name, function in found.items():
        wanted = list(inspect.signature(built_in[name]).parameters)
        if len(given := inspect.signature(function).parameters) != len(wanted):
            raise SamnetError(
                f"{name} in {model.path} must take ({', '.join(wanted)}), not ({', '.join(given)})"
            )
    return found


def check(model: UserModel, replacements: Functions) -> None:
    """Try each function in Python, on the ends of its ranges and on values between."""
    draw = random.Random(0)
    for name, function in replacements.items():
        kinds, results = map(str.split, _SIGNATURES[name])
        for _ in range(_PROBES):
            ranges = _ranges(*draw.choice([(16, 18, 24), (14, 16, 22), (12, 14, 16), (20, 22, 27)]))
            arguments = [_value(ranges[kind], draw) for kind in kinds]
            with _running(model):
                returned = function(*arguments)
            if problem := _problem(name, arguments, returned, [ranges[kind] for kind in results]):
                call = f"{name}({', '.join(map(str, arguments))})"
                raise SamnetError(f"{call} in {model.path} returns {returned}, {problem}")


def check_compiles(model: UserModel, replacements: Functions, options: Mapping[str, Any]) -> None:
    """Numba's own message for the whole trainer runs to pages, and starts far from the user's code."""
    for name, function in replacements.items():
        try:
            compiled = numba.njit((numba.int64,) * len(_SIGNATURES[name][0].split()), **options)(function)
        except (NumbaError, UnsupportedBytecodeError) as error:
            lines = re.sub(r"\x1b\[\d+m", "", str(error)).splitlines()
            reason = next(line for line in lines if line.strip() and not line.startswith("Failed in"))
            raise SamnetError(
                f"{name} in {model.path} cannot be compiled. It may use whole numbers, tuples and NumPy "
                f"tables, with if, for and while. Numba says: {reason.strip()}"
            ) from None
        if re.search("float|complex|none|Optional", str(kind := compiled.nopython_signatures[0].return_type)):
            raise SamnetError(f"{name} in {model.path} can return {kind}, where whole numbers are needed")


def _problem(name: str, arguments: list[int], returned: Any, ranges: list[range]) -> str | None:
    values = returned if isinstance(returned, tuple) else (returned,)
    if len(values) != len(ranges) or isinstance(returned, tuple) != (len(ranges) > 1):
        return (
            f"where a tuple of {len(ranges)} is needed" if len(ranges) > 1 else "where one number is needed"
        )
    for value, allowed in zip(values, ranges, strict=True):
        if not isinstance(value, Integral | np.bool_):
            return "but the model is in fixed point: return whole numbers, and use >> or // to divide"
        if int(value) not in allowed:
            return f"but {value} is outside the range that it is stored in, {allowed[0]} to {allowed[-1]}"
    if name in ("next_weight", "next_threshold") and arguments[1] == 0 and values != (arguments[0], 0):
        return f"a change where there is no error. {_ONLY_ON_ERRORS}"
    if name == "hidden_error" and arguments[0] == 0 and returned:
        return f"an error where the layer above has none. {_ONLY_ON_ERRORS}"
    return None


def _ranges(frac_bits: int, weight_bits: int, potential_bits: int) -> dict[str, range]:
    def signed(bits: int) -> range:
        return range(-(2 ** (bits - 1)), 2 ** (bits - 1))

    widths = {"frac_bits": frac_bits, "weight_bits": weight_bits, "potential_bits": potential_bits}
    return {
        **{name: range(bits, bits + 1) for name, bits in widths.items()},
        "any": signed(32),
        "potential": signed(potential_bits),
        "drive": signed(potential_bits + 1),
        "weight": signed(weight_bits),
        "feedback": signed(14),
        "level": range(2**12),
        "reset": range(255 << frac_bits - 6),
        "step": range(2 ** (frac_bits - 4)),
        "state": range(2**16),
        "dither": range(1, 2**16),
        "trace": range(11 << TRACE_FRAC_BITS),
        "rounding": range(2**ROUNDING_BITS),
        "rate": range(RATES[0], RATES[-1] + 1),
        "spike": range(2),
        "error": range(-1, 2),
    }


def _value(allowed: range, draw: random.Random) -> int:
    anywhere = draw.choice(allowed)
    choices = [allowed[0], allowed[-1], 0, anywhere, anywhere >> draw.randrange(20), draw.randint(-3, 3)]
    return draw.choice([value for value in choices if value in allowed])


@contextmanager
def _running(model: UserModel) -> Iterator[None]:
    """Whatever the user's code raises becomes one line that names its place."""
    try:
        yield
    except SyntaxError as error:
        raise SamnetError(f"{error.filename or model.path}, line {error.lineno}: {error.msg}") from None
    except (Exception, SystemExit) as error:
        lines = [at.lineno for at in traceback.extract_tb(error.__traceback__) if at.filename == model.path]
        place = f"{model.path}, line {lines[-1]}" if lines else model.path
        raise SamnetError(f"{place}: {type(error).__name__}: {error}") from None
