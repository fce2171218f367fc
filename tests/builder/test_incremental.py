"""Whole builds through SCons, proved by which commands the compiler was asked to run."""

import shutil
from pathlib import Path

import pytest

from ascbuild import Project
from tests.support.marked import LOGGING_COMPILER
from tests.support.projects import ascbuild, edit, write_scale


class Workshop:
    """Two operators, built by a compiler that logs the source of each call and misbehaves on request."""

    def __init__(self, folder):
        self.root = folder / "算子 tree"
        self.log = folder / "calls"
        self.alpha, self.beta = write_scale(self.root, "alpha"), write_scale(self.root, "beta")

    def compile(self, **options):
        self.log.write_text("")
        self.report = Project(self.root).compile(toolchain="cpu", **options)
        calls = self.log.read_text().splitlines()
        steps = (step for step in self.report.steps if not step.is_aid)
        return sorted(step.label for step in steps if any(f"-o {step.outputs[0]}" in call for call in calls))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return Workshop(tmp_path_factory.mktemp("incremental"))


@pytest.fixture
def shop(built, monkeypatch):
    monkeypatch.setenv("CXX", str(LOGGING_COMPILER))
    monkeypatch.setenv("COMPILER_LOG", str(built.log))
    (built.root / "ascbuild.toml").unlink(missing_ok=True)
    write_scale(built.root, "alpha")
    built.compile()
    assert built.report.exit_status == 0, built.report.failures
    monkeypatch.setenv("ASCBUILD_CACHE_SIZE", "0")
    return built


ALPHA_KERNELS = ["alpha ascend950 float16", "alpha ascend950 float32"]


def test_a_second_build_starts_no_compiler(shop):
    assert shop.compile() == []
    assert shop.log.read_text() == ""
    assert (shop.report.built, shop.report.up_to_date) == (0, len(shop.report.steps))


def test_a_kernel_header_rebuilds_only_that_operator_s_kernels(shop):
    before = shop.report.artifacts
    edit(shop.alpha / "op_kernel/compute.h", "Muls", "Adds")
    assert shop.compile() == ALPHA_KERNELS
    assert [old.op for old, new in zip(before, shop.report.artifacts, strict=True) if old != new] == ["alpha"] * 2


def test_a_shared_header_rebuilds_both_sides(shop):
    edit(shop.alpha / "op_kernel/tiling_data.h", "1024", "2048")
    assert shop.compile() == ["alpha alpha_tiling.cpp", *ALPHA_KERNELS, "alpha ascend950 host program"]


def test_a_flag_rebuilds_only_the_operator_that_has_it(shop):
    (shop.root / "ascbuild.toml").write_text('[operators.alpha]\nflags = ["-DEXTRA=1"]\n')
    rebuilt = shop.compile()
    assert set(ALPHA_KERNELS) < set(rebuilt)
    assert all(label.startswith("alpha ") for label in rebuilt)


def test_lost_and_damaged_outputs_are_rebuilt(shop):
    first, second = (artifact for artifact in shop.report.artifacts if artifact.op == "alpha")
    first.path.unlink()
    second.path.write_bytes(second.path.read_bytes()[:-1] + b"!")
    (mine := first.path.with_name(f"{first.path.name}.mine.part")).touch()
    assert shop.compile() == ALPHA_KERNELS and mine.exists()
    mine.unlink()
    assert {first, second} < set(shop.report.artifacts)


def test_a_changed_compiler_leaves_no_step_up_to_date(shop, tmp_path, monkeypatch):
    monkeypatch.setenv("CXX", str(compiler := shutil.copy(LOGGING_COMPILER, tmp_path)))
    # Real compiles would only take time.
    fake = 'for word; do case $last in -o) echo x > "$word";; -MF) echo o: > "$word";; esac; last=$word; done'
    monkeypatch.setenv("COMPILER_MISCHIEF", f'case "$*" in *" -o "*) {fake}; exit;; esac')
    project = Project(shop.root, build_dir=tmp_path / "build")
    steps = project.compile("alpha", toolchain="cpu").steps
    assert project.compile("alpha", toolchain="cpu").built == 0
    edit(Path(compiler), "exec", "# a newer version\nexec")
    assert project.compile("alpha", toolchain="cpu").built == len(steps)


def test_a_compile_error_is_shown_once_at_the_user_s_line_and_spares_the_others(shop):
    line = edit(shop.alpha / "op_kernel/compute.h", "static_cast<T>(factor), count", "factor, count, y, y")
    next(artifact for artifact in shop.report.artifacts if artifact.op == "beta").path.unlink()
    done = ascbuild("compile", "--root", shop.root, "--json")
    assert done.status == 1
    assert done.json["error"].startswith(f"alpha/op_kernel/compute.h:{line}: error: ")
    assert done.json["error"].count("error: ") == 1
    assert (done.json["built"], done.json["failed"]) == (1, 2)
    assert [artifact["op"] for artifact in done.json["artifacts"]] == ["beta", "beta"]
    assert all(Path(artifact["path"]).is_absolute() for artifact in done.json["artifacts"])
    assert "cannot be loaded on an NPU" in done.err


@pytest.mark.parametrize(
    ("mischief", "words"),
    [("exit 0", "did not write"), ("kill -9 $$", "memory ran out"), ("exec sleep 60", "--timeout")],
)
def test_a_compiler_that_misbehaves_is_the_environment_s_fault(shop, monkeypatch, mischief, words):
    lost = shop.report.artifacts[0].path
    lost.unlink()
    monkeypatch.setenv("COMPILER_MISCHIEF", mischief)
    shop.compile(timeout=1 if "sleep" in mischief else None)
    assert shop.report.exit_status == 3
    assert words in str(shop.report.failures[0].error)
    assert not list(lost.parent.glob(f"{lost.name}*.part")) and not lost.exists()


def test_a_dry_run_lists_the_steps_and_builds_nothing(shop):
    assert shop.compile(ops="alpha", socs="Ascend910B3", dtypes="fp16", dry_run=True) == []
    (kernel,) = (step for step in shop.report.steps if step.outputs[0].endswith(".so"))
    assert {"-DDTYPE_X=half", "-DORIG_DTYPE_Y=DT_FLOAT16", "-D__NPU_ARCH__=2201"} < set(kernel.argv)
    assert not Path(kernel.outputs[0]).exists()
