"""Compile, package, install and launch, through the stand-in toolkit."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from ascbuild import OperatorError, Project, RequestError, UnavailableError, install
from ascbuild.builder.cann.staging import staging_folder
from ascbuild.builder.plan import Job
from ascbuild.operators import Tree
from ascbuild.packaging.contents import Contents
from ascbuild.packaging.manifest import Kernel, Toolchain
from ascbuild.packaging.npu_tree import _keyed
from ascbuild.packaging.ops_info import ops_info_entry
from ascbuild.socs import find_soc
from tests.packaging.archives import CPU, TBE, TILING
from tests.support.programs import need
from tests.support.projects import OPS, edit, write_scale

SOC = "ascend910b"


@pytest.fixture(scope="module", autouse=True)
def toolkit(standin):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASCEND_HOME_PATH", str(standin))
        yield


@pytest.fixture(scope="module")
def project(tmp_path_factory, build_dir):
    """`scale`, whose kernel file has another name, depends on `shift`: hand-written API, deterministic binaries."""
    root = tmp_path_factory.mktemp("tree")
    scale, shift = write_scale(root), write_scale(root, "shift")
    (scale / "CMakeLists.txt").write_text("add_modules_sources(OPTYPE scale ACLNNTYPE aclnn DEPENDENCIES shift)")
    (scale / "op_kernel/scale.cpp").rename(scale / "op_kernel/scale_apt.cpp")
    config = (
        f'OpAICoreConfig config; config.ExtendCfgInfo("opFile.value", "scale_apt"); AICore().AddConfig("{SOC}", config)'
    )
    edit(scale / "op_host/scale_def.cpp", f'AICore().AddConfig("{SOC}")', config)
    edit(scale / "op_host/scale_def.cpp", 'Input("x")', 'Input("x").AutoContiguous()')
    (shift / "CMakeLists.txt").write_text("add_modules_sources(OPTYPE shift ACLNNTYPE aclnn_exclude)")
    edit(shift / "op_kernel/shift.cpp", "TPipe pipe;", "ENABLE_DETERMINISTIC();\n    TPipe pipe;")
    edit(shift / "op_kernel/compute.h", "Muls", "Adds")
    edit(shift / "tests/assets/golden.py", "* factor", "+ factor")
    return Project(root, build_dir=build_dir)


@pytest.fixture(scope="module")
def file(project):
    need("makeself")
    report = project.package("scale", socs=SOC, vendor="acme", format="run", out=project.root / "dist")
    assert not report.build.failures
    return report.packages[0]


def test_the_installed_tree_is_the_vendors(file, tmp_path):
    assert file.name == f"acme-npu-{SOC}-linux-{CPU}.run"
    done = install(file, tmp_path)
    folder = Path(done.path)

    def read(path):
        return json.loads((folder / path).read_text())

    assert done.environment == {"ASCEND_CUSTOM_OPP_PATH": done.path, "LD_LIBRARY_PATH": f"{done.path}/op_api/lib"}
    assert (folder / "version.info").read_text().startswith("custom_opp_compiler_version=9.")
    assert (folder / TBE / "op_tiling/liboptiling.so").samefile(folder / TILING)
    assert (folder / f"op_proto/lib/linux/{CPU}/libcust_opsproto_rt2.0.so").is_file()
    assert (folder / "op_proto/inc/op_proto.h").read_text().count("REG_OP(") == 2
    assert sorted(path.name for path in folder.glob("op_api/*/*")) == ["aclnn_scale.h", "libcust_opapi.so"]
    assert {"op": "shift", "part": "the generated aclnn API", "reason": "its ACLNNTYPE is aclnn_exclude"} in read(
        "manifest.json"
    )["left_out"]

    # As a generated aclnn function finds the float16 binary, and as a hand-written one does.
    index = read(f"{TBE}/kernel/config/{SOC}/binary_info_config.json")
    assert set(index) == {"Scale", "Shift"}
    (keyed,) = [one for one in index["Scale"]["binaryList"] if "Scale/d=0,p=0/1,2/1,2" in one["simplifiedKey"]]
    op_file = read(f"{TBE}/config/{SOC}/aic-{SOC}-ops-info.json")["Scale"]["opFile"]["value"]
    listing = read(f"{TBE}/kernel/config/{SOC}/{op_file}.json")["binList"]
    (listed,) = [one for one in listing if one["inputs"][0]["dtype"] == "float16"]
    described = read(f"{TBE}/kernel/{keyed['jsonPath']}")
    assert listed["binInfo"]["jsonFilePath"] == keyed["jsonPath"] == described["filePath"]
    assert keyed["binPath"] == f"{SOC}/scale_apt/{described['binFileName']}.o"
    assert keyed["coreType"] == {"MIX": 0, "VectorCore": 2}[described["coreType"]]
    served = {
        (one["simplifiedKey"][0][6:9], "_deterministic" in one["binPath"]) for one in index["Shift"]["binaryList"]
    }
    assert served == {("d=0", False), ("d=1", True)}


def test_a_program_calls_the_installed_aclnn_library(file, standin, tmp_path):
    done = install(file, tmp_path)
    folders = [
        f"-I{done.path}/op_api/include",
        f"-I{standin}/include",
        f"-L{done.path}/op_api/lib",
        f"-L{standin}/lib64",
    ]
    source, program = Path(__file__).with_name("aclnn_caller.cpp"), tmp_path / "caller"
    subprocess.run(["g++", source, *folders, "-lcust_opapi", "-lnnopbase", "-lascendcl", "-o", program], check=True)

    def said(**variables):
        variables |= {"ASCEND_OPP_PATH": f"{standin}/opp", "LD_LIBRARY_PATH": f"{done.path}/op_api/lib:{standin}/lib64"}
        printed = subprocess.check_output(program, env=os.environ | variables, text=True)
        return dict(line.split(": ") for line in printed.splitlines())

    assert said(ASCEND_CUSTOM_OPP_PATH=f"{tmp_path}/absent:{done.path}") == {
        "plain": "10 20 30",
        "strided input": "20 40 60",
        "null": "161001",
        "other dtype": "561003",
        **dict.fromkeys(("again", "strided output", "host memory", "destroyed"), "161002"),
    }
    assert said()["plain"] == "561003"


def test_a_deterministic_binary_that_is_not_here_is_named(project, file, tmp_path):
    # Other trees with a `shift` may have used this build directory.
    binaries = list(staging_folder(project.build_dir).glob(f"shift-*/{SOC}/float16/*/out/*_deterministic.o"))
    asides = [binary.rename(tmp_path / f"aside-{number}") for number, binary in enumerate(binaries)]
    try:
        report = project.package("scale", socs=SOC, vendor="acme", out=tmp_path)
    finally:
        for aside, binary in zip(asides, binaries, strict=True):
            aside.rename(binary)
    lacking = [one.part for one in report.left_out if "deterministic" in one.part]
    assert lacking == [f"the deterministic binary of float16 on {SOC}"]


def test_what_ships_runs_with_nothing_compiled(project, file, tmp_path, monkeypatch):
    shutil.copytree(project.root, tmp_path / "tree")
    for source in tmp_path.glob("tree/*/op_kernel/*.h"):
        source.write_text("no longer C++")
    monkeypatch.setenv("CXX", "absent")
    monkeypatch.setenv("STANDIN_FAULT", "opc:fail")
    copy = Project(tmp_path / "tree")
    report = copy.test(package=install(file, tmp_path).path, shapes=[(3000,)])
    assert report.backend == "npu"
    ends = {(one.op, one.status, one.function, *(warning.kind for warning in one.warnings)) for one in report.results}
    assert ends == {("scale", "passed", "aclnnScale"), ("shift", "passed", None, "aclnn-bypassed")}
    assert report.exit_status == 0
    direct = copy.test("scale", package=file, shapes=[(8,)], dtypes="float16", launch="direct").results
    assert {(one.status, one.function, one.tiling_key) for one in direct} == {("passed", None, 0)}
    strict = copy.test("shift", package=file, shapes=[(8,)], dtypes="float16", launch="aclnn").results
    assert all(one.status == "unsupported" and "has no aclnnShift" in one.message for one in strict)
    result = copy.run("shift", {"x": np.float32([1, 2])}, {"factor": 3.0}, package=file)
    assert result.outputs["y"].tolist() == [4, 5]
    assert not list(copy.build_dir.rglob("*.o"))
    with pytest.raises(RequestError, match="is for the npu backend"):
        copy.test(package=file, backend="cpu")
    monkeypatch.setenv("STANDIN_CHIP", "Ascend310P3")
    with pytest.raises(UnavailableError, match=f"is Ascend310P3 .* is for {SOC}; package with --soc ascend310p"):
        copy.test(package=file)


def test_packaging_again_builds_nothing_and_gives_the_same_bytes(project, file, tmp_path):
    report = project.package(["shift", "scale"], socs=SOC, vendor="acme", format="run", out=tmp_path)
    assert (report.build.built, report.packages[0].read_bytes()) == (0, file.read_bytes())


def test_the_bytes_do_not_depend_on_the_folder(project, file, tmp_path):
    (here,) = project.package("shift", socs=SOC, dtypes="float16", out=tmp_path / "here").packages
    shutil.copytree(project.root / "shift", tmp_path / "moved tree/shift")
    moved = Project(tmp_path / "moved tree", build_dir=project.build_dir)
    (there,) = moved.package(socs=SOC, dtypes="float16", out=tmp_path / "there").packages
    assert here.read_bytes() == there.read_bytes()


def test_a_failing_api_generator_leaves_no_package(project, file, tmp_path, monkeypatch):
    monkeypatch.setenv("STANDIN_FAULT", "op_build:silent")
    (project.root / "shift/CMakeLists.txt").rename(tmp_path / "aside")
    try:
        with pytest.raises(UnavailableError, match="op_build"):
            project.package(socs=SOC, out=tmp_path / "dist")
    finally:
        (tmp_path / "aside").rename(project.root / "shift/CMakeLists.txt")
    assert not (tmp_path / "dist").exists()


def test_socs_share_a_package_unless_each_has_its_own_tiling(tmp_path):
    write_scale(tmp_path)

    def planned(root, op):
        report = Project(root, build_dir=tmp_path / "build").package(op, socs=[SOC, "ascend950"], dry_run=True)
        return [path.name.split("-")[2] for path in report.packages]

    assert planned(tmp_path, "scale") == [f"{SOC}+ascend950"]
    assert planned(OPS, "sinh") == [SOC, "ascend950"]


def test_a_type_with_an_underscore_is_refused(tmp_path):
    for source in write_scale(tmp_path).glob("op_host/*"):
        text = source.read_text().replace("(Scale)", "(Sca_le)").replace("class Scale", "class Sca_le")
        source.write_text(text.replace("explicit Scale", "explicit Sca_le"))
    (tmp_path / "scale/CMakeLists.txt").write_text("add_kernel_sources(KERNEL_SRC scale.cpp)")
    with pytest.raises(OperatorError, match="Sca_le has an underscore"):
        Project(tmp_path).package()


def target_of(root):
    tree = Tree(root, root / ".build")
    return tree.target(tree.operators[0], find_soc(SOC))


def test_the_ops_info_says_what_the_definition_does(tmp_path):
    definition = write_scale(tmp_path) / "op_host/scale_def.cpp"
    edit(
        definition,
        'Input("x")',
        'Input("x").ValueDepend(OPTIONAL).UnknownShapeFormat({ge::FORMAT_NCHW, ge::FORMAT_ND})',
    )
    edit(definition, 'Output("y")', 'Output("y").InitValue(0)')
    more = """Attr("axes").AttrType(OPTIONAL).ListInt({0, -1}); Attr("keep").AttrType(OPTIONAL).Bool(true);
        Attr("mode").String();
        OpAICoreConfig config("ascend910b");
        config.DynamicFormatFlag(false).ExtendCfgInfo("jitCompile.flag", "static_false");
        AICore().AddConfig("ascend910b", config)"""
    edit(definition, f'AICore().AddConfig("{SOC}")', more)
    entry = ops_info_entry(target_of(tmp_path))
    assert json.loads(entry["output0"].pop("initValue"))["float16"] == {"type": "float16", "value": 0}
    tensor = {"dtype": "float32,float16", "format": "ND,ND", "shape": "all", "paramType": "required"}
    optional = {"value": "all", "paramType": "optional"}
    assert entry == {
        "input0": {"name": "x", "valueDepend": "optional", "unknownshape_format": "NCHW,ND", **tensor},
        "output0": {"name": "y", **tensor},
        "attr": {"list": "factor,axes,keep,mode"},
        "attr_factor": {"type": "float", "defaultValue": "2", **optional},
        "attr_axes": {"type": "listInt", "defaultValue": "[0,-1]", **optional},
        "attr_keep": {"type": "bool", "defaultValue": "true", **optional},
        "attr_mode": {"type": "str", "value": "all", "paramType": "required"},
        "dynamicCompileStatic": {"flag": "true"},
        "dynamicFormat": {"flag": "false"},
        "dynamicRankSupport": {"flag": "true"},
        "dynamicShapeSupport": {"flag": "true"},
        "needCheckSupport": {"flag": "false"},
        "precision_reduce": {"flag": "true"},
        "jitCompile": {"flag": "static_false"},
        "prebuildPattern": {"value": "Opaque"},
        "coreType": {"value": "AiCore"},
        "opFile": {"value": "scale"},
        "opInterface": {"value": "scale"},
    }


def test_a_binary_that_keys_cannot_reach_is_named(tmp_path):
    write_scale(tmp_path)
    contents = Contents("acme", "npu", CPU, Toolchain("cann", "9"), [])
    kernels = [Kernel(name, (), (0,), f"{TBE}/kernel/{name}.o") for name in ("float32", "float16")]
    described = {"coreType": "MIX", "taskRation": "tilingKey", "filePath": "", "supportInfo": {"simplifiedKey": ["k"]}}
    (entry,) = _keyed(contents, Job(target_of(tmp_path), find_soc(SOC), ()), kernels, [described] * 2)["binaryList"]
    assert (entry["binPath"], entry["coreType"], entry["multiKernelType"]) == ("float32.o", 0, 1)
    assert "variant float16" in str(contents.left_out[0]) and "from float32" in str(contents.left_out[0])
