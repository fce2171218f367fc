// The running core: its identity, its private state, and how it stops or waits.
#pragma once

#include <ascbuild/common/types.h>
#include <ascbuild/kernel/qualifiers.h>
#include <ascbuild/kernel/runtime_abi.h>

// On a function that is no template and that most kernels call. Where it can, the build compiles those once for each
// SoC, in prebuilt.cpp, and links them into every library. Otherwise they are plain inline functions.
#if defined(ASCBUILD_LINKS_PREBUILT)
// The first attribute leaves the definition to another object. The second keeps the body from being copied.
#define ASCBUILD_PREBUILT __attribute__((gnu_inline, optimize("O0"))) inline
#elif defined(ASCBUILD_MAKES_PREBUILT)
#define ASCBUILD_PREBUILT __attribute__((used)) inline
#else
#define ASCBUILD_PREBUILT inline
#endif

namespace ascbuild {

// Calls such as GetBlockIdx() are given nothing, so they ask their thread. All other state hangs from this.
inline thread_local Context* running;

inline CoreContext& core() { return *running->core; }

// These headers are the same for both kinds of core, and ask this. Users' code is compiled for each: see cube_side.h.
inline bool onCube() { return core().isCube; }

// Zero unless the kernel has cores of both kinds.
inline uint32_t vectorsPerCube() { return running->mix.cubes * running->mix.vectors; }

// False in a program's host code, which shares its source with the kernels.
inline bool isOnCore() { return running != nullptr && running->core != nullptr; }

// Ends the launch with a finding. `kind` is a short hyphenated name; the rest is as for printf.
template <class... Values>
[[noreturn]] void fault(const char* kind, Site site, const char* format, Values... values) {
    running->stop(kind, Spot{}, site, format, values...);
}

// Ends the launch because the kernel asks for something that we do not implement.
[[noreturn]] inline void unsupported(const char* what, Site site) { fault("unsupported", site, "%s", what); }

// Never written: each owner gets a copy, which this address names.
template <class State>
inline State initialState{};

// The running core's own copy of some machine state, such as a mask register. Every core starts from `State{}`.
template <class State>
ASCBUILD_NATIVE(core_state)
State& coreState() {
    return *static_cast<State*>(running->state(Owner::Core, &initialState<State>, sizeof(State)));
}

// The same for what the cores of one launch share.
template <class State>
ASCBUILD_NATIVE(core_state)
State& launchState() {
    return *static_cast<State*>(running->state(Owner::Launch, &initialState<State>, sizeof(State)));
}

template <class Body>
void runTasks(uint32_t count, Body body) {
    running->runTasks(count, [](uint32_t index, void* closure) { (*static_cast<Body*>(closure))(index); }, &body);
}

template <class Ready>
[[nodiscard]] bool waitUntil(Ready ready) {
    return running->wait([](void* closure) -> bool { return (*static_cast<Ready*>(closure))(); }, &ready);
}

// While one lives, findings from inside our own headers point at `site`.
class ASCBUILD_KNOWN(blame) OnBehalfOf {
public:
    explicit OnBehalfOf(Site site) : outer_(core().caller) { core().caller = site; }
    ~OnBehalfOf() { core().caller = outer_; }
    OnBehalfOf(const OnBehalfOf&) = delete;

private:
    Site outer_;
};

}  // namespace ascbuild

namespace AscendC {

constexpr int32_t MIX = 0;
constexpr int32_t AIC = 1;
constexpr int32_t AIV = 2;

inline int64_t GetBlockIdx() { return ascbuild::onCube() ? ascbuild::core().block : ascbuild::core().index; }
inline int64_t GetBlockNum() { return ascbuild::running->coreCount; }
inline int64_t GetSubBlockIdx() { return ascbuild::core().subBlock; }
inline int64_t GetSubBlockNum() { return ascbuild::core().subBlocks; }
inline int64_t GetTaskRation() { return GetSubBlockNum(); }
inline int64_t GetTaskRatio() { return GetSubBlockNum(); }

inline uint8_t* GetSysWorkSpacePtr() { return ascbuild::running->systemWorkspace; }

#if __NPU_ARCH__ == 2002
constexpr size_t RESERVED_WORKSPACE = 2 << 20;
#else
constexpr size_t RESERVED_WORKSPACE = 16 << 20;
#endif

#ifdef ASCBUILD_PROGRAM
// A kernel that a program launches has a workspace registered only if a parameter is marked as one.
inline uint8_t* GetUserWorkspace(uint8_t* workspace) {
    uint8_t* const registered = ascbuild::running->userWorkspace;
    return registered ? registered : workspace + RESERVED_WORKSPACE;
}
inline void SetSysWorkspace(uint8_t* workspace) {
    if (workspace && !ascbuild::running->systemWorkspace) {
        ascbuild::running->systemWorkspace = workspace;
        ascbuild::running->userWorkspace = workspace + RESERVED_WORKSPACE;
    }
}
#else
inline uint8_t* GetUserWorkspace(uint8_t*) { return ascbuild::running->userWorkspace; }
// The device ignores this once the wrapper has registered the workspace, which it always has.
inline void SetSysWorkspace(uint8_t*) {}
#endif

}  // namespace AscendC

using AscendC::GetSysWorkSpacePtr;

constexpr int32_t g_coreType = AscendC::AIV;
#define ASCEND_IS_AIV constexpr(g_coreType == ::AscendC::AIV)
#define ASCEND_IS_AIC constexpr(g_coreType == ::AscendC::AIC)
#define ASCEND_IS_NOT_AIV constexpr(g_coreType != ::AscendC::AIV)
#define ASCEND_IS_NOT_AIC constexpr(g_coreType != ::AscendC::AIC)
#if __NPU_ARCH__ == 2201 || __NPU_ARCH__ == 3510
#define SPLIT_CORE_VEC
#endif
