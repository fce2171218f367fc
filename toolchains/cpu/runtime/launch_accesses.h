// The one path to memory: it finds the buffer that an access is to, and stops a kernel that leaves it.
#pragma once

#include "launch.h"

namespace ascbuild::sim {

__attribute__((always_inline)) inline void Launch::tellGlobal(const Core& core, const Region& region,
                                                              const Access& access) {
    for (Observer* observer : ofGlobal_) {
        observer->onGlobalAccess(core, region, access);
    }
}

__attribute__((noinline)) inline void Launch::access(Space space, Use use, Pipe pipe, const void* address,
                                                     uint64_t bytes, Site site) {
    Launch& launch = *current();
    Core& core = *turn();
    pipe = core.inThreads ? Pipe::Vector : core.standsIn ? Pipe::Fix : pipe;
    const Access access{use,
                        pipe,
                        static_cast<const uint8_t*>(address),
                        bytes,
                        site,
                        core.isDirect || core.cCall,
                        core.cCall ? core.cCalls : 0,
                        core.unitFlag};
    launch.announced_ = site.line != 0 && use != Use::Atomic ? address : nullptr;
    if (bytes == 0) {
        return;
    }
    if (space == Space::Global) {
        return launch.accessGlobal(core, access);
    }
    const Memory* memory = &core.memory(space);
    const uint64_t offset = access.address - memory->start;
    if (offset >= memory->bytes || bytes > memory->bytes - offset) {
        memory = &launch.overrun(*memory, access);
    }
    if (!memory->owner) {
        return accessDummy(access);
    }
    for (Observer* observer : launch.ofLocal_) {
        observer->onLocalAccess(core, *memory, access);
    }
}

// The toolkit's GetValue gives a cube core zero for all of UB.
inline void Launch::accessDummy(const Access& access) {
    if (access.pipe == Pipe::Scalar && access.use == Use::Read) {
        std::memset(const_cast<uint8_t*>(access.address), 0, access.bytes);
    }
}

// A SIMT kernel comes here for every element, so this takes the shortest way that it can.
inline void Launch::rawAccess(Use use, const void* address, uint64_t bytes, const void* instruction) {
    const auto* const byte = static_cast<const uint8_t*>(address);
    Launch& launch = *current();
    if (byte >= launch.lowestNear_ && byte < launch.highestNear_) {
        for (const Region& region : launch.task.regions) {
            const size_t offset = byte - region.start;
            if (offset < region.bytes && bytes <= region.bytes - offset && launch.announced_ == nullptr) {
                return launch.tellGlobal(*turn(), region, {use, Pipe::Vector, byte, bytes, Site::ofCode(instruction)});
            }
        }
    } else if (!turn()->memory(Space::Ub).isNear(byte)) {
        // It is to a stack, or to one of the library's own variables.
        return;
    }
    launch.otherRawAccess(use, byte, bytes, instruction);
}

__attribute__((noinline)) inline void Launch::otherRawAccess(Use use, const uint8_t* byte, uint64_t bytes,
                                                             const void* instruction) {
    const bool isGlobal = regionNear(byte);
    if ((isGlobal || turn()->memory(Space::Ub).isNear(byte)) && std::exchange(announced_, nullptr) != byte) {
        access(isGlobal ? Space::Global : Space::Ub, use, Pipe::Vector, byte, bytes, Site::ofCode(instruction));
    }
}

inline void Launch::leave(Left how, void* address, uint64_t bytes, const char* why, Site site) {
    const Memory& ub = turn()->memory(Space::Ub);
    const uint64_t offset = static_cast<uint8_t*>(address) - ub.start;
    if (turn()->isCube) {
        return;
    }
    if (offset < ub.bytes && bytes != 0) {
        uint8_t* const begin = ub.start + offset;
        bytes = smaller<uint64_t>(bytes, ub.bytes - offset);
        if (how == Left::Spoiled) {
            std::memset(begin, current()->task.fill, bytes);
        }
        current()->tell(&Observer::onLeft, *turn(), how, begin, begin + bytes, why, site);
    } else if (const auto* const begin = static_cast<uint8_t*>(address); how == Left::Dropped && bytes != 0) {
        current()->tell(&Observer::onLeft, *turn(), how, begin, begin + bytes, why, site);
    }
}

__attribute__((noinline)) inline void Launch::accessGlobal(Core& core, const Access& access) {
    for (const Region& region : task.regions) {
        if (region.holds(access.address, access.bytes)) {
            // Threads give way by themselves: see simt/spinning.h.
            if (region.role != Role::Input && !core.inThreads && core.polling.isWaiting(access)) {
                park(nullptr, nullptr);
            }
            return tellGlobal(core, region, access);
        }
    }
    for (Observer* observer : all_) {
        if (observer->onStrangeAccess(access)) {
            return accessGlobal(core, access);
        }
    }
    // A `const __gm__` table of the kernel's own. In an executable it could be the host's.
    if (access.use == Use::Read && *binary.path && binary.hasConstant(access.address, access.bytes)) {
        return;
    }
    stopOutside("global-out-of-bounds", access);
}

// Returns only for a register load that starts inside, and for a cube core's access to a vector core's UB.
__attribute__((noinline)) inline const Memory& Launch::overrun(const Memory& memory, const Access& access) {
    const Memory* const other = core()->memoryNear(access.address);
    if (other && other != &memory && other->holds(access.address)) {
        if (other->space != memory.space) {
            stop("bad-argument", other->spot(access.address), access.site,
                 "this call needs an operand in %s, and it lies in %s", memory.name(), other->name());
        }
        if (other->holds(access.end() - 1)) {
            return *other;
        }
    }
    if (access.use != Use::Peek || !memory.holds(access.address)) {
        stopOutside(memory.overrunKind(), access);
    }
    protect(memory.end(), memory.end() + kSlackBytes, PROT_READ);
    return memory;
}

inline const Region* Launch::regionNear(const uint8_t* address) const {
    for (const Region& region : task.regions) {
        if (region.isNear(address)) {
            return &region;
        }
    }
    return nullptr;
}

// Names the buffer that a bad access was most likely meant for. Returns if there is none.
inline void Launch::blame(const char* action, const uint8_t* address, Site site) {
    if (const Region* const region = regionNear(address)) {
        stop(region->overrunKind(), region->spot(address), site, "%s", keep(region->overrun(action, address)));
    }
    if (const Memory* const memory = core() ? core()->memoryNear(address) : nullptr) {
        stop(memory->overrunKind(), memory->spot(address), site, "%s at byte %td of %s, which has %u bytes", action,
             address - memory->start, memory->name(), memory->bytes);
    }
}

inline void Launch::stopOutside(const char* kind, const Access& access) {
    const char* const action = keep(access.words());
    blame(action, access.address, access.site);
    stop(kind, {}, access.site, "%s at %p, outside every buffer; was the tensor initialised?", action, access.address);
}

}  // namespace ascbuild::sim
