"""The names and signatures that op_build gives, by the rules of its source."""

from dataclasses import replace

import pytest

from ascbuild.errors import OperatorError
from ascbuild.operators.aclnn import function_of, functions_of, headers_of
from tests.operators.trees import CONFIGS, TENSORS, definition, operator, target_of

FLOAT = ".DataType({ge::DT_FLOAT})"


def target(root, body):
    operator(root / "rms_demo", {"op_host/rms_demo_def.cpp": definition("RMSDemo", body + CONFIGS)}, "RMSDemo")
    return target_of(root, "rms_demo")


def declared(function):
    return [parameter.declaration for parameter in function.parameters]


def test_each_kind_of_parameter_and_each_version(tmp_path):
    body = f"""
        Input("first_x"){FLOAT};
        Input("parts").ParamType(DYNAMIC){FLOAT};
        Input("alphas").ScalarList(){FLOAT};
        Input("mask").ValueDepend(REQUIRED).DataType({{ge::DT_BOOL}});
        Input("var"){FLOAT};
        Input("bias").ParamType(OPTIONAL).Scalar().Version(2){FLOAT};
        Output("var"){FLOAT};
        Output("max_index").ParamType(OPTIONAL){FLOAT};
        Attr("eps").AttrType(OPTIONAL).Float(0);
        Attr("mode").AttrType(OPTIONAL).String("");
        Attr("axes").ListInt();
    """
    found = target(tmp_path, body)
    assert declared(function_of(found)) == [
        "const aclTensor *firstX",
        "const aclTensorList *parts",
        "const aclScalarList *alphas",
        "const aclBoolArray *mask",
        "aclTensor *varRef",
        "const aclScalar *biasOptional",
        "double eps",
        "char *modeOptional",
        "const aclIntArray *axes",
        "const aclTensor *maxIndexOutOptional",
    ]
    assert [(one.planner, one.header, len(one.parameters)) for one in functions_of(found)] == [
        ("aclnnRMSDemoGetWorkspaceSize", "aclnn_rms_demo.h", 9),
        ("aclnnRMSDemoV2GetWorkspaceSize", "aclnn_rms_demo_v2.h", 10),
        ("aclnnRMSDemoV2TensorGetWorkspaceSize", "aclnn_rms_demo_v2.h", 10),
    ]
    assert "const aclTensor *mask" in declared(function_of(found, takes_tensors=True))
    assert headers_of(replace(found, aclnn_type="aclnn_inner"))[0] == "aclnnInner_rms_demo.h"


def test_a_computed_shape_takes_const_from_every_tensor(tmp_path):
    found = target(tmp_path, f'Input("x"){FLOAT}; Output("y"){FLOAT}.OutputShapeDependOnCompute();')
    assert declared(function_of(found)) == ["aclTensor *x", "aclTensor *out"]


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ('Attr("pads").ListListInt();', "'pads' is a list of lists"),
        ('Input("n").ValueDepend(REQUIRED).Follow("x");', "'n' has ValueDepend"),
    ],
)
def test_what_op_build_refuses(tmp_path, more, words):
    with pytest.raises(OperatorError, match=words):
        function_of(target(tmp_path, TENSORS + more))
