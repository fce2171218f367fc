// What a kernel and the simulator (toolchains/cpu/runtime) know of each other.
#pragma once

#include <ascbuild/common/traits.h>
#include <ascbuild/kernel/milestones.h>

namespace ascbuild {

// Where a call was made. Every API call ends in `Site site = Site::here()`, which the caller's compiler fills in.
struct ASCBUILD_KNOWN(blame) Site {
    const char* file;
    int line;

    // Explicit, so that a user's `{}` argument never selects an overload through its site.
    explicit constexpr Site(const char* file, int line) : file(file), line(line) {}
    static constexpr Site here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
        return Site(file, line);
    }
    // An instruction has an address and no line, which the debugging information gives later.
    static Site ofCode(const void* address) { return Site(static_cast<const char*>(address), 0); }
};

// The pipes and memories that a call can name. socs.toml says which of them each kind of core has.
enum class Pipe : uint8_t { Scalar, Vector, Matrix, Mte1, Mte2, Mte3, Fix };
enum class Space : uint8_t { Ub, L1, L0A, L0B, L0C, Bias, Fixpipe, Global };

enum class Use : uint8_t {
    Read,
    // A register load, which takes lanes that the kernel may never use.
    Peek,
    Write,
    Atomic,
    // A reference to one element, through which the kernel may read or write.
    Refer,
};

enum class Ordering : uint8_t {
    // A queue's two halves of a signal from one pipe to another, then the kernel's own, which must come in pairs.
    Raise,
    Take,
    SetFlag,
    WaitFlag,
    Drain,
    DrainAll,
    // The two halves of a meeting with other cores: they learn what pipe `from` has done, and pipe `to` waits for all
    // that have arrived with the same signal, which is the launch's.
    Arrive,
    Meet,
    // The core has waited for word from another through global memory, so what the cores have done so far comes first.
    Heed,
};

// What a kernel asks of the scalar unit's data cache.
enum class CacheStep : uint8_t { Preload, CleanLine, CleanAll };

// How a call leaves bytes of UB in which the kernel may expect a value.
enum class Left : uint8_t {
    // It has used them as scratch, or its result there is undefined.
    Spoiled,
    // It was meant to pass over them, as under a mask.
    Skipped,
    // It was asked to write them, and rounded them off.
    Dropped,
};

// The UB that InitBuffer gave to a TBuf or to one buffer of a queue.
struct Allotment {
    uint8_t* address = nullptr;
    uint32_t bytes = 0;
    // False while a queue's buffer is free.
    bool allocated = false;
    Site origin{nullptr, 0};
    // It has a line from an EnQue until the DeQue.
    Site enqueued{nullptr, 0};
};

// The buffer that a tensor is a view of. It repeats the bounds, since TPipe::Reset gives the record to another.
struct Extent {
    uint8_t* begin;
    uint32_t bytes;
    const Allotment* allotment;
};

// Where in memory a finding lies. The offset is in bytes.
struct Spot {
    const char* tensor = nullptr;
    int64_t offset = 0;
};

// A rule that a kernel has broken, where the launch can go on. Its texts are literals.
struct Remark {
    const char* kind;
    bool isFault;
    const char* message;
    Site site;
    // The place that the message calls {there}.
    Site there{nullptr, 0};
};

// What a TPipe or a LocalMemAllocator does with a memory, all of which it takes for its own.
enum class Tenure : uint8_t { Begin, GiveOut, End };

// What a kernel sees of its core.
struct CoreContext {
    // In a mixed kernel the vector cores come first, and then the cube cores.
    uint32_t index;
    uint8_t* ub;
    // The user's call into a framework of ours, to blame when a site lies in our own headers.
    Site caller;
    // The call that last started SIMT threads.
    Site threadsStart{nullptr, 0};
    // The scalar access that is being announced is one that neither the data cache nor auto sync takes part in.
    bool isDirect = false;
    // One of its SIMT threads has called asc_threadfence.
    bool hasFenced = false;
    // It runs a block of a pure SIMT grid, which has no scalar code, and no UB but what the kernel declares.
    bool isOfGrid = false;
    // Declared arrays lie in UB below the one and from the other, which is zero while none does.
    uint32_t arraysBelow = 0, arraysFrom = 0;
    // The call of the C API that is under way, if any, and the place of the latest. Auto sync takes no part in those.
    const char* cCall = nullptr;
    Site cSite{nullptr, 0};
    // How many there have been, which tells apart those from one line.
    uint32_t cCalls = 0;
    bool isCube = false;
    // The AI core that it is part of, its place among the cores of its kind there, and how many those are.
    uint32_t block = 0, subBlock = 0, subBlocks = 1;
    // That of the Mmad or Fixpipe whose accesses are being announced.
    uint8_t unitFlag = 0;
    // It is a vector core that does its cube core's work: every access is the pipe Fix's, and nothing orders pipes.
    bool standsIn = false;
};

// Whom a flag between cores joins. The values are the modes of CrossCoreSetFlag.
enum class FlagMode : uint8_t { OneKind = 0, VectorsOfBlock = 1, WholeBlock = 2, CubeAndOneVector = 4 };

// The cores that each block of a launch has.
struct Mix {
    uint8_t cubes = 0, vectors = 1;
};

// No more cores than this are alive together.
constexpr uint32_t kMaxSlots = 128;

enum class Owner : uint8_t { Core, Launch };

struct Routines;

// What a kernel sees of its launch. Each thread that runs kernels has its own.
struct Context {
    uint64_t tilingKey;
    uint32_t coreCount;
    uint32_t ubBytes;
    uint8_t* systemWorkspace;
    uint8_t* userWorkspace;
    uint8_t* const* arguments;
    // The core whose turn it is.
    CoreContext* core;
    const Routines* routines;

    // The start of one of the core's memories. For one that only the other kind of core has, it gets a dummy, which
    // nobody observes; but the vector cores of a mixed kernel get the L1 of their cube core.
    uint8_t* (*memory)(Space);
    // The owner's copy of the object at `initial`, made when it first asks.
    void* (*state)(Owner, const void* initial, uint32_t bytes);
    void (*access)(Space, Use, Pipe, const void* address, uint64_t bytes, Site);
    // Set while SIMT threads run and an observer wants their plain loads and stores. See raw_access.h.
    void (*rawAccess)(Use, const void* address, uint64_t bytes, const void* instruction);
    // See `leave` in memory.h.
    void (*leave)(Left, void* address, uint64_t bytes, const char* why, Site);
    // The kernel has shared out that memory up to byte `end`.
    void (*reserve)(Space, uint32_t end);
    // The kernel is about to use `address` through a tensor. A null address means that all buffers are given up.
    void (*view)(const void* address, const Extent&);
    // `signal` ties a Raise or SetFlag to its Take or WaitFlag. It starts as zero, and the simulator numbers it.
    void (*order)(Ordering, Pipe from, Pipe to, uint32_t* signal, Site);
    // Null unless an observer wants milestones.
    void (*pass)(Milestone, uint64_t value, Site);
    void (*cache)(CacheStep, const void* address);
    void (*remark)(const Remark&);
    void (*own)(Tenure, Space, const void* owner, Site);
    // Records a finding and ends the launch.
    void (*stop)(const char* kind, Spot, Site, const char* format, ...) __attribute__((noreturn, format(printf, 4, 5)));
    // Runs `body` once per index, as SIMT threads that take turns only where they wait.
    void (*runTasks)(uint32_t count, void (*body)(uint32_t index, void* closure), void* closure);
    // Lets the other tasks of the innermost group, cores or threads, run until `ready`. False means it never will be.
    // With no `ready`, they run once.
    bool (*wait)(bool (*ready)(void* closure), void* closure);
    // Where the outermost frame of the running core or thread ends.
    const void* (*stackEnd)();

    Mix mix;
    uint32_t (*memoryBytes)(Space);
    // Global, unless the address is in or near one of the memories that the core can name.
    Space (*spaceOf)(const void* address);
    // For a cube core.
    uint8_t* (*ubOfVector)(uint32_t subBlock);
    void (*setFlag)(FlagMode, uint16_t id, Pipe, Site);
    void (*waitFlag)(FlagMode, uint16_t id, Pipe, Site);
    // A vector core starts or stops doing its cube core's work. See `StandIn` in matmul/staging.h.
    void (*standIn)(bool);

    // Set by the kernel. See core_variables.h.
    uint8_t* variables;
    uint32_t variableBytes;
};

// A kernel library exports one of these as `ascbuild_kernel`. It runs one core.
using KernelFunction = void (*)(Context*);

// With cube cores it exports one of these as `ascbuild_mix`, and `ascbuild_cube_kernel` if their code is another.
using MixFunction = Mix (*)();

// And one of these as `ascbuild_registers`: its names, for `Context::state`, of what outlasts a kernel on its core.
struct Registers {
    const void *control, *mask, *copies, *coreFlags;
};

}  // namespace ascbuild
