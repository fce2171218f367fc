"""The rounds of `test --watch`, as text or as one line of JSON each."""

import json
import os
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import NoReturn

from ascbuild.cli.options import Common
from ascbuild.cli.terminal import paint, say, say_error
from ascbuild.cli.verdicts import print_report, report_json
from ascbuild.commands.watch import Round
from ascbuild.errors import AscbuildError
from ascbuild.files import shown


def print_rounds(rounds: Generator[Round, None, None], root: Path, common: Common) -> NoReturn:
    with closing(rounds):
        while True:
            (_print_json if common.as_json else _print_text)(next(rounds), root, common.verbose)


def _print_json(ended: Round, root: Path, _verbose: bool) -> None:
    outcome = ended.outcome
    document = {"error": str(outcome)} if isinstance(outcome, AscbuildError) else report_json(outcome, root)
    document |= {"exit_status": outcome.exit_status, "changed": [shown(path, root) for path in ended.changed]}
    say(json.dumps(document, default=os.fspath))


def _print_text(ended: Round, root: Path, verbose: bool) -> None:
    if isinstance(ended.outcome, AscbuildError):
        say_error(str(ended.outcome))
    else:
        print_report(ended.outcome, root, verbose)
    if ended.still_failing:
        say(paint(f"unaffected, and still not passing: {', '.join(ended.still_failing)}", "red"))
    say("waiting for an edit; Ctrl-C ends\n")
