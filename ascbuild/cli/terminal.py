"""Standard output carries the result; notes and progress go to standard error."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import typer

from ascbuild.cli.options import Common, Local
from ascbuild.progress import Progress

if TYPE_CHECKING:
    import rich.progress

    from ascbuild.project import Project


def say(text: str = "") -> None:
    typer.echo(text)


def paint(text: str, colour: str | None) -> str:
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" or not colour
    return text if plain else typer.style(text, fg=colour)


def paint_status(status: str, text: str | None = None) -> str:
    return paint(text or status, {"passed": "green", "failed": "red", "error": "red"}.get(status, "yellow"))


def say_error(message: str) -> None:
    # A compile error already starts with its file and line.
    located = ": error: " in message.partition("\n")[0]
    typer.echo(message if located else f"{paint('error:', 'red')} {message}", err=True)


def say_json(document: dict[str, Any]) -> None:
    say(json.dumps(document, indent=2, default=os.fspath))


def say_table(rows: Sequence[Sequence[str]], indent: str = "") -> None:
    from rich.cells import cell_len
    from rich.text import Text

    def width(cell: str) -> int:
        return cell_len(Text.from_ansi(cell).plain if "\x1b" in cell else cell)

    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell + " " * (size - width(cell)) for cell, size in zip(row, widths, strict=True))
        say(indent + "  ".join(cells).rstrip())


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


class TerminalProgress(Progress):
    """A bar on a terminal, plain lines in a log."""

    def __init__(self, verbose: bool, explains: bool = False, is_watching: bool = False) -> None:
        self._explains, self._is_watching = explains, is_watching
        self._animated = sys.stderr.isatty() and os.environ.get("TERM") != "dumb" and not (verbose or explains)
        self._bar: rich.progress.Progress | None = None
        self._activity, self._done, self._total = "", 0, 0

    def note(self, message: str) -> None:
        print(message, file=sys.stderr)

    def explain(self, step: str, reason: str) -> None:
        if self._explains:
            self.note(f"explain: {step}: {reason}")

    def start(self, activity: str, total: int) -> None:
        self._activity, self._done, self._total = activity, 0, total
        if self._animated:
            from rich import progress
            from rich.console import Console

            self._bar = progress.Progress(
                progress.TextColumn(activity),
                progress.BarColumn(),
                progress.MofNCompleteColumn(),
                progress.TimeElapsedColumn(),
                progress.TextColumn("{task.description}", markup=False),
                console=Console(stderr=True),
                transient=True,
                redirect_stdout=False,
            )
            self._bar.add_task("", total=total)
            self._bar.start()

    def advance(self, label: str) -> None:
        self._done += 1
        if self._bar:
            self._bar.update(self._bar.task_ids[0], advance=1, description=label)
        else:
            self.note(f"[{self._done}/{self._total}] {self._activity} {label}")

    def advance_within(self, label: str) -> None:
        if self._bar:
            self._bar.update(self._bar.task_ids[0], description=label)

    def fail(self, message: str) -> None:
        if self._is_watching:
            self.note(message)

    def finish(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None


def project_of(given: Local, *, explain: bool = False, watch: bool = False) -> Project:
    from ascbuild.project import Project

    remote, config = (given.remote, given.ssh_config) if isinstance(given, Common) else (None, None)
    progress = TerminalProgress(given.verbose, explain, watch)
    return Project(given.root, build_dir=given.build_dir, remote=remote, ssh_config=config, progress=progress)
