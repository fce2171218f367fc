"""The one place where a failure, a signal or a closed pipe becomes an exit status."""

import atexit
import gc
import io
import os
import signal
import sys
from typing import NoReturn

from ascbuild import signals
from ascbuild.errors import AscbuildError, UnavailableError, os_errors_explained


class _Terminated(BaseException):
    """Not a SystemExit, which libraries take for the end of their own work."""


def _terminate(number: int, _frame: object) -> NoReturn:
    raise _Terminated(number)


def main() -> NoReturn:
    # A command makes many objects and little garbage. Looking for it would take a fifth of a short one's time.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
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
    sys.exit(status)


def _explained_run() -> int:
    # Imported here, so that a Ctrl-C during start-up is as quiet as any other.
    from ascbuild.cli.app import run_command
    from ascbuild.cli.terminal import say_error, say_json

    try:
        with os_errors_explained():
            return run_command()
    except BrokenPipeError:
        raise
    except AscbuildError as error:
        failure = error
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
