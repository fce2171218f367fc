"""`--cluster` with workers that cannot see the client's folder: results must equal a local run's."""

import hashlib
import json
import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
import psutil
import pytest

from ascbuild import Progress, Project
from ascbuild.pipeline import cluster_builds
from ascbuild.socs import find_soc
from tests.support.cmake_projects import make_tiling_need_cmake
from tests.support.dask_cluster import DaskCluster
from tests.support.projects import ascbuild, command_line, edit, environment, write_scale
from tests.support.sshd import wait_until

# On a worker with $HOLD, loading a golden says which process it is, and never ends.
HOLDING = """import os, pathlib, threading
if "HOLD" in os.environ:
    pathlib.Path(os.environ["HOLD"] + ".new").write_text(str(os.getpid()))
    os.rename(os.environ["HOLD"] + ".new", os.environ["HOLD"])
    threading.Event().wait()
"""
GOLDEN = """from exact import widen
__golden__ = {"kernel": {"alpha": "golden"}}
def golden(x, factor, **kwargs):
    return widen(x) * factor * float((pathlib.Path(__file__).parents[1] / "data/one.txt").read_text())
"""
CASES = """testcase_name,op_name,input_shapes,input_dtypes,output_shapes,output_dtypes,attributes
from_the_file,alpha,"((3000,),)","('float32',)","((3000,),)","('float32',)","{'factor': 3.0}"
"""
CPU = ("--backend", "cpu", "--soc", "ascend910b", "--dtype", "float32")


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("客户 端")


@pytest.fixture(scope="module")
def root(home):
    """`alpha` is right, and needs files from all over. `beta` overruns a tensor, and `gamma` does not compile."""
    root = home / "repository"
    alpha, beta, gamma = (write_scale(root / "math", name) for name in ("alpha", "beta", "gamma"))
    write(root / "common/inc/op_kernel/shared.h", "#define SHARED 1\n")
    write(root / "common/inc/op_host/limits_of_axes.h", "#define MOST_AXES 4\n")
    write(home / "configured/configured.h", f'#include "{home}/absolute.h"\n#define CONFIGURED ABSOLUTE\n')
    write(home / "absolute.h", "#define ABSOLUTE 1\n")
    write(home / "real/flagged.h", "#define FLAGGED 1\n")
    (home / "linked").symlink_to("real")
    flags = json.dumps(["-DSET=1", "-include", f"{home}/linked/flagged.h"], ensure_ascii=False)
    write(alpha / "ascbuild.toml", f'include_dirs = ["../../../configured"]\nflags = {flags}\n')
    write(root / "ascbuild.toml", "[operators.beta]\nshapes = [[1500]]\n[operators.gamma]\nshapes = [[1]]\n")
    write(root / "private.txt", "no operator reads this")
    includes = '#include "../beta/compute.h"\n#include "../inc/shared.h"\n#include "configured.h"'
    edit(alpha / "op_kernel/alpha.cpp", '#include "compute.h"', includes)
    edit(alpha / "op_kernel/alpha.cpp", "data.factor", "data.factor * SHARED * CONFIGURED * SET")
    edit(alpha / "op_host/alpha_tiling.cpp", "static ge", '#include "op_host/limits_of_axes.h"\nstatic ge')
    edit(alpha / "op_host/alpha_tiling.cpp", "> 4", "> MOST_AXES * FLAGGED")
    make_tiling_need_cmake(root, alpha)
    write(alpha / "tests/assets/golden.py", GOLDEN)
    write(alpha / "tests/assets/exact.py", 'def widen(x):\n    return x.astype("float64")\n')
    write(alpha / "tests/data/one.txt", "1")
    write(alpha / "tests/st/cases.csv", CASES)
    edit(beta / "op_kernel/beta.cpp", "DataCopyPad(result[start], b, copy)", "DataCopy(result[start], b, TILE)")
    edit(gamma / "op_kernel/compute.h", "count);", "count + 1 2);")
    for golden in root.glob("math/*/tests/assets/golden.py"):
        golden.write_text(HOLDING + golden.read_text())
    return root


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, home, standin):
    """Its one lasting worker has a toolkit and a device."""
    with DaskCluster(tmp_path_factory.mktemp("cluster"), hidden=home) as cluster:
        cluster.add_worker("steady", "--resources", "NPU=1", ASCEND_HOME_PATH=str(standin))
        yield cluster


@pytest.fixture
def spread(cluster, root):
    """Runs the program on a client that has no compiler and no toolkit."""
    variables = cluster.variables | {"CXX": "/nonexistent", "ASCEND_HOME_PATH": "/nonexistent"}
    place = ["--root", root, "--cluster", cluster.address]

    def spread(*arguments):
        return ascbuild(*arguments, *place, **variables)

    def start(*arguments):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(command_line(*arguments, *place), env=environment(**variables), **pipes)

    spread.start = start
    return spread


def held_process(hold, client):
    wait_until(lambda: hold.exists() or client.poll() is not None, seconds=600)
    assert hold.exists(), client.communicate()
    return psutil.Process(int(hold.read_text()))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def stored(cluster):
    return {file.name: file.stat().st_ino for file in cluster.folder.glob("steady/**/ascbuild/store/*")}


@pytest.mark.long
def test_results_equal_a_local_runs_though_a_worker_is_killed(cluster, spread, root, build_dir, tmp_path):
    def command(name):
        reports = ["--junit", tmp_path / f"{name}.xml", "--html", tmp_path / f"{name}.html"]
        return ["test", *CPU, *reports, "--json", "--build-dir", build_dir]

    def report(name):
        return re.sub(r' time="[^"]*"', "", (tmp_path / name).read_text())

    doomed = cluster.add_worker("doomed", HOLD=str(tmp_path / "hold"))
    with spread.start(*command("spread")) as client:
        held = held_process(tmp_path / "hold", client)
        cluster.kill(doomed)
        out, err = client.communicate()
    (saved, *_) = (result["saved"] for result in json.loads(out)["results"] if result["saved"])
    assert np.load(saved["inputs"]["x"]).size
    local = ascbuild(*command("local"), "--root", root)

    verdicts = {(result["op"], result["status"]) for result in local.json["results"]}
    assert verdicts == {("alpha", "passed"), ("beta", "failed"), ("gamma", "error")}, local.out
    assert (client.returncode, json.loads(out)) == (1, local.json), err
    assert (report("spread.xml"), report("spread.html")) == (report("local.xml"), report("local.html"))
    assert "math/beta/op_kernel/beta.cpp:" in out
    assert str(cluster.folder) not in out + err
    assert wait_until(lambda: has_ended(held))
    assert hashlib.sha256((root / "private.txt").read_bytes()).hexdigest() not in stored(cluster)


@pytest.mark.long
def test_compile_brings_artifacts_back_and_sends_a_file_once(cluster, spread, root):
    def compile_shard(shard):
        return spread("compile", "--toolchain", "cpu", *CPU[2:], "--shard", shard, "--json")

    done = compile_shard("1/2")
    (artifact,), (failure,) = done.json["artifacts"], done.json["failures"]
    assert (done.status, artifact["op"], failure["op"]) == (1, "alpha", "gamma")
    assert failure["message"].startswith("math/gamma/op_kernel/compute.h:5: error:")
    assert Path(artifact["path"]).is_relative_to(root / ".ascbuild")
    assert hashlib.sha256(Path(artifact["path"]).read_bytes()).hexdigest() == artifact["sha256"]

    # A header that is gone must not live on in the worker's copy of the tree.
    before, shared = stored(cluster), root / "common/inc/op_kernel/shared.h"
    shared.rename(root / "aside")
    try:
        done = compile_shard("1/3")
    finally:
        (root / "aside").rename(shared)
    assert done.json["artifacts"] == []
    assert "shared.h" in done.json["error"]
    assert stored(cluster) == before != {}


@pytest.mark.long
def test_a_tuned_binary_stays_on_a_worker_whose_cpu_differs(cluster, home, monkeypatch):
    root, notes, progress = home / "tuned", [], Progress()
    progress.note = notes.append
    write_scale(root, "plain")
    write(write_scale(root, "tuned") / "ascbuild.toml", 'flags = ["-mtune=native"]')
    monkeypatch.setattr(cluster_builds, "this_cpu", lambda: "another")
    with cluster.configured_here():
        project = Project(root, progress=progress)
        report = project.compile(toolchain="cpu", socs="ascend910b", dtypes="float32", cluster=cluster.address)
    assert (report.exit_status, [artifact.op for artifact in report.artifacts]) == (0, ["plain"])
    assert "1 of the kernels were built for a CPU unlike this machine's" in notes[-1]
    assert list(root.rglob("*.so")) == [report.artifacts[0].path]


@pytest.mark.long
def test_npus_are_used_where_workers_declare_them(cluster, spread):
    tested = spread("test", "alpha", "--dtype", "float32", "-k", "from_the_file", "--json")
    (result,) = tested.json["results"]
    assert (tested.json["backend"], result["soc"], result["status"]) == ("npu", "ascend910b", "passed"), tested.out
    assert {"--cluster", cluster.address} <= set(shlex.split(result["repeat"]))

    compiled = spread("compile", "alpha", "--dtype", "float32", "--json")
    (artifact,) = compiled.json["artifacts"]
    assert (compiled.json["toolchain"], artifact["soc"], compiled.json["built"]) == ("cann", "ascend910b", 0)
    assert json.loads(Path(artifact["path"]).with_suffix(".json").read_text())["sha256"] == artifact["sha256"]

    refused = spread("test", "alpha", "--soc", "ascend950")
    assert refused.status == 3
    assert "cannot run what is meant for ascend950" in refused.err


@pytest.mark.long
def test_an_operator_goes_to_a_device_of_its_soc(cluster, spread, standin):
    chip = {"ASCEND_HOME_PATH": str(standin), "STANDIN_CHIP": find_soc("ascend950").chip}
    newer = cluster.add_worker("newer", "--resources", "NPU=1", **chip)
    tested = spread("test", "gamma", "--soc", "ascend950", "--soc", "ascend910b", "--dtype", "float32", "--json")
    cluster.kill(newer)
    # On the other's device, each would be unsupported, and never compiled.
    verdicts = [(result["soc"], result["status"]) for result in tested.json["results"]]
    assert verdicts == [("ascend950", "error"), ("ascend910b", "error")], tested.out
