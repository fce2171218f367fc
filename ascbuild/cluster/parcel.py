"""Some of this machine's files, named by content, with the folders and links that lead to them."""

import os
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ascbuild.files import digest
from ascbuild.hosts.runner.builds import redirect_includes


@dataclass(frozen=True)
class Parcel:
    """All names are absolute, and none leads through a link."""

    files: dict[str, str] = field(default_factory=dict)
    """Each with its content's hash."""
    folders: set[str] = field(default_factory=set)
    links: dict[str, str] = field(default_factory=dict)
    redirected: set[str] = field(default_factory=set)
    """Sources that include a file by its absolute path."""

    def unpack(self, store: Path, mirror: Path) -> None:
        """Makes `mirror` hold this and nothing else. `store` has the contents, under their hashes."""
        if mirror.exists():
            shutil.rmtree(mirror)
        for folder in ("", *self.folders):
            Path(f"{mirror}{folder}").mkdir(parents=True, exist_ok=True)
        for name, target in self.links.items():
            Path(f"{mirror}{name}").symlink_to(f"{mirror}{target}" if target.startswith("/") else target)
        for name, hashed in self.files.items():
            content = (store / hashed).read_bytes()
            if digest(content) != hashed:
                (store / hashed).unlink(missing_ok=True)
                raise OSError(f"its copy of {name} was damaged; run the command again")
            Path(f"{mirror}{name}").write_bytes(
                redirect_includes(content, str(mirror)) if name in self.redirected else content
            )


class Packer:
    """Reads each file once, so that an edit during a long run cannot spoil a parcel that is still to be sent."""

    def __init__(self) -> None:
        self.contents: dict[str, bytes] = {}
        self._hashes: dict[str, str] = {}

    def pack(self, paths: Iterable[str | Path], redirected: Iterable[str] = ()) -> Parcel:
        """A folder is packed without what it holds. What is missing here, or unreadable, is missing there too."""
        parcel, followed = Parcel(), {"": ""}

        def follow(path: str) -> str:
            if path not in followed:
                above, _, name = path.rpartition("/")
                folder = follow(above)
                real = {"": folder, ".": folder, "..": folder.rpartition("/")[0]}.get(name, f"{folder}/{name}")
                if Path(real).is_symlink():
                    target = parcel.links[real] = os.readlink(real)  # noqa: PTH115
                    real = follow(target if target.startswith("/") else f"{folder}/{target}")
                elif real and Path(real).is_dir():
                    parcel.folders.add(real)
                followed[path] = real
            return followed[path]

        for path in map(str, paths):
            if os.access(path, os.R_OK) and Path(real := follow(path)).is_file():
                parcel.files[real] = self._hash(real)
        parcel.redirected.update(followed[path] for path in redirected if path in followed)
        return parcel

    def _hash(self, file: str) -> str:
        if file not in self._hashes:
            content = Path(file).read_bytes()
            self._hashes[file] = digest(content)
            self.contents[self._hashes[file]] = content
        return self._hashes[file]
