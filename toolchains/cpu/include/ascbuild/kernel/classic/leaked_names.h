// Constants and types that the toolkit or its compiler keeps for itself, and operators use.
#pragma once

#include <ascbuild/kernel/classic/type_traits.h>

// The values of a unitFlag.
enum unit_flag_t { UFMode0, UFMode2 = 2, UFMode3 };

namespace AscendC {

template <bool value>
using BoolInst = Std::bool_constant<value>;
using TrueType = BoolInst<true>;
using FalseType = BoolInst<false>;

#if __NPU_ARCH__ == 2201 || __NPU_ARCH__ == 3510
// The flags between cores that SyncAll takes.
constexpr uint16_t SYNC_AIC_FLAG = 11, SYNC_AIV_FLAG = 12, SYNC_AIC_AIV_FLAG = 13, SYNC_AIV_ONLY_ALL = 14;
#endif

// The shape of a softmax's reduction along rows.
struct ReduceLastND {
    uint32_t originalSrcM, originalSrcK, srcM, srcK, dstM, dstK;
};

// Our printing needs no room in global memory.
inline void InitDump(bool /* isMixed */, uint32_t /* bytes */) {}
inline void InitDump(bool /* isMixed */, uint8_t* /* start */, uint32_t /* bytes */) {}

}  // namespace AscendC
