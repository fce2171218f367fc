"""C++ lowered to plain data: what an interpreter needs of one translation unit, with templates already instantiated.

Types, functions and statics are numbered within their unit. A reference is lowered to a pointer.
"""

from __future__ import annotations

from typing import Any, Literal

import msgspec

NONE = -1
Category = Literal["void", "number", "pointer", "array", "record", "string", "list", "closure", "other"]


class Op(msgspec.Struct, array_like=True, omit_defaults=True, gc=False):
    """An expression or a statement."""

    kind: str
    type: int = NONE
    args: list[Op] = []
    value: Any = None
    where: str = ""
    """The file and line of a statement of the user's."""


class Member(msgspec.Struct, array_like=True, frozen=True):
    key: str
    """`Class.field`, so that a base's field and a derived one's stay apart; or what `ASCBUILD_KNOWN` calls it."""
    type: int
    offset: int


class Layout(msgspec.Struct, omit_defaults=True):
    category: Category
    name: str = ""
    """Of a class, without template arguments; of a number, its dtype."""
    size: int = 0
    element: int = NONE
    """What an array or list holds, or a pointer leads to."""
    length: int = 0
    members: list[Member] = []
    bases: list[int] = []
    """Those that libclang shows, which a template's dependent bases are not."""
    has_hidden_base: bool = False
    is_plain: bool = False
    """It holds only numbers, at known offsets, so it can be turned into bytes and back."""
    is_raw: bool = False
    """It is kept as bytes, because code reinterprets it: a union, an array of numbers, or a class of those."""
    setup: int = NONE
    """The function that default-initializes one, if that does anything."""


class Function(msgspec.Struct, omit_defaults=True):
    name: str
    """Qualified, without template arguments; or the name that `ASCBUILD_NATIVE` gives it."""
    parameters: list[int] = []
    parameter_types: list[int] = []
    result: int = NONE
    template_values: list[int] = []
    """Like `parameter_types`, only of a function with no body here."""
    body: Op | None = None
    """None if it is defined in another unit, or left to the interpreter."""
    symbol: str = ""
    """What other units know it by."""
    is_lambda: bool = False


class Static(msgspec.Struct, omit_defaults=True):
    name: str
    initial: Op | None = None
    """None if it is defined in another unit."""
    symbol: str = ""


class Problem(msgspec.Struct, frozen=True):
    text: str
    where: str
    """The user's own line, where there is one."""
    is_ours: bool
    """It comes from something that our headers lack, not from a mistake in the source."""


class Program(msgspec.Struct):
    types: list[Layout] = []
    functions: list[Function] = []
    statics: list[Static] = []
    entry: int = NONE
    """The function that is marked as the entry, if this unit has it."""
    startup: list[int] = []
    """The statics that are initialized before anything runs, in order."""
    problems: list[Problem] = []
    """With any of these, nothing else is filled in."""
