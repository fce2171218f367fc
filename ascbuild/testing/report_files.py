"""The files that `--junit` and `--html` name: never one of the user's, and never left over from an earlier run."""

from collections.abc import Sequence
from pathlib import Path

from ascbuild.errors import RequestError
from ascbuild.files import check_output

_SUFFIXES = (".xml", ".html", ".htm")
_SIGNS = (b'<testsuites name="ascbuild"', b"<title>ascbuild")


def clear_reports(junit: Path | None, html: Path | None, inputs: Sequence[Path | None] = ()) -> None:
    """Before anything else, so that a run which ends early leaves no old verdict, and a long one can save its own."""
    files = [file for file in (junit, html) if file]
    for file in filter(_is_report, files):
        check_output(file, inputs)
        file.resolve().unlink()
    if junit and html and junit.resolve() == html.resolve():
        raise RequestError(f"--junit and --html both name {junit}; give each a file of its own")
    for file in files:
        check_output(file, inputs)
        # A source, a golden, a case file or the settings: any of them may turn out to be an input.
        if file.exists() and file.stat().st_size and file.resolve().suffix.lower() not in _SUFFIXES:
            raise RequestError(f"{file} is not a report, and would be replaced by one; choose another name")


def _is_report(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        head = stream.read(1024)
    return head.lstrip().startswith(b"<") and any(sign in head for sign in _SIGNS)
