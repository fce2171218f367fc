// libregister.so: CANN's C entry point for tiling, over the host runtime of our CPU toolchain.
#include <dlfcn.h>

#include <ascbuild/common/types.h>
#include <ascbuild/host/answer.h>
#include <ascbuild/host/op_def.h>
#include <ascbuild/host/platform.h>

#include "json.h"

namespace standin {
namespace {

using namespace ascbuild::host;

constexpr size_t kUsualCapacity = 16 * 1024;

std::vector<std::string> errors;
std::map<std::string, std::map<std::string, std::string>> platform;
std::map<std::string, int> numbers;
bool registered = false;
std::string trace;

int numberOf(const std::string& kind, const Json& name) {
    const auto found = numbers.find(kind + name.as(Json::kString).text);
    return found != numbers.end() ? found->second : throw std::invalid_argument("unknown " + kind + " " + name.text);
}

// `name` is where a null gets its value: inf, -inf or nan.
double real(const Json& value, const Json* name) {
    return std::stod(value.kind == Json::kNull && name ? name->as(Json::kString).text : value.as(Json::kNumber).text);
}

// What these return is never freed; a tiling process serves one operator.
template <class T>
T* elements(const Json& list, const Json* names = nullptr) {
    T* values = new T[list.as(Json::kArray).items.size() + 1];
    for (size_t i = 0; i < list.items.size(); ++i) {
        const Json& item = list.items[i];
        if constexpr (std::is_same_v<T, bool>) {
            values[i] = item.as(Json::kBool).text == "true";
        } else if constexpr (std::is_integral_v<T>) {
            values[i] = std::strtoull(item.as(Json::kNumber).text.c_str(), nullptr, 10);
        } else {
            values[i] = static_cast<T>(real(item, names ? &names->items.at(i) : nullptr));
        }
    }
    return values;
}

void* constant(const std::string& dtype, const Json& list, const Json* names) {
    if (dtype == "float32" || dtype == "double") {
        return dtype == "double" ? static_cast<void*>(elements<double>(list, names)) : elements<float>(list, names);
    }
    if (dtype == "float16" || dtype == "bfloat16") {
        return dtype == "float16" ? static_cast<void*>(elements<half>(list)) : elements<bfloat16_t>(list);
    }
    switch (dtype == "bool" ? 8 : std::stoi(dtype.substr(dtype.find("int") + 3))) {
        case 8:
            return elements<uint8_t>(list);
        case 16:
            return elements<uint16_t>(list);
        case 32:
            return elements<uint32_t>(list);
        default:
            return elements<uint64_t>(list);
    }
}

gert::Tensor readTensor(const Json& given) {
    gert::Tensor tensor;
    tensor.SetDataType(static_cast<ge::DataType>(numberOf("dtype", given.at("dtype"))));
    tensor.SetStorageFormat(static_cast<ge::Format>(numberOf("format", given.at("format"))));
    tensor.SetOriginFormat(static_cast<ge::Format>(numberOf("format", given.at("ori_format"))));
    for (const Json& size : given.at("shape").as(Json::kArray).items) {
        tensor.MutableStorageShape().AppendDim(std::stoll(size.text));
    }
    for (const Json& size : given.at("ori_shape").as(Json::kArray).items) {
        tensor.MutableOriginShape().AppendDim(std::stoll(size.text));
    }
    if (const Json* values = given.find("const_value")) {
        tensor.SetAddr(constant(given.at("dtype").text, *values, given.find("const_value_null_desc")));
    }
    return tensor;
}

Ports readPorts(const char* text) {
    Ports ports;
    for (const Json& port : std::vector(Json::parse(text).items)) {
        const std::vector<Json> instances = port.kind == Json::kObject ? std::vector<Json>(1, port) : port.items;
        ports.names.push_back(std::to_string(ports.names.size()));
        ports.anchors.emplace_back(ports.tensors.size(), instances.size());
        for (const Json& instance : instances) {
            ports.tensors.push_back(readTensor(instance));
        }
    }
    return ports;
}

const void* readAttr(const Json& attr) {
    const std::string& type = attr.at("dtype").text;
    const Json &value = attr.at("value"), *names = attr.find("value_null_desc");
    if (type == "str") {
        return strdup(value.as(Json::kString).text.c_str());
    }
    if (type == "list_list_int") {
        std::vector<const gert::ContinuousVector*> rows;
        for (const Json& row : value.as(Json::kArray).items) {
            rows.push_back(new gert::ContinuousVector(elements<int64_t>(row), row.items.size()));
        }
        return new gert::ContinuousVectorVector(rows);
    }
    const bool isList = type.rfind("list_", 0) == 0;
    const auto listed = [&](const Json& json) { return isList ? json : Json{Json::kArray, "", {json}, {}}; };
    const Json list = listed(value), listedNames = names ? listed(*names) : Json{};
    const std::string element = type.substr(isList ? 5 : 0);
    void* data = element == "bool"    ? static_cast<void*>(elements<bool>(list))
                 : element == "int"   ? static_cast<void*>(elements<int64_t>(list))
                 : element == "float" ? elements<float>(list, names ? &listedNames : nullptr)
                                      : throw std::invalid_argument("unknown attribute type " + type);
    return isList ? new gert::ContinuousVector(data, list.items.size()) : data;
}

std::string describe(const Launch& launch, gert::TilingData& data) {
    std::string text = "{\"tiling_key\":" + std::to_string(launch.key);
    text += ",\"block_dim\":" + std::to_string(launch.blockDim);
    text += ",\"schedule_mode\":" + std::to_string(launch.scheduleMode);
    text += ",\"local_memory_size\":" + std::to_string(std::max<int64_t>(launch.localMemorySize, 0));
    text += std::string(",\"clear_atomic\":") + (launch.needsAtomic ? "true" : "false") + ",\"workspaces\":[";
    for (size_t i = 0; i < launch.workspaceCount; ++i) {
        text += (i ? "," : "") + std::to_string(launch.workspaceSizes[i]);
    }
    text += "],\"tiling_data\":\"";
    for (size_t i = 0; i < data.GetDataSize(); ++i) {
        const uint8_t byte = static_cast<const uint8_t*>(data.GetData())[i];
        text += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
    }
    return text + "\"}";
}

// Empty when it fails. Like CANN, it gives no reason when the operator has no tiling, or none that parses.
std::string tile(const std::string& type, const char* info, const char* inputs, const char* outputs,
                 const char* attrs) {
    if (const DefinitionFactory define = DefinitionOf(type)) {
        define(type.c_str());
    }
    const Implementation& implementation = ImplementationOf(type);
    if (!registered || !implementation.tiling || (implementation.tilingFile && !implementation.tilingParse)) {
        return "";
    }
    if (platform.empty() || !Json::parse(info).find("_sgt_cube_vector_core_type")) {
        throw std::invalid_argument("the chip or the core type was not set");
    }
    for (auto& [label, values] : platform) {
        Platform().SetPlatformRes(label, values);
    }
    size_t capacity = kUsualCapacity;
    std::vector<const void*> values;
    for (const Json& attr : std::vector(attrs ? Json::parse(attrs).items : std::vector<Json>())) {
        values.push_back(readAttr(attr));
        capacity = attr.at("name").text == "ascendc_op_para_size" ? std::stoull(attr.at("value").text) : capacity;
    }
    Node node{type, readPorts(inputs), readPorts(outputs), gert::RuntimeAttrs(values)};
    void* compileInfo = implementation.createCompileInfo ? implementation.createCompileInfo() : nullptr;
    gert::TilingParseContext parsing(node, compileInfo);
    if (implementation.tilingParse && implementation.tilingParse(&parsing) != ge::GRAPH_SUCCESS) {
        throw std::runtime_error("Op " + type + " tiling parse failed");
    }
    std::vector<char> room(capacity);
    gert::TilingData data(room.data(), capacity);
    Launch launch;
    launch.needsAtomic = true;  // Unlike aclnn, which starts with it off.
    gert::TilingContext context(node, compileInfo, data, launch);
    if (implementation.tiling(&context) != ge::GRAPH_SUCCESS) {
        throw std::runtime_error("Op " + type + " tiling failed");
    }
    return describe(launch, data);
}

}  // namespace

std::string takeHostErrors() {
    std::string text;
    for (const std::string& error : std::exchange(errors, {})) {
        text += error + "\n";
    }
    return text;
}

}  // namespace standin

namespace ascbuild::host {

void Answer(const char* tag, const std::string& value) {
    if (std::strcmp(tag, "error") == 0) {
        standin::errors.push_back(value);
    }
}

void Fault(const std::string& message) { throw std::runtime_error(message); }
void Unsupported(const std::string& what) { throw std::runtime_error("the stand-in lacks " + what); }

}  // namespace ascbuild::host

extern "C" {

// The stand-in's platform package calls these two.
void standin_set_platform(const char* label, const char* key, const char* value) {
    standin::platform[label][key] = value;
}

void standin_set_number(const char* name, int number) { standin::numbers[name] = number; }

void standin_trace(const char* word) {
    using standin::trace;
    trace += !word ? "],[" : (trace.empty() || trace.back() == '[' ? "" : ",") + standin::Json::quoted(word);
}

// For op_build: the calls that a definition makes, as a JSON list of lists of words.
const char* standin_definition(const char* type) {
    standin::trace = "[[\"OpDef\"";
    ascbuild::host::DefinitionOf(type)(type);
    return (standin::trace += "]]").c_str();
}

uint32_t TbeLoadSoAndSaveToRegistry(const char* path) {
    standin::registered = dlopen(path, RTLD_NOW) != nullptr;
    return !standin::registered;
}

const char* DoOpTilingForCompile(const char* type, const char* info, const char*, const char* inputs,
                                 const char* outputs, const char* attrs, char* answer, size_t room, uint64_t*,
                                 const char*) {
    using namespace standin;
    std::string result;
    try {
        result = tile(type, info, inputs, outputs, attrs);
    } catch (const std::exception& error) {
        errors.push_back(error.what());
    }
    if (result.empty() || result.size() >= room) {
        errors.push_back("TbeOpTilingPyInterfaceOld failed.");
    } else {
        std::strcpy(answer, result.c_str());
    }
    static std::string status;
    status = errors.empty() ? "{\"ret_code\":0" : "{\"ret_code\":1,\"error_messages\":[";
    for (size_t i = 0; i < errors.size(); ++i) {
        status += "{\"errorcode\":\"E19999\",\"type\":1,\"errormsg\":" + Json::quoted(errors[i]) + "}";
        status += i + 1 < errors.size() ? ',' : ']';
    }
    errors.clear();
    return (status += '}').c_str();
}
}
