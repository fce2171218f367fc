// The first phase of a generated aclnn function. op_build.py writes the `definition` that it follows.
#pragma once

#include "steps.h"

namespace standin {

class GeneratedCall {
public:
    GeneratedCall(const Json& definition, const void* const* arguments, aclOpExecutor* executor)
        : definition_(definition), arguments_(arguments), executor_(executor) {}

    void plan() {
        const std::vector<Json>&inputs = definition_.at("inputs").items, &outputs = definition_.at("outputs").items;
        std::vector<Port> read, written;
        std::transform(inputs.begin(), inputs.end(), std::back_inserter(read), [&](auto& one) { return port(one); });
        const std::vector<Port> views = read;
        std::string key = definition_.at("type").text + "/d=0,p=0";
        for (size_t i = 0; i < inputs.size(); ++i) {
            prepareInput(inputs[i], read[i], views);
            key += keyPart(inputs[i], read[i]);
        }
        std::vector<aclTensor*> computed;
        for (const Json& output : outputs) {
            const Json* input = output.find("updates");
            Port& port = written.emplace_back(input ? read[std::stoi(input->text)] : this->port(output));
            if (output.find("computed") && !port.empty()) {
                computed.push_back(const_cast<aclTensor*>(port[0]));
            }
            for (const aclTensor*& tensor : port) {
                require(tensor->strides.empty(), ACLNN_ERR_PARAM_INVALID, "an output is not contiguous");
                tensor = withPlainFormat(tensor);
            }
            key += keyPart(output, port);
        }
        std::vector<Attribute> attrs;
        for (const Json& attr : definition_.at("attrs").items) {
            attrs.push_back(attribute(attr));
        }
        const std::string& type = definition_.at("type").text;
        Kernel(type, read, written, computed, true).addTo(executor_, binaryByKey(type, key), attrs);
        for (const Json& output : outputs) {
            const size_t input = output.find("updates") ? std::stoi(output.at("updates").text) : views.size();
            for (size_t i = 0; input < views.size() && i < views[input].size(); ++i) {
                if (!views[input][i]->strides.empty()) {
                    addCopy(read[input][i], views[input][i], executor_);
                }
            }
        }
    }

private:
    // Zero for a parameter that this version of the function lacks.
    template <class T>
    T argument(const Json& parameter) const {
        const Json* position = parameter.find("position");
        return position ? *static_cast<const T*>(arguments_[std::stoi(position->text)]) : T();
    }

    Port port(const Json& parameter) const {
        const void* handle = argument<const void*>(parameter);
        if (!handle) {
            require(parameter.find("optional"), ACLNN_ERR_PARAM_NULLPTR, parameter.at("name").text + " is null");
            return {};
        }
        const std::string& kind = parameter.at("kind").text;
        if (kind == "tensor_list") {
            const Port list(live("aclTensorList", static_cast<const aclTensorList*>(handle)));
            std::for_each(list.begin(), list.end(), [](const aclTensor* member) { live("aclTensor", member); });
            return list;
        }
        if (kind == "scalar") {
            return &live("aclScalar", static_cast<const aclScalar*>(handle))->value;
        }
        if (kind == "scalar_list") {
            const aclScalarList& list = *live("aclScalarList", static_cast<const aclScalarList*>(handle));
            std::string bytes;
            for (const aclScalar* member : list) {
                bytes += encoded(numberAt(member->value, 0), list[0]->value.dtype);
            }
            return new aclTensor(onHost(bytes.data(), {static_cast<int64_t>(list.size())}, list.at(0)->value.dtype));
        }
        return live(kind == "tensor" ? "aclTensor" : kind.c_str(), static_cast<const aclTensor*>(handle));
    }

    void prepareInput(const Json& parameter, Port& port, const std::vector<Port>& inputs) const {
        for (const aclTensor*& tensor : port) {
            const Json *like = parameter.find("like"), *to = parameter.find("to");
            if (like || to) {
                const auto dtype = like ? inputs[std::stoi(like->text)].at(0)->dtype
                                        : static_cast<op::DataType>(numberNamed("dtype", *to));
                std::string bytes;
                for (int64_t i = 0; i < tensor->shape.GetShapeSize(); ++i) {
                    bytes += encoded(numberAt(*tensor, i), dtype);
                }
                tensor = new aclTensor(onHost(bytes.data(), tensor->shape, dtype));
            }
            if (!tensor->strides.empty() && !parameter.find("ignores_strides")) {
                const std::string problem = parameter.at("name").text + " is strided, and no input has AutoContiguous";
                require(definition_.find("auto_contiguous"), ACLNN_ERR_PARAM_INVALID, problem);
                tensor = contiguous(tensor, executor_);
            }
            tensor = withPlainFormat(tensor);
        }
    }

    const aclTensor* withPlainFormat(const aclTensor* tensor) const {
        const std::set<op::Format> plain{ge::FORMAT_NCL, ge::FORMAT_NCHW, ge::FORMAT_NHWC, ge::FORMAT_NCDHW,
                                         ge::FORMAT_DHWCN};
        auto* copy = new aclTensor(*tensor);
        copy->format =
            plain.count(tensor->format) && !definition_.find("strict_formats") ? ge::FORMAT_ND : tensor->format;
        return copy;
    }

    static std::string keyPart(const Json& parameter, const Port& port) {
        if (parameter.find("optional")) {
            return "";
        }
        require(!port.empty(), ACLNN_ERR_PARAM_INVALID, parameter.at("name").text + " is an empty list");
        return "/" + std::to_string(port[0]->dtype) + "," + std::to_string(port[0]->format);
    }

    Attribute attribute(const Json& attr) const {
        const std::string& kind = attr.at("kind").text;
        const bool isGiven = attr.find("position");
        const std::vector<Json>& usual = attr.at("default").items;
        if (kind == "int") {
            return isGiven ? argument<int64_t>(attr) : std::stol(usual.at(0).text);
        }
        if (kind == "float") {
            return isGiven ? argument<double>(attr) : std::stod(usual.at(0).text);
        }
        if (kind == "bool") {
            return isGiven ? argument<bool>(attr) : usual.at(0).text == "1";
        }
        const void* given = argument<const void*>(attr);
        require(given || attr.find("optional"), ACLNN_ERR_PARAM_NULLPTR, attr.at("name").text + " is null");
        if (kind == "str") {
            return given ? static_cast<const char*>(given) : usual.at(0).text.c_str();
        }
        if (given) {
            return live(kind.c_str(), static_cast<const aclTensor*>(given));
        }
        const auto dtype = kind == "int_array" ? ge::DT_INT64 : kind == "float_array" ? ge::DT_FLOAT : ge::DT_BOOL;
        std::string bytes;
        std::for_each(usual.begin(), usual.end(),
                      [&](const Json& one) { bytes += encoded(std::stold(one.text), dtype); });
        return new aclTensor(onHost(bytes.data(), {static_cast<int64_t>(usual.size())}, dtype));
    }

    const Json& definition_;
    const void* const* arguments_;
    aclOpExecutor* executor_;
};

}  // namespace standin
