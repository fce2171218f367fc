"""A call that is to be made on a worker. Nothing here loads Dask, which a worker's child process has no use for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from ascbuild.cluster.child import Place
from ascbuild.cluster.parcel import Packer, Parcel

T = TypeVar("T")


@dataclass(frozen=True)
class Needs:
    npu: bool = False
    workers: frozenset[str] | None = None
    """None for any, including those that join later."""


@dataclass(frozen=True)
class Task(Generic[T]):
    label: str
    call: Callable[[Place], T]
    """Each `Path` in it arrives below the place's mirror, and each path in its result comes back as ours."""
    needs: Needs = Needs()
    pack: Callable[[Packer], Parcel] = lambda _: Parcel()
    """Called late, so that workers start while later tasks are still being packed."""
