"""Pickles in which paths change on the way, so that neither side sees the other's folders."""

import io
import pickle
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ascbuild.errors import AscbuildError


class _Pickler(pickle.Pickler):
    def __init__(self, stream: io.BytesIO, rename: Callable[[str], str]) -> None:
        super().__init__(stream)
        self._rename = rename

    def persistent_id(self, value: object) -> bytes | None:
        """Bytes, because a name that is itself a string would be renamed in turn."""
        if isinstance(value, Path):
            return b"p" + self._rename(str(value)).encode(errors="surrogatepass")
        if type(value) is str and (renamed := self._rename(value)) != value:
            return b"s" + renamed.encode(errors="surrogatepass")
        return None

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, AscbuildError):
            return _error, (type(value), value.args), vars(value)
        return NotImplemented


def _error(kind: type[AscbuildError], args: tuple[object, ...]) -> AscbuildError:
    """Without calling the class, which may want more than `args` holds."""
    return kind.__new__(kind, *args)


def dumps(value: object, folders: Mapping[str, str] | None = None) -> bytes:
    """`folders` gives the names that take the place of some folders, in paths and in any text."""
    names = folders or {}
    pattern = re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))))
    stream = io.BytesIO()
    _Pickler(stream, lambda text: pattern.sub(lambda found: names[found[0]], text) if names else text).dump(value)
    return stream.getvalue()


def loads(data: bytes, mirror: str = "") -> Any:
    """Each absolute `Path` comes out below `mirror`."""

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, name: bytes) -> str | Path:
            text = name[1:].decode(errors="surrogatepass")
            return text if name.startswith(b"s") else Path(mirror * text.startswith("/") + text)

    return Unpickler(io.BytesIO(data)).load()
