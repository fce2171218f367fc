// Fill and its older spellings, which set a stretch of global memory to one value.
#pragma once

#include <ascbuild/kernel/classic/ordering.h>
#include <ascbuild/kernel/classic/pipe.h>
#include <ascbuild/kernel/constraints/transfers.h>

namespace ascbuild::classic {

struct LastFill {
    const uint8_t* scratch = nullptr;
    uint64_t pattern = 0;
};

// The toolkit spreads the value over up to `most` bytes of the UB that is not given out, and copies from there.
ASCBUILD_NATIVE(checks_only)
inline void fillThroughUb(uint64_t bytes, uint64_t pattern, uint32_t most, Site site) {
    if (GetTPipePtr() == nullptr) {
        return;
    }
    const uint32_t start = GetTPipePtr()->next(), spare = running->ubBytes - start;
    ASCBUILD_CONSTRAINTS(Fill, scratch)
    const uint32_t used = smaller(spare, most);
    uint8_t* const scratch = core().ub + start;
    running->view(scratch, {scratch, used, nullptr});
    LastFill& last = coreState<LastFill>();
    // Spreading the same value again cannot harm a copy that is still under way.
    const bool isRepeated = last.scratch == scratch && last.pattern == pattern;
    last = {scratch, pattern};
    if (!isRepeated) {
        writeUb(scratch, used, Pipe::Vector, site);
    }
    // The toolkit orders only MTE3. The spreading is too brief for a copy in to meet, whose remedy is to wait for MTE3.
    const pipe_t copiers[] = {PIPE_MTE3, PIPE_MTE2};
    for (pipe_t pipe : copiers) {
        Signal spread;
        spread.raise({PIPE_V, pipe}, site);
        spread.take({PIPE_V, pipe}, site);
    }
    running->access(Space::Ub, isRepeated ? Use::Write : Use::Read, Pipe::Mte3, scratch, smaller<uint64_t>(bytes, used),
                    site);
    leave(scratch, used, Left::Spoiled,
          "filling global memory overwrites the UB that InitBuffer has not given out; keep data in a buffer", site);
}

template <class T>
void fillGlobal(T* dst, uint64_t count, T value, uint32_t scratchBytes, Site site) {
    using Bits = Unsigned<sizeof(T)>;
    if (onCube()) {
        return;
    }
    fillThroughUb(count * sizeof(T), bitCast<Bits>(value) * (~uint64_t{0} / static_cast<Bits>(-1)), scratchBytes, site);
    T* elements = writeGlobal(dst, count, Pipe::Mte3, site);
    for (uint64_t i = 0; i < count; ++i) {
        elements[i] = value;
    }
    drain(PIPE_MTE3, site);
}

}  // namespace ascbuild::classic

namespace AscendC {

template <class T>
void InitOutput(GlobalTensor<T> dst, uint64_t count, ascbuild::NoDeduce<T> value = T{},
                ascbuild::Site site = ascbuild::Site::here()) {
    ascbuild::classic::fillGlobal(dst.data(), count, value, MAX_REPEAT_TIMES * ONE_BLK_SIZE, site);
}

template <class T>
void Fill(GlobalTensor<T> dst, uint64_t count, ascbuild::NoDeduce<T> value,
          ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_CONSTRAINTS(Fill, any)
    ascbuild::classic::fillGlobal(dst.data(), count, value, MAX_REPEAT_TIMES * ONE_REPEAT_BYTE_SIZE, site);
}

template <class T>
void InitGlobalMemory(GlobalTensor<T> dst, uint64_t count, ascbuild::NoDeduce<T> value,
                      ascbuild::Site site = ascbuild::Site::here()) {
    AscendC::Fill(dst, count, value, site);
}

}  // namespace AscendC
