// A chip: its kinds of core, as socs.toml has them, and its global memory. It outlives its launches.
#pragma once

#include <cstring>
#include <vector>

#include "owned.h"
#include "pages.h"

namespace ascbuild::sim {

constexpr uint32_t kBlock = 32;
// NaN in every float format, which spreads through arithmetic on memory that was never written.
constexpr uint8_t kUnwritten = 0xFF;
// An unwritten output must not look like a result: this is a huge negative number in every float format.
constexpr uint8_t kUnwrittenOutput = 0xFB;

// The names in socs.toml and in findings, in the order of `Pipe` and `Space`.
constexpr const char* kPipeNames[] = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX"};
constexpr const char* kMemoryNames[] = {"UB", "L1", "L0A", "L0B", "L0C", "bias", "fixpipe"};
constexpr int kPipes = std::size(kPipeNames), kMemories = std::size(kMemoryNames);

constexpr int indexOf(Pipe pipe) { return static_cast<int>(pipe); }
constexpr int indexOf(Space space) { return static_cast<int>(space); }
static_assert(indexOf(Pipe::Fix) + 1 == kPipes && indexOf(Space::Global) == kMemories);

struct Kind {
    const char* name;
    // How many such cores the chip has.
    uint32_t count;
    // Zero for a memory that it lacks.
    uint32_t memoryBytes[kMemories];
    bool hasPipe[kPipes];
};

// Launches on several threads may share one. Only one thread at a time may allocate.
class Device {
public:
    explicit Device(std::vector<Kind> kinds) : kinds_(std::move(kinds)) {}

    // Null if the chip has none such.
    const Kind* kind(const char* name) const {
        for (const Kind& kind : kinds_) {
            if (std::strcmp(kind.name, name) == 0) {
                return &kind;
            }
        }
        return nullptr;
    }

    // Zeros that last as long as the device, or null if there is no room. They end as close to an inaccessible page as
    // `alignment` allows, and the rest of their first and last pages holds kUnwrittenOutput.
    uint8_t* allocate(size_t bytes, size_t alignment = kBlock) {
        uint8_t* const start = allocations_.make<Pages>()->map(bytes, kGuardBytes, alignment);
        if (start) {
            std::memset(pageDown(start), kUnwrittenOutput, start - pageDown(start));
            std::memset(start + bytes, kUnwrittenOutput, pageUp(start + bytes) - (start + bytes));
        }
        return start;
    }

private:
    const std::vector<Kind> kinds_;
    Owned allocations_;
};

}  // namespace ascbuild::sim
