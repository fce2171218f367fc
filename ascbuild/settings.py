"""`ascbuild.toml`: optional settings, at the root of a tree and in an operator's own folder."""

from __future__ import annotations

import shlex
import sys
from pathlib import Path
from typing import Annotated, Any

import msgspec

from ascbuild.errors import RequestError, unknown_name
from ascbuild.socs import find_soc

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

FILE_NAME = "ascbuild.toml"
DEFAULT_MAX_ELEMENTS = 1 << 24
MAX_TIMEOUT = 1_000_000
_PATH_LISTS = ("include_dirs", "host_sources")


class Settings(msgspec.Struct, frozen=True):
    soc: str | None = None
    timeout: Annotated[float, msgspec.Meta(gt=0, le=MAX_TIMEOUT)] | None = None
    flags: tuple[str, ...] = ()
    include_dirs: tuple[str, ...] = ()
    host_sources: tuple[str, ...] = ()
    shapes: tuple[tuple[Annotated[int, msgspec.Meta(ge=0)], ...], ...] = ()
    inputs: dict[str, Any] = {}
    attrs: dict[str, Any] = {}


class HostSettings(msgspec.Struct, frozen=True):
    address: str | None = None
    """What `ssh` would be given. Default: the host's name."""
    prefix: tuple[str, ...] = ()
    """A command that runs its arguments where CANN is, such as `docker exec -i cann`."""
    python: str | None = None
    folder: str | None = None
    store_mib: Annotated[int, msgspec.Meta(ge=0)] = 2048


class ProjectSettings:
    def __init__(self, root: Path) -> None:
        self.file = root / FILE_NAME
        table = _read(self.file)
        named = table.pop("operators", {})
        if not isinstance(named, dict) or not all(isinstance(entry, dict) for entry in named.values()):
            raise RequestError(f"{self.file}: write one table per operator, as [operators.NAME]")
        self.hosts = _hosts(table.pop("hosts", {}), self.file)
        self._shared = _checked(table, self.file, "")
        self.named = {name: _checked(entry, self.file, f"operators.{name}.") for name, entry in named.items()}

    def for_operator(self, name: str, folder: Path) -> Settings:
        """The project's settings, then its table for this operator, then the operator's own file; the last wins."""
        own_file = folder / FILE_NAME
        own = {} if own_file == self.file else _checked(_read(own_file), own_file, "")
        return msgspec.convert(self._shared | self.named.get(name, {}) | own, Settings)


def _read(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except UnicodeDecodeError:
        raise RequestError(f"{file} is not UTF-8 text; save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise RequestError(f"{file} is not valid TOML: {error}") from None


def _hosts(tables: Any, file: Path) -> dict[str, HostSettings]:
    if not isinstance(tables, dict) or not all(isinstance(entry, dict) for entry in tables.values()):
        raise RequestError(f"{file}: write one table per host, as [hosts.NAME]")
    hosts = {}
    for name, table in tables.items():
        for key in table.keys() - HostSettings.__struct_fields__:
            raise RequestError(f"{file}: [hosts.{name}]: {unknown_name('key', key, HostSettings.__struct_fields__)}")
        try:
            words = {"prefix": shlex.split(table["prefix"])} if isinstance(table.get("prefix"), str) else {}
            hosts[name] = msgspec.convert(table | words, HostSettings)
        except (msgspec.ValidationError, ValueError) as error:
            raise RequestError(f"{file}: [hosts.{name}]: {str(error).replace('`$.', '`')}") from None
    return hosts


def _checked(table: dict[str, Any], file: Path, prefix: str) -> dict[str, Any]:
    """The table, with its paths made absolute."""
    for key in table:
        if key not in Settings.__struct_fields__:
            known = (
                prefix + field for field in (*Settings.__struct_fields__, *([] if prefix else ["operators", "hosts"]))
            )
            raise RequestError(f"{file}: {unknown_name('key', prefix + key, known)}")
    try:
        if soc := msgspec.convert(table, Settings).soc:
            find_soc(soc)
    except (msgspec.ValidationError, RequestError) as error:
        raise RequestError(f"{file}: {str(error).replace('`$.', '`' + prefix)}") from None
    paths = {key: [(file.parent / name).resolve() for name in table[key]] for key in _PATH_LISTS if key in table}
    for key, listed in paths.items():
        if missing := [path for path in listed if not path.exists()]:
            raise RequestError(f"{file}: {prefix}{key} names {missing[0]}, which does not exist")
    return table | {key: list(map(str, listed)) for key, listed in paths.items()}
