"""What `compile` and `package` are asked to build."""

from dataclasses import dataclass

from ascbuild.pipeline.sharding import Shard
from ascbuild.settings import check_limits


@dataclass(frozen=True)
class BuildRequest:
    ops: tuple[str, ...]
    socs: tuple[str, ...]
    dtypes: tuple[str, ...]
    toolchain: str
    driver: str
    parallel: int | None = None
    timeout: float | None = None
    dry_run: bool = False
    shard: Shard | None = None
    variables: tuple[tuple[str, str], ...] = ()
    """CMake's, for programs."""

    def __post_init__(self) -> None:
        check_limits(self.parallel, self.timeout)

    @property
    def needs_device_soc(self) -> bool:
        return not (self.socs or self.dry_run or self.toolchain == "cpu")
