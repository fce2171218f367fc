// An access, and the two kinds of place that it can lie in: a buffer in global memory, or one of a core's memories.
#pragma once

#include "bits.h"
#include "device.h"
#include "report.h"

namespace ascbuild::sim {

constexpr bool isCopyOut(Pipe pipe) { return pipe == Pipe::Mte3 || pipe == Pipe::Fix; }

struct Access {
    Use use;
    Pipe pipe;
    const uint8_t* address;
    uint64_t bytes;
    Site site;
    // See CoreContext.
    bool isDirect = false;
    // The number of its call of the C API, or zero.
    uint32_t cCall = 0;
    uint8_t unitFlag = 0;

    bool isCached() const { return pipe == Pipe::Scalar && !isDirect; }
    const uint8_t* end() const { return address + bytes; }
    bool writes() const { return use == Use::Write || use == Use::Atomic; }
    // An atomic copy gives the kernel nothing back.
    bool observes() const { return use != Use::Write && !(use == Use::Atomic && isCopyOut(pipe)); }
    // A plain load or store of a SIMT thread, which no call announced.
    bool isRaw() const { return site.line == 0; }
    // Of a register load, only the first lane is surely used.
    Access wanted() const {
        return {use, pipe, address, use == Use::Peek ? 1 : bytes, site, isDirect, cCall, unitFlag};
    }
    std::string words() const { return formatted("%s of %" PRIu64 " bytes", writes() ? "write" : "read", bytes); }
};

enum class Role : uint8_t { Updated, Input, Output, Workspace };

// Global memory that one launch may use, and what for.
struct Region {
    const char* name;
    uint8_t* start;
    size_t bytes;
    Role role = Role::Updated;
    // The start of the workspace belongs to the system, and the kernel's pointer lies after it.
    size_t reserved = 0;

    // The rest is for a program's memory, which outlives its launches. These bytes after its last block may be read.
    size_t spare = 0;
    // If it has words, only these bytes were written before the launch, and the others hold kUnwrittenOutput.
    Bits known = {};
    // All of it was.
    bool isWhole = false;
    // It is host memory, and the rest of its pages may be in use.
    bool isMapped = false;

    // Device allocations are whole blocks, and block copies rely on it.
    size_t capacity() const { return alignUp<size_t>(bytes, kBlock) + spare; }
    bool holds(const uint8_t* address, uint64_t length) const {
        const uint64_t offset = address - start;
        return offset <= capacity() && length <= capacity() - offset;
    }
    bool isNear(const uint8_t* address) const { return address - start + kGuardBytes < bytes + 2 * kGuardBytes; }
    Spot spot(const uint8_t* address) const { return {name, address - start - static_cast<int64_t>(reserved)}; }

    const char* overrunKind() const { return role == Role::Workspace ? "workspace-overrun" : "global-out-of-bounds"; }
    std::string overrun(const char* action, const uint8_t* address) const {
        if (role == Role::Workspace) {
            return formatted("%s at byte %" PRId64
                             " of the workspace, where tiling asked for %zu bytes beyond the system's %zu",
                             action, spot(address).offset, bytes - smaller(bytes, reserved), reserved);
        }
        return formatted("%s at byte %td of '%s', which has %zu bytes", action, address - start, name, bytes);
    }
};

class Core;

// It is empty until the core's block first asks for it.
struct Memory {
    Space space;
    uint8_t* start;
    uint32_t bytes;
    // Null for a dummy.
    const Core* owner = nullptr;

    const char* name() const { return kMemoryNames[indexOf(space)]; }
    uint8_t* end() const { return start + bytes; }
    bool holds(const uint8_t* address) const { return static_cast<uint64_t>(address - start) < bytes; }
    bool isNear(const uint8_t* address) const { return address - start + kGuardBytes < 2 * kGuardBytes && start; }
    Spot spot(const uint8_t* address) const { return {name(), address - start}; }

    const char* overrunKind() const {
        static constexpr const char* kinds[kMemories] = {
            "ub-out-of-bounds",  "l1-out-of-bounds",   "l0a-out-of-bounds",    "l0b-out-of-bounds",
            "l0c-out-of-bounds", "bias-out-of-bounds", "fixpipe-out-of-bounds"};
        return kinds[indexOf(space)];
    }
};

}  // namespace ascbuild::sim
