// What an operator's host program is asked, in the form of ascbuild/backends/cpu/host_request.py.
#pragma once

#include "machine.h"

namespace ascbuild::aclnn::question {

inline std::string integer(int64_t value) { return bytesIn(value); }
inline std::string text(const std::string& bytes) { return integer(bytes.size()) + bytes; }

inline std::string sequence(const Sizes& sizes) {
    std::string bytes = integer(sizes.size());
    for (int64_t size : sizes) {
        bytes += integer(size);
    }
    return bytes;
}

inline std::string scalarAttr(const std::string& bytes) { return integer(1) + text(bytes); }
inline std::string listAttr(size_t count, const std::string& bytes) {
    return integer(2) + integer(count) + text(bytes);
}

inline std::string tensor(const Operand& operand, bool isReadable) {
    std::optional<std::string> values = operand.values;
    if (!values && isReadable && operand.isContiguous() && operand.start()) {
        values.emplace(reinterpret_cast<const char*>(operand.start()), operand.bytes());
    }
    return integer(operand.type) + integer(operand.format) + sequence(operand.shape) + integer(bool(values)) +
           (values ? text(*values) : "");
}

inline std::string of(const Executor& executor) {
    constexpr int kTilesGivenShapes = 2;
    const Operator& op = executor.op;
    // Only a hand-written function brings a tensor's values to the host.
    const bool bringsValues = Call::sharesMemory() && !op.has("is_generated");
    std::string sides[2] = {integer(op.inputs), integer(op.ports.size() - op.inputs)}, views;
    for (size_t index = 0; index < op.ports.size(); ++index) {
        const Port& port = op.ports[index];
        std::string& side = sides[!port.isInput];
        side += text(port.name) + integer(executor.membersOf(index).size());
        for (const Operand& member : executor.membersOf(index)) {
            side += tensor(member, bringsValues && port.has("is_read_by_host"));
            views += sequence(member.values ? Sizes() : member.strides) + integer(member.offset);
        }
    }
    std::string attrs = integer(executor.attrs.size());
    for (const std::string& attr : executor.attrs) {
        attrs += attr;
    }
    const std::string noOrigins = integer(0) + integer(0);
    return integer(op.record.number("seconds")) + integer(kTilesGivenShapes) + fromHex(op.record.text("platform")) +
           text(op.record.text("type")) + sides[0] + sides[1] + attrs + integer(op.has("is_generated")) + noOrigins +
           views;
}

}  // namespace ascbuild::aclnn::question
