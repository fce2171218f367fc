"""With this folder on PYTHONPATH, MISHAP="KIND PROCESS N" strikes at the Nth rename in ascbuild or in SCons.

Every file that a build keeps is written by rename, so these are all the points at which its state changes.
"""

import errno
import itertools
import os
import signal
import sys

KIND, PROCESS, NUMBER = os.environ["MISHAP"].split()
renames = itertools.count(1)


def strike(event, arguments):
    if event == "os.rename" and "__pycache__" not in str(arguments[1]) and next(renames) >= int(NUMBER):
        os.close(os.open(os.environ["MISHAP_STRUCK"], os.O_CREAT))
        if KIND == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), arguments[1])


if sys.orig_argv[1:3] == ["-m", PROCESS]:
    sys.addaudithook(strike)
