"""The self-extracting installer: the archive, the code that `ascbuild install` runs, and makeself around them."""

import os
import re
import shutil
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from ascbuild.builder.templates import render
from ascbuild.errors import UnavailableError
from ascbuild.hosts.local import LocalHost
from ascbuild.hosts.runner import processes
from ascbuild.hosts.runner.packages import INSTALLER_PAYLOAD
from ascbuild.packaging.contents import FIXED_TIME

_MODULES = ("__init__", "calls", "folders", "packages", "installing", "installer")
_IN_TOOLKIT = "tools/op_project_templates/ascendc/customize/cmake/util/makeself"
_HEADER_FOLDERS = (".", "../share/makeself", "../libexec", "../libexec/makeself")
_FIRST_LINE = re.compile(r"^#! ?/bin/(?:ba)?sh\n", re.MULTILINE)
_OPTIONS = (
    "--quiet", "--nocomp", "--nomd5", "--sha256", "--nox11", "--keep-umask", "--packaging-date", "not recorded",
    "--tar-extra", f"--mtime=@{FIXED_TIME} --owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX",
)  # fmt: skip
_REMEDY = "install makeself (apt-get install makeself), or use --format tar.gz"
_SECONDS = 600


@dataclass(frozen=True)
class Makeself:
    program: Path
    header: Path

    def wrap(self, archive: Path, name: str, folder: Path) -> Path:
        """The installer, made in the empty `folder` and seen to run."""
        staged = folder / "installer"
        (staged / "ascbuild_installer").mkdir(parents=True)
        shutil.copyfile(archive, staged / INSTALLER_PAYLOAD)
        for module in _MODULES:
            source = files("ascbuild.hosts.runner").joinpath(f"{module}.py").read_bytes()
            (staged / "ascbuild_installer" / f"{module}.py").write_bytes(source)
        (staged / "install.sh").write_text(render("package/install.sh.j2", payload=INSTALLER_PAYLOAD, name=name))
        (staged / "install.sh").chmod(0o755)
        size = sum(file.stat().st_size for file in staged.rglob("*") if file.is_file())
        (folder / "header.sh").write_text(self._adapted_header(size))
        options = [*_OPTIONS, "--header", "./header.sh"]
        self._run(["bash", str(self.program), *options, staged.name, name, name, "./install.sh"], folder, "")
        self._run(["sh", f"./{name}", "--verify"], folder, "SUCCESS")
        return folder / name

    def _adapted_header(self, size: int) -> str:
        """makeself's own, which is a here-document, with no trace of this machine and CANN's way to take options."""
        arguments = render("package/arguments.sh.j2").replace("$", r"\$")
        adapted = _FIRST_LINE.sub(lambda line: line[0] + arguments, self.header.read_text(), count=1)
        return f"USIZE={size // 1024 + 64}\nMS_COMMAND='ascbuild package --format run'\n{adapted}"

    def _run(self, argv: list[str], folder: Path, expected: str) -> None:
        environment = {"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": "C"}
        environment |= {name: os.environ[name] for name in ("HOME", "TMPDIR") if name in os.environ}
        ran = LocalHost().call(processes.run, argv, environment, str(folder), _SECONDS)
        if ran.status != 0 or expected not in ran.stdout:
            said = (ran.stderr + ran.stdout).strip()[-1000:]
            raise UnavailableError(f"{self.program} made no working installer; {_REMEDY}\n{said}".strip())


def find_makeself(toolkit_root: str | None) -> Makeself:
    found = [shutil.which(name) for name in ("makeself", "makeself.sh")]
    found.append(toolkit_root and f"{toolkit_root}/{_IN_TOOLKIT}/makeself.sh")
    for program in (Path(path).resolve() for path in found if path):
        for header in (program.parent / folder / "makeself-header.sh" for folder in _HEADER_FOLDERS):
            if program.is_file() and header.is_file():
                return Makeself(program, header)
    places = "on PATH" + (" or in the toolkit" if toolkit_root else "")
    raise UnavailableError(
        f"--format run needs makeself and its makeself-header.sh, and neither is {places}; {_REMEDY}"
    )
