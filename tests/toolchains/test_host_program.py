"""Host code written against the vendor's spellings, compiled into one real host program and run."""

import os
import struct
from dataclasses import MISSING, fields, replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from ascbuild.backends.binding import complete_attrs
from ascbuild.backends.cpu.host_program import Answer, ask
from ascbuild.backends.cpu.host_request import encode_call
from ascbuild.builder.compiler import description
from ascbuild.dtypes import DTYPES, FORMAT_IDS
from ascbuild.errors import OperatorError, RequestError, ShapeRejectedError, UnavailableError, UnsupportedError
from ascbuild.files import write_file
from ascbuild.hosts.local import LocalHost
from ascbuild.operators.model import AttrDef, Operator, Target, TensorDef
from ascbuild.socs import find_soc

SOURCE = r"""
#include <unistd.h>
#include "graph/operator_reg.h"
#include "log/log.h"
#include "op_host/infershape_broadcast_util.h"
#include "op_host/tiling_base_class.h"
#include "op_host/tiling_base_util.h"
#include "register/op_def_registry.h"
#include "tiling/tiling_api.h"
#include "util/const_util.h"
#include "util/fp16.h"
namespace ge {
REG_OP(Unused).INPUT(x, TensorType({DT_FLOAT, DT_BF16})).ATTR(axis, Int, -1).OP_END_FACTORY_REG(Unused)
}
#include "util/math_util.h"
#include "util/platform_util.h"

using namespace Ops::Base;
using gert::TilingContext;

static ge::graphStatus Emit(TilingContext* context, std::initializer_list<int64_t> values) {
    context->SetBlockDim(1);
    return context->GetRawTilingData()->Append(values.begin(), values.size());
}
static ge::graphStatus Nothing(TilingContext* context) { return context->SetBlockDim(1); }

struct Cores { int64_t count; };
struct Split { int64_t perCore; int32_t tail; };
IMPL_OP_INFERSHAPE(Broadcast).InferShape(InferShape4Broadcast);
IMPL_OP_OPTILING(Broadcast)
    .TilingParse<Cores>([](gert::TilingParseContext* context) {
        context->GetCompiledInfo<Cores>()->count = GetAivCoreNum(context);
        return ge::GRAPH_SUCCESS;
    })
    .Tiling([](TilingContext* context) {
        const int64_t size = context->GetOutputShape(0)->GetStorageShape().GetShapeSize();
        OP_CHECK_IF(size == 0, OP_LOGE(context, "空 tensor of rank %d", 2), return ge::GRAPH_FAILED);
        const int64_t perCore = CeilDiv(size, context->GetCompileInfo<Cores>()->count);
        context->GetTilingData<Split>()->perCore = perCore;
        context->GetTilingData<Split>()->tail = size % perCore;
        context->SetBlockDim(CeilDiv(size, perCore));
        context->SetTilingKey(UINT64_MAX);
        context->SetLocalMemorySize(4096);
        context->GetWorkspaceSizes(2)[1] = 1ULL << 40;
        OP_LOGI("no format");
        OP_LOGD(context, "per core %ld", perCore);
        std::cout << "done 00\n";
        return ge::GRAPH_SUCCESS;
    });

IMPL_OP(Reduce).InferShape(InferShape4Reduce).Tiling(Nothing);

IMPL_OP(Ports).Tiling([](TilingContext* context) {
    const auto size = [](const gert::StorageShape* shape) { return shape ? shape->GetShape().GetShapeSize() : -1; };
    int64_t constant = -1;
    GetConstInt(context, context->GetIrInputInstanceInfo(2)->GetInstanceStart(), constant);
    return Emit(context, {size(context->GetOptionalInputShape(0)), size(context->GetInputShape(0)),
                          size(context->GetDynamicInputShape(1, 1)), size(context->GetDynamicInputShape(1, 2)),
                          constant, context->GetDynamicInputTensor(1, 0)->GetData<float>() == nullptr,
                          size(context->GetOutputShape(1))});
});

IMPL_OP(Attrs).Tiling([](TilingContext* context) {
    const gert::RuntimeAttrs& attrs = *context->GetAttrs();
    const auto* flags = attrs.GetAttrPointer<gert::TypedContinuousVector<bool>>(4);
    const gert::ContinuousVector* row = attrs.GetListListInt(7)->Get(1);
    std::cout << *attrs.GetBool(0) << '|' << *attrs.GetInt(1) << '|' << *attrs.GetFloat(2) << '|' << attrs.GetStr(3)
              << '|' << flags->GetSize() << flags->GetData()[1] << '|' << attrs.GetListInt(5)->GetData()[1] << '|'
              << attrs.GetListFloat(6)->GetData()[1] << '|' << static_cast<const int64_t*>(row->GetData())[1] << '|'
              << !attrs.GetInt(8) << !attrs.GetInt(9);
    return Nothing(context);
});

IMPL_OP(Private)
    .PrivateAttr("count", int64_t{7})
    .PrivateAttr("unset")
    .PrivateAttr("sizes", std::vector<int64_t>{8, 9})
    .Tiling([](TilingContext* context) {
        const gert::RuntimeAttrs& attrs = *context->GetAttrs();
        return Emit(context, {*attrs.GetInt(0), *attrs.GetInt(1), !attrs.GetInt(2), attrs.GetListInt(3)->GetData()[1]});
    });

IMPL_OP(Platform).Tiling([](TilingContext* context) {
    using namespace platform_ascendc;
    PlatformAscendC platform(context->GetPlatformInfo());
    uint64_t l2 = 0, rate = 0;
    platform.GetCoreMemBw(CoreMemType::L2, rate);
    platform.GetCoreMemSize(CoreMemType::L2, l2);
    const SocVersion version = platform.GetSocVersion();
    const int line = version == SocVersion::ASCEND950 ? 950 : version == SocVersion::ASCEND910B ? 910
                   : version == SocVersion::ASCEND310P ? 310 : version == SocVersion::ASCEND310B ? 311 : 0;
    return Emit(context, {line, platform.GetCoreNumAic(), PlatformAscendCManager::GetInstance()->GetCoreNumAiv(),
                          GetUbSize(context), int64_t(l2 >> 20), IsRegbaseSocVersion(context), int64_t(rate)});
});

IMPL_OP(Types).Tiling([](TilingContext* context) {
    const gert::CompileTimeTensorDesc* x = context->GetInputDesc(0);
    std::cout << ToString(x->GetDataType()) << ' ' << ToString(x->GetStorageFormat());
    return Emit(context, {ge::GetSizeInBytes(8, x->GetDataType())});
});

IMPL_OP(OwnTensor).Tiling([](TilingContext* context) {
    int32_t values[] = {7, 8, 9};
    const gert::StorageFormat format(ge::FORMAT_NCHW, ge::FORMAT_NHWC, gert::ExpandDimsType());
    const gert::Tensor own(gert::StorageShape({3}, {3}), format, gert::kOnHost, ge::DT_INT32, values);
    return Emit(context, {int64_t(own.GetSize()), own.GetData<int32_t>()[2], own.GetFormat() == format});
});

IMPL_OP(Scratch).Tiling([](TilingContext* context) {
    using namespace AscendC;
    const ge::Shape shape({4, 250});
    static_assert(std::max(BLOCK_CUBE, 1U) == 16 && std::max(ONE_BLK_SIZE, 1U) == 32);
    const SortConfig indexed{SortType::RADIX_SORT, true, false, true};
    uint32_t n[10];
    GetSinhMaxMinTmpSize(shape, 2, false, n[0], n[1]);
    GetSinMaxMinTmpSize(ge::Shape({3}), 4, true, n[2], n[3]);
    GetPowerMaxMinTmpSize(shape, ge::Shape({1}), false, 4, false, n[4], n[5]);
    GetSortMaxMinTmpSize(shape, ge::DT_FLOAT, ge::DT_UINT32, false, indexed, n[6], n[7]);
    GetReduceSumMaxMinTmpSize(shape, ge::DT_FLOAT, ReducePattern::AR, true, false, n[8], n[9]);
    return Emit(context, {n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[8]});
});

IMPL_OP(RowTilings).Tiling([](TilingContext* context) {
    const ge::Shape shape({2, 3, 32});
    optiling::SoftMaxTiling softmax;
    AscendC::SoftMaxTilingFunc(shape, 2, AscendC::GetSoftMaxMaxTmpSize(shape, 2, false), softmax);
    AscendC::tiling::LayerNormSeparateTiling norm;
    AscendC::GetLayerNormNDTilingInfo(shape, 0, 4, false, true, norm);
    return Emit(context, {softmax.get_srcM(), softmax.get_srcK(), softmax.get_outMaxK(), norm.rLength,
                          softmax.GetDataSize() == sizeof(AscendC::tiling::SoftMaxTiling)});
});

IMPL_OP(Numbers).Tiling([](TilingContext* context) {
    char text[4] = "a";
    std::cout << strcat_s(text, 4, "bc") << text << (strcat_s(text, 4, "d") != EOK);
    return Emit(context, {CeilDiv(7, 2), CeilDiv(-7, 2), CeilDiv(-7, -2), CeilDiv(7, 0), CeilAlign(33, 32),
                          CeilAlign(INT32_MAX, 32), CeilAlign(5, 0), FloorAlign(33, 32), int64_t(LastPow2(100)),
                          fp16_t(1.5f).val, fp16_t(1e9f).val, int64_t(fp16_t(uint16_t{0x4200})), bfloat16(1.5f).value,
                          int64_t(bfloat16(0x40A0, bfloat16::from_bits())),
                          memcpy_s(text, 2, "xyz", 3) != EOK, text[0], text[2], sprintf_s(text, 4, "%d", 1234)});
});

namespace optiling {
BEGIN_TILING_DATA_DEF(Inner)
TILING_DATA_FIELD_DEF(uint16_t, small);
END_TILING_DATA_DEF;
BEGIN_TILING_DATA_DEF(Outer)
TILING_DATA_FIELD_DEF(uint8_t, flag);
TILING_DATA_FIELD_DEF_ARR(int32_t, 2, pair);
TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
TILING_DATA_FIELD_DEF(uint8_t, after);
TILING_DATA_FIELD_DEF(int64_t, wide);
TILING_DATA_FIELD_DEF(float, last);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Defined, Outer)

static ge::graphStatus Fill(TilingContext* context, bool inPlace) {
    gert::TilingData* raw = context->GetRawTilingData();
    Outer outer(inPlace ? raw->GetData() : nullptr);
    int32_t pair[] = {2, 0};
    outer.set_flag(1);
    outer.set_pair(pair);
    outer.get_pair()[1] = 3;
    Inner copy;
    copy = outer.inner;
    copy.set_small(4);
    outer.set_after(5);
    outer.set_wide(outer.get_after() + 1);
    outer.set_last(7);
    if (!inPlace) {
        Outer(outer).SaveToBuffer(raw->GetData(), raw->GetCapacity());
    }
    raw->SetDataSize(outer.GetDataSize());
    return Nothing(context);
}
IMPL_OP(InPlace).Tiling([](TilingContext* context) { return Fill(context, true); });
}

namespace ops {
struct Defined : OpDef {
    explicit Defined(const char* name) : OpDef(name) {
        Input("x0").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        SetInferShape(InferShape4Elewise);
        AICore().SetTiling([](TilingContext* context) { return optiling::Fill(context, false); }).AddConfig("x");
    }
};
OP_ADD(Defined);
struct Follower : OpDef {
    explicit Follower(const char* name) : OpDef(name) {
        Output("y0").Follow("x1");
        Output("y1").Follow("x1", FollowType::DTYPE);
        AICore().SetTiling(Nothing);
    }
};
OP_ADD(Follower);
}

static ge::graphStatus Unknown(gert::InferShapeContext* context) {
    SetUnknownShape(1, *context->GetOutputShape(0));
    return ge::GRAPH_SUCCESS;
}
IMPL_OP(Unbounded).InferShape(Unknown).Tiling(Nothing);
IMPL_OP(Bounded).InferShape(Unknown).Tiling(Nothing).InferShapeRange([](gert::InferShapeRangeContext* context) {
    *context->GetOutputShapeRange(0)->GetMax() = {context->GetInputShapeRange(0)->GetMax()->GetShapeSize()};
    return ge::GRAPH_SUCCESS;
});

struct Strategy : TilingBaseClass {
    using TilingBaseClass::TilingBaseClass;
    ge::graphStatus Step(int digit) { tilingKey_ = tilingKey_ * 10 + digit; return ge::GRAPH_SUCCESS; }
    ge::graphStatus GetShapeAttrsInfo() override { return Step(1); }
    ge::graphStatus GetPlatformInfo() override { return Step(2); }
    bool IsCapable() override { Step(3); return !context_->GetInputShape(0)->GetShape().IsScalar(); }
    ge::graphStatus DoOpTiling() override { return Step(4); }
    ge::graphStatus DoLibApiTiling() override { return Step(5); }
    ge::graphStatus GetWorkspaceSize() override { return Step(6); }
    ge::graphStatus PostTiling() override { Step(7); return Nothing(context_); }
    uint64_t GetTilingKey() const override { return tilingKey_; }
};
IMPL_OP(Strategy).Tiling([](TilingContext* context) { return Strategy(context).DoTiling(); });

#define FAULTY(type, body) IMPL_OP(type).Tiling([](TilingContext* context) { body; return ge::GRAPH_SUCCESS; })
IMPL_OP(Crashes).InferShape([](gert::InferShapeContext* context) {
    printf("last words");
    return ge::graphStatus(context->GetInputShape(9)->GetDimNum());
});
FAULTY(Throws, throw std::runtime_error("out of luck"));
FAULTY(Exits, exit(0));
FAULTY(Overflows, context->GetRawTilingData()->SetDataSize(context->GetRawTilingData()->GetCapacity() + 1));
FAULTY(Hangs, printf("pid=%d", getpid()); for (;;) pause());
IMPL_OP(Twice).Tiling(Nothing);
#line 1 "other.cpp"
FAULTY(Twice, context->SetBlockDim(2));
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory, build_kernel, support):
    folder = tmp_path_factory.mktemp("host") / "算子 host"
    write_file(folder / "host.cpp", SOURCE)
    flags = [*description().host_flags, f"-ffile-prefix-map={folder}/=", "-include", support / "prelude/prelude.h"]
    build_kernel.compile(*flags, folder / "host.cpp", *sorted(support.glob("*.o")), "-o", folder / "host")
    return folder / "host"


def with_only(cls, **given):
    return cls(**{field.name: None for field in fields(cls) if field.default is MISSING} | given)


def target_of(op_type, inputs=1, outputs=1, attrs=()):
    return with_only(
        Target,
        aclnn_type="aclnn_exclude",
        operator=with_only(Operator, name=op_type.lower(), type=op_type),
        inputs=tuple(with_only(TensorDef, name=f"x{i}", presence="dynamic") for i in range(inputs)),
        outputs=tuple(with_only(TensorDef, name=f"y{i}") for i in range(outputs)),
        attrs=tuple(AttrDef(f"a{i}", kind, False) for i, (kind, _) in enumerate(attrs)),
    )


def tensor(dtype, shape=(), format="ND"):
    """Stands for an array, also of a dtype that NumPy lacks."""
    return SimpleNamespace(dtype=SimpleNamespace(name=dtype), shape=shape, format=format)


def floats(*shape):
    return tensor("float32", shape)


def constant(dtype, *values):
    return np.array(values, dtype)


# The shapes that a call gives for the members of an output.
GIVEN, INFERRED = ((9,),), None


def call_of(target, inputs, outputs, attrs):
    formats = [getattr(members[0], "format", "ND") if members else "ND" for members in inputs]
    variant = SimpleNamespace(inputs=formats, outputs=["ND"] * len(outputs))
    return SimpleNamespace(
        signature=SimpleNamespace(variant=variant, outputs=["float32"] * len(outputs)),
        members=lambda _: inputs,
        format_of=str,
        origins={},
        output_origins={},
        given_shapes=lambda output: outputs[target.outputs.index(output)],
        attrs={f"a{i}": value for i, (_, value) in enumerate(attrs)},
    )


@pytest.fixture
def run(program):
    def run(op_type, inputs=None, outputs=(GIVEN,), attrs=(), soc="ascend950", timeout=60):
        inputs = inputs or [[floats(2, 3)]]
        read = [f"x{i}" for i, members in enumerate(inputs) if members and isinstance(members[0], np.ndarray)]
        target = replace(target_of(op_type, len(inputs), len(outputs), attrs), read_by_host=read)
        kinds = ("dynamic" if shapes and len(shapes) > 1 else "required" for shapes in outputs)
        target = replace(target, outputs=tuple(replace(one, presence=next(kinds)) for one in target.outputs))
        request = encode_call(target, find_soc(soc), call_of(target, inputs, outputs, attrs), timeout)
        answer = ask(LocalHost(), program, request, timeout)
        log = "\n".join([*answer.records["error"], *answer.records["note"], *answer.printed.splitlines()])
        local_memory_size = next(map(int, answer.records["local_memory"]), None)
        return SimpleNamespace(**vars(answer.tiling(target)), log=log, local_memory_size=local_memory_size)

    return run


def integers(tiling):
    return np.frombuffer(tiling.data, np.int64).tolist()


def test_inference_overrides_given_shapes_and_feeds_tiling(run, monkeypatch):
    monkeypatch.delenv("ASCEND_GLOBAL_LOG_LEVEL", raising=False)
    tiling = run("Broadcast", [[floats(100, 1)], [floats(10)]])
    assert tiling.output_shapes == (((100, 10),),)
    assert tiling.data == struct.pack("<qi4x", 14, 6)
    assert (tiling.key, tiling.block_dim, tiling.local_memory_size) == (2**64 - 1, 72, 4096)
    assert tiling.workspace_sizes == (0, 2**40)
    assert tiling.log == "done 00"


def test_scratch_sizes_of_high_level_calls(run):
    shared = [4 * 2000, 4 * 256, 2 * 256, 2 * 256]
    assert integers(run("Scratch")) == [*shared, 3 * 4000, 3 * 4000, 512 + 15 * 1024, 4 * 128 * 4]
    assert integers(run("Scratch", soc="ascend910b"))[:6] == [*shared, 5 * 4000 + 256, 5 * 256 + 256]


def test_tilings_of_softmax_and_layer_norm_hold_the_shape(run):
    assert integers(run("RowTilings")) == [6, 32, 16, 32, 1]


def test_log_level_shows_debug_lines(run, monkeypatch):
    monkeypatch.setenv("ASCEND_GLOBAL_LOG_LEVEL", "0")
    assert "per core 1\n" in run("Broadcast", [[floats(2)], [floats()]]).log


def test_rejection_quotes_the_operator(run):
    line = next(number for number, text in enumerate(SOURCE.split("\n"), 1) if "空" in text)
    with pytest.raises(ShapeRejectedError, match=rf"tiling of broadcast.*\n  host.cpp:{line}: 空 tensor of rank 2"):
        run("Broadcast", [[floats(0, 1)], [floats(4)]])
    with pytest.raises(ShapeRejectedError, match=r"shape inference.*\n  shapes \[\[2\], \[3\]\] do not broadcast"):
        run("Broadcast", [[floats(2)], [floats(3)]])


@pytest.mark.parametrize("keep", [False, True])
@pytest.mark.parametrize("axes", [(), (0,), (-1, 0), (0, 1, 2)])
def test_reduce_shapes_agree_with_numpy(run, axes, keep):
    tiling = run("Reduce", [[floats(2, 3, 4)], [constant("int32", *axes)]], attrs=[("bool", keep)])
    assert tiling.output_shapes == ((np.zeros((2, 3, 4)).sum(axes, keepdims=keep).shape,),)
    assert (tiling.data, tiling.workspace_sizes, tiling.local_memory_size) == (b"", (), None)


@pytest.mark.parametrize("axis", [2, -3])
def test_reduce_rejects_an_axis_out_of_range(run, axis):
    with pytest.raises(ShapeRejectedError, match=f"axis {axis} is out of range"):
        run("Reduce", [[floats(2, 3)], [constant("int64", axis)]], attrs=[("bool", True)])


@pytest.mark.parametrize(("optional", "expected"), [([], [-1, 3]), ([floats(2)], [2, 2])])
def test_ir_and_instance_indexes(run, optional, expected):
    outputs = [(), ((), (6, 7))]
    tiling = run("Ports", [optional, [floats(3), floats(5)], [constant("int64", -8)]], outputs)
    assert integers(tiling) == [*expected, 5, -1, -8, 1, 42]
    assert tiling.output_shapes == ((), ((), (6, 7)))


def test_every_attribute_type(run):
    scalars = [("bool", True), ("int", -(2**40)), ("float", 0.25), ("str", "均值 %s")]
    lists = [("list_bool", [False, True]), ("list_int", [1, 2]), ("list_float", [1.0, 2.5])]
    attrs = [*scalars, *lists, ("list_list_int", [[], [3, 4]]), ("int", None)]
    assert run("Attrs", attrs=attrs).log == f"1|{-(2**40)}|0.25|均值 %s|21|2|2.5|4|11"


def test_private_attributes_follow_the_definition_s(run):
    assert integers(run("Private", attrs=[("int", 5)])) == [5, 7, 1, 9]


@pytest.mark.parametrize(
    ("soc", "expected"),
    [
        ("ascend950", [950, 36, 72, 253952, 128, 1, 100]),
        ("ascend910_93", [910, 24, 48, 196352, 192, 0, 110]),
        ("Ascend910B4", [910, 20, 40, 196352, 96, 0, 110]),
        ("ascend310p", [310, 8, 8, 262144, 16, 0, 114]),
        ("ascend310b", [311, 1, 1, 253952, 4, 0, 256]),
    ],
)
def test_platform_figures(run, soc, expected):
    assert integers(run("Platform", soc=soc)) == expected


def test_python_and_cpp_agree_on_dtypes_and_formats(run):
    for dtype in DTYPES.values():
        tiling = run("Types", [[tensor(dtype.name, ())]])
        assert (tiling.log, integers(tiling)) == (f"{dtype.ge_name.replace('BF16', 'BFLOAT16')} ND", [dtype.bits])
    for name in FORMAT_IDS:
        assert run("Types", [[tensor("int8", (), name)]]).log == f"DT_INT8 {name}"


def test_a_tensor_made_by_host_code(run):
    assert integers(run("OwnTensor")) == [12, 9, 1]


def test_number_utilities(run):
    rounding = [4, -3, 4, 7, 64, 2**31 - 1, 0, 32, 64]
    tiling = run("Numbers")
    assert tiling.log == "0abc1"
    assert integers(tiling) == [*rounding, 0x3E00, 0x7BFF, 3, 0x3FC0, 5, 1, 0, ord("c"), -1]


@pytest.mark.parametrize("op_type", ["Defined", "InPlace"])
def test_macro_struct_has_the_kernel_layout(run, op_type):
    assert run(op_type).data == struct.pack("<B3x2i4xH6xB7xqf4x", 1, 2, 3, 4, 5, 6, 7)


def test_shapes_from_the_definition(run):
    assert run("Defined", outputs=[INFERRED]).output_shapes == (((2, 3),),)
    inputs = [[floats(1)], [floats(4, 5)]]
    assert run("Follower", inputs, [INFERRED, GIVEN]).output_shapes == (((4, 5),), ((9,),))
    with pytest.raises(RequestError, match=r"no shape inference.*'y1'"):
        run("Follower", inputs, [INFERRED, INFERRED])


def test_computed_shape_takes_its_upper_bound(run):
    assert run("Bounded").output_shapes == (((6,),),)
    with pytest.raises(UnsupportedError, match="'y0' open"):
        run("Unbounded")


def test_tiling_base_class_runs_its_steps_in_order(run):
    assert run("Strategy").key == 1234567
    with pytest.raises(ShapeRejectedError, match="logged no reason"):
        run("Strategy", [[floats()]])


@pytest.mark.parametrize(
    ("op_type", "message"),
    [
        ("Crashes", r"shape inference of crashes crashed with SIGSEGV.*\n  last words"),
        ("Throws", "tiling of throws failed: it threw an exception: out of luck"),
        ("Exits", "exit status 0"),
        ("Overflows", "819201 bytes, but the buffer holds 819200"),
        ("Missing", "no tiling function is registered for Missing"),
        ("Twice", "both host.cpp and other.cpp register"),
    ],
)
def test_faults_are_explained(run, op_type, message):
    with pytest.raises(OperatorError, match=message):
        run(op_type)


def test_a_hang_is_ended(run):
    with pytest.raises(OperatorError, match="tiling of hangs did not return within 2 s") as caught:
        run("Hangs", timeout=2)
    with pytest.raises(ProcessLookupError):
        os.kill(int(str(caught.value).rpartition("pid=")[2]), 0)


def test_an_answer_cut_short_keeps_its_whole_lines():
    answer = b"stage " + b"tiling".hex().encode() + b"\nerror 6"
    with pytest.raises(OperatorError, match=r"tiling of cut crashed with SIGKILL"):
        Answer(answer, b"", -9, 1).tiling(target_of("Cut"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"inputs": [[floats(*[1] * 26)]]}, "'x0' has 26 dimensions"),
        ({"inputs": [[tensor("int8", (), "NZ")]]}, "unknown format 'NZ'"),
        ({"attrs": [("int", 2**63)]}, "does not fit in int64"),
        ({"attrs": [("list_float", [1e39])]}, "does not fit in float32"),
    ],
)
def test_bad_requests(run, arguments, message):
    with pytest.raises(RequestError, match=message):
        run("Attrs", **arguments)


def test_a_missing_program():
    with pytest.raises(UnavailableError, match="cannot start"):
        ask(LocalHost(), Path("absent"), b"", 1)


def test_an_optional_attribute_with_no_stated_default_is_zero_or_empty():
    blanks = [("int", 0), ("float", 0.0), ("bool", False), ("str", ""), ("list_int", []), ("list_list_int", [])]
    completed = complete_attrs(target_of("Attrs", attrs=blanks), {})
    assert list(map(repr, completed.values())) == [repr(blank) for _, blank in blanks]
