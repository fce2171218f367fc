import pytest

from ascbuild import Project, RequestError
from tests.support.projects import ascbuild, edit


@pytest.mark.parametrize(
    ("kind", "name", "backends"),
    [
        ("elementwise", "demo", ["cpu", "numpy"]),
        ("reduce", "sum_2d", ["cpu", "numpy"]),
        ("simt", "pow", ["cpu", "numpy"]),
        ("queue", "my_op_v2", ["cpu"]),
    ],
)
@pytest.mark.long
def test_each_kind_passes_at_once(tmp_path, build_dir, kind, name, backends):
    assert f"{name}/op_kernel/{name}.cpp" in ascbuild("new", name, "--kind", kind, "--json", cwd=tmp_path).json["files"]
    for backend in backends:
        options = ["--dtype", "float16", *["--shape", "3,333"] * (kind == "reduce")] if backend == "numpy" else []
        done = ascbuild("test", "--backend", backend, *options, "--build-dir", build_dir, "--json", cwd=tmp_path)
        assert {(result["status"], result["message"]) for result in done.json["results"]} == {("passed", "")}
        assert backend == "numpy" or done.json["operators"][0]["unreached_keys"] == []


def test_a_matmul_passes_at_once_even_with_a_long_sum(tmp_path, build_dir):
    project = Project(tmp_path, build_dir=build_dir)
    project.new("dense", kind="matmul", socs=["ascend950"])
    cases = tmp_path / "dense/tests/st/dense.csv"
    assert [result.status for result in project.test(cases=cases, dtypes="float32").results] == ["passed"] * 3


def test_the_older_boards_get_a_queue_kernel_that_suits_them(tmp_path, build_dir):
    project = Project(tmp_path, build_dir=build_dir)
    project.new("demo", socs=["ascend310p", "ascend310b"])
    assert project.list().operators[0].socs == ("ascend310p", "ascend310b")
    assert project.test(socs="ascend310p", dtypes="float16").exit_status == 0


def test_an_elementwise_operator_can_be_made_to_work_in_place(tmp_path):
    Project(tmp_path).new("demo")
    (tmp_path / "demo/op_host/demo_infershape.cpp").unlink()
    edit(tmp_path / "demo/op_host/demo_def.cpp", 'this->Output("y")', "//")
    edit(tmp_path / "demo/op_kernel/demo.cpp", "GM_ADDR y, ", "")
    edit(tmp_path / "demo/op_kernel/demo.cpp", "Init(x, y)", "Init(x, x + u_int32_t{0})")
    report = Project(tmp_path).test(backend="numpy", dtypes=["float32"], shapes=[[1], [5000]])
    assert [(result.status, result.message) for result in report.results] == [("passed", "")] * 2


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["taken"], "already exists"),
        (["My Op"], "cannot name an operator"),
        (["../outside"], "cannot name an operator"),
        (["xor"], "try xor_custom"),
        (["demo", "--kind", "simd"], "Did you mean simt"),
        (["demo", "--kind", "simt", "--soc", "Ascend910B3"], "for ascend910b use --kind queue"),
    ],
)
def test_a_refusal_writes_nothing(tmp_path, arguments, words):
    (tmp_path / "taken").mkdir()
    done = ascbuild("new", *arguments, cwd=tmp_path)
    assert (done.status, words in done.err) == (2, True)
    assert list(tmp_path.rglob("*")) == [tmp_path / "taken"]


def test_the_projects_soc_is_the_default_where_the_kind_has_it(tmp_path):
    (tmp_path / "ascbuild.toml").write_text('soc = "ascend910_93"')
    assert ascbuild("new", "fits", "--kind", "queue", cwd=tmp_path).err == ""
    assert "give commands --soc ascend950" in ascbuild("new", "other", "--kind", "simt", cwd=tmp_path).err
    project = Project(tmp_path)
    assert [operator.socs for operator in project.list().operators] == [("ascend910_93",), ("ascend950",)]
    with pytest.raises(RequestError, match=r"only ascend950; ascbuild\.toml chose that, and --soc overrides it"):
        project.show("other")
