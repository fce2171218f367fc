import threading
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from ascbuild import Project
from ascbuild.builder.plan import Job
from ascbuild.errors import OperatorError, RequestError
from ascbuild.files import write_files
from ascbuild.operators import Tree
from ascbuild.operators.test_files import find_test_files
from ascbuild.settings import Settings
from ascbuild.socs import find_soc
from ascbuild.testing.cases import Case, TensorSpec
from ascbuild.testing.golden import Golden, starter_golden
from ascbuild.testing.golden_choice import GoldenChoice
from ascbuild.testing.golden_processes import GoldenProcesses
from ascbuild.testing.user_code import MissingPackageError, UserFile
from tests.support.projects import write_scale

SOC = find_soc("ascend950")


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    root = write_scale(tmp_path_factory.mktemp("golden")).parent
    with Tree(root, root / ".build") as tree:
        return tree.target(tree.operators[0], SOC)


@pytest.fixture(scope="module")
def processes():
    with closing(GoldenProcesses()) as processes:
        yield processes


@pytest.fixture(scope="module")
def load(processes):
    def load(target, file, seconds=60):
        return Golden.load(processes, Job(target, SOC, target.variants, Settings()), UserFile(file, file.name, seconds))

    return load


@pytest.fixture
def expected(load, target, tmp_path):
    def run(text, seconds=60):
        (tmp_path / "neighbour.py").write_text("def double(x): return x + x")
        (tmp_path / "golden.py").write_text(text, encoding="utf-8-sig")
        golden = load(target, tmp_path / "golden.py", seconds)
        case = Case("case", {"x": TensorSpec((2,), "float32", constant=(1, 2))})
        call = golden.call(case)
        (result,) = golden.expected(call, case, 1)
        assert call.inputs[0].tolist() == [1, 2]
        return result

    return run


@pytest.mark.parametrize(
    "text",
    [
        "__golden__ = {'e2e': {}, 'kernel': {'scale': 'f'}}\ndef f(x, *, factor, input_dtypes, **_): return x * factor",
        "__golden__ = {'kernel': {'other_name': 'f'}}\ndef f(x):\n    x *= 2\n    return [[x], 'surplus' and x]",
        "__spec__ = {'scale': 'S'}\nclass S:\n    def golden(self, factor): return self * factor",
        "class S:\n    golden = staticmethod(lambda x: 2 * x)\n__spec__ = {'scale': S}",
        "__golden__ = {'kernel': {'scale': 'f'}}\ndef f(x, factor_in__, **_): return x * factor_in__",
        "__golden__ = {'kernel': {'scale': 'f'}}\ndef f(x, factor=None): return x.astype(factor) * 2",
        "class ScaleTestSpec:\n    golden = lambda x: 2 * x\n"
        "    tolerance = {'complex32': {'standard': 'IsClose', 'ptol': 0, 'max_re_rtol': 1, 'level': 0}}",
        "__golden__ = {'aclnn': {'aclnnScale': 'f'}}\ndef f(x, Factor, out=None): return x * Factor",
        "from neighbour import double\nclass ScaleTestSpec:\n    golden = 'double'",
    ],
)
def test_the_vendor_s_conventions(expected, text):
    np.testing.assert_array_equal(expected(text), [2, 4])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("__golden__ = {'kernel': {'scale': 'f'}}", "registers 'f' but does not define it"),
        ("__golden__ = {'kernel': {'scale': 'f'}}\ndef f(x): pass", "returned 0 results"),
        ("__golden__ = {'kernel': {'scale': 'f'}}\ndef f(x): raise SystemExit(0)", "golden.py:2: .*SystemExit"),
        ("import os\nos._exit(0)", r"golden.py ended its process \(exit status 0\)"),
        ("import os\n__golden__ = {'kernel': {'scale': 'f'}}\ndef f(x): os.abort()", r"its process \(Aborted\)"),
        ("__golden__ = {'aclnn': {'aclnnScale': 'f'}}\ndef f(x, alpha=1): return x", "registers no kernel golden"),
        ("def f(:", "golden.py:1: .*SyntaxError"),
    ],
)
def test_a_broken_golden_is_the_operator_s_error(expected, text, words):
    with pytest.raises(OperatorError, match=words):
        expected(text)


def test_operators_that_share_a_folder_never_take_each_other_s_golden(load, target, tmp_path):
    sharing = replace(target, operator=replace(target.operator, path=tmp_path))
    (tmp_path / "golden.py").write_text("__golden__ = {'kernel': {'other': 'f'}}\ndef f(x): return x")
    with pytest.raises(OperatorError, match="registers no kernel golden for scale"):
        load(sharing, tmp_path / "golden.py")
    assert starter_golden(sharing)[0] == tmp_path / "tests/assets/scale_golden.py"


def test_a_golden_that_never_returns_is_stopped(expected):
    text = "__golden__ = {'kernel': {'scale': 'f'}}\ndef f(x):\n    while sum(range(9)): pass"
    with pytest.raises(OperatorError, match=r"was still running after 0\.5 s; raise --timeout"):
        expected(text, seconds=0.5)


def test_what_the_source_says(load, target, tmp_path):
    def loaded(folder, helper):
        folder.mkdir()
        (folder / "helper.py").write_text(helper)
        (folder / "golden.py").write_text(
            "import helper\nclass ScaleTestSpec:\n  def golden(x, mode='sum'):\n    'A docstring'\n"
            "    if mode not in ('mean', 'sum'): raise ValueError('no such mode')\n"
        )
        return load(target, folder / "golden.py")

    first, moved, edited = (loaded(tmp_path / name, f"A = {a}") for name, a in (("a", 1), ("b", 1), ("c", 2)))
    assert first.identity == moved.identity != edited.identity
    assert first.texts == ("sum", "mean")
    assert {"mode", "helper"} <= first.words


@pytest.mark.parametrize("body", ["1 / x", "x * (1 // int(x[0]))"])
def test_a_division_by_zero_is_seen(load, target, tmp_path, body):
    (tmp_path / "golden.py").write_text(f"class ScaleTestSpec:\n  def golden(x): return {body}")
    golden = load(target, tmp_path / "golden.py")
    cases = [Case("case", {"x": TensorSpec((2,), "float32", constant=(first, 2))}) for first in (0, 1)]
    assert [golden.divides_by_zero(golden.call(case), case) for case in cases] == [True, False]


@pytest.mark.parametrize(
    "text",
    [
        "from numpy import add\ndef anything(x): return add(x, x)\ndef _helper(): pass",
        "def scale(x, factor): return x * factor\ndef other(x): pass",
        "def scale_golden(x): return 2 * x\ndef scale(x): pass",
        "from neighbour import double as golden\ndef other(x): pass",
        "import sys\ndef golden(x): return x * (2 + ('torch' in sys.modules))",
    ],
)
def test_a_golden_need_not_be_registered(expected, text):
    np.testing.assert_array_equal(expected(text), [2, 4])


def test_of_several_functions_none_is_guessed(expected):
    with pytest.raises(OperatorError, match="registers no kernel golden for scale; add __golden__"):
        expected("def f(x): return x\ndef g(x): return x")


def test_a_plugin_s_random_data_follows_from_the_case(load, target, tmp_path):
    text = "import numpy as np\ndef golden(x): return x\ndef get_input(x): return [np.random.random(x.shape)]"
    (tmp_path / "golden.py").write_text(text)
    golden = load(target, tmp_path / "golden.py")
    a, b, again = (golden.call(Case(name, {"x": TensorSpec((2,), "float32")})).inputs[0].tolist() for name in "aba")
    assert a == again != b


OFFSET = [0]


def _shifted(x, mode="mode"):
    return x + OFFSET[0] if mode != "other" else None


class _Scaler:
    def __call__(self, x, factor):
        return _shifted(x) * factor


def test_a_callable_takes_its_state_along(processes, target, monkeypatch):
    def load(function):
        choice, job = GoldenChoice(function), Job(target, SOC, target.variants, Settings())
        return Golden.load(processes, job, choice.file(target.operator, Path(), 60), choice.function)

    monkeypatch.setitem(globals(), "OFFSET", [1])
    two, case = np.float32(2), Case("case", {"x": TensorSpec((2,), "float32", constant=(1, 2))})
    goldens = [load(f) for f in (lambda x: _shifted(x) * two, _Scaler(), _Scaler, partial(np.multiply, [4, 3]))]
    assert [golden.expected(golden.call(case), case, 1)[0].tolist() for golden in goldens] == [[4, 6]] * 4
    assert len({golden.identity for golden in goldens}) == 4
    assert {"factor", "OFFSET"} <= goldens[1].words
    assert set(goldens[1].texts) == {"mode", "other"}
    broken = load(lambda x: x[5])
    with pytest.raises(OperatorError, match=r"test_golden\.py:\d+: the golden raised IndexError"):
        broken.expected(broken.call(case), case, 1)


def test_a_callable_that_cannot_be_used_is_refused(tmp_path):
    lock = threading.Lock()
    with pytest.raises(RequestError, match=r"cannot be sent there: cannot pickle '_thread\.lock'"):
        Project(tmp_path).test(golden=lambda x: lock and x)
    with pytest.raises(RequestError, match="cannot go to a cluster"):
        Project(tmp_path).test(golden=lambda x: x, cluster="tcp://127.0.0.1:1")
    with pytest.raises(RequestError, match="takes a function, or FILE:FUNCTION, not ndarray"):
        Project(tmp_path).test(golden=np.ones(2))


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("{'float32': {'rtoll': 0}}", "unknown key 'rtoll'. Did you mean rtol"),
        ("{'flaot32': {'rtol': 0}}", "unknown dtype 'flaot32'. Did you mean float32"),
        ("{'fp16': {'standard': 'binary_eqal'}}", "Did you mean binary_equal"),
        ("{'atol': 0}", "needs an entry for each dtype"),
    ],
)
def test_a_tolerance_that_would_have_no_effect_is_refused(expected, table, words):
    with pytest.raises(OperatorError, match=words):
        expected(f"class ScaleTestSpec:\n    golden = lambda x: x\n    tolerance = {table}")


def test_a_golden_that_needs_more_of_the_vendor_s_kit_says_so(expected):
    with pytest.raises(MissingPackageError, match="needs the Python package 'ttk'"):
        expected("from ttk.utilities import numpy_hifloat4")


def test_the_kernels_golden_is_told_from_those_of_other_layers(tmp_path):
    write_files((tmp_path / f"tests/assets/sc_{layer}_golden.py", "") for layer in ("aclnn", "kernel", "e2e"))
    assert find_test_files(tmp_path, "scale")[0] == tmp_path / "tests/assets/sc_kernel_golden.py"


def test_a_specs_own_compare_is_given_the_rows_tolerances(load, target, tmp_path):
    (tmp_path / "golden.py").write_text(
        "class ScaleTestSpec:\n"
        "    def golden(x): return x\n"
        "    def compare(got, wanted, compare_context):\n"
        "        return {'pass': False, 'error_info': list(compare_context.csv_fields.values())}\n"
    )
    golden, inputs = load(target, tmp_path / "golden.py"), {"x": TensorSpec((2,), "float32")}
    for closeness, told in (({"y": (0.5, 0.25, 2)}, "['((0.5, 0.25),)', '2']"), ({}, "['', '']")):
        case = Case("case", inputs, closeness=closeness)
        assert golden.objections(golden.call(case), case, [np.ones(2)] * 2)[0].endswith(told)
