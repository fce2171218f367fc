// The contexts that inference and tiling functions are given.
#include <ascbuild/host/answer.h>
#include <ascbuild/host/context.h>
#include <ascbuild/host/platform.h>

namespace {

template <typename Vector>
auto ElementOrNull(Vector& elements, size_t index) {
    return index < elements.size() ? &elements[index] : nullptr;
}

}  // namespace

namespace ascbuild::host {

const gert::AnchorInstanceInfo* Ports::Anchor(size_t irIndex) const { return ElementOrNull(anchors, irIndex); }
gert::Tensor* Ports::At(size_t index) { return ElementOrNull(tensors, index); }

size_t Ports::IndexOf(size_t irIndex, size_t instance) const {
    const auto* anchor = Anchor(irIndex);
    return anchor && instance < anchor->GetInstanceNum() ? anchor->GetInstanceStart() + instance : tensors.size();
}

}  // namespace ascbuild::host

namespace gert {

const Shape* InferShapeContext::GetInputShape(size_t index) const {
    const Tensor* tensor = node_->inputs.At(index);
    return tensor ? &tensor->GetOriginShape() : nullptr;
}

Shape* InferShapeContext::GetOutputShape(size_t index) {
    Tensor* tensor = node_->outputs.At(index);
    return tensor ? &tensor->MutableOriginShape() : nullptr;
}

ge::DataType InferDataTypeContext::GetInputDataType(size_t index) const {
    return GetInputDesc(index) ? GetInputDesc(index)->GetDataType() : ge::DT_UNDEFINED;
}

ge::DataType InferDataTypeContext::GetOutputDataType(size_t index) const {
    return GetOutputDesc(index) ? GetOutputDesc(index)->GetDataType() : ge::DT_UNDEFINED;
}

ge::graphStatus InferDataTypeContext::SetOutputDataType(size_t index, ge::DataType type) {
    Tensor* tensor = node_->outputs.At(index);
    if (!tensor) {
        return ge::GRAPH_PARAM_INVALID;
    }
    tensor->SetDataType(type);
    return ge::GRAPH_SUCCESS;
}

InferShapeRangeContext::InferShapeRangeContext(ascbuild::host::Node& node)
    : ExtendedKernelContext(node), outputBounds_(2 * node.outputs.tensors.size()) {
    for (Tensor& tensor : node.inputs.tensors) {
        inputShapes_.emplace_back(&tensor.MutableOriginShape());
        inputTensors_.emplace_back(&tensor);
    }
    for (size_t i = 0; i < outputBounds_.size(); i += 2) {
        outputShapes_.emplace_back(&outputBounds_[i], &outputBounds_[i + 1]);
    }
}

const Range<Shape>* InferShapeRangeContext::GetInputShapeRange(size_t index) const {
    return ElementOrNull(inputShapes_, index);
}
const TensorRange* InferShapeRangeContext::GetInputTensorRange(size_t index) const {
    return ElementOrNull(inputTensors_, index);
}
Range<Shape>* InferShapeRangeContext::GetOutputShapeRange(size_t index) { return ElementOrNull(outputShapes_, index); }

fe::PlatFormInfos* TilingParseContext::GetPlatformInfo() const { return &ascbuild::host::Platform(); }
fe::PlatFormInfos* TilingContext::GetPlatformInfo() const { return &ascbuild::host::Platform(); }

const StorageShape* TilingContext::GetInputShape(size_t index) const {
    const Tensor* tensor = node_->inputs.At(index);
    return tensor ? &tensor->GetShape() : nullptr;
}

const StorageShape* TilingContext::GetOutputShape(size_t index) const {
    const Tensor* tensor = node_->outputs.At(index);
    return tensor ? &tensor->GetShape() : nullptr;
}

const void* TilingContext::GetCompileInfo() const {
    if (!compileInfo_) {
        ascbuild::host::Answer("null_compile_info", "");
    }
    return compileInfo_;
}

size_t* TilingContext::GetWorkspaceSizes(size_t count) {
    if (count > std::size(launch_->workspaceSizes)) {
        return nullptr;
    }
    launch_->workspaceCount = count;
    return launch_->workspaceSizes;
}

}  // namespace gert
