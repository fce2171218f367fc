// What aclnn calls run on. in_program.cpp does this on the ACL runtime, and standalone.cpp in child processes.
#pragma once

#include <ascbuild/acl/operator_calls.h>

#include "executor.h"

namespace ascbuild::aclnn {

// CANN's values.
constexpr aclnnStatus kNullArgument = 161001, kBadArgument = 161002, kRuntimeError = 361001, kInnerError = 561000,
                      kTilingError = 561002, kNoKernel = 561003, kInnerNull = 561103;

// One call of an aclnn function. Each method that gives a status has left a message, unless that is OK.
struct Call {
    // It fails as on a device, and the caller may count on that.
    aclnnStatus refuse(aclnnStatus status, const std::string& message) const;
    // A device might not fail, and would then go wrong.
    aclnnStatus blame(const char* kind, aclnnStatus status, const std::string& message) const;

    // `question` is for the operator's host program.
    aclnnStatus tile(const Executor& executor, const std::string& question, Tiling& tiling) const;
    // Whether host code can read the values of a tensor.
    static bool sharesMemory();

    // Whether the device may use these bytes.
    aclnnStatus admit(const std::string& name, const uint8_t* start, size_t bytes) const;

    // These are work for the stream.
    aclnnStatus copy(const View& view, uint8_t* dense, bool isToView) const;
    aclnnStatus store(uint8_t* to, const std::string& content) const;
    aclnnStatus run(const Executor& executor, uint8_t* workspace) const;

    // It waits for the stream.
    aclnnStatus fetch(const uint8_t* from, std::string& content) const;

    const char* name;
    aclrtStream stream = nullptr;
};

// What the kernel is given for a tensor that is not on the host.
inline uint8_t* addressOf(const Operand& operand, uint8_t* workspace) {
    return operand.copiedTo ? workspace + *operand.copiedTo : operand.start();
}

// As kernel/classic/tensor_list.h reads it.
inline std::string listDescriptor(const std::vector<Operand>& members, const std::vector<uint64_t>& addresses) {
    std::string shapes, end;
    for (const Operand& member : members) {
        shapes += bytesIn(member.shape.size() | uint64_t{1} << 32);
        for (int64_t size : member.shape) {
            shapes += bytesIn(size);
        }
    }
    for (uint64_t address : addresses) {
        end += bytesIn(address);
    }
    return bytesIn(sizeof(uint64_t) + shapes.size()) + shapes + end;
}

}  // namespace ascbuild::aclnn
