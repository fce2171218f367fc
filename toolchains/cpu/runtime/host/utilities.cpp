// The bodies of the operator utilities: logging, securec, ready-made shape inference and the tiling base class.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <ascbuild/host/answer.h>
#include <ascbuild/host/const_util.h>
#include <ascbuild/host/infer_shape_util.h>
#include <ascbuild/host/math_util.h>
#include <ascbuild/host/securec.h>
#include <ascbuild/host/tiling_base.h>
#include <ascbuild/host/tiling_util.h>

// These errors are about the caller's inputs, so a place in this file would only mislead.
#define REJECT(...) ::ascbuild::host::Log(DLOG_ERROR, nullptr, 0, __VA_ARGS__)

int32_t CheckLogLevel(int32_t, int32_t level) {
    static const char* const setting = std::getenv("ASCEND_GLOBAL_LOG_LEVEL");
    return level >= DLOG_ERROR || (setting && *setting && level >= std::atoi(setting));
}

errno_t memset_s(void* destination, size_t capacity, int value, size_t count) {
    if (capacity == 0 || capacity > SECUREC_MEM_MAX_LEN) {
        return ERANGE;
    }
    if (!destination) {
        return EINVAL;
    }
    std::memset(destination, value, std::min(count, capacity));
    return count > capacity ? ERANGE_AND_RESET : EOK;
}

errno_t memmove_s(void* destination, size_t capacity, const void* source, size_t count) {
    if (capacity == 0 || capacity > SECUREC_MEM_MAX_LEN) {
        return ERANGE;
    }
    if (!destination || !source) {
        return EINVAL;
    }
    if (count > capacity) {
        return memset_s(destination, capacity, 0, count);
    }
    std::memmove(destination, source, count);
    return EOK;
}

errno_t memcpy_s(void* destination, size_t capacity, const void* source, size_t count) {
    return memmove_s(destination, capacity, source, count);
}

errno_t strncpy_s(char* destination, size_t capacity, const char* source, size_t count) {
    if (!source) {
        return EINVAL;
    }
    const size_t length = strnlen(source, count);
    const errno_t status = memset_s(destination, capacity, 0, length + 1);
    return status == EOK ? memmove_s(destination, capacity, source, length) : status;
}

errno_t strcpy_s(char* destination, size_t capacity, const char* source) {
    return strncpy_s(destination, capacity, source, capacity);
}

errno_t strcat_s(char* destination, size_t capacity, const char* source) {
    if (!destination) {
        return EINVAL;
    }
    const size_t used = strnlen(destination, capacity);
    return strcpy_s(destination + used, capacity - used, source);
}

int vsnprintf_s(char* destination, size_t capacity, size_t count, const char* format, va_list arguments) {
    if (!destination || !format || capacity == 0) {
        return -1;
    }
    const size_t longest = std::min(count, capacity - 1);
    const int length = std::vsnprintf(destination, longest + 1, format, arguments);
    return static_cast<size_t>(length) <= longest ? length : -1;
}

int snprintf_s(char* destination, size_t capacity, size_t count, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf_s(destination, capacity, count, format, arguments);
    va_end(arguments);
    return length;
}

int sprintf_s(char* destination, size_t capacity, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf_s(destination, capacity, capacity, format, arguments);
    va_end(arguments);
    return length;
}

namespace ascbuild::host {

void Log(int level, const char* file, int line, const char* format, ...) {
    // Keeps the answer small when an endless loop logs.
    static int remaining[] = {5000, 5000, 5000, 5000};
    if (remaining[level] == 0) {
        return;
    }
    --remaining[level];
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(message, sizeof(message), format, arguments);
    va_end(arguments);
    const std::string place = file ? file + (":" + std::to_string(line)) + ": " : "";
    Answer(level >= DLOG_ERROR ? "error" : "note", place + message);
}

bool ReadIntegers(const gert::Tensor* tensor, std::vector<int64_t>& values) {
    if (!tensor || !tensor->GetAddr()) {
        REJECT("the values of an input are needed, but it is absent or not value-dependent");
        return false;
    }
    const auto read = [&](auto* first) {
        values.assign(first, first + tensor->GetShapeSize());
        return true;
    };
    switch (tensor->GetDataType()) {
        case ge::DT_INT32:
            return read(tensor->GetData<int32_t>());
        case ge::DT_UINT32:
            return read(tensor->GetData<uint32_t>());
        case ge::DT_INT64:
            return read(tensor->GetData<int64_t>());
        case ge::DT_UINT64:
            return read(tensor->GetData<uint64_t>());
        default:
            REJECT("a constant input must hold 32- or 64-bit integers, not %s",
                   Ops::Base::ToString(tensor->GetDataType()).c_str());
            return false;
    }
}

ge::graphStatus ReduceShape(const gert::Shape& input, const std::vector<int64_t>& axes, bool keepDims,
                            gert::Shape& output) {
    const int64_t rank = std::max<int64_t>(input.GetDimNum(), 1);
    std::vector<bool> reduced(rank);
    for (int64_t axis : axes) {
        if (!Ops::Base::CheckAxisBounds(rank, axis)) {
            REJECT("axis %s is out of range for shape %s", ASCBUILD_TEXT(axis), Ops::Base::ToString(input).c_str());
            return ge::GRAPH_FAILED;
        }
        reduced[(axis + rank) % rank] = true;
    }
    gert::Shape result;
    for (size_t axis = 0; axis < input.GetDimNum(); ++axis) {
        if (keepDims || !reduced[axis]) {
            result.AppendDim(reduced[axis] ? 1 : input[axis]);
        }
    }
    output = result;
    return ge::GRAPH_SUCCESS;
}

}  // namespace ascbuild::host

namespace Ops::Base {

std::string ToString(const gert::Shape& shape) {
    std::string text;
    for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) {
        text += (axis ? ", " : "") + std::to_string(shape.GetDim(axis));
    }
    return "[" + text + "]";
}

std::string ToString(const std::vector<const gert::Shape*>& shapes) {
    std::string text;
    for (const gert::Shape* shape : shapes) {
        text += (text.empty() ? "" : ", ") + (shape ? ToString(*shape) : "nil");
    }
    return "[" + text + "]";
}

std::string GetOpInfo(const gert::ComputeNodeInfo* context) { return context ? context->GetNodeName() : "nil"; }

void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }
bool IsUnknownRank(const gert::Shape& shape) { return shape == gert::Shape{ge::UNKNOWN_DIM_NUM}; }

void SetUnknownShape(int64_t rank, gert::Shape& shape) {
    shape.SetScalar();
    for (int64_t axis = 0; axis < rank; ++axis) {
        shape.AppendDim(ge::UNKNOWN_DIM);
    }
}

bool IsUnknownShape(const gert::Shape& shape) {
    return std::count(&shape[0], &shape[0] + shape.GetDimNum(), ge::UNKNOWN_DIM) > 0;
}

bool BroadcastShape(const std::vector<const gert::Shape*>& inputs, gert::Shape* output) {
    if (!output || inputs.empty() || std::count(inputs.begin(), inputs.end(), nullptr)) {
        REJECT("a shape to broadcast is missing");
        return false;
    }
    std::vector<int64_t> lastAxisFirst;
    for (const gert::Shape* input : inputs) {
        const size_t rank = input->GetDimNum();
        lastAxisFirst.resize(std::max(lastAxisFirst.size(), rank), 1);
        for (size_t i = 0; i < rank; ++i) {
            const int64_t size = input->GetDim(rank - 1 - i);
            if (lastAxisFirst[i] == 1) {
                lastAxisFirst[i] = size;
            } else if (size != 1 && size != lastAxisFirst[i]) {
                REJECT("shapes %s do not broadcast", ToString(inputs).c_str());
                return false;
            }
        }
    }
    output->SetScalar();
    std::for_each(lastAxisFirst.rbegin(), lastAxisFirst.rend(), [&](int64_t size) { output->AppendDim(size); });
    return true;
}

bool BroadcastShape(const gert::Shape* first, const gert::Shape* second, gert::Shape* output) {
    return BroadcastShape({first, second}, output);
}

ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputCount) {
    std::vector<const gert::Shape*> inputs;
    for (size_t index = 0; index < inputCount; ++index) {
        inputs.push_back(context->GetInputShape(index));
    }
    return BroadcastShape(inputs, context->GetOutputShape(0)) ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}

ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context) { return InferShape4Broadcast(context, 2); }

ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context) {
    const gert::Shape* input = context->GetInputShape(0);
    gert::Shape* output = context->GetOutputShape(0);
    OP_CHECK_NULL_WITH_CONTEXT(context, input);
    OP_CHECK_NULL_WITH_CONTEXT(context, output);
    *output = *input;
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context) {
    const gert::Shape* input = context->GetInputShape(0);
    const bool* keepDims = context->GetAttrs()->GetBool(0);
    gert::Shape* output = context->GetOutputShape(0);
    OP_CHECK_NULL_WITH_CONTEXT(context, input);
    OP_CHECK_NULL_WITH_CONTEXT(context, keepDims);
    OP_CHECK_NULL_WITH_CONTEXT(context, output);
    std::vector<int64_t> axes;
    if (!ascbuild::host::ReadIntegers(context->GetInputTensor(1), axes)) {
        return ge::GRAPH_FAILED;
    }
    return ascbuild::host::ReduceShape(*input, axes, *keepDims, *output);
}

static bool HasRegisterLevel(fe::PlatFormInfos* platform) {
    const NpuArch arch = platform_ascendc::PlatformAscendC(platform).GetCurNpuArch();
    return arch == NpuArch::DAV_3510 || arch == NpuArch::DAV_5102;
}

bool IsRegbaseSocVersion(const gert::TilingContext* context) { return HasRegisterLevel(context->GetPlatformInfo()); }
bool IsRegbaseSocVersion(const gert::TilingParseContext* context) {
    return HasRegisterLevel(context->GetPlatformInfo());
}

const gert::Shape& EnsureNotScalar(const gert::Shape& shape) {
    static const gert::Shape oneElement{1};
    return shape.IsScalar() ? oneElement : shape;
}

ge::graphStatus TilingBaseClass::DoTiling() {
    using Step = ge::graphStatus (TilingBaseClass::*)();
    const auto run = [this](std::initializer_list<Step> steps) {
        for (Step step : steps) {
            if (const ge::graphStatus status = (this->*step)(); status != ge::GRAPH_SUCCESS) {
                return status;
            }
        }
        return ge::GRAPH_SUCCESS;
    };
    using Self = TilingBaseClass;
    ge::graphStatus status = run({&Self::GetShapeAttrsInfo, &Self::GetPlatformInfo});
    if (status == ge::GRAPH_SUCCESS) {
        status = IsCapable()
                     ? run({&Self::DoOpTiling, &Self::DoLibApiTiling, &Self::GetWorkspaceSize, &Self::PostTiling})
                     : ge::GRAPH_PARAM_INVALID;
    }
    if (status == ge::GRAPH_SUCCESS) {
        context_->SetTilingKey(GetTilingKey());
        DumpTilingInfo();
    }
    return status;
}

void TilingBaseClass::DumpTilingInfo() { OP_LOGD(context_, "tiling data: %s", GetTilingDataDebugStr().c_str()); }

std::string TilingBaseClass::GetTilingDataDebugStr() const {
    const gert::TilingData* data = context_->GetRawTilingData();
    std::string text;
    for (size_t i = 0; i < data->GetDataSize() / sizeof(int32_t); ++i) {
        text += (i ? ", " : "") + std::to_string(static_cast<const int32_t*>(data->GetData())[i]);
    }
    return text;
}

uint32_t TilingBaseClass::CalcTschBlockDim(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) {
    return cubeCores ? CeilDiv(slices, vectorCores / cubeCores) : slices;
}

}  // namespace Ops::Base
