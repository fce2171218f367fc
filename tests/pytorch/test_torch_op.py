"""`Project.torch_op`, and PyTorch's tensors in `Project.run`."""

import copy
import json
from importlib.util import find_spec

import ml_dtypes
import numpy as np
import pytest

from ascbuild import OperatorError, Project, RequestError, ShapeRejectedError
from tests.pytorch.operators import write_operators
from tests.support.projects import OPS, edit, write_scale
from tests.support.sshd import Sshd

pytestmark = pytest.mark.skipif(not find_spec("torch"), reason="PyTorch is not installed")


@pytest.fixture(scope="module")
def torch():
    """Not at the top, or every worker would import it."""
    import torch

    return torch


@pytest.fixture(scope="module")
def behaviour():
    from tests.pytorch import behaviour

    return behaviour


@pytest.fixture(scope="module")
def project(tmp_path_factory, build_dir):
    write_operators(root := tmp_path_factory.mktemp("tree"))
    with Project(root, build_dir=build_dir) as project:
        yield project


def test_an_operator_is_a_function_with_gradients(torch, project):
    scale = project.torch_op("scale", backward="scale(x=dy)")
    x = torch.nn.Parameter(torch.arange(6.0).view(2, 3))
    scale(x.T, factor=3).square().sum().backward()
    torch.testing.assert_close(x.grad, 18 * x.detach())
    torch.testing.assert_close(torch.ops.ascbuild.scale(x), 2 * x)
    assert scale(torch.empty(0, 3)).shape == (0, 3)
    assert scale(torch.empty(5, 3, device="meta")).shape == (5, 3)
    assert copy.deepcopy(scale) is scale


def test_calls_that_do_not_fit_say_why(torch, project):
    scale = project.torch_op("scale")
    with pytest.raises(RequestError, match=r"no variant for x=int64. For \(x\) it has \(float32\), \(float16\)"):
        scale(torch.arange(3))
    with pytest.raises(ShapeRejectedError, match="at most four axes"):
        scale(torch.ones(1, 1, 1, 1, 1))
    y = scale(torch.ones(3, requires_grad=True))
    with pytest.raises(RuntimeError, match=r"scale has no backward; .*backward=OTHER"):
        y.sum().backward()


def test_run_takes_tensors(torch, project):
    x = torch.nn.Parameter(torch.arange(6.0).view(2, 3))
    done = project.run("scale", {"x": x.T}, {"factor": torch.tensor(3.0)}, output_dtypes={"y": torch.float32})
    np.testing.assert_array_equal(done.output(), 3 * np.arange(6.0).reshape(2, 3).T)
    for odd in (x.to_sparse(), x.to("meta")):
        with pytest.raises(RequestError, match="'x' must be a dense tensor with values"):
            project.run("scale", {"x": odd})


@pytest.mark.long
def test_every_kind_of_parameter(torch, behaviour, project):
    blend, descend, positives = map(project.torch_op, ("blend", "descend", "positives"))
    behaviour.check_every_kind_of_argument(blend)
    behaviour.check_updates_in_place(descend)
    behaviour.check_a_computed_shape(positives)
    behaviour.check_compiled(project.torch_op("scale", backward="scale(x=dy)"), blend, descend, positives)
    x = torch.linspace(-1, 1, 4)
    torch.library.opcheck(blend, ([x, x[1:] * 2], 0.5, [7, 2], x[:1].clone()), {"offset": 1})
    torch.library.opcheck(descend, (x.clone(), x + 1, x + 2))
    inputs = {"xs": torch.nn.ParameterList([x, x[1:]]), "shift": 1, "steps": torch.tensor([0, 2]), "bias": None}
    np.testing.assert_allclose(project.run("blend", inputs, {"offset": 0}).output("joined"), torch.cat([x, x[1:]]) + 3)


@pytest.mark.long
def test_each_call_runs_the_source_as_it_is_now(torch, project, tmp_path, build_dir):
    """The header lies outside the operator's folder. Two operators of one name both stay callable."""
    folder, x = write_scale(tmp_path), torch.arange(3.0)
    (folder / "op_kernel/compute.h").rename(header := tmp_path / "compute.h")
    edit(folder / "op_kernel/scale.cpp", '"compute.h"', '"../../compute.h"')
    earlier, scale = project.torch_op("scale"), Project(tmp_path, build_dir=build_dir).torch_op("scale")
    assert scale(x).tolist() == [0, 2, 4]
    edit(header, "Muls", "Adds")
    assert scale(x).tolist() == torch.ops.ascbuild.scale(x).tolist() == [2, 3, 4]
    assert earlier(x).tolist() == [0, 2, 4]
    line = edit(header, "AscendC::Adds(y, x,", "AscendC::Adds(y[1], x,")
    with pytest.raises(OperatorError, match=rf"scale failed on cpu:\n.*compute.h:{line}: "):
        scale(x)
    edit(folder / "op_host/scale_def.cpp", "Float(2.0)", "Float(4.0)")
    with pytest.raises(RequestError, match="definition of scale has changed since it was registered"):
        scale(x)


@pytest.mark.long
def test_the_numpy_backend_sees_edits_too(torch, tmp_path, build_dir):
    project, x = Project(tmp_path, build_dir=build_dir), torch.arange(3.0)
    files = project.new("square", kind="elementwise")
    square = project.torch_op("square", backend="numpy")
    assert square(x).tolist() == [1, 2, 5]
    assert square(x.to("meta")).shape == (3,)
    edit(next(file for file in files if file.name.endswith("dag.h")), "MAKE_CONST(T, 1)", "MAKE_CONST(T, 3)")
    assert square(x).tolist() == [3, 4, 7]


@pytest.mark.long
def test_a_remote_npu_is_opened_once(torch, tmp_path, build_dir, standin):
    write_scale(root := tmp_path / "tree")
    log, x = tmp_path / "calls", torch.arange(3.0, requires_grad=True)
    prefix = json.dumps(["env", f"ASCEND_HOME_PATH={standin}", f"STANDIN_ACL_LOG={log}"])
    (root / "ascbuild.toml").write_text(f'[hosts.npu]\naddress = "box"\nprefix = {prefix}\n')
    with Sshd(tmp_path / "server") as sshd:
        (config := tmp_path / "config").write_text(sshd.block())
        with Project(root, build_dir=build_dir, remote="npu", ssh_config=config) as project:
            scale = project.torch_op("scale", backward="scale(x=dy)")
            torch.compile(lambda x: scale(x, 3.0).sum(), backend="aot_eager", fullgraph=True)(x).backward()
            assert (x.grad.tolist(), scale(x).tolist()) == ([3, 3, 3], [0, 2, 4])
            assert (sshd.logins, log.read_text().count("aclrtSetDevice")) == (1, 1)
        sshd.wait_until_idle()
        with project:
            assert scale(x).tolist() == [0, 2, 4]
        assert sshd.logins == 2


@pytest.mark.long
def test_the_example_operators_pass_opcheck(torch, build_dir):
    project, x = Project(OPS, build_dir=build_dir), torch.linspace(-2, 2, 48).view(3, 16)
    extra = {"matmul_silu": (x[1:].clone(),), "reduce_nansum": ([1], True), "threshold": (0.5,)}
    for operator in project.list().operators:
        torch.library.opcheck(project.torch_op(operator.name), (x, *extra.get(operator.name, ())))


@pytest.mark.long
def test_a_model_matches_its_twin(torch, build_dir):
    project = Project(OPS, build_dir=build_dir)
    linear, total = project.torch_op("matmul_silu"), project.torch_op("reduce_nansum")
    weight = torch.nn.Parameter(torch.linspace(-1, 1, 128).view(8, 16))

    def model(x):
        return total(linear(x, weight) + 1, [1]).softmax(0)

    compiled = torch.compile(model, backend="aot_eager", fullgraph=True)
    for rows in (3, 5, 20):
        x = torch.linspace(-1, 1, rows * 16).view(rows, 16)
        twin = (torch.nn.functional.silu(x @ weight.T) + 1).nansum(1).softmax(0)
        torch.testing.assert_close((model(x), compiled(x)), (twin, twin), rtol=1e-4, atol=1e-5)
    halves = x.bfloat16()
    torch.testing.assert_close(total(halves, [0]), halves.nansum(0))
    assert project.run("reduce_nansum", {"x": halves, "axes": [0]}).output().dtype == ml_dtypes.bfloat16
