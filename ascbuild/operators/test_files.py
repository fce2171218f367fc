"""An operator's golden and its kernel case files."""

from pathlib import Path

from ascbuild import reads


def find_test_files(tests: Path, name: str) -> tuple[Path | None, tuple[Path, ...]]:
    files = [file.removeprefix(f"{tests}/") for file in reads.files_below(str(tests))]
    usual = [f"assets/{file}" for file in (f"{name}_golden.py", "golden.py", f"{name}_spec.py")]
    elsewhere = sorted((file for file in files if f"/{file}".endswith("/golden.py")), key=lambda f: (f.count("/"), f))
    golden = next((tests / file for file in usual if file in files), None)
    golden = golden or next((tests / file for file in elsewhere if _registers_golden(tests / file)), None)
    tables = sorted(tests / file for file in files if _is_table(file.lower()))
    return golden, tuple(filter(_is_for_kernels, tables))


def _is_table(file: str) -> bool:
    return file.startswith(("st/", "ttk/")) and file.endswith(".csv")


def _registers_golden(file: Path) -> bool:
    """Outside `assets`, a golden.py may be a script of some other test, which must not be run."""
    try:
        text = reads.read(file)
    except OSError:
        return True  # Loading it will say what is wrong.
    return any(word in text for word in (b"__golden__", b"__spec__", b"TestSpec"))


def _is_for_kernels(file: Path) -> bool:
    """Case files for other layers have the column `api_name`."""
    try:
        header = reads.read(file)[:4096].partition(b"\n")[0].lower()
    except OSError:
        return True  # Reading its cases will say what is wrong.
    return b"input_shapes" in header or b"api_name" not in header
