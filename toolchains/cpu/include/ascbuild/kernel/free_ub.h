// What a TPipe or a LocalMemAllocator must know of declared arrays. Only on ascend950 do they keep clear of them.
#pragma once

#include <ascbuild/kernel/core.h>
#if defined(ASCBUILD_PROGRAM) || defined(ASCBUILD_DECLARES_ARRAYS)
#include <ascbuild/kernel/declared_arrays.h>
#endif

namespace ascbuild {

#if (defined(ASCBUILD_PROGRAM) || defined(ASCBUILD_DECLARES_ARRAYS)) && __NPU_ARCH__ == 3510
inline uint32_t firstFreeUb() { return coreState<DeclaredUb>().dynamicStart(); }
inline void noteGivenOut(uint32_t end, Site site) { coreState<DeclaredUb>().giveOut(end, site); }
#else
constexpr uint32_t firstFreeUb() { return 0; }
constexpr void noteGivenOut(uint32_t, Site) {}
#endif

}  // namespace ascbuild
