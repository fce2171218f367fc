"""One run of CMake on a project, remembered for as long as nothing that it looked at changes."""

import errno
import os
import re
import resource
import shutil
import signal
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from subprocess import DEVNULL, Popen

import msgspec

from ascbuild import inventory, reads, records
from ascbuild.builder.cmake import confinement, trace
from ascbuild.builder.cmake.chips import presets_for
from ascbuild.builder.cmake.failures import TRUST, Fault, first_fault, stopped_download
from ascbuild.builder.cmake.installation import PACKAGE_DIR, cmake_program
from ascbuild.builder.cmake.targets import CMakeTarget, ask_for_targets, read_cache, read_targets
from ascbuild.builder.cmake.trace import Call
from ascbuild.builder.cmake.variables import Variable, idle_variables, own_variables
from ascbuild.errors import UnavailableError
from ascbuild.files import digest, stamp_of
from ascbuild.hosts.runner import processes
from ascbuild.socs import Soc

TIMEOUT_SECONDS = 120
MOST_FILE_BYTES = 128 << 20
"""The trace of an endless loop would fill the disk before the time is up."""
_WRAPPER = PACKAGE_DIR / "evaluation"
_TOOLKIT_NAMES = ("ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME", "ASCEND_INSTALL_PATH", "ASCEND_AICPU_PATH")
# They are meant for the user's own compiler and generator, and ascbuild's other builds ignore them too.
_IGNORED_ENVIRONMENT = re.compile(r"CMAKE_(?!PREFIX_PATH$)\w+|CC|CXX|CFLAGS|CXXFLAGS|LDFLAGS")
_OPERATOR_COMMANDS = ("add_ops_compile_options", "npu_op_kernel_options", "npu_op_code_gen")
_CMAKES_OWN = ("CMakeFiles", "CMakeCache.txt", "Makefile", "compile_commands.json")


class Configuration(msgspec.Struct, frozen=True):
    folder: Path
    """What the project knows as CMAKE_BINARY_DIR."""
    fault: Fault | None = None
    targets: tuple[CMakeTarget, ...] = ()
    variables: tuple[Variable, ...] = ()
    idle: dict[str, str] = {}
    """For each of the user's variables that had no effect, a message."""
    warnings: tuple[str, ...] = ()
    written: tuple[Path, ...] = ()
    """The files that the project put in its folder, as with `configure_file`."""
    operator_calls: tuple[Call, ...] = ()
    """Those that give an operator options, and make no target."""
    source_folders: tuple[str, ...] = ()
    """Those whose CMakeLists.txt ran."""


def configure_operators(project: Path, build_dir: Path, soc: Soc) -> Configuration:
    presets = {"CMAKE_PROJECT_TOP_LEVEL_INCLUDES": str(_WRAPPER / "lenience.cmake"), "ENABLE_BINARY_PACKAGE": "OFF"}
    return configure(project, build_dir, presets_for(soc) | presets, {}, retries=False)


def configure(
    project: Path, build_dir: Path, presets: Mapping[str, str], variables: Mapping[str, str], retries: bool = True
) -> Configuration:
    """`variables` are the user's, and override the `presets`.

    With `retries`, a failure that installing something may mend is not taken from memory.
    """
    from filelock import FileLock

    name = digest(repr((str(project), sorted(presets.items()), sorted(variables.items()))))[:16]
    folder = build_dir / "cmake" / name
    record, version = folder.with_suffix(".record"), digest(repr(stamp_of(str(cmake_program()))))[:16]

    def recall() -> Configuration | None:
        kept = records.recall(record, Configuration, version)
        return None if retries and kept and kept.fault and kept.fault.kind == "unavailable" else kept

    if kept := recall():
        return kept
    inventory.claim(lock := folder.with_suffix(".lock"))
    lock.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(lock):
        if kept := recall():
            return kept
        books: reads.Books = {}
        start = time.time_ns()
        with reads.recording(books):
            result = _Run(project, build_dir, folder, presets, variables).configure()
            # Files go on record after CMake has read them, so one that was edited meanwhile may not be as it was read.
            read = (path for path, seen in books[reads.COMMON].items() if reads.has_file(seen))
            stamps = (stamp_of(path) for path in read if not path.startswith(f"{folder}/"))
            if any(not stamp or stamp[3] > start for stamp in stamps):
                reads.distrust()
        records.keep(record, result, list(reads.by_owners(books).values()), version)
    reads.replay(books[reads.COMMON])
    return result


class _Run:
    def __init__(
        self, project: Path, build_dir: Path, folder: Path, presets: Mapping[str, str], variables: Mapping[str, str]
    ) -> None:
        self._project, self._build_dir, self._folder = project, build_dir, folder
        self._presets, self._variables = presets, variables
        self._is_confined = os.environ.get(TRUST, "") in ("", "0")
        self._log, self._trace = folder / ".errors", folder / ".trace"

    def configure(self) -> Configuration:
        for file in reads.files_below(str(Path(__file__).parent)):
            reads.look(file)
        result = self._attempt(is_guarded=self._is_confined and not confinement.confines_writes())
        if result.fault and result.fault.kind == "write" and confinement.confines_writes():
            return self._attempt(is_guarded=True)
        return result

    def _attempt(self, is_guarded: bool) -> Configuration:
        commands = set(re.findall(rb"(?m)^(?:\xef\xbb\xbf)?\s*(\w+)\s*\(", self._top_file().lower()))
        is_wrapped = is_guarded or b"cmake_minimum_required" not in commands
        top, own_folder = (_WRAPPER, self._folder / "project") if is_wrapped else (self._project, self._folder)
        wrapping = {
            "ASCBUILD_PROJECT": str(self._project),
            "ASCBUILD_LACKS_PROJECT": str(b"project" not in commands),
            "ASCBUILD_GUARDED": str(is_guarded),
            "ASCBUILD_WRITES_CONFINED": str(confinement.confines_writes()),
        }
        with inventory.lent_to_tool(self._folder):
            ask_for_targets(self._folder)
            status = self._start(top, wrapping)
            calls, errors = trace.read_calls(self._trace, self._folder), self._log.read_text(errors="replace")
            self._trace.unlink(missing_ok=True)
        for name in {TRUST, *trace.look_again(calls, self._folder, has_failed=status != 0)} - set(_TOOLKIT_NAMES):
            reads.look_at_variable(name)
        own = [call for call in calls if call.line and not call.is_ours]
        if status in (None, -signal.SIGXFSZ):
            last = next((f"{call.file}:{call.line}" for call in reversed(own)), self._project)
            fault = Fault("unavailable", f"{last}: CMake did not finish, and was stopped here")
            return Configuration(own_folder, fault)
        if (status or 0) < 0 or os.strerror(errno.ENOSPC) in errors:
            # The project is not at fault.
            reads.distrust()
        if status != 0:
            fault = first_fault(errors, calls, self._project, top, self._is_confined)
            return Configuration(own_folder, fault)
        written = tuple(self._written(own_folder))
        for file in written:
            reads.look(str(file))
        return Configuration(
            folder=own_folder,
            targets=read_targets(self._folder, self._build_dir),
            variables=own_variables(own, read_cache(self._folder)),
            idle=idle_variables(self._variables, errors, own),
            warnings=tuple(stopped_download(call) for call in own if call.downloads and self._is_confined),
            written=written,
            operator_calls=tuple(call for call in own if call.command in _OPERATOR_COMMANDS),
            source_folders=tuple(dict.fromkeys(call.folder for call in own)),
        )

    def _top_file(self) -> bytes:
        file = self._project / "CMakeLists.txt"
        return reads.read(file) if reads.is_file(file) else b""

    def _start(self, top: Path, wrapping: Mapping[str, str]) -> int | None:
        """CMake's exit status, or None if it took too long."""
        program = str(cmake_program())
        cache = {
            "ASCBUILD_EVALUATING": "ON",
            "CMAKE_TOOLCHAIN_FILE": str(_WRAPPER / "compilers.cmake"),
            # Only `try_compile` runs it.
            "CMAKE_MAKE_PROGRAM": shutil.which("make") or program,
            "CMAKE_POLICY_VERSION_MINIMUM": "3.5",
            # It would try the network again and again for over a minute.
            "FETCHCONTENT_FULLY_DISCONNECTED": str(self._is_confined),
            **dict.fromkeys(("ASCBUILD_TOOLKIT", "ASC_DIR", "ASCEND_CANN_PACKAGE_PATH"), str(PACKAGE_DIR)),
            **wrapping,
            **self._presets,
            **self._variables,
        }
        argv = [program, "-S", str(top), "-B", str(self._folder), "-G", "Unix Makefiles", "-Wno-dev", "--trace-expand"]
        argv += ["--trace-format=json-v1", f"--trace-redirect={self._trace}"]
        argv += [f"-D{name}={value}" for name, value in cache.items()]
        (temporary := self._folder / ".tmp").mkdir()
        environment = {name: value for name, value in os.environ.items() if not _IGNORED_ENVIRONMENT.fullmatch(name)}
        environment |= dict.fromkeys(_TOOLKIT_NAMES, str(PACKAGE_DIR)) | {"TMPDIR": str(temporary), "NO_COLOR": "1"}
        environment["ASCENDC_CMAKE_DIR"] = str(PACKAGE_DIR / "compiler/tikcpp/ascendc_kernel_cmake")
        environment |= {name: cache[name] for name in ("SOC_VERSION",) if name in cache}
        environment["CMAKE_PREFIX_PATH"] = f"{PACKAGE_DIR}:{environment.get('CMAKE_PREFIX_PATH', '')}"
        for language, names in (("C", ("gcc", "clang", "cc")), ("CXX", ("g++", "clang++", "c++"))):
            environment[f"ASCBUILD_{language}_COMPILER"] = next(filter(None, map(shutil.which, names)), program)

        with self._log.open("wb") as log, ExitStack() as stack:

            def start() -> Popen[bytes]:
                options = {"env": environment, "cwd": self._folder, "stdout": DEVNULL, "stderr": log}
                return stack.enter_context(processes.started(argv, start_new_session=True, **options))

            try:
                child = confinement.confined(self._folder, start) if self._is_confined else start()
            except OSError as error:
                remedy = f". To let it run unconfined, set {TRUST}=1" * self._is_confined
                raise UnavailableError(f"cannot start CMake: {error.strerror}{remedy}") from None
            if self._is_confined:
                with suppress(OSError):
                    resource.prlimit(child.pid, resource.RLIMIT_FSIZE, (MOST_FILE_BYTES, MOST_FILE_BYTES))
            return processes.wait(child, TIMEOUT_SECONDS)

    def _written(self, folder: Path) -> list[Path]:
        found = []
        for entry in sorted(folder.iterdir()):
            if entry.name not in _CMAKES_OWN and not entry.name.startswith(".") and entry.suffix != ".cmake":
                found += self._written(entry) if entry.is_dir() and not entry.is_symlink() else [entry]
        return found
