// The small kernel helpers that operators take from opbase.
#pragma once

#ifndef __CCE_AICORE__
// Tiling gets here through a DAG header. The kernel API's DT_* macros would break its ge::DT_* names.
#include <ascbuild/host/math_util.h>
#else
#include <ascbuild/kernel/api.h>

namespace Ops::Base {

constexpr uint32_t GetUbBlockSize() { return ascbuild::kBlockBytes; }
constexpr uint32_t GetVRegSize() { return ascbuild::kVectorBytes; }

// For values that are not negative. The sum is taken in 64 bits, so that it cannot wrap around.
template <class T>
constexpr T CeilDiv(T value, T step) {
    return static_cast<T>(ascbuild::divideUp<uint64_t>(value, step));
}

template <class T>
constexpr T CeilAlign(T value, T step) {
    return static_cast<T>(ascbuild::alignUp<uint64_t>(value, step));
}

template <class T>
constexpr T FloorDiv(T value, T step) {
    return value / step;
}

template <class T>
constexpr T FloorAlign(T value, T step) {
    return value - value % step;
}

}  // namespace Ops::Base
#endif
