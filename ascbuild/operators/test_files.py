"""Where an operator keeps its golden and its case files."""

import fnmatch
import re
from pathlib import Path

from ascbuild import reads

# A cann-bench task has its cases in both, and one is enough.
_TASK_TABLES = ("cases.yaml", "cases.yml", "cases.csv")


def find_test_files(folder: Path, name: str) -> tuple[Path | None, tuple[Path, ...]]:
    """The golden, and the kernel case files."""
    below = (file.removeprefix(f"{folder}/") for file in reads.files_below(f"{folder}/tests"))
    files = [*below, *(entry.name for entry in reads.entries(folder) if not entry.is_dir)]
    tasks: dict[str, str] = {}
    for file in (file for table in _TASK_TABLES for file in _named(files, table)):
        if _has(folder / file, rb"\binput_shape\b"):
            tasks.setdefault(file.rpartition("/")[0], file)
    usual = [f"tests/assets/{file}" for file in (f"{name}_golden.py", "golden.py", f"{name}_spec.py")]
    # Beside it lie those for other layers, such as `*_aclnn_golden.py`.
    usual += sorted(fnmatch.filter(files, "tests/assets/*_kernel_golden.py"))
    golden = next((file for file in usual if file in files), None)
    others = (file for file in _named(files, "golden.py") if _is_golden(folder, file, name, tasks))
    golden = golden or next(others, None)
    tables = {file for file in files if _is_table(file.lower()) and _is_for_kernels(folder / file)}
    tables = {file for file in tables if file.rpartition("/")[0] not in tasks or not file.endswith("/cases.csv")}
    return folder / golden if golden else None, tuple(sorted(folder / file for file in (*tables, *tasks.values())))


def _named(files: list[str], name: str) -> list[str]:
    return sorted((file for file in files if f"/{file}".endswith(f"/{name}")), key=lambda f: (f.count("/"), f))


def _is_golden(folder: Path, file: str, name: str, tasks: dict[str, str]) -> bool:
    """Outside `assets`, a golden.py may be a script of some other test, which must not be run."""
    place = file.rpartition("/")[0]
    if place in tasks or reads.is_file(folder / place / "proto.yaml"):
        return True
    function = rf"|(?m:^def ({re.escape(name)}|({re.escape(name)}_)?golden)\()" * (place in ("", "tests"))
    return _has(folder / file, f"__golden__|__spec__|TestSpec{function}".encode(errors="replace"))


def _has(file: Path, pattern: bytes) -> bool:
    try:
        return bool(re.search(pattern, reads.read(file)))
    except OSError:
        return True  # Loading it will say what is wrong.


def _is_table(file: str) -> bool:
    return file.startswith(("tests/st/", "tests/ttk/")) and file.endswith(".csv")


def _is_for_kernels(file: Path) -> bool:
    """Case files for other layers have the column `api_name`."""
    try:
        header = reads.read(file)[:4096].partition(b"\n")[0].lower()
    except OSError:
        return True  # Reading its cases will say what is wrong.
    return b"input_shapes" in header or b"api_name" not in header
