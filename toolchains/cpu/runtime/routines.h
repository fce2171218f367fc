// The simulator's copy of the code that kernels share. The loops come in one version for each instruction set, and the
// choice is made as the launch starts, so neither the simulator nor a kernel depends on the CPU that built it.
#pragma once

// The loops' own source is the same for both sides, and takes this to mean that it is being compiled.
#define ASCBUILD_ROUTINES

#include <ascbuild/kernel/classic/repeats.h>
#include <ascbuild/kernel/classic/transfer.h>
#include <ascbuild/kernel/cube/transfers.h>
#include <ascbuild/kernel/loops.h>

#include "products.h"

namespace ascbuild::sim {

#ifdef __x86_64__
// AVX2 has no fused multiply-add, so it rounds as the baseline does.
template <class Loop>
__attribute__((target("avx2"), flatten)) void runWide(const void* function, void* const* vectors, uint32_t count) {
    Loop::run(function, vectors, count);
    // g++ leaves this out at -O1. Without it, each later call from a kernel's SSE code to libm's AVX code can stall.
    __builtin_ia32_vzeroupper();
}
#endif

template <class... Loops>
const Compute* loopsForThisCpu(LoopList<Loops...>) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        static constexpr Compute wide[] = {runWide<Loops>...};
        return wide;
    }
#endif
    static constexpr Compute baseline[] = {Loops::run...};
    return baseline;
}

inline const Routines* routines() {
    using namespace classic;
    static const Routines all{routine::execute,     routine::announce,      routine::move,
                              routine::copyIn,      routine::copyOut,       loopsForThisCpu(shared::Loops{}),
                              products::ofFloats(), products::ofIntegers(), cube::routine::copyTensors};
    return &all;
}

}  // namespace ascbuild::sim
