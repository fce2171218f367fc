// The running core: its identity, its private state, and how it stops or waits.
#pragma once

#include <ascbuild/common/types.h>
#include <ascbuild/kernel/qualifiers.h>
#include <ascbuild/kernel/runtime_abi.h>

namespace ascbuild {

inline Launch* launch;

inline Core& core() { return *launch->core; }

// Ends the launch with a finding. `kind` is a short hyphenated name; the rest is as for printf.
template <class... Values>
[[noreturn]] void fault(const char* kind, Site site, const char* format, Values... values) {
    launch->stop(kind, Spot{}, site, format, values...);
}

// Ends the launch because the kernel asks for something that we do not implement.
[[noreturn]] inline void unsupported(const char* what, Site site) { fault("unsupported", site, "%s", what); }

// The running core's own copy of some machine state, such as a mask register. Every core starts from `State{}`.
template <class State>
ASCBUILD_NATIVE(core_state)
State& coreState() {
    static struct {
        uint32_t ownerPlusOne;
        State state;
    } slots[kMaxSlots];
    auto& slot = slots[core().slot];
    if (slot.ownerPlusOne != core().index + 1) {
        slot = {core().index + 1, State{}};
    }
    return slot.state;
}

template <class Body>
void runTasks(uint32_t count, Body body) {
    launch->runTasks(count, [](uint32_t index, void* context) { (*static_cast<Body*>(context))(index); }, &body);
}

template <class Ready>
[[nodiscard]] bool waitUntil(Ready ready) {
    return launch->wait([](void* context) -> bool { return (*static_cast<Ready*>(context))(); }, &ready);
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

inline int64_t GetBlockIdx() { return ascbuild::core().index; }
inline int64_t GetBlockNum() { return ascbuild::launch->coreCount; }
inline int64_t GetSubBlockIdx() { return 0; }
inline int64_t GetSubBlockNum() { return 1; }
inline int64_t GetTaskRation() { return 1; }
inline int64_t GetTaskRatio() { return 1; }

inline uint8_t* GetSysWorkSpacePtr() { return ascbuild::launch->systemWorkspace; }
inline uint8_t* GetUserWorkspace(uint8_t*) { return ascbuild::launch->userWorkspace; }
// The device ignores this once the wrapper has registered the workspace, which it always has.
inline void SetSysWorkspace(uint8_t*) {}

}  // namespace AscendC

using AscendC::GetSysWorkSpacePtr;

// Only vector cores are simulated.
constexpr int32_t g_coreType = AscendC::AIV;
#define ASCEND_IS_AIV constexpr(true)
#define ASCEND_IS_AIC constexpr(false)
#define ASCEND_IS_NOT_AIV constexpr(false)
#define ASCEND_IS_NOT_AIC constexpr(true)
