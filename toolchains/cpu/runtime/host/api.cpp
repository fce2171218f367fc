// The bodies of the framework's host API: types, shapes, contexts, registries, platform and tiling structs.
#include <algorithm>
#include <cstdio>
#include <cstring>

#include <ascbuild/host/answer.h>
#include <ascbuild/host/op_def.h>
#include <ascbuild/host/platform_info.h>
#include <ascbuild/host/tiling_data.h>

using ascbuild::host::Fault;

namespace {

struct TypeFacts {
    ge::DataType type;
    const char* name;
    int bits;
};

#define ASCBUILD_FACTS(name, value, bits) {ge::name, #name, bits},
constexpr TypeFacts kTypes[] = {ASCBUILD_GE_DATA_TYPES(ASCBUILD_FACTS)};
#define ASCBUILD_NAME(name) #name,
constexpr const char* kFormatNames[] = {ASCBUILD_GE_FORMATS(ASCBUILD_NAME)};

TypeFacts FactsOf(ge::DataType type) {
    for (const TypeFacts& facts : kTypes) {
        if (facts.type == type) {
            return facts;
        }
    }
    return {ge::DT_UNDEFINED, "DT_UNDEFINED", 0};
}

template <typename Vector>
auto ElementOrNull(Vector& elements, size_t index) {
    return index < elements.size() ? &elements[index] : nullptr;
}

size_t RoundUp(size_t size, size_t alignment) { return (size + alignment - 1) / alignment * alignment; }

void CheckTilingFits(size_t size, size_t capacity) {
    if (size > capacity) {
        Fault("its tiling data takes " + std::to_string(size) + " bytes, but the buffer holds " +
              std::to_string(capacity));
    }
}

// 0 for a figure that this chip lacks.
uint64_t Figure(const fe::PlatFormInfos* platform, const char* label, const char* key) {
    if (!platform) {
        Fault("it queried a PlatformAscendC that was made from a null pointer");
    }
    std::string text;
    return platform->GetPlatformRes(label, key, text) ? std::stoull(text) : 0;
}

bool HasSplitCores(const fe::PlatFormInfos* platform) { return Figure(platform, "ascbuild", "split_cores"); }

}  // namespace

namespace ge {

const std::vector<int64_t> UNKNOWN_SHAPE = {UNKNOWN_DIM};
const std::vector<int64_t> UNKNOWN_RANK = {UNKNOWN_DIM_NUM};

int GetSizeByDataType(DataType type) {
    const int bits = FactsOf(type).bits;
    return bits == 0 ? -1 : bits < 8 ? kDataTypeSizeBitOffset + bits : bits / 8;
}

int64_t GetSizeInBytes(int64_t elementCount, DataType type) {
    const int bits = FactsOf(type).bits;
    int64_t total;
    if (elementCount < 0 || bits == 0 || MulOverflow(elementCount, bits, total)) {
        return -1;
    }
    return RoundUp(total, 8) / 8;
}

const char* GetFormatName(Format format) {
    const int32_t primary = GetPrimaryFormat(format);
    return kFormatNames[primary < FORMAT_END ? primary : FORMAT_RESERVED];
}

std::string TypeUtils::DataTypeToSerialString(DataType type) {
    return type == DT_BF16 ? "DT_BFLOAT16" : FactsOf(type).name;
}
std::string TypeUtils::FormatToSerialString(Format format) { return GetFormatName(format); }
AscendString TypeUtils::DataTypeToAscendString(DataType type) { return DataTypeToSerialString(type).c_str(); }
AscendString TypeUtils::FormatToAscendString(Format format) { return GetFormatName(format); }

DataType TypeUtils::SerialStringToDataType(const std::string& name) {
    for (const TypeFacts& facts : kTypes) {
        if (name == DataTypeToSerialString(facts.type)) {
            return facts.type;
        }
    }
    return DT_UNDEFINED;
}

Format TypeUtils::SerialStringToFormat(const std::string& name) {
    const auto found = std::find(std::begin(kFormatNames), std::end(kFormatNames), name);
    return found == std::end(kFormatNames) ? FORMAT_RESERVED : static_cast<Format>(found - kFormatNames);
}

bool TypeUtils::GetDataTypeLength(DataType type, uint32_t& length) {
    const int size = GetSizeByDataType(type);
    if (size > 0) {
        length = size;
    }
    return size > 0;
}

int64_t Shape::GetShapeSize() const {
    int64_t count = !dims_.empty();
    for (int64_t size : dims_) {
        if (size < 0) {
            return UNKNOWN_DIM;
        }
        count *= size;
    }
    return count;
}

}  // namespace ge

namespace ascbuild::host {

const gert::AnchorInstanceInfo* Ports::Anchor(size_t irIndex) const { return ElementOrNull(anchors, irIndex); }
gert::Tensor* Ports::At(size_t index) { return ElementOrNull(tensors, index); }

size_t Ports::IndexOf(size_t irIndex, size_t instance) const {
    const auto* anchor = Anchor(irIndex);
    return anchor && instance < anchor->GetInstanceNum() ? anchor->GetInstanceStart() + instance : tensors.size();
}

Implementation& ImplementationOf(const std::string& type) {
    static std::map<std::string, Implementation> implementations;
    return implementations[type];
}

DefinitionFactory& DefinitionOf(const std::string& type) {
    static std::map<std::string, DefinitionFactory> factories;
    return factories[type];
}

fe::PlatFormInfos& Platform() {
    static fe::PlatFormInfos platform;
    return platform;
}

}  // namespace ascbuild::host

namespace gert {

Shape::Shape(const std::initializer_list<int64_t>& dims) {
    for (int64_t size : dims) {
        AppendDim(size);
    }
}

void Shape::SetDim(size_t axis, int64_t size) {
    if (axis < kMaxDimNum) {
        dims_[axis] = size;
        // Not axis + 1: under CANN, too, setting a dimension does not bring it into the shape.
        rank_ = std::max(rank_, axis);
    }
}

Shape& Shape::AppendDim(int64_t size) {
    if (rank_ < kMaxDimNum) {
        dims_[rank_++] = size;
    }
    return *this;
}

int64_t Shape::GetShapeSize() const {
    int64_t count = 1;
    for (size_t axis = 0; axis < rank_; ++axis) {
        if (ge::MulOverflow(count, GetDim(axis), count)) {
            return kInvalidDimValue;
        }
    }
    return count;
}

bool Shape::operator==(const Shape& other) const {
    return rank_ == other.rank_ && std::equal(dims_, dims_ + std::min(rank_, kMaxDimNum), other.dims_);
}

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

size_t* TilingContext::GetWorkspaceSizes(size_t count) {
    if (count > std::size(launch_->workspaceSizes)) {
        return nullptr;
    }
    launch_->workspaceCount = count;
    return launch_->workspaceSizes;
}

void TilingData::SetDataSize(size_t size) {
    CheckTilingFits(size, capacity_);
    size_ = size;
}

void* TilingData::Expand(size_t size) {
    CheckTilingFits(size, capacity_);
    SetDataSize(size_ + size);
    return static_cast<char*>(buffer_) + size_ - size;
}

OpImplRegisterV2::OpImplRegisterV2(const char* type, const char* file)
    : implementation_(&ascbuild::host::ImplementationOf(type)), file_(file) {}

OpImplRegisterV2& OpImplRegisterV2::InferShape(InferShapeKernelFunc function) {
    implementation_->inferShape = function;
    return *this;
}

OpImplRegisterV2& OpImplRegisterV2::AddPrivateAttr(const void* value) {
    implementation_->privateAttrs.push_back(value);
    return *this;
}

template <class T>
static const ContinuousVector* KeptList(const std::vector<T>& values) {
    return new ContinuousVector((new std::vector<T>(values))->data(), values.size());
}

OpImplRegisterV2& OpImplRegisterV2::PrivateAttr(const char*) { return AddPrivateAttr(nullptr); }
OpImplRegisterV2& OpImplRegisterV2::PrivateAttr(const char*, bool value) { return AddPrivateAttr(new bool(value)); }
OpImplRegisterV2& OpImplRegisterV2::PrivateAttr(const char*, int64_t value) {
    return AddPrivateAttr(new int64_t(value));
}
OpImplRegisterV2& OpImplRegisterV2::PrivateAttr(const char*, float value) { return AddPrivateAttr(new float(value)); }
OpImplRegisterV2& OpImplRegisterV2::PrivateAttr(const char*, const char* value) {
    return AddPrivateAttr((new std::string(value))->c_str());
}
OpImplRegisterV2& OpImplRegisterV2::PrivateAttr(const char*, const std::vector<int64_t>& values) {
    return AddPrivateAttr(KeptList(values));
}
OpImplRegisterV2& OpImplRegisterV2::PrivateAttr(const char*, const std::vector<float>& values) {
    return AddPrivateAttr(KeptList(values));
}

OpImplRegisterV2& OpImplRegisterV2::InferShapeRange(InferShapeRangeKernelFunc function) {
    implementation_->inferShapeRange = function;
    return *this;
}

OpImplRegisterV2& OpImplRegisterV2::Tiling(TilingKernelFunc function, size_t) {
    if (implementation_->tiling && implementation_->tiling != function &&
        std::strcmp(implementation_->tilingFile, file_) != 0) {
        implementation_->rivalTilingFile = implementation_->tilingFile;
    }
    implementation_->tiling = function;
    implementation_->tilingFile = file_;
    return *this;
}

}  // namespace gert

namespace ops {

OpParamDef& OpParamDef::Follow(const char* input, FollowType what) {
    if (what == FollowType::ALL || what == FollowType::SHAPE) {
        shapeSource_ = input;
    }
    return *this;
}

OpAICoreDef& OpAICoreDef::SetTiling(gert::OpImplKernelRegistry::TilingKernelFunc function) {
    implementation_->tiling = function;
    return *this;
}

OpDef::OpDef(const char* type) : implementation_(&ascbuild::host::ImplementationOf(type)), aiCore_(*implementation_) {}
OpDef::~OpDef() = default;
OpParamDef& OpDef::Input(const char* name) { return inputs_[name]; }
OpParamDef& OpDef::Output(const char* name) { return outputs_[name]; }

OpDef& OpDef::SetInferShape(gert::OpImplKernelRegistry::InferShapeKernelFunc function) {
    implementation_->inferShape = function;
    return *this;
}

OpDef& OpDef::SetInferShapeRange(gert::OpImplKernelRegistry::InferShapeRangeKernelFunc function) {
    implementation_->inferShapeRange = function;
    return *this;
}

}  // namespace ops

namespace fe {

bool PlatFormInfos::GetPlatformRes(const std::string& label, const std::string& key, std::string& value) const {
    const auto section = sections_.find(label);
    if (section == sections_.end() || !section->second.count(key)) {
        return false;
    }
    value = section->second.at(key);
    return true;
}

bool PlatFormInfos::GetPlatformRes(const std::string& label, std::map<std::string, std::string>& values) const {
    if (!sections_.count(label)) {
        return false;
    }
    values = sections_.at(label);
    return true;
}

void PlatFormInfos::SetPlatformRes(const std::string& label, const std::map<std::string, std::string>& values) {
    sections_[label] = values;
}

uint32_t PlatFormInfos::GetCoreNum() const { return GetCoreNumByType(HasSplitCores(this) ? "VectorCore" : "AiCore"); }

uint32_t PlatFormInfos::GetCoreNumByType(const std::string& coreType) const {
    return Figure(this, "SoCInfo", coreType == "VectorCore" || coreType == "AIV" ? "vector_core_cnt" : "ai_core_cnt");
}

void PlatFormInfos::GetLocalMemSize(LocalMemType memory, uint64_t& size) const {
    switch (memory) {
        case LocalMemType::L0_A:
            size = Figure(this, "AICoreSpec", "l0_a_size");
            break;
        case LocalMemType::L0_B:
            size = Figure(this, "AICoreSpec", "l0_b_size");
            break;
        case LocalMemType::L0_C:
            size = Figure(this, "AICoreSpec", "l0_c_size");
            break;
        case LocalMemType::L1:
            size = Figure(this, "AICoreSpec", "l1_size");
            break;
        case LocalMemType::UB:
            size = Figure(this, "AICoreSpec", "ub_size");
            break;
        case LocalMemType::L2:
            size = Figure(this, "SoCInfo", "l2_size");
            break;
        default:
            ascbuild::host::Unsupported("the size of device memory");
    }
}

PlatformInfoManager& PlatformInfoManager::Instance() {
    static PlatformInfoManager instance;
    return instance;
}

uint32_t PlatformInfoManager::GetPlatformInfoWithOutSocVersion(PlatformInfo& platform, OptionalInfo& optional) const {
    const PlatFormInfos& source = ascbuild::host::Platform();
    source.GetPlatformRes("version", "Short_SoC_version", platform.str_info.short_soc_version);
    source.GetPlatformRes("version", "SoC_version", optional.soc_version);
    platform.soc_info.ai_core_cnt = source.GetCoreNumByType("AiCore");
    platform.soc_info.vector_core_cnt = source.GetCoreNumByType("VectorCore");
    return 0;
}

}  // namespace fe

namespace platform_ascendc {

uint32_t PlatformAscendC::GetCoreNum() const { return GetCoreNumAiv(); }
uint32_t PlatformAscendC::GetCoreNumAic() const { return Figure(platform_, "SoCInfo", "ai_core_cnt"); }
uint32_t PlatformAscendC::GetCoreNumAiv() const {
    return HasSplitCores(platform_) ? Figure(platform_, "SoCInfo", "vector_core_cnt") : GetCoreNumAic();
}
uint32_t PlatformAscendC::GetCoreNumVector() const {
    return GetSocVersion() == SocVersion::ASCEND310P ? Figure(platform_, "SoCInfo", "vector_core_cnt") : 0;
}
uint32_t PlatformAscendC::GetLibApiWorkSpaceSize() const { return Figure(platform_, "ascbuild", "workspace_size"); }
uint32_t PlatformAscendC::GetVecRegLen() const { return Figure(platform_, "AICoreSpec", "vector_reg_width"); }
SocVersion PlatformAscendC::GetSocVersion() const {
    return static_cast<SocVersion>(Figure(platform_, "ascbuild", "soc_version"));
}
NpuArch PlatformAscendC::GetCurNpuArch() const { return static_cast<NpuArch>(Figure(platform_, "version", "NpuArch")); }

uint32_t PlatformAscendC::CalcTschNumBlocks(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) const {
    const uint32_t slicesPerBlock = cubeCores ? std::max(vectorCores / cubeCores, 1U) : 1;
    const uint32_t blocks = RoundUp(slices, slicesPerBlock) / slicesPerBlock;
    return slicesPerBlock == 2 && blocks > cubeCores ? 0 : blocks;
}

void PlatformAscendC::GetCoreMemSize(CoreMemType memory, uint64_t& size) const {
    const uint64_t heldBack = Figure(platform_, "ascbuild", "held_back_size");
    if (memory == CoreMemType::FB || memory == CoreMemType::BT) {
        size = Figure(platform_, "AICoreSpec", memory == CoreMemType::FB ? "fb0_size" : "bt_size");
        return;
    }
    platform_->GetLocalMemSize(static_cast<fe::LocalMemType>(memory), size);
    size -= memory == CoreMemType::UB ? heldBack + reservedBytes_ : memory == CoreMemType::L1 ? heldBack : 0;
}

PlatformAscendC* PlatformAscendCManager::GetInstance(const char*) {
    static PlatformAscendC instance(&ascbuild::host::Platform());
    return &instance;
}

}  // namespace platform_ascendc

namespace optiling {

constexpr size_t kStructAlignment = 8;

// The words are never freed: a copy may outlive the original, and the program serves one request.
TilingDef::TilingDef(const char* className) : className_(className), words_(new std::vector<uint64_t>) {}

size_t TilingDef::GetDataSize() const { return RoundUp(std::max<size_t>(end_, 1), kStructAlignment); }

size_t TilingDef::PlaceField(size_t size, size_t alignment) {
    end_ = RoundUp(end_, alignment) + size;
    return end_ - size;
}

size_t TilingDef::PlaceStruct(const TilingDef& member) {
    const size_t offset = PlaceField(member.GetDataSize(), kStructAlignment);
    nested_.push_back({reinterpret_cast<const char*>(&member) - reinterpret_cast<const char*>(this), offset});
    return offset;
}

void* TilingDef::FieldAt(size_t offset) const {
    words_->resize(GetDataSize() / sizeof(uint64_t));
    return static_cast<char*>(external_ ? external_ : words_->data()) + offset;
}

TilingDef& TilingDef::Member(const Nested& nested) const {
    return *reinterpret_cast<TilingDef*>(reinterpret_cast<intptr_t>(this) + nested.distance);
}

void TilingDef::SaveToBuffer(void* buffer, size_t capacity) const {
    CheckTilingFits(GetDataSize(), capacity);
    std::memmove(buffer, FieldAt(0), GetDataSize());
    for (const Nested& nested : nested_) {
        Member(nested).SaveToBuffer(static_cast<char*>(buffer) + nested.offset, capacity - nested.offset);
    }
}

void TilingDef::SetDataPtr(void* buffer) {
    external_ = buffer;
    for (const Nested& nested : nested_) {
        Member(nested).SetDataPtr(buffer ? static_cast<char*>(buffer) + nested.offset : nullptr);
    }
}

}  // namespace optiling
