// For kernels that do without a TPipe: resetting the core, and mutexes between pipes.
#pragma once

#include <ascbuild/kernel/classic/cast.h>
#include <ascbuild/kernel/classic/sync.h>
#include <ascbuild/kernel/classic/transfer.h>
#include <ascbuild/kernel/constraints/scalar.h>

namespace AscendC {

ASCBUILD_PREBUILT void InitSocState() {
    using namespace ascbuild::classic;
    DisableDmaAtomic();
    maskRegister() = {};
    if constexpr (kIs950) {
        const uint64_t overflows = control().get(Control::FloatsOverflow);
        control() = {};
        control().set(Control::FloatsOverflow, 1, overflows);
        SetDeqScale(1);
        for (LoopModeParams& loops : ascbuild::coreState<CopyState>().loops) {
            loops = CopyState::kOnce;
        }
    }
}

#if __NPU_ARCH__ == 3510
class TPipe;
using MutexID = uint8_t;

class Mutex {
    using Site = ascbuild::Site;

public:
    template <pipe_t pipe>
    static void Lock(MutexID id, Site site = Site::here()) {
        ASCBUILD_CONSTRAINTS(Mutex_Lock, any)
        State& mutex = find(id);
        ASCBUILD_CONSTRAINTS(Mutex_Lock, state)
        // Only a warning, since the vendor's own schedulers number their mutexes beside a TPipe.
        if (!mutex.allocated && ascbuild::coreState<TPipe*>() != nullptr) {
            ascbuild::warn("discouraged", "a TPipe's queues may use this mutex too; take its ID from AllocMutexID",
                           site);
        }
        // A pipe does not wait for itself.
        if (mutex.holder != pipe) {
            mutex.released.take({mutex.holder, pipe}, site);
        }
        mutex.holder = pipe;
        mutex.locked = true;
    }

    template <pipe_t pipe>
    static void Unlock(MutexID id, Site site = Site::here()) {
        ASCBUILD_CONSTRAINTS(Mutex_Unlock, any)
        State& mutex = find(id);
        ASCBUILD_CONSTRAINTS(Mutex_Unlock, state)
        mutex.released.raise({pipe, pipe}, site);
        mutex.locked = false;
    }

private:
    // The toolkit keeps the last four of the 32 for itself, and gives out only the others.
    static constexpr MutexID kCount = 32;
    static constexpr MutexID kAllocatable = 28;

    struct State {
        bool allocated;
        bool locked;
        pipe_t holder;
        ascbuild::classic::Signal released;
    };

    static State& find(MutexID id) {
        struct States {
            State all[kCount];
        };
        return ascbuild::coreState<States>().all[id];
    }

    friend MutexID AllocMutexID(Site);
    friend void ReleaseMutexID(MutexID, Site);
};

inline MutexID AllocMutexID(ascbuild::Site site = ascbuild::Site::here()) {
    MutexID id = 0;
    while (id < Mutex::kAllocatable && Mutex::find(id).allocated) {
        ++id;
    }
    ASCBUILD_CONSTRAINTS(AllocMutexID, any)
    Mutex::find(id).allocated = true;
    return id;
}

inline void ReleaseMutexID(MutexID id, ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_CONSTRAINTS(ReleaseMutexID, any)
    Mutex::find(id).allocated = false;
}
#endif

}  // namespace AscendC
