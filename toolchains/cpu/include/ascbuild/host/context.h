// What shape inference and tiling are called with.
//
// An `irIndex` is a position in the definition. A plain `index` counts the tensors that are present, so it skips an
// absent optional input and steps through each tensor of a dynamic one. Every lookup gives null when out of range.
#pragma once

#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

#include <ascbuild/host/attrs.h>
#include <ascbuild/host/tensor.h>

namespace fe {
class PlatFormInfos;
}

namespace gert {

class AnchorInstanceInfo {
public:
    AnchorInstanceInfo(size_t start, size_t count) : start_(start), count_(count) {}
    size_t GetInstanceStart() const { return start_; }
    size_t GetInstanceNum() const { return count_; }

private:
    size_t start_;
    size_t count_;
};

}  // namespace gert

namespace ascbuild::host {

// The inputs, or the outputs, of a node.
struct Ports {
    std::vector<std::string> names;
    std::vector<gert::AnchorInstanceInfo> anchors;
    std::vector<gert::Tensor> tensors;

    const gert::AnchorInstanceInfo* Anchor(size_t irIndex) const;
    // An index past the end when there is no such tensor.
    size_t IndexOf(size_t irIndex, size_t instance) const;
    gert::Tensor* At(size_t index);
};

struct Node {
    std::string type;
    Ports inputs;
    Ports outputs;
    gert::RuntimeAttrs attrs;
};

// What tiling decides, besides its data.
struct Launch {
    uint64_t key = 0;
    uint32_t blockDim = 0;
    uint32_t aicpuBlockDim = 0;
    uint32_t scheduleMode = 0;
    int32_t condition = 0;
    bool needsAtomic = false;
    int64_t localMemorySize = -1;
    size_t workspaceCount = 0;
    size_t workspaceSizes[16] = {};
};

}  // namespace ascbuild::host

// The required, optional and dynamic spellings of a lookup by index.
#define ASCBUILD_BY_IR_INDEX(What)                                                                  \
    auto GetDynamicInput##What(size_t irIndex, size_t instance) const {                             \
        return GetInput##What(node_->inputs.IndexOf(irIndex, instance));                            \
    }                                                                                               \
    auto GetOptionalInput##What(size_t irIndex) const { return GetDynamicInput##What(irIndex, 0); } \
    auto GetRequiredInput##What(size_t irIndex) const { return GetDynamicInput##What(irIndex, 0); }

namespace gert {

class ComputeNodeInfo {
public:
    explicit ComputeNodeInfo(ascbuild::host::Node& node) : node_(&node) {}
    const char* GetNodeType() const { return node_->type.c_str(); }
    const char* GetNodeName() const { return GetNodeType(); }
    size_t GetIrInputsNum() const { return node_->inputs.anchors.size(); }
    size_t GetIrOutputsNum() const { return node_->outputs.anchors.size(); }
    size_t GetInputsNum() const { return node_->inputs.tensors.size(); }
    size_t GetOutputsNum() const { return node_->outputs.tensors.size(); }
    const AnchorInstanceInfo* GetInputInstanceInfo(size_t irIndex) const { return node_->inputs.Anchor(irIndex); }
    const AnchorInstanceInfo* GetOutputInstanceInfo(size_t irIndex) const { return node_->outputs.Anchor(irIndex); }
    const CompileTimeTensorDesc* GetInputTdInfo(size_t index) const { return node_->inputs.At(index); }
    const CompileTimeTensorDesc* GetOutputTdInfo(size_t index) const { return node_->outputs.At(index); }
    CompileTimeTensorDesc* MutableInputTdInfo(size_t index) const { return node_->inputs.At(index); }
    CompileTimeTensorDesc* MutableOutputTdInfo(size_t index) const { return node_->outputs.At(index); }
    const RuntimeAttrs* GetAttrs() const { return &node_->attrs; }

protected:
    ascbuild::host::Node* node_;
};

class ExtendedKernelContext : public ComputeNodeInfo {
public:
    using ComputeNodeInfo::ComputeNodeInfo;
    const ComputeNodeInfo* GetComputeNodeInfo() const { return this; }
    size_t GetComputeNodeInputNum() const { return GetInputsNum(); }
    size_t GetComputeNodeOutputNum() const { return GetOutputsNum(); }
    const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t irIndex) const { return GetInputInstanceInfo(irIndex); }
    const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t irIndex) const { return GetOutputInstanceInfo(irIndex); }
    const CompileTimeTensorDesc* GetInputDesc(size_t index) const { return GetInputTdInfo(index); }
    const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return GetOutputTdInfo(index); }
    ASCBUILD_BY_IR_INDEX(Desc)
};

class InferShapeContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;
    const Shape* GetInputShape(size_t index) const;
    const Tensor* GetInputTensor(size_t index) const { return node_->inputs.At(index); }
    Shape* GetOutputShape(size_t index);
    ASCBUILD_BY_IR_INDEX(Shape)
    ASCBUILD_BY_IR_INDEX(Tensor)
};

class InferDataTypeContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;
    ge::DataType GetInputDataType(size_t index) const;
    ge::DataType GetOutputDataType(size_t index) const;
    ge::graphStatus SetOutputDataType(size_t index, ge::DataType type);
    ASCBUILD_BY_IR_INDEX(DataType)
};

// Input shapes are known, so each input range holds one shape.
class InferShapeRangeContext : public ExtendedKernelContext {
public:
    explicit InferShapeRangeContext(ascbuild::host::Node& node);
    InferShapeRangeContext(const InferShapeRangeContext&) = delete;
    const Range<Shape>* GetInputShapeRange(size_t index) const;
    const TensorRange* GetInputTensorRange(size_t index) const;
    Range<Shape>* GetOutputShapeRange(size_t index);
    ASCBUILD_BY_IR_INDEX(ShapeRange)
    ASCBUILD_BY_IR_INDEX(TensorRange)

private:
    std::vector<Shape> outputBounds_;
    std::vector<Range<Shape>> inputShapes_;
    std::vector<TensorRange> inputTensors_;
    std::vector<Range<Shape>> outputShapes_;
};

class TilingParseContext : public ExtendedKernelContext {
public:
    TilingParseContext(ascbuild::host::Node& node, void* compileInfo)
        : ExtendedKernelContext(node), compileInfo_(compileInfo) {}
    fe::PlatFormInfos* GetPlatformInfo() const;
    // Ascend C operators have no compile-time JSON.
    const char* GetCompiledJson() const { return "{}"; }

    template <typename T>
    T* GetCompiledInfo() {
        return static_cast<T*>(compileInfo_);
    }

private:
    void* compileInfo_;
};

// Growing past the capacity ends the program with a report.
class TilingData {
public:
    TilingData(void* buffer, size_t capacity) : buffer_(buffer), capacity_(capacity) {}
    size_t GetCapacity() const { return capacity_; }
    size_t GetDataSize() const { return size_; }
    void SetDataSize(size_t size);
    void* GetData() { return buffer_; }
    const void* GetData() const { return buffer_; }
    // The address of `size` more bytes.
    void* Expand(size_t size);

    template <typename T>
    ge::graphStatus Append(const T* values, size_t count) {
        std::memcpy(Expand(sizeof(T) * count), values, sizeof(T) * count);
        return ge::GRAPH_SUCCESS;
    }

    template <typename T>
    ge::graphStatus Append(const T& value) {
        return Append(&value, 1);
    }

private:
    void* buffer_;
    size_t capacity_;
    size_t size_ = 0;
};

class TilingContext : public ExtendedKernelContext {
public:
    TilingContext(ascbuild::host::Node& node, const void* compileInfo, TilingData& data, ascbuild::host::Launch& launch)
        : ExtendedKernelContext(node), compileInfo_(compileInfo), data_(&data), launch_(&launch) {}

    const StorageShape* GetInputShape(size_t index) const;
    const Tensor* GetInputTensor(size_t index) const { return node_->inputs.At(index); }
    const StorageShape* GetOutputShape(size_t index) const;
    ASCBUILD_BY_IR_INDEX(Shape)
    ASCBUILD_BY_IR_INDEX(Tensor)

    // Every tensor of an aclnn call is a view, contiguous or not, and no other is.
    bool InputIsView(size_t index) const { return GetInputOffset(index) >= 0; }
    bool OutputIsView(size_t index) const { return GetOutputOffset(index) >= 0; }
    bool DynamicInputIsView(size_t irIndex, size_t instance) const {
        return InputIsView(node_->inputs.IndexOf(irIndex, instance));
    }
    bool OptionalInputIsView(size_t irIndex) const { return DynamicInputIsView(irIndex, 0); }
    bool RequiredInputIsView(size_t irIndex) const { return DynamicInputIsView(irIndex, 0); }
    const Stride* GetInputStride(size_t index) const {
        return InputIsView(index) ? &node_->inputs.At(index)->GetStride() : nullptr;
    }
    const Stride* GetOutputStride(size_t index) const {
        return OutputIsView(index) ? &node_->outputs.At(index)->GetStride() : nullptr;
    }
    int64_t GetInputOffset(size_t index) const {
        return node_->inputs.At(index) ? node_->inputs.At(index)->GetOffset() : -1;
    }
    int64_t GetOutputOffset(size_t index) const {
        return node_->outputs.At(index) ? node_->outputs.At(index)->GetOffset() : -1;
    }
    ASCBUILD_BY_IR_INDEX(Offset)
    ASCBUILD_BY_IR_INDEX(Stride)

    fe::PlatFormInfos* GetPlatformInfo() const;
    // Deterministic mode is off, as it is by default on a device.
    int32_t GetDeterministic() const { return 0; }
    int32_t GetDeterministicLevel() const { return 0; }
    const void* GetCompileInfo() const;

    template <typename T>
    const T* GetCompileInfo() const {
        return static_cast<const T*>(GetCompileInfo());
    }

    TilingData* GetRawTilingData() { return data_; }

    template <typename T>
    T* GetTilingData() {
        data_->SetDataSize(sizeof(T));
        return static_cast<T*>(data_->GetData());
    }

    size_t* GetWorkspaceSizes(size_t count);
    size_t GetWorkspaceNum() const { return launch_->workspaceCount; }
    uint64_t GetTilingKey() const { return launch_->key; }
    uint32_t GetBlockDim() const { return launch_->blockDim; }
    uint32_t GetSimdNumBlocks() const { return GetBlockDim(); }
    uint32_t GetAicpuBlockDim() const { return launch_->aicpuBlockDim; }
    uint32_t GetScheduleMode() const { return launch_->scheduleMode; }
    int32_t GetTilingCond() const { return launch_->condition; }
    bool NeedAtomic() const { return launch_->needsAtomic; }
    uint32_t GetLocalMemorySize() const { return launch_->localMemorySize < 0 ? 0 : launch_->localMemorySize; }
    ge::graphStatus SetTilingKey(uint64_t key) { return Set(launch_->key, key); }
    ge::graphStatus SetBlockDim(uint32_t blocks) { return Set(launch_->blockDim, blocks); }
    ge::graphStatus SetSimdNumBlocks(uint32_t blocks) { return SetBlockDim(blocks); }
    ge::graphStatus SetAicpuBlockDim(uint32_t blocks) { return Set(launch_->aicpuBlockDim, blocks); }
    ge::graphStatus SetScheduleMode(uint32_t mode) { return Set(launch_->scheduleMode, mode); }
    ge::graphStatus SetTilingCond(int32_t condition) { return Set(launch_->condition, condition); }
    ge::graphStatus SetNeedAtomic(bool needed) { return Set(launch_->needsAtomic, needed); }
    ge::graphStatus SetLocalMemorySize(uint32_t bytes) { return Set(launch_->localMemorySize, bytes); }
    ge::graphStatus SetDynUBufSize(uint32_t bytes) { return SetLocalMemorySize(bytes); }

private:
    template <typename Field, typename Value>
    static ge::graphStatus Set(Field& field, Value value) {
        field = value;
        return ge::GRAPH_SUCCESS;
    }

    const void* compileInfo_;
    TilingData* data_;
    ascbuild::host::Launch* launch_;
};

}  // namespace gert

#undef ASCBUILD_BY_IR_INDEX
