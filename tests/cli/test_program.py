"""What people expect of any program: help, a version, completion, colours, closed pipes and Ctrl-C."""

import os
import pty
import shlex
import signal
import subprocess
import sys
from contextlib import suppress

import pytest
import typer

from ascbuild.cli.app import COMMANDS, make_app
from ascbuild.commands.new import catalogue
from ascbuild.commands.package import FORMATS
from ascbuild.pipeline.backend_choice import BACKENDS
from ascbuild.pipeline.toolchains import DRIVERS, TOOLCHAINS
from ascbuild.testing.comparison import METHODS
from ascbuild.version import VERSION
from tests.support.projects import OPS, ascbuild, command_line, environment, write_scale


def test_the_version():
    assert ascbuild("--version").out == f"ascbuild {VERSION}\n"


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_an_example_that_it_accepts(name):
    command = typer.main.get_command(make_app()).commands[name]
    assert "..." not in command.get_short_help_str(65)
    examples = [line.partition(f"ascbuild {name}")[2] for line in command.help.partition("Example:")[2].splitlines()]
    assert any(examples)
    for example in examples:
        command.make_context(name, shlex.split(example.removesuffix(')"')))


def test_an_option_before_the_command_is_explained():
    done = ascbuild("--root", OPS, "list")
    assert (done.status, "Options follow the command." in done.err) == (2, True)


@pytest.fixture
def offered(monkeypatch, capsys):
    def offered(line):
        """What bash is told for a Tab at the end of the line."""
        monkeypatch.setenv("_ASCBUILD_COMPLETE", "complete_bash")
        monkeypatch.setenv("COMP_WORDS", f"ascbuild {line}")
        monkeypatch.setenv("COMP_CWORD", str(len(line.split(" "))))
        with pytest.raises(SystemExit):
            make_app()([], prog_name="ascbuild")
        return capsys.readouterr().out.split()

    return offered


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("te", ["test"]),
        ("test --ht", ["--html"]),
        ("test --soc ascend9", ["ascend950", "ascend910_93", "ascend910b"]),
        ("compile --dtype bf", ["bfloat16"]),
        ("run --backend ", BACKENDS),
        ("compile --toolchain ", TOOLCHAINS),
        ("package --driver ", DRIVERS),
        ("package --format ", FORMATS),
        ("test --compare ", METHODS),
        ("new x --kind ", [*catalogue().kinds, "program"]),
    ],
)
def test_completion_offers_what_the_api_takes(offered, line, words):
    assert offered(line) == list(words)


def test_completion_offers_operators_and_hosts_and_writes_nothing(offered, tmp_path, monkeypatch):
    write_scale(tmp_path / "tree/math", "scale")
    write_scale(tmp_path, "shift")
    (tmp_path / "ascbuild.toml").write_text("[hosts.lab]\n")
    monkeypatch.chdir(tmp_path)
    before = sorted(tmp_path.rglob("*"))
    assert offered("test s") == ["scale", "shift"]
    assert offered("show --root tree ") == ["scale"]
    assert offered("doctor --remote ") == ["lab"]
    assert sorted(tmp_path.rglob("*")) == before


def on_a_terminal(*arguments, **variables):
    ours, theirs = pty.openpty()
    subprocess.run(command_line(*arguments), stdout=theirs, stderr=theirs, env=environment(**variables))
    os.close(theirs)
    printed = b""
    with suppress(OSError), os.fdopen(ours, "rb", 0) as terminal:
        while block := terminal.read(4096):
            printed += block
    return printed


def test_colours_need_a_terminal_that_wants_them():
    assert b"\x1b[31merror:" in on_a_terminal("tset", NO_COLOR="", TERM="xterm")
    assert on_a_terminal("tset", NO_COLOR="1", TERM="xterm").startswith(b"error:")
    assert on_a_terminal("tset", NO_COLOR="", TERM="dumb").startswith(b"error:")
    assert ascbuild("tset", NO_COLOR="", TERM="xterm").err.startswith("error:")


@pytest.mark.parametrize("arguments", [["--help"], ["list"], ["show", "absent", "--json"]])
def test_a_closed_pipe_ends_it_quietly(arguments, tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        command_line(*arguments), cwd=tmp_path, env=environment(), stdout=writing, stderr=subprocess.PIPE
    )
    os.close(writing)
    assert (done.returncode, done.stderr) == (128 + signal.SIGPIPE, b"")


def test_ctrl_c_during_start_up_is_quiet(tmp_path):
    (tmp_path / "typer.py").write_text("import signal\nsignal.raise_signal(signal.SIGINT)\n")
    done = subprocess.run([sys.executable, "-m", "ascbuild"], cwd=tmp_path, env=environment(), capture_output=True)
    assert (done.returncode, done.stderr) == (128 + signal.SIGINT, b"")
