"""The `ascbuild` program, and the one place where a failure becomes an exit status."""

import io
import os
import signal
import sys
from typing import Annotated, NoReturn

import typer

from ascbuild.cli import building, describing, doctor, packaging, running, scaffolding, testing
from ascbuild.cli.terminal import paint, say, say_json
from ascbuild.errors import AscbuildError, RequestError, UnavailableError
from ascbuild.version import VERSION

app = typer.Typer(
    help="Discover, compile, run and test Ascend C operators, with or without CANN.",
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
app.command("new")(scaffolding.new)
app.command("list")(describing.list_operators)
app.command("show")(describing.show)
app.command("compile")(building.compile_operators)
app.command("package")(packaging.package)
app.command("install")(packaging.install)
app.command("run")(running.run)
app.command("test")(testing.check)
app.command("doctor")(doctor.doctor)
app.command("clean")(building.clean)

# Typer's parser is click's, but only some versions expose it under that name.
_UsageError: type[Exception] = typer.BadParameter.__mro__[1]


@app.callback(invoke_without_command=True)
def _before_command(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    if version:
        say(f"ascbuild {VERSION}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        say(context.get_help())
        raise typer.Exit(RequestError.exit_status)


class _Terminated(BaseException):
    """Not a SystemExit, which a golden may raise and which then counts as its error."""


def _terminate(number: int, _frame: object) -> NoReturn:
    raise _Terminated(number)


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Unwinding, as for Ctrl-C, ends the child processes.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _terminate)
    try:
        sys.exit(app(prog_name="ascbuild", standalone_mode=False) or 0)
    except (KeyboardInterrupt, typer.Abort):
        sys.exit(128 + signal.SIGINT)
    except _Terminated as ending:
        sys.exit(128 + ending.args[0])
    except _UsageError as error:
        command = error.ctx.command_path if error.ctx else "ascbuild"  # type: ignore[attr-defined]
        _fail(RequestError(f"{error.format_message()} See '{command} --help'."))  # type: ignore[attr-defined]
    except AscbuildError as error:
        _fail(error)
    except OSError as error:
        _fail(UnavailableError(f"{error.filename}: {error.strerror}" if error.filename else str(error)))
    except MemoryError:
        _fail(UnavailableError("this machine ran out of memory; try smaller tensors"))
    except Exception as error:
        if os.environ.get("ASCBUILD_TRACEBACK"):
            raise
        remedy = "Set ASCBUILD_TRACEBACK=1 for the details, and report it."
        _fail(UnavailableError(f"ascbuild itself failed with {type(error).__name__}: {error}. {remedy}"))


def _fail(error: AscbuildError) -> NoReturn:
    if "--json" in sys.argv:
        say_json({"error": str(error)})
    # A compile error already starts with its file and line.
    located = ": error: " in str(error).partition("\n")[0]
    typer.echo(str(error) if located else f"{paint('error:', 'red')} {error}", err=True)
    sys.exit(error.exit_status)
