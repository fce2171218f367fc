"""In a child process: calling a user's function with the arguments, and the kind of array, that it was written for."""

import inspect
import random
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from traceback import walk_tb
from typing import Any, NamedTuple

import numpy as np

from ascbuild.backends.arrays import as_native, is_native
from ascbuild.dtypes import DTYPES, is_coarse
from ascbuild.testing.torch_tensors import is_torch, seed_torch, to_tensor
from ascbuild.testing.user_code import call_offering

_Function = Callable[..., Any]
# What a function raises when it is given the other library's arrays.
_MISMATCHES = (TypeError, AttributeError)


@dataclass(frozen=True)
class Arguments:
    tensors: Sequence[Any]
    """Each an array, a list of arrays or None."""
    names: Sequence[str]
    """Those of the tensors, or none to pass them by position alone, as the vendor's test kit does."""
    attrs: Mapping[str, Any]
    context: Mapping[str, Any]
    """Further keywords, for a function that takes them."""
    must_last: bool = False
    """Whether the function must be given copies."""
    in_float64: bool = False
    """Whether PyTorch's floats are to be widened, as a cann-bench task expects."""


class Called(NamedTuple):
    result: Any
    tensors: list[Any]
    """The arguments, as the function left them."""
    members: list[Any]
    """The tensors that it was given, even if it has put others in their lists."""


def plain(name: str) -> str:
    return name.replace("_", "").lower()


def each_array(change: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [each_array(change, item) for item in value]
    return None if value is None else change(value)


def members_of(value: Any) -> list[Any]:
    found: list[Any] = []
    each_array(found.append, value)
    return found


def call_user(function: _Function, arguments: Arguments, libraries: frozenset[str]) -> Called:
    """`libraries` are those that its source uses.

    Where the source leaves the kind of array open, each is tried. The error is that of the attempt that got furthest.
    """
    for dtype in filter(is_coarse, arguments.context.get("output_dtypes", ())):
        # So that `astype` knows the name.
        DTYPES[dtype].numpy()
    kinds, errors = _kinds(function, arguments.tensors, libraries), list[Exception]()
    for kind in kinds:
        if errors and kind is to_tensor and not find_spec("torch"):
            continue
        tensors = each_array(np.asarray if kinds == [np.copy] and not arguments.must_last else kind, arguments.tensors)
        tensors = each_array(_doubled, tensors) if arguments.in_float64 and kind is to_tensor else tensors
        members = members_of(tensors)
        _seed(zlib.crc32(str(arguments.context.get("testcase_name")).encode(errors="replace")))
        try:
            return Called(_call(function, tensors, arguments), tensors, members)
        except Exception as error:
            if not errors and not isinstance(error, _MISMATCHES):
                raise
            errors.append(error)
    raise max(errors, key=_progress)


def _kinds(function: _Function, tensors: Sequence[Any], libraries: frozenset[str]) -> list[Callable[[Any], Any]]:
    """How to make its arguments from our arrays, the likeliest way first."""
    annotations = " ".join(str(parameter.annotation) for parameter in _parameters(function) or ())
    if "ndarray" in annotations.lower():
        return [np.copy]
    if is_torch(function, "Module") or ("Tensor" in annotations and "tensorflow" not in annotations):
        return [to_tensor]
    if libraries == {"numpy"}:
        return [np.copy]
    if libraries == {"torch"}:
        return [to_tensor, np.copy]
    # `torch.from_numpy` refuses bfloat16. The same values in float32 have the same answer, only more exact.
    is_narrow = "torch" in libraries and not all(map(is_native, members_of(tensors)))
    return [np.copy, to_tensor, *[as_native] * is_narrow]


def _doubled(tensor: Any) -> Any:
    return tensor.double() if tensor.is_floating_point() else tensor


def _progress(error: Exception) -> tuple[list[int], bool]:
    """How far the user's file had run, and whether it then met a fault of another kind than a wrong type."""
    frames = [frame for frame, _ in walk_tb(error.__traceback__)]
    own = [frame for frame in frames if not str(frame.f_globals.get("__name__")).startswith("ascbuild.")]
    return [frame.f_lasti for frame in own if frame.f_globals is own[0].f_globals], not isinstance(error, _MISMATCHES)


def _seed(seed: int) -> None:
    """So that a plugin's random data follows from the case, whichever process runs it and after whatever else."""
    random.seed(seed)
    np.random.seed(seed)
    seed_torch(seed)


def _parameters(function: Any) -> list[inspect.Parameter] | None:
    """None for a function written in C that does not tell."""
    try:
        signature = inspect.signature(function.forward if is_torch(function, "Module") else function)
        return list(signature.parameters.values())
    except ValueError:
        return None


def _call(function: Any, tensors: list[Any], arguments: Arguments) -> Any:
    attrs, keywords = arguments.attrs, {**arguments.context, **arguments.attrs}
    if inspect.isclass(function):
        wanted = {plain(name): name for name in inspect.signature(function.__init__).parameters}
        function = function(**{wanted[plain(key)]: value for key, value in attrs.items() if plain(key) in wanted})
        function = function.eval() if is_torch(function, "Module") else function
    if isinstance(function, np.ufunc):
        return function(*tensors)
    if (parameters := _parameters(function)) is None:
        present = [tensor for tensor in tensors if tensor is not None]
        try:
            return function(*present, **attrs)
        except TypeError:
            return function(*present)
    if arguments.names:
        function, tensors, keywords = _by_name(function, parameters, tensors, arguments)
    return call_offering(function, parameters, tensors, keywords)


def _by_name(
    function: _Function, parameters: list[inspect.Parameter], tensors: list[Any], arguments: Arguments
) -> tuple[_Function, list[Any], dict[str, Any]]:
    """Names match whatever their case and underscores. Unless all do, tensors fill the places that attributes leave."""
    named = {plain(p.name): p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}
    keywords = dict(arguments.context)
    for key, value in arguments.attrs.items():
        parameter = named.get(plain(key))
        # A definition has no None: an attribute that is not set is an empty text or list.
        is_unset = parameter and parameter.default is None and isinstance(value, str | list | tuple) and not value
        keywords[parameter.name if parameter else key] = None if is_unset else value
    if any(parameter.kind in (parameter.POSITIONAL_ONLY, parameter.VAR_POSITIONAL) for parameter in parameters):
        return function, tensors, keywords
    given = dict(zip(map(plain, arguments.names), tensors, strict=True))
    if all(name in named or tensor is None for name, tensor in given.items()):
        places = {named[name].name: tensor for name, tensor in given.items() if name in named}
    else:
        free = [p.name for p in parameters if p.kind is p.POSITIONAL_OR_KEYWORD and p.name not in keywords]
        if any(tensor is not None for tensor in tensors[len(free) :]):
            return function, tensors, keywords
        places = dict(zip(free, tensors, strict=False))
    return partial(function, **places), [], {key: value for key, value in keywords.items() if key not in places}
