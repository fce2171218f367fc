// For kernels that do without a TPipe: resetting the core, and mutexes between pipes.
#pragma once

#include <ascbuild/kernel/classic/cast.h>
#include <ascbuild/kernel/classic/sync.h>
#include <ascbuild/kernel/classic/transfer.h>

namespace AscendC {

inline void InitSocState() {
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
using MutexID = uint8_t;

class Mutex {
    using Site = ascbuild::Site;

public:
    template <pipe_t pipe>
    static void Lock(MutexID id, Site site = Site::here()) {
        State& mutex = find(id, site);
        if (mutex.locked) {
            ascbuild::fault("deadlock", site, "mutex %d is locked again before it is unlocked", id);
        }
        mutex.released.take({mutex.holder, pipe}, site);
        mutex.holder = pipe;
        mutex.locked = true;
    }

    template <pipe_t pipe>
    static void Unlock(MutexID id, Site site = Site::here()) {
        State& mutex = find(id, site);
        if (!mutex.locked || mutex.holder != pipe) {
            ascbuild::fault("bad-argument", site, "mutex %d is unlocked by a pipe that has not locked it", id);
        }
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

    static State& find(MutexID id, Site site) {
        struct States {
            State all[kCount];
        };
        if (id >= kCount) {
            ascbuild::fault("bad-argument", site, "mutex ID %d is not between 0 and %d", id, kCount - 1);
        }
        return ascbuild::coreState<States>().all[id];
    }

    friend MutexID AllocMutexID(Site);
    friend void ReleaseMutexID(MutexID, Site);
};

inline MutexID AllocMutexID(ascbuild::Site site = ascbuild::Site::here()) {
    for (MutexID id = 0; id < Mutex::kAllocatable; ++id) {
        if (bool& allocated = Mutex::find(id, site).allocated; !allocated) {
            allocated = true;
            return id;
        }
    }
    ascbuild::fault("events-exhausted", site, "all %d mutex IDs are taken; ReleaseMutexID one", Mutex::kAllocatable);
}

inline void ReleaseMutexID(MutexID id, ascbuild::Site site = ascbuild::Site::here()) {
    Mutex::find(id, site).allocated = false;
}
#endif

}  // namespace AscendC
