import pytest

from ascbuild.errors import OperatorError
from ascbuild.operators.model import AttrDef, TensorDef
from tests.operators.trees import CONFIGS, OLD_SOC, TENSORS, definition, operator, target_of


def demo(root, body):
    operator(root / "demo", {"op_host/demo_def.cpp": definition("Demo", body)})
    return root


def test_attributes(tmp_path):
    attrs = """
        Attr("n").Int();
        Attr("eps").AttrType(OPTIONAL).Float(1e-5f);
        Attr("top").AttrType(OPTIONAL).Float(INFINITY);
        Attr("mode").AttrType(OPTIONAL).String("均\\"值");
        Attr("keep").AttrType(OPTIONAL).Bool(0);
        Attr("axes").AttrType(OPTIONAL).ListInt({-1, INT64_MAX});
        Attr("pads").AttrType(OPTIONAL).ListListInt({{1, 2}, {}});
    """
    found = target_of(demo(tmp_path, TENSORS + attrs + CONFIGS)).attrs
    assert found == (
        AttrDef("n", "int", True),
        AttrDef("eps", "float", False, 1e-5),
        AttrDef("top", "float", False, float("inf")),
        AttrDef("mode", "str", False, '均"值'),
        AttrDef("keep", "bool", False, False),
        AttrDef("axes", "list_int", False, (-1, 2**63 - 1)),
        AttrDef("pads", "list_list_int", False, ((1, 2), ())),
    )


def test_lists_multiply_and_followers_do_not(tmp_path):
    body = """
        Input("x").ParamType(DYNAMIC).DataTypeList({ge::DT_FLOAT, ge::DT_BF16}).FormatList({ge::FORMAT_NCHW});
        Input("axes").DataTypeList({ge::DT_INT32, ge::DT_INT64}).ValueDepend(OPTIONAL);
        Output("y").Follow("x", FollowType::DTYPE).OutputShapeDependOnCompute();
    """
    target = target_of(demo(tmp_path, body + CONFIGS))
    floats = ("float32", "float32", "bfloat16", "bfloat16")
    assert target.inputs + target.outputs == (
        TensorDef("x", "dynamic", floats, ("NCHW",) * 4),
        TensorDef("axes", "required", ("int32", "int64") * 2, ("ND",) * 4, value_dependence="optional"),
        TensorDef("y", "required", floats, ("ND",) * 4, computed_shape=True),
    )


def test_a_soc_redeclares_inputs(tmp_path):
    body = """
        OpAICoreConfig config;
        config.Input("x").DataType({ge::DT_INT8});
        const char* soc = "ascend950";
        AICore().AddConfig(soc, config).AddConfig("ascend910b");
        config.Input("x").DataType({ge::DT_BOOL});
    """
    demo(tmp_path, TENSORS + body)
    assert target_of(tmp_path).outputs[0].dtypes == ("int8",)
    assert target_of(tmp_path, soc=OLD_SOC).outputs[0].dtypes == ("float32", "float16")


def test_a_config_that_is_assigned_takes_the_calls_so_far(tmp_path):
    body = """
        OpAICoreConfig first, second;
        first.Input("x").DataType({ge::DT_INT8});
        second.Input("x").DataType({ge::DT_BOOL});
        second = first;
        first.Input("x").DataType({ge::DT_INT16});
        AICore().AddConfig("ascend950", second);
    """
    assert target_of(demo(tmp_path, TENSORS + body)).inputs[0].dtypes == ("int8",)


def test_initial_values_keep_every_bit(tmp_path):
    body = 'Output("y").InitValue({{ScalarType::INT64, INT64_MAX}, {ScalarType::FLOAT32, 0.5}});'
    initial = target_of(demo(tmp_path, TENSORS + body + CONFIGS)).outputs[0].initial
    assert [value for _, _, value in initial] == [2**63 - 1, 0.5]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (TENSORS + 'Input("b").DataType({ge::DT_BOOL});' + CONFIGS, "equally long"),
        (TENSORS + 'Input("b");' + CONFIGS, "'b' has no dtypes"),
        (TENSORS + 'Input("b").Follow("c");' + CONFIGS, "follows 'c'"),
        (TENSORS + 'Attr("a");' + CONFIGS, "'a' has no type"),
        (TENSORS, "names no SoC"),
    ],
)
def test_faults(tmp_path, body, message):
    with pytest.raises(OperatorError, match=message):
        target_of(demo(tmp_path, body))
