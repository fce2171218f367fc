// The buffers of a launch, and the check that every announced access lies inside one.
#pragma once

#include <string>
#include <vector>

#include "pages.h"

namespace ascbuild {

constexpr size_t kGuardBytes = size_t{64} << 20;
// A register load near the top of UB reaches into reserved memory, harmlessly.
constexpr size_t kUbSlackBytes = 8192;

struct Region {
    std::string name;
    uint8_t* start;
    size_t bytes;

    // Device allocations are whole 32-byte blocks, and block copies rely on it.
    bool holds(const uint8_t* address, uint64_t length) const {
        const uint64_t offset = address - start;
        const uint64_t capacity = alignUp<uint64_t>(bytes, 32);
        return offset <= capacity && length <= capacity - offset;
    }
    bool isNear(const uint8_t* address) const {
        return address >= start - kGuardBytes && address < start + bytes + kGuardBytes;
    }
};

inline std::vector<Region> regions;

// Names the buffer that a bad access was most likely meant for. Returns if there is none.
inline void blameRegion(const char* action, const uint8_t* address, Site site) {
    for (const Region& region : regions) {
        if (region.isNear(address)) {
            stop("global-out-of-bounds", site, "%s at byte %td of '%s', which has %zu bytes", action,
                 address - region.start, region.name.c_str(), region.bytes);
        }
    }
    if (state.core && Region{"", state.core->ub, state.ubBytes}.isNear(address)) {
        stop("ub-out-of-bounds", site, "%s at byte %td of UB, which has %u bytes", action, address - state.core->ub,
             state.ubBytes);
    }
}

inline void checkAccess(Space space, Use use, Pipe, const void* pointer, uint64_t bytes, Site site) {
    const auto* address = static_cast<const uint8_t*>(pointer);
    if (space == Space::Ub) {
        const uint64_t offset = address - state.core->ub;
        if (offset < state.ubBytes && bytes <= state.ubBytes - offset + (use == Use::Peek ? kUbSlackBytes : 0)) {
            return;
        }
    } else {
        for (const Region& region : regions) {
            if (region.holds(address, bytes)) {
                return;
            }
        }
    }
    const bool reads = use == Use::Read || use == Use::Peek;
    const std::string action = (reads ? "read of " : "write of ") + std::to_string(bytes) + " bytes";
    blameRegion(action.c_str(), address, site);
    stop(space == Space::Ub ? "ub-out-of-bounds" : "global-out-of-bounds", site,
         "%s at %p, outside every buffer; was the tensor initialised?", action.c_str(), pointer);
}

}  // namespace ascbuild
