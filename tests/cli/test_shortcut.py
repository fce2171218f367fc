"""A command line that is read without Typer means what it would have meant with it."""

import inspect
import shlex

import pytest
import typer

from ascbuild.cli.app import COMMANDS, with_groups_spread
from ascbuild.cli.shortcut import plain_values


def by_typer(command, words):
    seen = {}

    def record(**values):
        seen.update(values)

    record.__signature__, record.__annotations__ = inspect.signature(command), command.__annotations__
    app = typer.Typer()
    app.command()(record)
    app(words, standalone_mode=False)
    return seen


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_is_read_alike(name):
    command = with_groups_spread(COMMANDS[name])
    app = typer.Typer(add_completion=False)
    app.command()(command)
    parameters = [parameter for parameter in typer.main.get_command(app).params if parameter.name != "seed"]
    words = ["first" for parameter in parameters if parameter.required]
    least = [*words]
    for parameter in (parameter for parameter in parameters if not parameter.required):
        for number, flag in enumerate([*parameter.opts] * 2, len(words)):
            words += [flag] if getattr(parameter, "is_flag", False) else [flag] * flag.startswith("-") + [f"{number}"]
    for line in (least, words):
        assert plain_values(command, line) == by_typer(command, line)


@pytest.mark.parametrize("line", ["--help", "-j", "-j two", "-j -1", "-j2", "--soc=x", "--typo", "-- x", "-", "-vv"])
def test_anything_else_is_left_to_typer(line):
    assert plain_values(with_groups_spread(COMMANDS["compile"]), shlex.split(line)) is None


@pytest.mark.parametrize("line", ["", "--json", "one two", "one --seed 1"])
def test_a_missing_or_spare_argument_and_a_bounded_option_are_left_to_typer(line):
    assert plain_values(with_groups_spread(COMMANDS["run"]), shlex.split(line)) is None
