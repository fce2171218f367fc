"""The README, the tutorial and the Python page, run as they are written; and the manual's links."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec

import pytest
import typer

from ascbuild.cli.app import make_app
from tests.support.projects import REPOSITORY, command_line, environment, write_scale
from tests.support.sshd import Sshd

PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]
# A block, and the plain block of output that may follow it.
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```\n(?:\n```\n(.*?)^```\n)?", re.MULTILINE | re.DOTALL)


def blocks(page, language):
    found = BLOCK.findall((REPOSITORY / page).read_text(encoding="utf-8"))
    return [(text, output) for kind, text, output in found if kind == language]


@pytest.fixture(scope="module")
def server(tmp_path_factory, standin):
    with Sshd(tmp_path_factory.mktemp("docs") / "server") as sshd:
        (sshd.home / "Ascend").mkdir()
        (sshd.home / "Ascend/cann").symlink_to(standin)
        yield sshd


@pytest.fixture
def shell(server):
    """Runs a line in a folder that is empty but for earlier builds, where `npu-server` is the stand-in's host."""
    home = server.folder.with_name("home")
    shutil.rmtree(home / "work/my_op", ignore_errors=True)
    for folder in ("bin", "work"):
        (home / folder).mkdir(parents=True, exist_ok=True)
    write_scale(home / "ops-math")
    # ssh finds a user's configuration by the password database, so $HOME cannot bring ours in.
    (config := home / "ssh_config").write_text(server.block("npu-server"))
    (program := home / "bin/ascbuild").write_text(
        f'#!/bin/sh\ncase "$*" in *--remote*) set -- "$@" --ssh-config {shlex.quote(str(config))};; esac\n'
        f'exec {shlex.join(command_line())} "$@"\n'
    )
    program.chmod(0o755)
    variables = environment(HOME=str(home), PATH=f"{home}/bin:{os.environ['PATH']}", ASCEND_HOME_PATH="/nonexistent")

    def shell(line):
        return subprocess.run(["bash", "-c", line], cwd=home / "work", env=variables, capture_output=True, text=True)

    return shell


def follow(shell, steps):
    """Every command must succeed, but for the last of a block whose output shows a failure."""
    for text, output in steps:
        lines = text.splitlines()
        for line in lines:
            done = shell(line)
            assert done.returncode == int(line is lines[-1] and "failed" in output), (
                f"{line}\n{done.stdout}{done.stderr}"
            )
        assert output in done.stdout, line


@pytest.mark.long
def test_the_tutorial_and_then_the_python_page(shell):
    follow(shell, blocks("docs/tutorial.md", "sh"))
    ((model, _),) = blocks("docs/tutorial.md", "python")
    if find_spec("torch"):
        done = shell(f"{shlex.quote(sys.executable)} -c {shlex.quote(model)}")
        assert done.returncode == 0, done.stderr
    (three_lines, _), (suite, _) = blocks("docs/python.md", "python")
    assert len(list(filter(None, three_lines.splitlines()))) == 3
    script = f"{three_lines}assert y.shape == (4, 1000) and (y == 2).all()\n{suite}"
    done = shell(
        f"echo {shlex.quote(script)} > test_mine.py && {shlex.quote(sys.executable)} -m pytest -q test_mine.py"
    )
    assert done.returncode == 0, done.stdout


def test_the_readme(shell):
    use, program, suite, *others = blocks("README.md", "sh")
    # Those two install packages and run this suite, so it falls to CI to run them.
    ci = (REPOSITORY / ".ci/run").read_text().splitlines()
    assert {*suite[0].strip().split(" && "), use[0].strip().split(" && ")[-1]} <= set(ci)
    follow(shell, [program, *others])
    assert shell("grep -q '<mark>  44 ' report.html").returncode == 0


def test_one_page_has_every_option():
    page = (REPOSITORY / "docs/commands.md").read_text(encoding="utf-8")
    commands = typer.main.get_group(make_app()).commands.values()
    flags = {flag for command in commands for option in command.params for flag in option.opts if flag[0] == "-"}
    assert len(flags) > 40
    assert [flag for flag in flags if not re.search(rf"`{flag}[ `]", page)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for target in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', text):
        name, _, anchor = target.partition("#")
        file = page.parent / name if name else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", file.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings], target
    assert page.name == "README.md" or f"(docs/{page.name})" in PAGES[0].read_text(encoding="utf-8")
