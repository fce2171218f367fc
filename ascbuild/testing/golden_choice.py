"""Which golden an operator is compared with: the one that the user named or passed, or else its own."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ascbuild.errors import RequestError
from ascbuild.files import shown
from ascbuild.operators.model import Operator
from ascbuild.testing.golden_callables import UserCallable, pack_callable
from ascbuild.testing.golden_text import read_golden
from ascbuild.testing.user_code import UserFile

GoldenLike = str | Path | Callable[..., Any]


class GoldenChoice:
    def __init__(self, golden: GoldenLike | None = None, cases: Path | None = None) -> None:
        """`golden` is `FILE:FUNCTION`, a file or a callable. A golden.py beside `cases` serves operators with none."""
        self.function: str | None = None
        self.option: str | None = None
        """As `--golden` would repeat it."""
        self.callable: UserCallable | None = None
        self._file: Path | None = None
        self._spare = cases.resolve().with_name("golden.py") if cases and cases.stem == "cases" else None
        if isinstance(golden, str | Path):
            self.option = str(golden)
            name, _, function = self.option.rpartition(":")
            file, self.function = (name, function) if name and function.isidentifier() else (self.option, None)
            if not Path(file).expanduser().is_file():
                raise RequestError(f"--golden takes FILE:FUNCTION, and there is no file {file}")
            self._file = Path(file).expanduser().resolve()
        elif golden is not None:
            self.callable, self.function = pack_callable(golden), UserCallable.FUNCTION

    @property
    def files(self) -> list[Path]:
        """Those that are no operator's own."""
        return [file for file in (self._file, self._spare) if file]

    def path(self, operator: Operator) -> Path | None:
        """None for a callable too."""
        spare = self._spare if self._spare and self._spare.is_file() else None
        return None if self.callable else self._file or operator.golden or spare

    def words(self, operator: Operator) -> frozenset[str]:
        if self.callable:
            return self.callable.text.words
        return read_golden(path).words if (path := self.path(operator)) else frozenset()

    def file(self, operator: Operator, root: Path, seconds: float) -> UserFile | None:
        """What `Golden.load` takes, with `function`."""
        if self.callable:
            return self.callable.lasting(seconds)
        return UserFile(path, shown(path, root), seconds) if (path := self.path(operator)) else None
