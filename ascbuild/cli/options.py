"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Op = Annotated[str, Argument(metavar="OP", help="A name, an operator type, or a path below the root.")]
Ops = Annotated[
    list[str] | None,
    Argument(metavar="[OP]...", help="Names, operator types, paths below the root, or globs. Default: all."),
]
Root = Annotated[Path, Option("--root", metavar="DIR", help="The tree of operators.")]
BuildDir = Annotated[
    Path | None, Option("--build-dir", metavar="DIR", help="Where generated files go. Default: .ascbuild in the root.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
Verbose = Annotated[bool, Option("--verbose", "-v", help="Print more detail.")]
Timeout = Annotated[
    float | None, Option("--timeout", metavar="SECONDS", help="The limit for each launch. Default: 60.")
]
StepTimeout = Annotated[float | None, Option("--timeout", metavar="SECONDS", help="The limit for each build step.")]
_SOC_HELP = "A family or a full chip name. Default: the project's, else the device's, else the newest."
Soc = Annotated[str | None, Option("--soc", metavar="SOC", help=_SOC_HELP)]
Socs = Annotated[list[str] | None, Option("--soc", metavar="SOC", help=f"{_SOC_HELP} Repeatable.")]
Dtypes = Annotated[
    list[str] | None, Option("--dtype", metavar="DTYPE", help="Only variants with this first input. Repeatable.")
]
Jobs = Annotated[int | None, Option("--jobs", "-j", metavar="N", help="How much to run at once. Default: the CPUs.")]
Backend = Annotated[str, Option("--backend", metavar="NAME", help="auto, npu, cpu or numpy.")]
NoCheck = Annotated[bool, Option("--no-check", help="Run on the CPU without the kernel checker.")]
Device = Annotated[int | None, Option("--device", metavar="N", help="Which NPU to use. Default: 0.")]
Package = Annotated[
    Path | None, Option("--package", metavar="FILE", help="Run this package's binaries, and compile nothing.")
]
Toolchain = Annotated[str, Option("--toolchain", metavar="NAME", help="auto, cann or cpu.")]
Driver = Annotated[str, Option("--driver", metavar="NAME", help="How CANN compiles kernels: auto, opc or bisheng.")]
DryRun = Annotated[bool, Option("--dry-run", help="Print the commands instead of running them.")]
Remote = Annotated[
    str | None,
    Option("--remote", metavar="HOST", help="Work on this host: an SSH alias, USER@HOST:PORT, or from ascbuild.toml."),
]
Shard = Annotated[
    str | None, Option("--shard", metavar="I/N", help="Only part I of N of the operators, for a CI matrix.")
]
SshConfig = Annotated[Path | None, Option("--ssh-config", metavar="FILE", help="The SSH configuration, as ssh -F.")]
