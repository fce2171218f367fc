// The calls with which some cores wait for others through words in global memory, and not through the hardware.
#pragma once

#include <ascbuild/kernel/classic/control.h>
#include <ascbuild/kernel/classic/sync.h>

namespace ascbuild::classic {

constexpr uint32_t kWordsPerBlock = kBlockBytes / sizeof(int32_t);

// Several cores use it at once, as they are meant to.
inline int32_t& sharedWord(int32_t* word, Site site) { return *updateGlobal(word, 1, Pipe::Mte3, site); }

// False if it never will be.
template <class Ready>
[[nodiscard]] bool heed(Ready ready, Site site) {
    const bool isReady = waitUntil(ready);
    order(Ordering::Heed, {PIPE_S, PIPE_S}, nullptr, site);
    return isReady;
}

// After a signal the waiting cores have their turn, so that what this one does next does not count as before it.
template <class = void>
void giveWay() {
    bool hasWaited = false;
    static_cast<void>(waitUntil([&] { return hasWaited || !(hasWaited = true); }));
}

// The toolkit's copies of the words go through it.
inline void useAsScratch(const AscendC::LocalTensor<int32_t>& scratch, uint32_t blocks, Site site) {
    int32_t* const words = writeUb(aligned(scratch.data(), site), blocks * kWordsPerBlock, Pipe::Mte2, site);
    drain(PIPE_ALL, site);
    readUb(words, blocks * kWordsPerBlock, Pipe::Scalar, site);
    leave(words, blocks * kWordsPerBlock, Left::Spoiled,
          "synchronising the cores uses this workspace in UB as scratch; keep nothing there", site);
}

template <bool isAIVOnly>
int32_t& eventWord(const AscendC::GlobalTensor<int32_t>& words, const AscendC::LocalTensor<int32_t>& scratch,
                   int32_t block, int32_t event, Site site) {
    const int64_t cores = AscendC::GetBlockNum() * (isAIVOnly || kIs310p ? 1 : 2);
    ASCBUILD_CONSTRAINTS(IBSet, word)
    drain(PIPE_ALL, site);
    useAsScratch(scratch, 1, site);
    return sharedWord(words.data() + (cores * event + block) * kWordsPerBlock, site);
}

// The rounds in which the cores take turns are counted from 1, in the word after the scratch.
inline int32_t* roundIn(const AscendC::LocalTensor<int32_t>& scratch, Site site) {
    drain(PIPE_ALL, site);
    useAsScratch(scratch, AscendC::GetBlockNum(), site);
    return scratch.data() + AscendC::GetBlockNum() * kWordsPerBlock;
}

struct Turns {
    bool areSetUp;
};

}  // namespace ascbuild::classic

namespace AscendC {

template <bool isAIVOnly = true>
void IBSet(const GlobalTensor<int32_t>& words, const LocalTensor<int32_t>& scratch, int32_t block, int32_t event,
           ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild;
    if (onCube()) {
        return;
    }
    int32_t& word = classic::eventWord<isAIVOnly>(words, scratch, block, event, site);
    if (!waitUntil([&] { return word == 0; })) {
        fault(
            "deadlock", site,
            "IBSet waits for its word of the global workspace to be 0, and it stays %d; clear the workspace first, and "
            "pair each IBSet with an IBWait",
            word);
    }
    word = 1;
    classic::drain(PIPE_ALL, site);
    classic::giveWay();
}

template <bool isAIVOnly = true>
void IBWait(const GlobalTensor<int32_t>& words, const LocalTensor<int32_t>& scratch, int32_t block, int32_t event,
            ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild;
    if (onCube()) {
        return;
    }
    int32_t& word = classic::eventWord<isAIVOnly>(words, scratch, block, event, site);
    if (!classic::heed([&] { return word == 1; }, site)) {
        fault("deadlock", site, "IBWait for block %d and event %d has no IBSet with the same two", block, event);
    }
    word = 0;
    classic::drain(PIPE_ALL, site);
}

// Each core has a word for the last round that it has finished. The last core clears them all instead.
template <class Turns = ascbuild::classic::Turns>
void InitDetermineComputeWorkspace(const GlobalTensor<int32_t>& words, const LocalTensor<int32_t>& scratch,
                                   ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild;
    if (onCube()) {
        return;
    }
    ASCBUILD_CONSTRAINTS(InitDetermineComputeWorkspace, any)
    *writeUb(classic::roundIn(scratch, site), 1, Pipe::Scalar, site) = 1;
    if (GetBlockIdx() == 0) {
        const uint32_t bytes = GetBlockNum() * kBlockBytes;
        __builtin_memset(writeGlobal(words.data(), bytes / sizeof(int32_t), Pipe::Mte3, site), 0, bytes);
    }
    coreState<Turns>().areSetUp = true;
    classic::drain(PIPE_ALL, site);
}

template <class Turns = ascbuild::classic::Turns>
void WaitPreBlock(const GlobalTensor<int32_t>& words, const LocalTensor<int32_t>& scratch,
                  ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild;
    if (onCube()) {
        return;
    }
    ASCBUILD_CONSTRAINTS(WaitPreBlock, any)
    const int32_t round = *readUb(classic::roundIn(scratch, site), 1, Pipe::Scalar, site);
    const int64_t own = GetBlockIdx();
    const int32_t* const word = words.data() + larger<int64_t>(own - 1, 0) * classic::kWordsPerBlock;
    if (!classic::heed([=] { return *word == (own == 0 ? 0 : round); }, site)) {
        fault("deadlock", site, "WaitPreBlock waits for core %ld, which does not call NotifyNextBlock as often",
              (own == 0 ? GetBlockNum() : own) - 1);
    }
}

template <class Turns = ascbuild::classic::Turns>
void NotifyNextBlock(const GlobalTensor<int32_t>& words, const LocalTensor<int32_t>& scratch,
                     ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild;
    if (onCube()) {
        return;
    }
    ASCBUILD_CONSTRAINTS(NotifyNextBlock, any)
    int32_t* const counter = classic::roundIn(scratch, site);
    const int32_t round = *readUb(counter, 1, Pipe::Scalar, site);
    *writeUb(counter, 1, Pipe::Scalar, site) = round + 1;
    const bool isLast = GetBlockIdx() + 1 == GetBlockNum();
    for (int64_t block = GetBlockIdx(); block >= (isLast ? 0 : GetBlockIdx()); --block) {
        classic::sharedWord(words.data() + block * classic::kWordsPerBlock, site) = isLast ? 0 : round;
    }
    classic::drain(PIPE_ALL, site);
    classic::giveWay();
}

#if __NPU_ARCH__ == 3510 || __NPU_ARCH__ == 2201
enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE, MAX };

// Each member of the larger group has a line of the workspace, which counts all arrivals and all waits.
template <PipeMode mode>
class GroupBarrier {
    using Site = ascbuild::Site;

public:
    GroupBarrier(uint8_t* workspace, uint32_t arrivers, uint32_t waiters, Site site = Site::here())
        : workspace_(workspace), arrivers_(arrivers), waiters_(waiters) {
        ASCBUILD_CONSTRAINTS(GroupBarrier, any)
        ascbuild::leave(ascbuild::core().ub + ascbuild::running->ubBytes - kUbBytes, kUbBytes, ascbuild::Left::Spoiled,
                        "a GroupBarrier takes the last 1600 bytes of UB; keep your buffers below them", site);
    }

    void Arrive(uint32_t index, Site site = Site::here()) {
        const uint32_t members = arrivers_;
        ASCBUILD_CONSTRAINTS(GroupBarrier_Arrive, any)
        if (round_ > 1) {
            await(index, kWaits, (round_ - 1) * waiters_, "Arrive waits for the Wait calls of the round before", site);
        }
        ++round_;
        hasArrived_ = true;
        count(kArrivals, site);
    }

    void Wait(uint32_t index, Site site = Site::here()) {
        const uint32_t members = waiters_;
        ASCBUILD_CONSTRAINTS(GroupBarrier_Wait, any)
        round_ += !hasArrived_;
        hasArrived_ = false;
        await(index, kArrivals, (round_ - 1) * arrivers_, "Wait waits for the Arrive calls", site);
        count(kWaits, site);
    }

    uint64_t GetWorkspaceLen() const { return lines() * kLineBytes; }

private:
    static constexpr uint32_t kLineBytes = 512, kArrivals = 0, kWaits = 64, kUbBytes = 1600;

    uint32_t lines() const { return ascbuild::larger(arrivers_, waiters_); }
    int32_t& counter(uint32_t line, uint32_t offset, Site site) const {
        return ascbuild::classic::sharedWord(reinterpret_cast<int32_t*>(workspace_ + line * kLineBytes + offset), site);
    }

    void await(uint32_t line, uint32_t offset, int32_t wanted, const char* who, Site site) const {
        const int32_t& calls = counter(line, offset, site);
        if (!ascbuild::classic::heed([&] { return calls >= wanted; }, site)) {
            ascbuild::fault(
                "deadlock", site,
                "GroupBarrier::%s to reach %d, and they stop at %d; clear its workspace first, and let every "
                "member of each group make its call",
                who, wanted, calls);
        }
    }

    // The toolkit does this with an atomic copy.
    void count(uint32_t offset, Site site) const {
        ascbuild::classic::drain(PIPE_MTE3, site);
        for (uint32_t line = 0; line < lines(); ++line) {
            ++counter(line, offset, site);
        }
        DisableDmaAtomic();
        ascbuild::classic::giveWay();
    }

    uint8_t* workspace_;
    uint32_t arrivers_, waiters_;
    uint32_t round_ = 1;
    bool hasArrived_ = false;
};
#endif

}  // namespace AscendC
