// The one path to memory: an API call announces each range that it touches, and gets the pointer back.
#pragma once

#include <ascbuild/kernel/core.h>

namespace ascbuild {

constexpr uint32_t kBlockBytes = 32;
constexpr uint32_t kVectorBytes = 256;

template <Space space, Use use, class T>
T* touch(T* address, uint64_t count, Pipe pipe, Site site) {
    if (count != 0) {
        running->access(space, use, pipe, address, count * sizeof(T), site);
    }
    return address;
}

template <class T>
ASCBUILD_NATIVE(checks_only)
const T* readUb(const T* address, uint64_t count, Pipe pipe, Site site) {
    return touch<Space::Ub, Use::Read>(address, count, pipe, site);
}

template <class T>
ASCBUILD_NATIVE(checks_only)
const T* peekUb(const T* address, uint64_t count, Site site) {
    return touch<Space::Ub, Use::Peek>(address, count, Pipe::Vector, site);
}

template <class T>
ASCBUILD_NATIVE(checks_only)
T* writeUb(T* address, uint64_t count, Pipe pipe, Site site) {
    return touch<Space::Ub, Use::Write>(address, count, pipe, site);
}

template <class T>
ASCBUILD_NATIVE(checks_only)
const T* readGlobal(const T* address, uint64_t count, Pipe pipe, Site site) {
    return touch<Space::Global, Use::Read>(address, count, pipe, site);
}

template <class T>
ASCBUILD_NATIVE(checks_only)
T* writeGlobal(T* address, uint64_t count, Pipe pipe, Site site) {
    return touch<Space::Global, Use::Write>(address, count, pipe, site);
}

template <class T>
ASCBUILD_REFUSED("an atomic operation")
T* updateGlobal(T* address, uint64_t count, Pipe pipe, Site site) {
    return touch<Space::Global, Use::Atomic>(address, count, pipe, site);
}

// Announces a scalar access to one element of global memory that goes past the data cache.
template <class T>
ASCBUILD_NATIVE(checks_only)
T* touchDirectly(T* address, Use use, Site site) {
    core().isDirect = true;
    running->access(Space::Global, use, Pipe::Scalar, address, sizeof(T), site);
    core().isDirect = false;
    return address;
}

// A finding that lets the launch go on. `message` is a literal that gives the rule and the remedy.
ASCBUILD_NATIVE(checks_only)
inline void complain(const char* kind, const char* message, Site site, Site there = Site(nullptr, 0)) {
    running->remark({kind, true, message, site, there});
}

// The same as a warning, for a rule whose breach this launch's result does not suffer from.
ASCBUILD_NATIVE(checks_only)
ASCBUILD_PREBUILT void warn(const char* kind, const char* message, Site site, Site there = Site(nullptr, 0)) {
    running->remark({kind, false, message, site, there});
}

// If a result then depends on these bytes of UB, the call at `site` is blamed, and not the one that reads them. `why`
// is a literal that gives the rule and the remedy. Dropped bytes may also be in global memory.
template <class T>
ASCBUILD_NATIVE(checks_only)
T* leave(T* address, uint64_t count, Left how, const char* why, Site site) {
    running->leave(how, address, count * sizeof(T), why, site);
    return address;
}

inline int64_t ubOffset(const void* address) { return static_cast<const uint8_t*>(address) - core().ub; }

inline bool isInUb(const void* address) { return static_cast<uint64_t>(ubOffset(address)) < running->ubBytes; }

// The device raises an exception on a misaligned UB operand.
template <class T>
ASCBUILD_NATIVE(aligned)
T* aligned(T* address, Site site, uint32_t alignment = kBlockBytes) {
    if (reinterpret_cast<uintptr_t>(address) % alignment != 0) {
        running->stop("ub-misaligned", {"UB", ubOffset(address)}, site, "UB offset %ld is not a multiple of %u bytes",
                      ubOffset(address), alignment);
    }
    return address;
}

// The same for any of a core's memories.

constexpr const char* nameOf(Space space) {
    constexpr const char* names[] = {"UB", "L1", "L0A", "L0B", "L0C", "bias", "fixpipe", "global memory"};
    return names[static_cast<int>(space)];
}

inline Space spaceOf(const void* address) { return running->spaceOf(address); }
inline uint8_t* memoryStart(Space space) { return space == Space::Ub ? core().ub : running->memory(space); }
inline uint32_t memoryBytes(Space space) { return space == Space::Ub ? running->ubBytes : running->memoryBytes(space); }

inline int64_t offsetIn(Space space, const void* address) {
    return static_cast<const uint8_t*>(address) - memoryStart(space);
}

template <class T>
const T* readIn(Space space, const T* address, uint64_t count, Pipe pipe, Site site) {
    running->access(space, Use::Read, pipe, address, count * sizeof(T), site);
    return address;
}

template <class T>
T* writeIn(Space space, T* address, uint64_t count, Pipe pipe, Site site) {
    running->access(space, Use::Write, pipe, address, count * sizeof(T), site);
    return address;
}

template <class T>
T* alignedIn(Space space, T* address, uint32_t alignment, Site site) {
    if (const int64_t offset = offsetIn(space, address); offset % alignment != 0) {
        running->stop(space == Space::Ub ? "ub-misaligned" : "misaligned", {nameOf(space), offset}, site,
                      "%s offset %ld is not a multiple of %u bytes", nameOf(space), offset, alignment);
    }
    return address;
}

// Where an address that a cube core has in UB lies for one of its vector cores.
template <class T>
T* ubOfVector(T* address, uint32_t subBlock, Site site) {
    if (subBlock >= vectorsPerCube()) {
        fault(
            "bad-argument", site,
            "this goes to the UB of vector core %u, but the kernel's type gives a cube core %u; declare __mix__(1, 2)",
            subBlock, vectorsPerCube());
    }
    return reinterpret_cast<T*>(running->ubOfVector(subBlock) + ubOffset(address));
}

// While one lives, accesses to L0C are those of an Mmad or a Fixpipe with that unit flag, by which the two take turns.
class UnitFlag {
public:
    explicit UnitFlag(uint8_t mode) { core().unitFlag = mode; }
    ~UnitFlag() { core().unitFlag = 0; }
    UnitFlag(const UnitFlag&) = delete;
};

}  // namespace ascbuild
