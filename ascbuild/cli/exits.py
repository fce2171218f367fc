"""The one place where a failure, a signal or a closed pipe becomes an exit status."""

import gc
import io
import os
import signal
import sys
from typing import NoReturn

from ascbuild import signals
from ascbuild.collector import collector_paused
from ascbuild.errors import AscbuildError, UnavailableError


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
        with signals.heeded():
            status = _explained_run()
    except KeyboardInterrupt:
        status = 128 + signal.SIGINT
    except _Terminated as ending:
        status = 128 + ending.args[0]
    except BrokenPipeError:
        # The interpreter would otherwise complain about what it cannot flush.
        for descriptor in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
        status = 128 + signal.SIGPIPE
    if signal.getsignal(signal.SIGINT) == signal.default_int_handler:
        # A Ctrl-C while the interpreter waits for its threads would print a traceback.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # The interpreter would spend a tenth of a short command on looking for garbage as it ends.
    gc.freeze()
    sys.exit(status)


def _explained_run() -> int:
    # Imported here, so that a Ctrl-C during start-up is as quiet as any other.
    with collector_paused():
        from ascbuild.cli.app import run_command
        from ascbuild.cli.terminal import say_error, say_json
    # Modules are never garbage.
    gc.freeze()

    try:
        return run_command()
    except BrokenPipeError:
        raise
    except AscbuildError as error:
        failure = error
    except OSError as error:
        failure = UnavailableError(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        failure = UnavailableError("this machine ran out of memory; try smaller tensors")
    except Exception as error:
        if os.environ.get("ASCBUILD_TRACEBACK"):
            raise
        remedy = "Set ASCBUILD_TRACEBACK=1 for the details, and report it."
        failure = UnavailableError(f"ascbuild itself failed with {type(error).__name__}: {error}. {remedy}")
    if "--json" in sys.argv:
        say_json({"error": str(failure)})
    say_error(str(failure))
    return failure.exit_status
