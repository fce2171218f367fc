// Constants and types that the toolkit or its compiler keeps for itself, and operators use.
#pragma once

#include <ascbuild/kernel/classic/type_traits.h>
#include <ascbuild/kernel/tensor.h>

// Kernels ask this to choose between forms of a call. ASC_DEVKIT_MAJOR and ASC_DEVKIT_MINOR stay undefined, since with
// 9.1 operators turn to a library that is no part of the toolkit.
#ifndef ASC_DEVKIT_VERSION_NUM
#define ASC_DEVKIT_VERSION_NUM 90000000
#endif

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

template <class T, TPosition position, class Layout>
constexpr auto MakeTensorTrait(const Layout& layout) {
    return TensorTrait<T, position, Layout>(layout);
}
template <class T>
constexpr bool is_tensorTrait_v = [] {
    static_assert(ascbuild::never<T>, "ascbuild does not implement is_tensorTrait_v");
    return false;
}();

// The shape of a softmax's reduction along rows.
struct ReduceLastND {
    uint32_t originalSrcM, originalSrcK, srcM, srcK, dstM, dstK;
};

// Our printing needs no room in global memory.
inline void InitDump(bool /* isMixed */, uint32_t /* bytes */) {}
inline void InitDump(bool /* isMixed */, uint8_t* /* start */, uint32_t /* bytes */) {}

}  // namespace AscendC
