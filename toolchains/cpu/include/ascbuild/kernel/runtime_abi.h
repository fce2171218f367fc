// What a kernel library and the launcher that loads it know of each other.
#pragma once

#include <ascbuild/common/traits.h>

namespace ascbuild {

// Where a call was made. Every API call ends in `Site site = Site::here()`, which the caller's compiler fills in.
struct Site {
    const char* file;
    int line;

    // Explicit, so that a user's `{}` argument never selects an overload through its site.
    explicit constexpr Site(const char* file, int line) : file(file), line(line) {}
    static constexpr Site here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
        return Site(file, line);
    }
};

enum class Pipe : uint8_t { Scalar, Vector, Mte2, Mte3 };
enum class Space : uint8_t { Ub, Global };
enum class Use : uint8_t {
    Read,
    // A register load, which takes lanes that the kernel may never use.
    Peek,
    Write,
    Atomic,
};

struct Core {
    uint32_t index;
    // Cores that are alive together have different slots, all below kMaxSlots.
    uint32_t slot;
    uint8_t* ub;
    // The user's call into a framework of ours, to blame when a site lies in our own headers.
    Site caller;
};

constexpr uint32_t kMaxSlots = 128;

struct Launch {
    uint64_t tilingKey;
    uint32_t coreCount;
    uint32_t ubBytes;
    uint8_t* systemWorkspace;
    uint8_t* userWorkspace;
    uint8_t* const* arguments;
    // The core that is running now.
    Core* core;

    void (*access)(Space, Use, Pipe, const void* address, uint64_t bytes, Site);
    // Records a finding and ends the launch.
    void (*stop)(const char* kind, Site, const char* format, ...) __attribute__((noreturn, format(printf, 3, 4)));
    // Runs `body` once per index, as tasks that take turns only where they wait.
    void (*runTasks)(uint32_t count, void (*body)(uint32_t index, void* context), void* context);
    // Lets the other tasks of the innermost group, cores or threads, run until `ready`. False means it never will be.
    bool (*wait)(bool (*ready)(void* context), void* context);
};

// A kernel library exports one of these as `ascbuild_kernel`. It runs the current core.
using KernelFunction = void (*)(Launch*);

}  // namespace ascbuild
