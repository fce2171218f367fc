"""One step on tiny sources, run with a real compiler and without SCons."""

import subprocess
from pathlib import Path

from ascbuild.builder.ledger import Ledger
from ascbuild.builder.places import Places
from ascbuild.builder.step import Step
from ascbuild.files import let_settle, write_file


class Checkout:
    def __init__(self, folder, *flags):
        self.folder = folder
        self.header = folder / "second/deep/value.h"
        write_file(folder / "src/main.cpp", '#include "outer.h"\nint value = VALUE;\n')
        write_file(folder / "src/outer.h", '#include "deep/value.h"\n')
        write_file(self.header, "#define VALUE 1\n")
        (folder / "first").mkdir()
        search = (str(folder / "first"), str(folder / "second"))
        source, output, depfile = (str(folder / name) for name in ("src/main.cpp", "main.o", "main.d"))
        argv = ("c++", "-c", *flags, *(f"-I{path}" for path in search), "-MD", "-MT", "o", "-MF", depfile, source)
        shared = {"places": Places.of({folder: "root"}), "is_shared": True}
        self.step = Step("main", (*argv, "-o", output), (source,), (output,), "tool", depfile, search, **shared)
        self.output = Path(output)

    def ledger(self):
        return Ledger(self.folder)

    def build(self, meanwhile=lambda: None):
        """Returns the record, if the run deserves one."""
        # Files as young as the step's start count as edited while it ran.
        let_settle()
        ledger = self.ledger()
        start = ledger.begin(self.step)
        subprocess.run(self.step.argv, check=True)
        meanwhile()
        written = {path: path for path in (*self.step.outputs, self.step.depfile)}
        if record := ledger.witness(self.step, start, written):
            ledger.keep(self.step, record)
        return record

    @property
    def current(self):
        return not self.ledger().why(self.step)
