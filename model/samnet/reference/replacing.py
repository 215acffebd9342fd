"""The decorators that compile the reference, and that let a user's functions take the place of its equations.

Numba binds a function's globals when it compiles it. So a user's model gets its own copy of every function
between an entry point and the equations, and the built-in code pays nothing for being replaceable.
"""

import hashlib
import inspect
import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from functools import cache, wraps
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, cast

import numpy as np
from numba.core.errors import NumbaError, UnsupportedBytecodeError
from numba.extending import is_jitted, overload, register_jitable

from samnet.compiling import cached_njit
from samnet.reference import contracts, simd
from samnet.reference.user_model import UserModel, model_in_use

Function = Callable[..., Any]

# Nothing here allocates or divides, so reference counts and exceptions would only cost time.
COMPILER_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
_INLINED: Any = {"forceinline": True, **COMPILER_OPTIONS}

REPLACEABLE: dict[str, Function] = {}  # the built-in equations, by name
_HELPERS: dict[Function, dict[str, Any]] = {}  # with their options
_ENTRY_POINTS: dict[Function, dict[str, Any]] = {}


def helper[F: Function](function: F, **options: Any) -> F:
    """A function that compiled code may call."""
    _HELPERS[function] = options
    return register_jitable(inline="never", **options)(function)


def equation[F: Function](function: F) -> F:
    """A helper that is inlined."""
    return helper(function, **_INLINED)


def replaceable[F: Function](function: F) -> F:
    """An equation that a user's model may replace. Python's callers get the one in use."""

    @wraps(function)
    def in_use(*arguments: Any) -> Any:
        model = model_in_use()
        return (rebuilt_for(model).version_of(in_use) if model else function)(*arguments)

    REPLACEABLE[function.__name__], _HELPERS[in_use] = in_use, _INLINED
    overload(in_use, jit_options=_INLINED, strict=False)(lambda *_: function)
    return cast(F, in_use)


def entry_point(**options: Any) -> Callable[[Function], Function]:
    """A function that is compiled for the model in use, and cached on disk."""

    def decorate(function: Function) -> Function:
        built_in = cached_njit(_copy(function, function.__globals__, ""), **options)

        @wraps(function)
        def in_use(*arguments: Any) -> Any:
            model = model_in_use()
            return rebuilt_for(model).call(in_use, arguments) if model else built_in(*arguments)

        _ENTRY_POINTS[in_use] = options
        overload(in_use, strict=False)(lambda *_: lambda *arguments: built_in(*arguments))
        return in_use

    return decorate


@equation
def is_user_model() -> bool:
    """A constant in compiled code, for work that only a user's equations need."""
    return False


class Rebuilt:
    """The reference as one user's model makes it. Its functions run in Python and compiled alike."""

    def __init__(self, model: UserModel) -> None:
        self.model = model
        self._lock = threading.RLock()
        self._versions: dict[Function, Function] = {is_user_model: equation(lambda: True)}
        self._unbound: list[tuple[FunctionType, FunctionType, bool]] = []
        self._key = hashlib.sha256(model.source.encode())  # it grows by all that the user's functions use
        found = contracts.replacements_in(model, REPLACEABLE)
        self.replacements = {name: self._version(function, by_user=True) for name, function in found.items()}
        self._lifted = {
            REPLACEABLE[name]: simd.for_each_neuron(function, _INLINED)
            for name, function in self.replacements.items()
        }
        self._bind()
        contracts.check(model, self.replacements)

    def version_of(self, function: Function) -> Function:
        """What the reference calls in place of one of its own functions."""
        with self._lock:
            version = self._lifted.get(function) or self._version(function, by_user=False)
            self._bind()
            return version

    def call(self, entry: Function, arguments: tuple[Any, ...]) -> Any:
        try:
            return self.version_of(entry)(*arguments)
        except NumbaError, UnsupportedBytecodeError:
            contracts.check_compiles(self.model, self.replacements, COMPILER_OPTIONS)
            raise

    def _version(self, function: Any, by_user: bool) -> Function:
        """A copy, whose globals `_bind` fills in later, since functions may call each other in any order."""
        if function not in self._versions:
            body = getattr(function, "py_func", function) if by_user else inspect.unwrap(function)
            is_entry = function in _ENTRY_POINTS
            copy = _copy(body, {}, self._key.hexdigest() if is_entry else self.model.sha256)
            self._unbound.append((copy, body, by_user))
            if is_entry:
                self._versions[function] = cached_njit(copy, **_ENTRY_POINTS[function])
            else:
                self._versions[function] = helper(copy, **_HELPERS.get(function, _INLINED))
        return self._versions[function]

    def _bind(self) -> None:
        while self._unbound:
            copy, body, by_user = self._unbound.pop()
            codes = list(_nested(body.__code__))
            names = sorted({name for code in codes for name in code.co_names})
            for name in names:
                if name in body.__globals__:
                    copy.__globals__[name] = self._resolve(body.__globals__[name], names, by_user)
            for cell, original in zip(copy.__closure__ or (), body.__closure__ or (), strict=True):
                cell.cell_contents = self._resolve(original.cell_contents, names, by_user)
            if by_user:  # it may have been imported from a file that the model's hash does not cover
                self._note(body.__defaults__)
                self._note(tuple((code.co_code, code.co_names, code.co_consts) for code in codes))

    def _resolve(self, value: Any, names: list[str], by_user: bool) -> Any:
        """In a user's code neuron.fire is the built-in one, so that a replacement can build on it."""
        if isinstance(value, ModuleType) and not _is_library(value.__name__):
            view = ModuleType(value.__name__)
            for name in filter(vars(value).__contains__, names):
                others = [other for other in names if other != name]
                setattr(view, name, self._resolve(vars(value)[name], others, by_user))
            return view
        if isinstance(value, FunctionType) or is_jitted(value):
            if value in self._lifted and not by_user:
                return self._lifted[value]
            if value in _HELPERS or value in _ENTRY_POINTS:
                return self._version(value, by_user=False)
            if by_user and not _is_library(value.__module__):
                return self._version(value, by_user=True)
        if by_user:
            self._note(value)
        return value

    def _note(self, value: Any) -> None:
        """Numba freezes such values into the code that it caches."""
        if isinstance(value, tuple):
            for item in value:
                self._note(item)
        elif isinstance(value, int | float | str | bytes | np.ndarray | np.generic):
            self._key.update(pickle.dumps(value))


rebuilt_for = cache(Rebuilt)


def _is_library(module: str) -> bool:
    """Whether Numba has its own way to compile what is in it."""
    return module == simd.__name__ or module.partition(".")[0] in {"numpy", "numba", *sys.stdlib_module_names}


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _copy(function: Any, namespace: dict[str, Any], key: str) -> FunctionType:
    """Numba names machine code and cache files after a function, and watches only the file that holds it."""
    cells = tuple(CellType(cell.cell_contents) for cell in function.__closure__ or ())
    copy = FunctionType(function.__code__, namespace, function.__name__, function.__defaults__, cells)
    namespace.setdefault("__name__", __name__)
    copy.__module__ = namespace["__name__"]
    copy.__qualname__ = f"{function.__name__}_{hashlib.sha256(_sources() + key.encode()).hexdigest()[:16]}"
    return copy


@cache
def _sources() -> bytes:
    folder = Path(__file__).parent
    files = [folder.with_name("config.py"), *sorted(folder.glob("*.py"))]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()
