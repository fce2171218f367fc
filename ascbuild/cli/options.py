"""Options that several commands share. A command takes a whole group of them as one dataclass parameter."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from ascbuild.errors import AscbuildError, RequestError

# Enough for experimental/<category>/<operator>, and it bounds the search in a folder that holds no operators.
_DEPTH = 3


# What the shell offers for a value. None of these writes a file or reads a source, since they run on every Tab.
def _offered_operators(context: Context) -> list[str]:
    from ascbuild.builder.folder import DEFAULT_NAME
    from ascbuild.operators.folders import find_folders

    root = _root(context)
    folders = find_folders(root, root / DEFAULT_NAME, _DEPTH)
    return sorted({folder.path.name for folder in folders if not folder.is_flat and folder.kernel_dir.is_dir()})


def _offered_hosts(context: Context) -> list[str]:
    from ascbuild.settings import ProjectSettings

    try:
        return list(ProjectSettings(_root(context)).hosts)
    except (AscbuildError, OSError):
        return []


def _offered_socs() -> Iterable[str]:
    from ascbuild.socs import families

    return [soc.name for soc in families()]


def _offered_dtypes() -> Iterable[str]:
    from ascbuild.dtypes import DTYPES

    return DTYPES


def _root(context: Context) -> Path:
    return Path(context.params.get("root") or ".").expanduser().resolve()


def choice(flag: str, metavar: str, names: str, text: str) -> Any:
    """An option that takes one of some words. The API checks them, so that it and the command refuse alike."""
    *first, last = names.split()
    described = f"{text}: {', '.join(first)} or {last}."
    return Option(flag, metavar=metavar, help=described, autocompletion=lambda: [*first, last])


def assignments(option: str, texts: Sequence[str] | None) -> dict[str, str]:
    values: dict[str, str] = {}
    for text in texts or ():
        name, equals, value = (part.strip() for part in text.partition("="))
        if not (name and equals):
            raise RequestError(f"{option} takes NAME=VALUE, not '{text}'")
        if name in values:
            raise RequestError(f"{option} gives '{name}' twice; keep one")
        values[name] = value
    return values


def _operator(text: str) -> Any:
    return Argument(metavar="OP", help=text, autocompletion=_offered_operators)


def soc_option(text: str) -> Any:
    return Option("--soc", metavar="SOC", help=f"A family or a full chip name. {text}", autocompletion=_offered_socs)


_DEFAULT_SOC = "Default: the project's, else the device's, else the newest."
_DTYPE_HELP = "Only variants with this first input. Repeatable."
_REMOTE_HELP = "Work on this host: an SSH alias, USER@HOST:PORT, or from ascbuild.toml."

Op = Annotated[str, _operator("A name, an operator type, or a path below the root.")]
Runnable = Annotated[str, _operator("An operator's name, type or path; or a program's .asc or .cpp file.")]
Ops = Annotated[list[str] | None, _operator("Names, operator types, paths below the root, or globs. Default: all.")]
Root = Annotated[Path, Option("--root", metavar="DIR", help="The tree of operators.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
Verbose = Annotated[bool, Option("--verbose", "-v", help="Print more detail.")]
Soc = Annotated[str | None, soc_option(_DEFAULT_SOC)]
Socs = Annotated[list[str] | None, soc_option(f"{_DEFAULT_SOC} Repeatable.")]
Dtypes = Annotated[
    list[str] | None, Option("--dtype", metavar="DTYPE", help=_DTYPE_HELP, autocompletion=_offered_dtypes)
]
Jobs = Annotated[
    int | None,
    Option("--jobs", "-j", metavar="N", help="How much to run at once. Default: what the CPUs and memory allow."),
]
Driver = Annotated[str, choice("--driver", "NAME", "auto opc bisheng", "How CANN compiles kernels")]
Device = Annotated[int | None, Option("--device", metavar="N", help="Which NPU to use. Default: 0.")]
DryRun = Annotated[bool, Option("--dry-run", help="Print the commands instead of running them.")]
Explain = Annotated[bool, Option("--explain", help="Say why each build step runs.")]
Remote = Annotated[str | None, Option("--remote", metavar="HOST", help=_REMOTE_HELP, autocompletion=_offered_hosts)]
Shard = Annotated[
    str | None, Option("--shard", metavar="I/N", help="Only part I of N of the operators, for a CI matrix.")
]
Cluster = Annotated[
    str | None, Option("--cluster", metavar="ADDRESS", help="Spread operators over this Dask scheduler's workers.")
]
Variables = Annotated[
    list[str] | None, Option("-D", metavar="NAME=VALUE", help="A CMake variable of a program's project. Repeatable.")
]
SshConfig = Annotated[Path | None, Option("--ssh-config", metavar="FILE", help="The SSH configuration, as ssh -F.")]


@dataclass(frozen=True)
class Local:
    """Of every command that reads a tree."""

    root: Root = Path()
    build_dir: Annotated[
        Path | None,
        Option("--build-dir", metavar="DIR", help="Where generated files go. Default: .ascbuild in the root."),
    ] = None
    as_json: Json = False
    verbose: Verbose = False


@dataclass(frozen=True)
class Common(Local):
    """Of those that can also work on another machine."""

    remote: Remote = None
    ssh_config: SshConfig = None


@dataclass(frozen=True)
class Building:
    """Of `compile` and `package`."""

    toolchain: Annotated[str, choice("--toolchain", "NAME", "auto cann cpu", "What compiles")] = "auto"
    driver: Driver = "auto"
    socs: Socs = None
    dtypes: Dtypes = None
    jobs: Jobs = None
    dry_run: DryRun = False
    explain: Explain = False
    timeout: Annotated[float | None, Option("--timeout", metavar="SECONDS", help="The limit for each build step.")] = (
        None
    )

    @property
    def keywords(self) -> dict[str, Any]:
        """For `Project.compile` and `Project.package`."""
        given = {name: value for name, value in vars(self).items() if name != "explain"}
        return given | {"socs": self.socs or (), "dtypes": self.dtypes or ()}


@dataclass(frozen=True)
class Launching:
    """Of `run` and `test`."""

    backend: Annotated[str, choice("--backend", "NAME", "auto npu cpu numpy", "What runs kernels")] = "auto"
    device: Device = None
    package: Annotated[
        Path | None, Option("--package", metavar="FILE", help="Run this package's binaries, and compile nothing.")
    ] = None
    timeout: Annotated[
        float | None, Option("--timeout", metavar="SECONDS", help="For each launch, default 60; or a program, 300.")
    ] = None
    no_check: Annotated[bool, Option("--no-check", help="Run on the CPU without the kernel checker.")] = False
    dry_run: DryRun = False
    explain: Explain = False

    def __post_init__(self) -> None:
        if self.dry_run and self.package:
            raise RequestError("--dry-run prints build commands, and with --package nothing is built; drop one of them")

    @property
    def keywords(self) -> dict[str, Any]:
        """For `Project.run` and `Project.test`."""
        shared = {name: getattr(self, name) for name in ("backend", "device", "package", "timeout")}
        return shared | {"check": not self.no_check}
