"""The commands of the `ascbuild` program, and parsing a command line into a call of one."""

import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Annotated, Any, get_type_hints

import typer

from ascbuild.cli import building, describing, doctor, new, packaging, run, test
from ascbuild.cli.terminal import say
from ascbuild.errors import RequestError
from ascbuild.testing.report_files import clear_reports
from ascbuild.version import VERSION

COMMANDS: dict[str, Callable[..., None]] = {
    "new": new.new,
    "list": describing.list_operators,
    "show": describing.show,
    "compile": building.compile_operators,
    "package": packaging.package,
    "install": packaging.install,
    "run": run.run,
    "test": test.check,
    "doctor": doctor.doctor,
    "clean": building.clean,
}
# A paragraph that starts with this is not wrapped, so that a command in it can be copied.
_VERBATIM = "\b\n"
# Typer's parser is click's, but only some versions expose it under that name.
_UsageError: Any = typer.BadParameter.__mro__[1]


def run_command() -> int:
    """The exit status of the command in `sys.argv`."""
    try:
        return int(make_app()(prog_name="ascbuild", standalone_mode=False) or 0)
    except typer.Exit as ending:
        return ending.exit_code
    except typer.Abort:
        raise KeyboardInterrupt from None
    except SystemExit as ending:
        # Typer turns a closed pipe into status 1, which would blame the operator.
        if isinstance(ending.__context__, BrokenPipeError):
            raise ending.__context__ from None
        raise
    except _UsageError as error:
        if next((word for word in sys.argv[1:] if word in COMMANDS), None) == "test":
            _clear_named_reports()
        path = error.ctx.command_path if error.ctx else "ascbuild"
        message = error.format_message()
        message += "." * (not message.endswith((".", "?")))
        if path == "ascbuild" and sys.argv[1].startswith("-") and COMMANDS.keys() & sys.argv:
            message += " Options follow the command."
        raise RequestError(f"{message} See '{path} --help'.") from None


def _clear_named_reports() -> None:
    """A command line that is refused must not leave the last run's reports to be taken for its own."""
    command = typer.main.get_group(make_app()).commands["test"]
    given = command.make_context("test", sys.argv[1:], resilient_parsing=True, ignore_unknown_options=True).params
    junit, html = (Path(given[name]) if given.get(name) else None for name in ("junit", "html"))
    with suppress(RequestError):
        clear_reports(junit, html)


def make_app() -> typer.Typer:
    app = typer.Typer(
        help="Discover, compile, run and test Ascend C operators, with or without CANN.\n\n"
        f"{_VERBATIM}Example: ascbuild new my_op && ascbuild test my_op",
        epilog="'ascbuild COMMAND --help' lists a command's options.",
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback(invoke_without_command=True)(_before_command)
    for name, function in COMMANDS.items():
        text = inspect.cleandoc(function.__doc__ or "").replace("Example:", f"{_VERBATIM}Example:")
        app.command(name, help=text)(with_groups_spread(function))
    return app


def _before_command(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    if version:
        say(f"ascbuild {VERSION}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        say(context.get_help())
        raise typer.Exit(RequestError.exit_status)


def with_groups_spread(function: Callable[..., None]) -> Callable[..., None]:
    """The function as Typer must see it: a parameter that is a dataclass of options gives way to its fields."""
    groups: dict[str, Any] = {}
    parameters = []
    for parameter in inspect.signature(function, eval_str=True).parameters.values():
        if not is_dataclass(group := parameter.annotation):
            parameters.append(parameter)
            continue
        groups[parameter.name], hints = group, get_type_hints(group, include_extras=True)
        parameters += [
            parameter.replace(name=f.name, default=f.default, annotation=hints[f.name]) for f in fields(group)
        ]

    def command(**values: Any) -> None:
        gathered = {name: kind(*(values.pop(f.name) for f in fields(kind))) for name, kind in groups.items()}
        function(**values, **gathered)

    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command
