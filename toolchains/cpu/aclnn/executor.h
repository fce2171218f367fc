// One call of an operator, between its two functions.
#pragma once

#include "operator.h"
#include "view.h"

namespace ascbuild::aclnn {

// For each output whose shape it computes, a kernel writes the rank and room for eight sizes.
constexpr size_t kShapeWords = 9;

// One tensor of a call. It is a copy, so the caller may destroy its own before the launch.
struct Operand : View {
    std::string name;
    const void* handle = nullptr;
    // Those of a scalar or an array, which travel with the launch.
    std::optional<std::string> values;
    // For a strided view: where in the workspace the kernel gets its dense copy.
    std::optional<size_t> copiedTo;
};

// What the caller has given for one port.
struct Slot {
    std::vector<Operand> members;
    // An older version of the function lacks the newer inputs.
    bool isParameter = false;
};

struct Tiling {
    uint64_t key = 0;
    uint32_t blocks = 0;
    std::string data;
    // The kernel gets the first.
    std::vector<int64_t> workspaces;
    // Whether outputs start as their InitValue.
    bool fillsOutputs = true;
    // The kernel's.
    std::string library;
    // In a program: the supervisor's request for the launch.
    std::vector<char> request;
};

struct Executor {
    explicit Executor(const char* const* description) : op(description), slots(op.ports.size()) {}

    // An output that is named like an input has that one's.
    const std::vector<Operand>& membersOf(size_t port) const { return slots[holderOf(port)].members; }
    size_t holderOf(size_t port) const { return op.ports[port].updated < 0 ? port : op.ports[port].updated; }

    bool isWritten(size_t port) const { return !op.ports[port].isInput || op.has("works_in_place"); }

    // In hexadecimal. Null unless the output starts as an InitValue.
    const char* initialValue(const Port& port, const Operand& output) const {
        return tiling->fillsOutputs ? port.record.find(formatted("initial_%d", output.type).c_str()) : nullptr;
    }

    size_t shapeBytes() const {
        size_t outputs = 0;
        for (const Port& port : op.ports) {
            outputs += port.has("is_computed");
        }
        return outputs * kShapeWords * sizeof(uint64_t);
    }

    Operator op;
    std::vector<Slot> slots;
    // Each as the host program reads it.
    std::vector<std::string> attrs;
    const char* variant = "";
    // None if there is nothing to launch.
    std::optional<Tiling> tiling;
    // The workspace holds what tiling asks for, then the computed shapes, then dense copies.
    size_t shapesAt = 0, workspaceBytes = 0;
    bool isRepeatable = false;
};

}  // namespace ascbuild::aclnn
