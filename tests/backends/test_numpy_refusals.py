"""What the numpy backend does with code that it cannot evaluate, that is wrong, or that never ends."""

import numpy as np
import pytest

from ascbuild import Project
from ascbuild.errors import OperatorError, UnsupportedError
from tests.support.probes import line_of, write_probe

X = np.arange(3000, dtype=np.float32)

SOURCE = r"""
float Jumps(float a, float b) {
    goto end;
end:
    return a;
}
float Unset(float a, float b) {
    float never;
    return a + never;
}
float TooWide(float a, float b) {
    return bool(__int128(int(a)));
}
struct Guard { float& value; ~Guard() { value = 0; } };
float Destructs(float a, float b) {
    { Guard guard{a}; }
    return a;
}
struct Late : Vec::ElemwiseUnaryOP<float, float> {
    LocalTensor<float> result;
    Late(LocalTensor<float>& y, LocalTensor<float>& x, int count) : result(y) { AscendC::Abs(y, x, count); }
    ~Late() { result.SetValue(0, 1.0f); }
};
void AddAll(float* y, float* a) {
    asc_atomic_add(y, a[threadIdx.x]);
}
void Atomic(Call call) { asc_vf_call<AddAll>(dim3(64), (float*)call.y, (float*)call.a); }
float Endless(float a, float b) {
    while (a >= 0) b += 1;
    return b;
}
float Divides(float a, float b) {
    return 7 / int(a);
}
void PastTheEnd(float* y) {
    y[threadIdx.x + 2990] = 0;
}
void Overruns(Call call) { asc_vf_call<PastTheEnd>(dim3(64), (float*)call.y); }
"""
REFUSED = {
    "Threads<Jumps>": ("goto end", "this kind of statement"),
    "Threads<Unset>": ("a + never", "the use of a variable that has no value yet"),
    "Threads<TooWide>": ("__int128", "a number of more than 64 bits"),
    "Threads<Destructs>": ("Guard guard", "the destructor of Guard"),
    "Schedule<Bind<Late, A>>": ("Late(Local", "the destructor of Late"),
    "Atomic": ("asc_atomic_add", "an atomic operation"),
}
FAULTY = {
    "Threads<Endless>": ("b += 1", "timeout"),
    "Threads<Divides>": ("7 / int", "crash"),
    "Overruns": ("+ 2990", "out-of-bounds"),
}


def run(root, build_dir, which=0, timeout=None):
    project = Project(root, build_dir=build_dir)
    return project.run("probe", {"a": X, "b": X}, {"which": which}, backend="numpy", timeout=timeout)


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    return write_probe(tmp_path_factory.mktemp("refusals"), SOURCE, [*REFUSED, *FAULTY])


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_the_construct_its_line_and_what_would_run_it(kernel, build_dir, name):
    text, construct = REFUSED[name]
    expected = f"probe/op_kernel/probe.cpp:{line_of(kernel, text)}: .* evaluate {construct}; --backend cpu"
    with pytest.raises(UnsupportedError, match=expected):
        run(kernel.parents[2], build_dir, list(REFUSED).index(name))


@pytest.mark.parametrize("name", FAULTY)
def test_a_fault_is_a_finding_at_its_line(kernel, build_dir, name):
    text, kind = FAULTY[name]
    result = run(kernel.parents[2], build_dir, [*REFUSED, *FAULTY].index(name), 3 if kind == "timeout" else None)
    assert [(finding.kind, finding.line) for finding in result.findings] == [(kind, line_of(kernel, text))]
    assert result.outputs == {}


def test_nothing_is_evaluated_after_an_error_even_in_code_that_would_not_run(tmp_path, build_dir):
    kernel = write_probe(tmp_path, "float Unused() { return misspelt; }\n", ["Schedule<A>"])
    with pytest.raises(OperatorError, match=f"probe.cpp:{line_of(kernel, 'misspelt')}: error: .*'misspelt'"):
        run(tmp_path, build_dir)


def test_a_parameter_written_as_an_array_is_a_pointer(tmp_path, build_dir):
    source = """
    void Double(float items[2]) { items[1] += *(items + 1); }
    void Bump(float rows[][2]) { if (rows) Double(*++rows); }
    float Second(const float items[2]) { return (items)[1]; }
    float Passes(float a, float b) { float rows[2][2] = {{a, 0}, {0, b}}; Bump(rows); return Second(rows[1]); }
    """
    write_probe(tmp_path, source, ["Threads<Passes>"])
    np.testing.assert_array_equal(run(tmp_path, build_dir).outputs["y"], 2 * X)


def test_host_code_runs_with_its_classes_and_containers(tmp_path, build_dir):
    classes = """
    struct Strategy { virtual int Key() const { return 1; } virtual ~Strategy() = default; };
    struct Sorted : Strategy {
        std::vector<int> keys{5, 2, 9};
        int Key() const override {
            auto all = keys;
            std::sort(all.begin(), all.end());
            return all[0] - Strategy::Key();
        }
    };
    static const std::map<std::string, int> kOffsets = {{"probe", 10}, {"Probe", 1}};"""
    choice = """std::unique_ptr<Strategy> strategy = std::make_unique<Sorted>();
    context->SetTilingKey(strategy->Key() + kOffsets.at(context->GetNodeType()));"""
    kernels = ["Schedule<A>", "Schedule<A>", "Schedule<Bind<Vec::Add<float>, A, B>>"]
    write_probe(tmp_path, "", kernels, (classes, choice))
    result = run(tmp_path, build_dir)
    assert result.tiling_key == 2
    np.testing.assert_array_equal(result.outputs["y"], 2 * X)


def test_host_code_with_a_table_of_functions_and_odd_corners_of_the_library(tmp_path, build_dir):
    table = """
    struct Keys : std::vector<int> {
        Keys() { push_back(5); }
        template <class... Each> Keys(Each... each) : std::vector<int>{each...} {}
    };
    struct Holder { Keys keys; };
    constexpr int FLT_EPSILON = 7;
    static int Doubled(int n) { return 2 * n; }
    static const std::map<int, std::function<int64_t(int)>> kSteps = {
        {0, [](int n) { return n + FLT_EPSILON; }}, {1, Doubled}, {2, &Doubled}, {3, nullptr},
        {4, [by = 3](int n) { return n / 2.0 - by; }},
    };"""
    choice = """int key = 1;
    for (const auto& step : kSteps) key = step.second ? step.second(key) : key + 1;
    std::ostringstream text;
    text << "dropped";
    text.str("abc");
    text << key;
    std::vector<int> keys = Holder().keys;
    for (int each : Keys{key, 2}) keys.push_back(each);
    const bool isRight = text.str() == "13c" && std::memcmp("abc", "abd", 2) == 0 && std::memcmp("abc", "abd", 3) < 0;
    context->SetTilingKey(isRight ? find(keys.begin(), keys.end(), 13) - keys.begin() : 0);"""
    write_probe(tmp_path, "", ["Schedule<A>", "Schedule<A>"], (table, choice))
    assert run(tmp_path, build_dir).tiling_key == 1


@pytest.mark.parametrize(
    ("statement", "error", "message"),
    [
        ("for (;;) {}", OperatorError, "the tiling of probe did not return within 2 s"),
        ("std::tuple<int> held;", UnsupportedError, "probe_tiling.cpp:9: .*only part of the standard library"),
        ('std::string("a").find("a", 0, 1);', UnsupportedError, "only part of the standard library"),
        ('std::string("ab").substr(2); std::string("ab").substr(3);', OperatorError, "substring starts at 3"),
        ('std::stoi("-2147483648"); std::stoi("2147483648");', UnsupportedError, "reading '2147483648'"),
    ],
)
def test_host_code_that_never_ends_or_needs_more_of_the_library(tmp_path, build_dir, statement, error, message):
    write_probe(tmp_path, "", ["Schedule<A>"], ("", statement))
    with pytest.raises(error, match=message):
        run(tmp_path, build_dir, timeout=2)
