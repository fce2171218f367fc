// The host program: `PROGRAM REQUEST ANSWER` runs one operator's definition, shape inference and tiling.
// ascbuild/backends/cpu/host_program.py describes both files.
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#ifndef ASCBUILD_INTERPRETED
#include <signal.h>
#include <sys/wait.h>

#include "crashes.h"
#endif

#include <ascbuild/host/answer.h>
#include <ascbuild/host/op_def.h>
#include <ascbuild/host/platform.h>

namespace ascbuild::host {

// `run --gdb-tiling` steps from here into the operator's function.
ge::graphStatus CallTiling(gert::OpImplKernelRegistry::TilingKernelFunc function, gert::TilingContext* context) {
    return function(context);
}

namespace {

constexpr size_t kTilingCapacity = 800 * 1024;
// Stops code that prints in an endless loop from filling the disk.
constexpr rlim_t kLargestFile = 256 << 20;

std::FILE* answerFile = nullptr;

[[noreturn]] void Finish(const char* tag, const std::string& value) {
    Answer(tag, value);
    std::fflush(nullptr);
    std::_Exit(0);
}

// What it returns lives as long as the program.
class Request {
public:
    explicit Request(std::FILE* file) : file_(file) {}

    int64_t Integer() {
        int64_t value;
        Read(&value, sizeof(value));
        return value;
    }

    // Followed by zeros, which end a string and widen a narrow scalar.
    char* Bytes(size_t size) {
        char* bytes = new char[size + sizeof(int64_t)]();
        Read(bytes, size);
        return bytes;
    }

    char* Bytes() { return Bytes(Integer()); }

    gert::ContinuousVector* List() {
        const size_t count = Integer();
        return new gert::ContinuousVector(Bytes(), count);
    }

private:
    void Read(void* destination, size_t size) {
        if (std::fread(destination, 1, size, file_) != size) {
            std::fputs("the request is truncated\n", stderr);
            std::_Exit(2);
        }
    }

    std::FILE* file_;
};

void ReadPlatform(Request& request) {
    for (int64_t sections = request.Integer(); sections > 0; --sections) {
        const std::string label = request.Bytes();
        std::map<std::string, std::string> values;
        for (int64_t keys = request.Integer(); keys > 0; --keys) {
            const std::string key = request.Bytes();
            values[key] = request.Bytes();
        }
        Platform().SetPlatformRes(label, values);
    }
}

gert::Shape ReadShape(Request& request) {
    gert::Shape shape;
    for (int64_t rank = request.Integer(); rank > 0; --rank) {
        shape.AppendDim(request.Integer());
    }
    return shape;
}

gert::Tensor ReadTensor(Request& request) {
    gert::Tensor tensor;
    tensor.SetDataType(static_cast<ge::DataType>(request.Integer()));
    tensor.SetOriginFormat(static_cast<ge::Format>(request.Integer()));
    tensor.SetStorageFormat(tensor.GetOriginFormat());
    tensor.MutableOriginShape() = ReadShape(request);
    tensor.MutableStorageShape() = tensor.GetOriginShape();
    if (request.Integer()) {
        tensor.SetAddr(request.Bytes());
    }
    return tensor;
}

Ports ReadPorts(Request& request) {
    Ports ports;
    for (int64_t remaining = request.Integer(); remaining > 0; --remaining) {
        ports.names.emplace_back(request.Bytes());
        const size_t count = request.Integer();
        ports.anchors.emplace_back(ports.tensors.size(), count);
        for (size_t i = 0; i < count; ++i) {
            ports.tensors.push_back(ReadTensor(request));
        }
    }
    return ports;
}

const void* ReadAttr(Request& request) {
    enum Kind { kAbsent, kScalar, kList, kListOfLists };
    switch (request.Integer()) {
        case kScalar:
            return request.Bytes();
        case kList:
            return request.List();
        case kListOfLists: {
            std::vector<const gert::ContinuousVector*> rows(request.Integer());
            std::generate(rows.begin(), rows.end(), [&] { return request.List(); });
            return new gert::ContinuousVectorVector(rows);
        }
        default:
            return nullptr;
    }
}

Node ReadNode(Request& request) {
    Node node{request.Bytes(), ReadPorts(request), ReadPorts(request), {}};
    std::vector<const void*> attrs(request.Integer());
    std::generate(attrs.begin(), attrs.end(), [&] { return ReadAttr(request); });
    const std::vector<const void*>& privateAttrs = ImplementationOf(node.type).privateAttrs;
    attrs.insert(attrs.end(), privateAttrs.begin(), privateAttrs.end());
    node.attrs = gert::RuntimeAttrs(attrs);
    return node;
}

// What a tensor was before its layout was converted, where the request says.
void ReadOrigins(Request& request, Ports& ports) {
    for (int64_t remaining = request.Integer(); remaining > 0; --remaining) {
        gert::Tensor& tensor = ports.tensors[request.Integer()];
        tensor.SetOriginFormat(static_cast<ge::Format>(request.Integer()));
        tensor.MutableOriginShape() = ReadShape(request);
    }
}

// An aclnn call gives every tensor its strides and its offset.
void ReadViews(Request& request, Ports& ports) {
    for (gert::Tensor& tensor : ports.tensors) {
        for (int64_t rank = request.Integer(); rank > 0; --rank) {
            tensor.MutableStride().AppendStride(request.Integer());
        }
        tensor.SetOffset(request.Integer());
    }
}

// The caller of an aclnn function shapes the outputs itself.
enum Wish { kShapes, kShapesAndTiling, kTilingOfAclnnCall };

struct Question {
    int64_t seconds;
    int64_t wish;
    Node node;
    bool isGeneratedCall;
};

Question ReadQuestion(Request& request) {
    const int64_t seconds = request.Integer();
    const int64_t wish = request.Integer();
    ReadPlatform(request);
    Question question{seconds, wish, ReadNode(request), false};
    question.isGeneratedCall = request.Integer();
    ReadOrigins(request, question.node.inputs);
    ReadOrigins(request, question.node.outputs);
    if (wish == kTilingOfAclnnCall) {
        ReadViews(request, question.node.inputs);
        ReadViews(request, question.node.outputs);
    }
    return question;
}

void Require(ge::graphStatus status) {
    if (status != ge::GRAPH_SUCCESS) {
        Finish("rejected", std::to_string(status));
    }
}

// An output whose shape the request did not give arrives with an unknown rank.
bool IsKnown(const gert::Tensor& tensor) {
    const gert::Shape& shape = tensor.GetOriginShape();
    if (shape.GetDimNum() > gert::Shape::kMaxDimNum) {
        Fault("it gave an output " + std::to_string(shape.GetDimNum()) + " dimensions");
    }
    return std::all_of(&shape[0], &shape[0] + shape.GetDimNum(), [](int64_t size) { return size >= 0; });
}

void FollowInputs(Node& node, ops::OpDef& definition) {
    const auto& inputNames = node.inputs.names;
    for (size_t output = 0; output < node.outputs.names.size(); ++output) {
        const std::string& source = definition.Output(node.outputs.names[output].c_str()).ShapeSource();
        const size_t input = std::find(inputNames.begin(), inputNames.end(), source) - inputNames.begin();
        for (size_t instance = 0; instance < node.outputs.anchors[output].GetInstanceNum(); ++instance) {
            if (const gert::Tensor* followed = node.inputs.At(node.inputs.IndexOf(input, instance))) {
                node.outputs.At(node.outputs.IndexOf(output, instance))->GetShape() = followed->GetShape();
            }
        }
    }
}

// Where the kernel decides a shape, the output is allocated at the largest that it can be.
void UseLargestShapes(Node& node, const Implementation& implementation) {
    auto& outputs = node.outputs.tensors;
    if (!implementation.inferShapeRange || std::all_of(outputs.begin(), outputs.end(), IsKnown)) {
        return;
    }
    gert::InferShapeRangeContext context(node);
    Require(implementation.inferShapeRange(&context));
    for (size_t index = 0; index < outputs.size(); ++index) {
        if (!IsKnown(outputs[index])) {
            outputs[index].MutableOriginShape() = *context.GetOutputShapeRange(index)->GetMax();
        }
    }
}

bool IsScalar(const gert::Tensor& tensor) { return tensor.GetOriginShape().IsScalar(); }

// Outputs start as scalars, so a second run, from another shape, tells a scalar that is meant from a shape never set.
std::vector<size_t> UnsetOutputs(Node& node, const Implementation& implementation) {
    auto& outputs = node.outputs.tensors;
    std::vector<size_t> unset;
    if (std::none_of(outputs.begin(), outputs.end(), IsScalar)) {
        return unset;
    }
    const std::vector<gert::Tensor> inferred = outputs;
    gert::Shape mark;
    mark.AppendDim(gert::Shape::kInvalidDimValue);
    for (gert::Tensor& output : outputs) {
        output.MutableOriginShape() = IsScalar(output) ? mark : gert::Shape();
    }
    gert::InferShapeContext context(node);
    const bool hasRun = implementation.inferShape(&context) == ge::GRAPH_SUCCESS;
    for (size_t index = 0; index < outputs.size(); ++index) {
        if (hasRun && IsScalar(inferred[index]) && outputs[index].GetOriginShape() == mark) {
            unset.push_back(index);
        }
        outputs[index] = inferred[index];
    }
    return unset;
}

// The input that an output updates, going by its name.
const gert::Tensor* Namesake(Node& node, const std::string& output, size_t instance) {
    for (size_t input = 0; input < node.inputs.names.size(); ++input) {
        if (output == node.inputs.names[input] || output == node.inputs.names[input] + "_ref") {
            return node.inputs.At(node.inputs.IndexOf(input, instance));
        }
    }
    return nullptr;
}

// An output may rightly stay a scalar beside others that are set, as one not in use, or if every input is a scalar.
void FillUnsetShapes(Node& node, const Implementation& implementation, const std::vector<gert::Tensor>& given) {
    auto& outputs = node.outputs.tensors;
    const auto& inputs = node.inputs.tensors;
    const std::vector<size_t> unset = UnsetOutputs(node, implementation);
    const bool isFromScalars = !inputs.empty() && std::all_of(inputs.begin(), inputs.end(), IsScalar);
    for (size_t output = 0; output < node.outputs.names.size(); ++output) {
        for (size_t instance = 0; instance < node.outputs.anchors[output].GetInstanceNum(); ++instance) {
            const size_t index = node.outputs.IndexOf(output, instance);
            if (std::find(unset.begin(), unset.end(), index) == unset.end()) {
                continue;
            }
            if (const gert::Tensor* input = Namesake(node, node.outputs.names[output], instance)) {
                outputs[index].MutableOriginShape() = input->GetOriginShape();
            } else if (IsKnown(given[index])) {
                outputs[index].MutableOriginShape() = given[index].GetOriginShape();
            } else if (unset.size() == outputs.size() && !isFromScalars) {
                Finish("unset_shape", node.outputs.names[output]);
            } else if (unset.size() < outputs.size()) {
                Answer("shapeless", node.outputs.names[output]);
            }
        }
    }
}

void InferShapes(Node& node, const Implementation& implementation, ops::OpDef* definition) {
    auto& outputs = node.outputs.tensors;
    const std::vector<gert::Tensor> given = outputs;
    if (implementation.inferShape) {
        for (gert::Tensor& output : outputs) {
            output.GetShape() = {};
        }
        gert::InferShapeContext context(node);
        Require(implementation.inferShape(&context));
        FillUnsetShapes(node, implementation, given);
        UseLargestShapes(node, implementation);
    } else if (definition) {
        FollowInputs(node, *definition);
    }
    for (size_t output = 0; output < node.outputs.names.size(); ++output) {
        for (size_t instance = 0; instance < node.outputs.anchors[output].GetInstanceNum(); ++instance) {
            gert::Tensor& tensor = outputs[node.outputs.IndexOf(output, instance)];
            if (!IsKnown(tensor)) {
                Finish(implementation.inferShape ? "open_shape" : "no_shape", node.outputs.names[output]);
            }
            // Inference knows only origin shapes, so a converted output keeps the storage that the request gave it.
            const gert::Tensor& before = given[node.outputs.IndexOf(output, instance)];
            const bool isConverted = before.GetStorageShape() != before.GetOriginShape();
            tensor.MutableStorageShape() = isConverted ? before.GetStorageShape() : tensor.GetOriginShape();
            std::string record = std::to_string(output);
            for (size_t axis = 0; axis < tensor.GetStorageShape().GetDimNum(); ++axis) {
                record += " " + std::to_string(tensor.GetStorageShape()[axis]);
            }
            Answer("shape", record);
        }
    }
}

// A generated aclnn function never runs TilingParse, and fills outputs with their InitValue only if tiling asks.
void Tile(Node& node, const Implementation& implementation, bool isGeneratedCall) {
    if (!implementation.tiling) {
        Fault("no tiling function is registered for " + node.type + "; register one with IMPL_OP_OPTILING(" +
              node.type + ") or AICore().SetTiling");
    }
    if (implementation.rivalTilingFile) {
        Fault(std::string("both ") + implementation.rivalTilingFile + " and " + implementation.tilingFile +
              " register a tiling function for " + node.type);
    }
    void* compileInfo = nullptr;
    if (implementation.tilingParse && !isGeneratedCall) {
        compileInfo = implementation.createCompileInfo();
        gert::TilingParseContext context(node, compileInfo);
        Require(implementation.tilingParse(&context));
    }
    gert::TilingData data(new char[kTilingCapacity](), kTilingCapacity);
    Launch launch;
    gert::TilingContext context(node, compileInfo, data, launch);
    Require(CallTiling(implementation.tiling, &context));

    Answer("key", std::to_string(launch.key));
    Answer("block_dim", std::to_string(launch.blockDim));
    Answer("data", std::string(static_cast<const char*>(data.GetData()), data.GetDataSize()));
    for (size_t i = 0; i < launch.workspaceCount; ++i) {
        Answer("workspace", std::to_string(launch.workspaceSizes[i]));
    }
    if (isGeneratedCall && !launch.needsAtomic) {
        Answer("unfilled", "");
    }
    if (launch.localMemorySize >= 0) {
        Answer("local_memory", std::to_string(launch.localMemorySize));
    }
}

[[noreturn]] void Serve(Question& question) {
    // Ends a runaway even when whoever started the program is gone.
    alarm(question.seconds);
    Node& node = question.node;
    Answer("stage", "definition");
    const DefinitionFactory define = DefinitionOf(node.type);
    ops::OpDef* definition = define ? define(node.type.c_str()) : nullptr;
    if (question.wish != kTilingOfAclnnCall) {
        Answer("stage", "shape inference");
        InferShapes(node, ImplementationOf(node.type), definition);
    }
    if (question.wish != kShapes) {
        Answer("stage", "tiling");
        Tile(node, ImplementationOf(node.type), question.isGeneratedCall);
    }
    Finish("done", "");
}

}  // namespace

void Answer(const char* tag, const std::string& value) {
    if (!answerFile) {
        // A static initializer is logging.
        std::fprintf(stderr, "%s\n", value.c_str());
        return;
    }
    std::fprintf(answerFile, "%s ", tag);
    for (unsigned char byte : value) {
        std::fprintf(answerFile, "%02x", byte);
    }
    std::fputc('\n', answerFile);
    std::fflush(answerFile);
}

void Fault(const std::string& message) {
#ifndef ASCBUILD_INTERPRETED
    AnswerTrail(false);
#endif
    Finish("fault", message);
}

void Unsupported(const std::string& what) { Finish("unsupported", what); }

}  // namespace ascbuild::host

#ifdef ASCBUILD_INTERPRETED
// The numpy backend has the request behind every `fread`.
ASCBUILD_KNOWN(entry) void Interpret() {
    ascbuild::host::Request request(nullptr);
    ascbuild::host::Question question = ascbuild::host::ReadQuestion(request);
    ascbuild::host::Serve(question);
}
#else
int main(int argc, char** argv) {
    using namespace ascbuild::host;
    std::FILE* request = argc == 3 ? std::fopen(argv[1], "rb") : nullptr;
    answerFile = request ? std::fopen(argv[2], "w") : nullptr;
    if (!answerFile) {
        std::fprintf(stderr, "usage: %s REQUEST ANSWER\n", argv[0]);
        return 2;
    }
    // What the operator printed just before a crash is the part that matters.
    std::setvbuf(stdout, nullptr, _IONBF, 0);
    const rlimit fileSize{kLargestFile, kLargestFile};
    setrlimit(RLIMIT_FSIZE, &fileSize);
    WatchForCrashes(answerFile);
    std::vector<Question> questions;
    Request reader(request);
    do {
        questions.push_back(ReadQuestion(reader));
    } while (std::ungetc(std::fgetc(request), request) != EOF);
    std::fclose(request);
    // Each in a process of its own, since host code may crash, or keep state. A hang leaves the rest unanswered.
    for (Question& question : questions) {
        const pid_t child = &question == &questions.back() ? 0 : fork();
        if (child == 0) {
            Serve(question);
        }
        int status = 0;
        if (child < 0 || waitpid(child, &status, 0) < 0) {
            std::perror("cannot start a process");
            return 2;
        }
        if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM) {
            raise(SIGALRM);
        }
        Answer("ended", std::to_string(WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status)));
    }
}
#endif
