"""Running the Python that comes with an operator, and blaming its own line when it fails."""

import ctypes
import inspect
import sys
import threading
import traceback
import types
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ascbuild.errors import OperatorError, UnavailableError


class MissingPackageError(UnavailableError):
    """The operator's Python needs a package that is not installed."""


class _OutOfTime(BaseException):
    """Not an Exception, so that the user's own handlers let it through."""


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Cases run in threads, which no signal reaches. A call into a library ends first."""
    thread, raise_in = ctypes.c_ulong(threading.get_ident()), ctypes.pythonapi.PyThreadState_SetAsyncExc
    timer = threading.Timer(seconds, raise_in, (thread, ctypes.py_object(_OutOfTime)))
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()


@dataclass(frozen=True)
class UserFile:
    path: Path
    label: str
    seconds: float
    """How long one call into the file may take."""

    def execute(self) -> types.ModuleType:
        """Run the file as a module that can import its neighbours, leaving no bytecode in the user's tree."""
        module = types.ModuleType(f"ascbuild_user_{uuid.uuid4().hex}")
        module.__file__ = str(self.path)
        before, writes_bytecode = set(sys.modules), sys.dont_write_bytecode
        sys.modules[module.__name__] = module
        sys.path.insert(0, str(self.path.parent))
        sys.dont_write_bytecode = True
        try:
            with self.blamed("loading it"):
                exec(compile(self.path.read_bytes(), str(self.path), "exec", dont_inherit=True), module.__dict__)
        finally:
            sys.dont_write_bytecode = writes_bytecode
            sys.path.remove(str(self.path.parent))
            # Another operator may have a neighbour of the same name.
            for name in sys.modules.keys() - before:
                if Path(getattr(sys.modules[name], "__dict__", {}).get("__file__") or "").parent == self.path.parent:
                    del sys.modules[name]
        return module

    @contextmanager
    def blamed(self, actor: str) -> Iterator[None]:
        try:
            with np.errstate(all="ignore"), _time_limit(self.seconds):
                yield
        except ModuleNotFoundError as error:
            raise MissingPackageError(f"{self.label} needs the Python package '{error.name}'; install it") from None
        except (Exception, SystemExit, _OutOfTime) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == str(self.path)]
            line = lines[-1] if lines else getattr(error, "lineno", None)
            place = f"{self.label}:{line}" if line else self.label
            if isinstance(error, _OutOfTime):
                remedy = "raise --timeout, or lower --max-elements"
                raise OperatorError(f"{place}: {actor} was still running after {self.seconds:g} s; {remedy}") from None
            raise OperatorError(f"{place}: {actor} raised {type(error).__name__}: {error}") from None


def call_offering(function: Callable[..., Any], inputs: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
    """Call with the inputs by position, and with those keywords that the function takes."""
    if isinstance(function, np.ufunc):
        return function(*inputs)
    parameters = list(inspect.signature(function).parameters.values())
    taken = {p.name for p in parameters[: len(inputs)] if p.kind is p.POSITIONAL_OR_KEYWORD}
    takes_all = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)
    named = {parameter.name for parameter in parameters}
    # The vendor's generated code adds this ending to a name, and some goldens keep it.
    keywords = {f"{key}_in__" if f"{key}_in__" in named else key: value for key, value in keywords.items()}
    return function(*inputs, **{k: v for k, v in keywords.items() if k not in taken and (takes_all or k in named)})
