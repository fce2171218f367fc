"""A compiler that takes bisheng's arguments and builds for the CPU. A user's own `cmake && make` runs it.

`--home=FOLDER` holds our libraries and headers. `--prepare` builds them, and prints the include folders and the
libraries that plain C++ needs. `--launch-headers=FOLDER` says that a source is in an `ascendc_library`.
"""

import shlex
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from ascbuild.builder.build import Builder
from ascbuild.builder.cmake.chips import chip_of
from ascbuild.builder.compiler import find_compiler
from ascbuild.builder.cpu import SIMT_ARCH, CpuDriver, Setting
from ascbuild.builder.folder import create
from ascbuild.builder.places import Places
from ascbuild.builder.plan import JobPlan
from ascbuild.builder.programs.options import WITH_VALUE, options_of, with_values
from ascbuild.builder.programs.plan import PlannedUnit
from ascbuild.builder.programs.recipe import Unit
from ascbuild.builder.programs.steps import Steps, library_flags, stubs_of
from ascbuild.builder.programs.subjects import subjects_of
from ascbuild.builder.programs.survey import survey
from ascbuild.builder.rules import Rules, as_log
from ascbuild.builder.step import Step
from ascbuild.builder.translator.stubs import header_for_each
from ascbuild.errors import AscbuildError, OperatorError, RequestError, os_errors_explained
from ascbuild.files import digest
from ascbuild.includes import IncludeScanner
from ascbuild.operators import Tree
from ascbuild.progress import Progress
from ascbuild.resources import CPU_INCLUDE

_Language = Literal["asc", "c++", "c"]
_LANGUAGES: dict[str, _Language] = {".asc": "asc", ".cce": "asc", ".c": "c"}
_LANGUAGES |= dict.fromkeys((".cpp", ".cc", ".cxx"), "c++")
_NAMED_LANGUAGES: dict[str, _Language] = {"asc": "asc", "cce": "asc", "c++": "c++", "c": "c"}
_OWN = ("--home=", "--launch-headers=")
_WITH_VALUE = (*WITH_VALUE, *_OWN, "-o", "-MF", "-MT", "-MQ", "-L", "-l", "-Xlinker")
_FOR_LINKER = ("-L", "-Wl,", "-Xlinker", "-shared", "--shared", "-rdynamic", "-fopenmp")


@dataclass
class _Request:
    sources: list[tuple[Path, _Language]] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    linked: list[str] = field(default_factory=list)
    values: dict[str, str] = field(default_factory=dict)
    """Of every option, by its name."""


def main(arguments: Sequence[str]) -> int:
    try:
        with os_errors_explained():
            _Compiler(_request(list(_expanded(arguments)))).run()
    except subprocess.CalledProcessError as error:
        return max(error.returncode, 1)
    except AscbuildError as error:
        print(f"ascbuild: {error}", file=sys.stderr)
        return error.exit_status
    return 0


def _expanded(arguments: Sequence[str]) -> Iterator[str]:
    for word in arguments:
        yield from _expanded(shlex.split(Path(word[1:]).read_text())) if word.startswith("@") else [word]


def _request(arguments: list[str]) -> _Request:
    if "-lib" in arguments or "--cce-build-static-lib" in arguments:
        raise RequestError("ascbuild does not implement -lib; compile with -c, and put the objects together with ar")
    request, language = _Request(), None
    for name, value in with_values(arguments, _WITH_VALUE):
        request.values[name] = value
        if name == "-x":
            language = _NAMED_LANGUAGES.get(value)
        elif name == "-l":
            request.linked += library_flags([value])
        elif name.startswith(_FOR_LINKER):
            request.linked += [name, value] if value else [name]
        elif not name.startswith("-") and (its_language := language or _LANGUAGES.get(Path(name).suffix)):
            request.sources.append((Path(name).absolute(), its_language))
        elif not name.startswith("-"):
            request.linked.append(name)
        if name.startswith("-") and name not in _OWN:
            is_path = name in ("-I", "-isystem", "-iquote", "-idirafter") or (
                name == "-include" and Path(value).exists()
            )
            request.options += [name, str(Path(value).absolute()) if is_path else value] if value else [name]
    return request


class _Compiler:
    def __init__(self, request: _Request) -> None:
        if not (home := request.values.get("--home=")):
            raise RequestError("give --home=FOLDER, a folder for ascbuild's libraries and headers")
        self._request, self._home = request, Path(home).resolve()
        create(self._home)
        self._soc = chip_of(request.options, None)
        self._driver = CpuDriver(find_compiler(self._home / "cpu"), self._home, self._home)
        self._builder = Builder(Tree(self._home, self._home), self._home, Progress())
        self._steps = Steps(self._driver)

    def run(self) -> None:
        sources, values = self._request.sources, self._request.values
        if "--prepare" in values:
            print(self._driver.spellings, CPU_INCLUDE, sep=";")
            print(*self._libraries(), sep=";")
        elif not sources and not self._request.linked:
            raise RequestError("there is nothing to compile or link")
        elif "-c" in values or "-dc" in values:
            if len(sources) > 1 and "-o" in values:
                raise RequestError("-o names one object, and there are several sources")
            for source, language in sources:
                self._compile(source, language, Path(values.get("-o") or f"{source.stem}.o").absolute())
        else:
            with TemporaryDirectory(dir=self._home) as folder:
                objects = [Path(folder, f"{index}.o") for index in range(len(sources))]
                for (source, language), output in zip(sources, objects, strict=True):
                    self._compile(source, language, output)
                self._link(objects, values.get("-o") or "a.out")

    def _libraries(self) -> list[str]:
        steps = [self._steps.runtime, self._steps.host_api, self._steps.atomics]
        self._make(steps)
        return [step.outputs[0] for step in steps]

    def _make(self, steps: Sequence[Step]) -> None:
        self._builder.run(self._driver, JobPlan(self._steps.files, tuple(steps), (), {}))

    def _compile(self, source: Path, language: _Language, output: Path) -> None:
        values = self._request.values
        headers = values.get("--launch-headers=", "") * (language == "asc")
        unit = Unit(source, language, options=tuple(self._request.options), stubs=headers)
        options = options_of(unit)
        planned = PlannedUnit(unit, options, survey(source, options, IncludeScanner()))
        # Debuggers and findings then name sources by their real paths.
        setting, aids = Setting(Places(), (), is_shared=False), list[Step]()
        stand_in = self._steps.folder / "units" / f"{digest(repr((source, unit.options)))[:16]}.o"
        if language == "asc":
            is_watched = planned.survey.has_threads and self._soc.npu_arch == SIMT_ARCH
            *aids, step = self._steps.ascend_object("", setting, self._soc, unit, options, stand_in, is_watched)
        else:
            step = self._steps.host_object("", setting, unit, options, stand_in)
        self._make(aids)
        with TemporaryDirectory(dir=self._home) as folder:
            rule, stubs = Path(folder, "rule"), Path(folder, "stubs")
            written = {str(stand_in): str(output), str(step.depfile): str(rule), str(stubs_of(stand_in)): str(stubs)}
            subprocess.run(step.commands_writing(written)[0], check=True)
            self._hold_to_rules(planned, output)
            if depfile := values.get("-MF"):
                target = values.get("-MT") or values.get("-MQ") or str(output)
                Path(depfile).write_bytes(rule.read_bytes().replace(b"output", target.encode(), 1))
            if headers:
                Path(headers).mkdir(parents=True, exist_ok=True)
                for name, text in header_for_each(stubs.read_text()).items():
                    Path(headers, name).write_text(text)

    def _hold_to_rules(self, planned: PlannedUnit, output: Path) -> None:
        rules = Rules(self._builder.tree)
        if breaches := [
            one for subject in subjects_of([planned], self._soc, Places()) for one in rules.breaches(subject)
        ]:
            output.unlink()
            raise OperatorError(f"the device compiler would refuse this:\n{as_log(breaches)}".rstrip())

    def _link(self, objects: Sequence[Path], output: str) -> None:
        ours = ["-Wl,--no-as-needed", *self._libraries(), "-Xlinker", f"-rpath={self._steps.folder}"]
        argv = [*self._driver.compiler.command, "-pthread", *map(str, objects), *self._request.linked, *ours]
        subprocess.run([*argv, "-o", output], check=True)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
