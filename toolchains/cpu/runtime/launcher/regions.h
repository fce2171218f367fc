// The buffers of a launch, and the check that every announced access lies inside one. It is never off.
#pragma once

#include <vector>

#include "pages.h"

namespace ascbuild {

constexpr size_t kGuardBytes = size_t{64} << 20;
// A register load near the top of UB reaches into reserved memory, harmlessly.
constexpr size_t kUbSlackBytes = 8192;
constexpr uint32_t kBlock = 32;

struct Access {
    Use use;
    Pipe pipe;
    const uint8_t* address;
    uint64_t bytes;
    Site site;

    const uint8_t* end() const { return address + bytes; }
    bool writes() const { return use == Use::Write || use == Use::Atomic; }
    // An atomic copy gives the kernel nothing back.
    bool observes() const { return use != Use::Write && pipe != Pipe::Mte3; }
    // Of a register load, only the first lane is surely used.
    Access wanted() const { return {use, pipe, address, use == Use::Peek ? 1 : bytes, site}; }
    std::string words() const { return formatted("%s of %" PRIu64 " bytes", writes() ? "write" : "read", bytes); }
};

enum class Role : uint8_t { Updated, Input, Output, Workspace };

struct Region {
    std::string name;
    uint8_t* start;
    size_t bytes;
    Role role = Role::Updated;
    // The start of the workspace belongs to the system, and the kernel's pointer lies after it.
    size_t reserved = 0;

    // Device allocations are whole blocks, and block copies rely on it.
    size_t capacity() const { return alignUp<size_t>(bytes, kBlock); }
    bool holds(const uint8_t* address, uint64_t length) const {
        const uint64_t offset = address - start;
        return offset <= capacity() && length <= capacity() - offset;
    }
    bool isNear(const uint8_t* address) const {
        return address >= start - kGuardBytes && address < start + bytes + kGuardBytes;
    }
    Spot spot(const uint8_t* address) const { return {name.c_str(), address - start - static_cast<int64_t>(reserved)}; }

    const char* overrunKind() const { return role == Role::Workspace ? "workspace-overrun" : "global-out-of-bounds"; }
    std::string overrun(const std::string& action, const uint8_t* address) const {
        if (role == Role::Workspace) {
            return formatted("%s at byte %" PRId64
                             " of the workspace, where tiling asked for %zu bytes beyond the system's %zu",
                             action.c_str(), spot(address).offset, bytes - smaller(bytes, reserved), reserved);
        }
        return formatted("%s at byte %td of '%s', which has %zu bytes", action.c_str(), address - start, name.c_str(),
                         bytes);
    }
};

inline std::vector<Region> regions;

inline bool isNearUb(const uint8_t* address) {
    return state.core && address >= state.core->ub - kGuardBytes && address < state.core->ub + kGuardBytes;
}

inline Spot ubSpot(const uint8_t* address) { return {"UB", address - state.core->ub}; }

// Names the buffer that a bad access was most likely meant for. Returns if there is none.
inline void blameRegion(const std::string& action, const uint8_t* address, Site site) {
    for (const Region& region : regions) {
        if (region.isNear(address)) {
            stopAt(region.overrunKind(), region.spot(address), site, "%s", region.overrun(action, address).c_str());
        }
    }
    if (isNearUb(address)) {
        stopAt("ub-out-of-bounds", ubSpot(address), site, "%s at byte %td of UB, which has %u bytes", action.c_str(),
               address - state.core->ub, state.ubBytes);
    }
}

[[noreturn]] inline void stopOutside(const char* kind, const Access& access) {
    blameRegion(access.words(), access.address, access.site);
    stop(kind, access.site, "%s at %p, outside every buffer; was the tensor initialised?", access.words().c_str(),
         access.address);
}

inline void requireInUb(const Access& access) {
    uint8_t* const ub = state.core->ub;
    const uint64_t offset = access.address - ub;
    if (offset < state.ubBytes && access.bytes <= state.ubBytes - offset) {
        return;
    }
    if (access.use != Use::Peek || offset >= state.ubBytes) {
        stopOutside("ub-out-of-bounds", access);
    }
    protect(ub + state.ubBytes, ub + state.ubBytes + kUbSlackBytes, PROT_READ);
}

inline Region& requireInRegion(const Access& access) {
    for (Region& region : regions) {
        if (region.holds(access.address, access.bytes)) {
            return region;
        }
    }
    stopOutside("global-out-of-bounds", access);
}

}  // namespace ascbuild
