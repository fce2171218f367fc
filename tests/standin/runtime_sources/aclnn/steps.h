// What an executor does in the second phase: copies between views, and launches that were tiled in the first.
#pragma once

#include <ascbuild/host/op_def.h>

#include "packages.h"

namespace standin {

// From libregister.so: what host code has logged since the last call.
std::string takeHostErrors();

inline void later(std::function<void()> work) {
    enqueueWork([](void* kept) { (*static_cast<decltype(work)*>(kept))(); }, new auto(work));
}

inline int64_t offsetOf(const aclTensor& tensor, int64_t element) {
    int64_t offset = tensor.strides.empty() ? element : 0;
    for (size_t axis = tensor.strides.size(); axis--; element /= tensor.shape[axis]) {
        offset += element % tensor.shape[axis] * tensor.strides[axis];
    }
    return ge::GetSizeInBytes(offset, tensor.dtype);
}

inline char* placed(const aclTensor& tensor, char* workspace) {
    char* address = tensor.workspaceOffset < 0 ? tensor.address : workspace + tensor.workspaceOffset;
    const int64_t last = tensor.shape.GetShapeSize() - 1;
    const int64_t reach = tensor.strides.empty() ? bytesOf(tensor) : offsetOf(tensor, last) + 1;
    require(tensor.IsEmpty() || isDeviceMemory(address, reach), ACLNN_ERR_PARAM_INVALID,
            "a tensor is not in device memory");
    return tensor.IsEmpty() ? nullptr : address;
}

const aclTensor* addCopy(const aclTensor* source, const aclTensor* destination, aclOpExecutor* executor) {
    if (source->shape != destination->shape || source->dtype != destination->dtype) {
        return fail(ACLNN_ERR_PARAM_INVALID, "EZ1001: a copy's tensors differ in shape or dtype"), nullptr;
    }
    executor->steps.push_back([from = *source, to = *destination](char* workspace, aclrtStream) {
        later([from, to, read = placed(from, workspace), written = placed(to, workspace)] {
            for (int64_t i = 0; i < from.shape.GetShapeSize(); ++i) {
                std::memcpy(written + offsetOf(to, i), read + offsetOf(from, i), GetSizeByDataType(from.dtype));
            }
        });
    });
    return destination;
}

const aclTensor* contiguous(const aclTensor* tensor, aclOpExecutor* executor) {
    if (tensor->strides.empty()) {
        return tensor;
    }
    return addCopy(tensor, executor->AllocTensor(tensor->shape, tensor->dtype, tensor->format), executor);
}

// A row of addresses, then the data that some of them point at.
class Arguments {
public:
    void add(const void* address) { row_.push_back(reinterpret_cast<uintptr_t>(address)); }

    void addInline(std::string bytes) {
        bytes.resize(bytes.size() / 32 * 32 + 32);
        places_.push_back({static_cast<uint32_t>(row_.size() * 8), static_cast<uint32_t>(data_.size())});
        data_ += bytes;
        add(nullptr);
    }

    int enqueue(void* binary, const ascbuild::host::Launch& launch) {
        row_.resize(row_.size() / 4 * 4 + 4);
        const std::string block = std::string(reinterpret_cast<char*>(row_.data()), row_.size() * 8) + data_;
        std::for_each(places_.begin(), places_.end(), [&](Placeholder& place) { place.data += row_.size() * 8; });
        return enqueueKernel(binary, launch.key, launch.blockDim, std::max<int64_t>(launch.localMemorySize, 0),
                             block.data(), block.size(), places_.data(), places_.size());
    }

private:
    std::vector<uint64_t> row_;
    std::string data_;
    std::vector<Placeholder> places_;
};

// One launch of an operator.
class Kernel {
public:
    // `computed` are the caller's tensors whose shapes the kernel decides.
    Kernel(const std::string& type, const std::vector<Port>& inputs, const std::vector<Port>& outputs,
           std::vector<aclTensor*> computed, bool isGenerated)
        : type_(type), ports_(inputs), inputCount_(inputs.size()), computed_(computed), isGenerated_(isGenerated) {
        ports_.insert(ports_.end(), outputs.begin(), outputs.end());
        // The caller may destroy its handles between the phases.
        for (Port& port : ports_) {
            std::for_each(port.begin(), port.end(), [](const aclTensor*& tensor) { tensor = new aclTensor(*tensor); });
        }
    }

    void addTo(aclOpExecutor* executor, const Binary& binary, const std::vector<Attribute>& attrs) {
        const auto isEmpty = [](const Port& port) {
            return std::all_of(port.begin(), port.end(), std::mem_fn(&aclTensor::IsEmpty));
        };
        if (ports_.size() > inputCount_ && std::all_of(ports_.begin() + inputCount_, ports_.end(), isEmpty)) {
            return;
        }
        binary_ = &binary;
        tile(attrs);
        shapesOffset_ = executor->reserve(computed_.size() * kShapeWords * 8);
        workspaceOffset_ = executor->reserve(launch_.workspaceSizes[0]);
        executor->steps.push_back([*this](char* workspace, aclrtStream stream) { run(workspace, stream); });
    }

private:
    static constexpr size_t kShapeWords = 9, kUnstatedRoom = 8192;

    ascbuild::host::Ports described(size_t start, size_t end) const {
        ascbuild::host::Ports ports;
        for (size_t i = start; i < end; ++i) {
            ports.names.push_back(std::to_string(i));
            ports.anchors.emplace_back(ports.tensors.size(), ports_[i].size());
            for (const aclTensor* given : ports_[i]) {
                gert::Tensor& tensor = ports.tensors.emplace_back(
                    gert::StorageShape(), gert::StorageFormat(given->format, given->format), given->dtype);
                tensor.MutableOriginShape() = tensor.MutableStorageShape() = given->shape;
                tensor.SetAddr(given->hostBytes ? given->hostBytes->data() : nullptr);
            }
        }
        return ports;
    }

    void tile(const std::vector<Attribute>& attrs) {
        using namespace ascbuild::host;
        if (const DefinitionFactory define = DefinitionOf(type_)) {
            define(type_.c_str());
        }
        const Implementation& implementation = ImplementationOf(type_);
        require(implementation.tiling, ACLNN_ERR_INNER_TILING_ERROR, "no tiling library has " + type_);
        std::vector<const void*> values;
        std::transform(attrs.begin(), attrs.end(), std::back_inserter(values), std::mem_fn(&Attribute::address));
        values.insert(values.end(), implementation.privateAttrs.begin(), implementation.privateAttrs.end());
        Node node{type_, described(0, inputCount_), described(inputCount_, ports_.size()), gert::RuntimeAttrs(values)};
        const Json* room = binary_->described.find("opParaSize");
        tilingData_.resize(room ? std::stoul(room->text) : kUnstatedRoom);
        gert::TilingData data(tilingData_.data(), tilingData_.size());
        // Only a hand-written function's launcher runs TilingParse.
        void* compileInfo = !isGenerated_ && implementation.tilingParse ? implementation.createCompileInfo() : nullptr;
        gert::TilingParseContext parsing(node, compileInfo);
        gert::TilingContext context(node, compileInfo, data, launch_);
        try {
            const bool isParsed = !compileInfo || implementation.tilingParse(&parsing) == ge::GRAPH_SUCCESS;
            const bool isTiled = isParsed && implementation.tiling(&context) == ge::GRAPH_SUCCESS;
            require(isTiled, ACLNN_ERR_INNER_TILING_ERROR, takeHostErrors() + "the tiling of " + type_ + " failed");
        } catch (const std::runtime_error& error) {
            throw Refusal{ACLNN_ERR_INNER_TILING_ERROR, error.what()};
        }
        require(launch_.workspaceCount <= 1, ACLNN_ERR_INNER_TILING_ERROR, "the kernel takes one workspace");
    }

    void fillOutputs(char* workspace) const {
        const std::vector<Json>& parameters = binary_->described.at("parameters").items;
        for (size_t i = inputCount_; i < ports_.size(); ++i) {
            for (const aclTensor* tensor : parameters.at(i).kind == Json::kNull ? Port() : ports_[i]) {
                const auto dtype = static_cast<op::DataType>(numberNamed("dtype", parameters[i].at("dtype")));
                const std::string value = encoded(std::stold(parameters[i].at("init_value").text), dtype);
                later([value, start = placed(*tensor, workspace), bytes = bytesOf(*tensor)] {
                    for (int64_t at = 0; at < bytes; ++at) {
                        start[at] = value[at % value.size()];
                    }
                });
            }
        }
    }

    // The offset of the addresses; each member's rank, a 1 and its sizes; the addresses.
    static std::string listDescriptor(const Port& list, char* workspace) {
        std::vector<int64_t> words(1);
        for (const aclTensor* member : list) {
            words.push_back(member->shape.GetDimNum() | int64_t{1} << 32);
            words.insert(words.end(), &member->shape[0], &member->shape[0] + member->shape.GetDimNum());
        }
        words[0] = words.size() * 8;
        for (const aclTensor* member : list) {
            words.push_back(reinterpret_cast<int64_t>(placed(*member, workspace)));
        }
        return {reinterpret_cast<char*>(words.data()), words.size() * 8};
    }

    void run(char* workspace, aclrtStream stream) const {
        Arguments arguments;
        void* address;
        if (binary_->described.at("coreType").text == "MIX" && chip().npuArch == 2201 && !syncAddress(&address)) {
            arguments.add(address);
        }
        for (const Port& port : ports_) {
            if (port.isList) {
                arguments.addInline(listDescriptor(port, workspace));
            } else if (!port.empty() && port[0]->hostBytes) {
                arguments.addInline(*port[0]->hostBytes);
            } else {
                arguments.add(port.empty() ? nullptr : placed(*port[0], workspace));
            }
        }
        if (!computed_.empty()) {
            arguments.add(workspace + shapesOffset_);
        }
        arguments.add(launch_.workspaceSizes[0] ? workspace + workspaceOffset_ : nullptr);
        arguments.addInline(tilingData_);
        arguments.add(overflowAddress(&address) ? nullptr : address);
        if (launch_.needsAtomic || !isGenerated_) {
            fillOutputs(workspace);
        }
        if (arguments.enqueue(binary_->handle, launch_)) {
            throw Refusal{361001, takeMessage()};
        }
        if (const char* log = std::getenv("STANDIN_ACLNN_LOG")) {
            std::ofstream(log, std::ios::app)
                << "{\"type\":\"" << type_ << "\",\"binary\":" << Json::quoted(binary_->path)
                << ",\"key\":" << launch_.key << ",\"stream\":" << reinterpret_cast<uintptr_t>(stream) << "}\n";
        }
        if (!computed_.empty()) {
            readShapes(reinterpret_cast<uint64_t*>(workspace + shapesOffset_));
        }
    }

    // As in CANN, such a call waits for its kernel.
    void readShapes(const uint64_t* words) const {
        if (synchronize(-1)) {
            throw Refusal{361001, takeMessage() ?: "the stream has failed"};
        }
        for (aclTensor* tensor : computed_) {
            require((words[0] & 0x7F) < kShapeWords, 561000, "the kernel reported no valid shape");
            tensor->shape.SetDimNum(words[0] & 0x7F);
            std::copy_n(words + 1, tensor->shape.GetDimNum(), &tensor->shape[0]);
            words += kShapeWords;
        }
    }

    std::string type_;
    std::vector<Port> ports_;
    size_t inputCount_;
    std::vector<aclTensor*> computed_;
    bool isGenerated_;
    const Binary* binary_ = nullptr;
    ascbuild::host::Launch launch_;
    std::string tilingData_;
    int64_t shapesOffset_ = 0, workspaceOffset_ = 0;
};

}  // namespace standin
