"""Definitions as schemas, and a backward's tensors by their names. Nothing here is compiled."""

from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest

from ascbuild import RequestError, UnsupportedError
from ascbuild.builder.plan import Job
from ascbuild.operators.model import AttrDef, Target, TensorDef
from ascbuild.operators.variants import from_definition
from ascbuild.pytorch.gradients import Backward, with_gradient
from ascbuild.pytorch.interfaces import interface_of
from ascbuild.socs import find_soc


def tensor(name, *dtypes, **more):
    """A name that ends in `?` is optional, and one that ends in `*` a list."""
    presence, dtypes = {"?": "optional", "*": "dynamic"}.get(name[-1], "required"), dtypes or ("float32",) * 2
    return TensorDef(name.rstrip("?*"), presence, dtypes, ("ND",) * len(dtypes), **more)


def job(inputs, outputs, *attrs, name="f", infers=True):
    inputs, outputs = (
        tuple(map(tensor, side.split()) if isinstance(side, str) else side) for side in (inputs, outputs)
    )
    variants, build = from_definition(inputs, outputs), (Path(), name, (), (), True, (), (), ())
    target = Target(
        SimpleNamespace(name=name, shape_inference=infers), "ascend910b", inputs, outputs, attrs, variants, *build
    )
    return Job(target, find_soc("ascend910b"), variants)


SCHEMAS = {
    "(Tensor x, Tensor? a, Tensor b, Tensor? c=None) -> (Tensor, Tensor)": job("x a? b c?", "y z?"),
    "(Tensor(a0!) var, Tensor(a1!)[] more) -> ()": job("var more*", "var"),
    "(Tensor(a0!) x) -> Tensor": job("x", "x norm"),
    "(Tensor x, *, int y_count) -> Tensor[]": job("x", "y*"),
    "(Tensor x, *, ScalarType? y_dtype=None) -> Tensor": job("x", [tensor("y", "int8", "bfloat16")]),
    "(Tensor self_, int[] axes, Scalar? by=None) -> Tensor": job(
        [tensor("self"), tensor("axes", "int32", "int64", value_dependence="optional"), tensor("by?", scalar="scalar")],
        "y",
    ),
    "(Tensor x, int x_, float eps=1e-06, *, bool lambda_, int[] pads=[0, -1]) -> Tensor": job(
        "x",
        "y",
        AttrDef("x", "int", True),
        AttrDef("eps", "float", False, 1e-6),
        AttrDef("lambda", "bool", True),
        AttrDef("pads", "list_int", False, (0, -1)),
    ),
    '(Tensor x, float? top=None, str? odd=None, str mode="a b", int[][]? rows=None) -> Tensor': job(
        "x",
        "y",
        AttrDef("top", "float", False, float("inf")),
        AttrDef("odd", "str", False, '") -> ()'),
        AttrDef("mode", "str", False, "a b"),
        AttrDef("rows", "list_list_int", False, ((1,),)),
    ),
    "(Tensor x, *, SymInt[]? y_shape=None) -> Tensor": job("x", "y", infers=False),
}


@pytest.mark.parametrize("schema", SCHEMAS)
def test_a_definition_gives_its_schema(schema):
    assert interface_of(SCHEMAS[schema]).schemas[""] == schema


@pytest.mark.long
@pytest.mark.skipif(not find_spec("torch"), reason="PyTorch is not installed")
def test_calls_are_bound_to_the_definition():
    import torch

    from ascbuild.pytorch.portable.registration import register

    calls, x = [], torch.ones(2)
    engine = SimpleNamespace(refusal=RequestError, run=lambda call: calls.append(call) or [[x + 1]])
    _, _, _, split, cast, total, _, odd, _ = (
        register(f"bound::f{number}", interface_of(one), engine, None, "")[""]
        for number, one in enumerate(SCHEMAS.values())
    )
    split(x, y_count=3), cast(x, y_dtype=torch.bfloat16), total(x, [1], 2), odd(x, mode="c")
    assert calls[0].counts == (3,)
    assert calls[1].output_dtype(0) == torch.bfloat16
    assert calls[2].types.dtypes == ["float32", "int64", "float32", "float32"]
    assert calls[3].attrs == (float("inf"), '") -> ()', "c", ((1,),))
    with pytest.raises(RequestError, match="can give 'y' as int8 or bfloat16; choose with y_dtype="):
        cast(x)
    with pytest.raises(RequestError, match="cannot give 0 tensors"):
        split(x, y_count=0)


def test_a_dtype_that_pytorch_lacks():
    assert len(interface_of(job([tensor("x", "int4", "int8")], "y")).signatures) == 1
    with pytest.raises(UnsupportedError, match="every variant of f has a tensor of int4"):
        interface_of(job([tensor("x", "int4", "int4")], "y"))


def gradient(forward, backward, text="g"):
    interfaces = interface_of(forward), interface_of(backward)
    return with_gradient(*interfaces, backward.target, Backward.parse(text).renamed).gradient


def test_a_backward_takes_tensors_and_attributes_by_name():
    epsilon = AttrDef("epsilon", "float", False, 1.0)
    norm = job("x gamma", "y rstd", epsilon)
    found = gradient(norm, job("dy x rstd mask? Gamma", "pd_gamma dx", AttrDef("other", "int", False), epsilon))
    assert found.sources == {
        "dy": ("gradient", 0),
        "x": ("argument", 0),
        "rstd": ("output", 1),
        "mask": ("nothing", 0),
        "Gamma": ("argument", 1),
        "epsilon": ("argument", 2),
    }
    assert found.targets == [1, 0]
    found = gradient(norm, job("g features", "z"), "g(g=drstd, features=x, z=dgamma)")
    assert (found.sources, found.targets) == ({"g": ("gradient", 1), "features": ("argument", 0)}, [1])


@pytest.mark.parametrize(
    ("backward", "text", "message"),
    [
        (
            job("grads features", "dx"),
            "g",
            r"takes 'features', .* as in 'f\(features=NAME\)', with one of: x, w, y, dy",
        ),
        (job("dy", "z"), "g", "gives 'z', which names the gradient of no input .* one of: dx, dw"),
        (job("dy", "dx", AttrDef("k", "int", True)), "g", "takes 'k'"),
        (job("y dy", "z"), "g(z=dx)", r"its 'y' may not be that of f; .* as in 'f\(y=NAME\)', with one of: x, w, y"),
        (job("dy", "dy"), "g", "updates its inputs in place"),
        (job("dy", "dx"), "g(dz=dy)", "unknown name 'dz'"),
        (job("dy", "dx"), "g(dy", "a backward is the name of an operator"),
    ],
)
def test_nothing_is_guessed(backward, text, message):
    with pytest.raises(RequestError, match=message):
        gradient(job("x w", "y"), backward, text)
