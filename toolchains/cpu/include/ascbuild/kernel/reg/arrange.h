// Filling registers, and moving lanes within and between them.
#pragma once

#include <ascbuild/kernel/reg/masks.h>

namespace ascbuild::reg {

// The AR register counts the bytes that squeezed stores have written.
struct SqueezeState {
    int64_t storedBytes;
    uint32_t squeezedBytes;
};

}  // namespace ascbuild::reg

namespace AscendC {

template <SpecialPurposeReg spr>
int64_t GetSpr() {
    return ascbuild::coreState<ascbuild::reg::SqueezeState>().storedBytes;
}

template <SpecialPurposeReg spr>
void ClearSpr() {
    ascbuild::coreState<ascbuild::reg::SqueezeState>().storedBytes = 0;
}

}  // namespace AscendC

namespace AscendC::Reg {

using AscendC::ClearSpr;
using AscendC::GetSpr;

template <class T = DefaultType, class U, class S>
void Duplicate(S& dst, U scalar) {
    dst = ascbuild::reg::broadcast<S>(static_cast<typename S::ActualT>(scalar));
}

template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class U, class S>
void Duplicate(S& dst, U scalar, MaskReg& mask) {
    using namespace ascbuild::reg;
    merge<mode>(dst, broadcast<S>(static_cast<Element<S>>(scalar)), mask);
}

template <class T = DefaultType, HighLowPart pos = HighLowPart::LOWEST, MaskMergeMode mode = MaskMergeMode::ZEROING,
          class S>
void Duplicate(S& dst, S& src, MaskReg& mask) {
    using namespace ascbuild::reg;
    merge<mode>(dst, broadcast<S>(get(src, pos == HighLowPart::LOWEST ? 0 : kLanes<S> - 1)), mask);
}

// The scalar is the lowest value in either order.
template <class T = DefaultType, IndexOrder order = IndexOrder::INCREASE_ORDER, class U, class S>
void Arange(S& dst, U scalar) {
    using namespace ascbuild::reg;
    dst = generate<S>([lowest = static_cast<Element<S>>(scalar)](uint32_t lane) {
        return lowest + static_cast<Element<S>>(order == IndexOrder::INCREASE_ORDER ? lane : kLanes<S> - 1 - lane);
    });
}

#define ASCBUILD_MOVES(Move)                                                               \
    template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::MERGING, class U, \
              class = typename U::ActualT>                                                 \
    void Move(U& dst, U& src, const MaskReg& mask) {                                       \
        ascbuild::reg::merge<mode>(dst, src, mask);                                        \
    }                                                                                      \
    template <class T = DefaultType, class U>                                              \
    void Move(U& dst, U& src) {                                                            \
        dst = src;                                                                         \
    }
ASCBUILD_MOVES(Move)
ASCBUILD_MOVES(Copy)
#undef ASCBUILD_MOVES

template <class T = DefaultType, class U = DefaultType, HighLowPart part = HighLowPart::LOWEST, class S, class V>
void Pack(S& dst, V& src) {
    using namespace ascbuild::reg;
    static_assert(2 * sizeof(Element<S>) == sizeof(Element<V>), "Pack halves the element width");
    constexpr uint32_t first = part == HighLowPart::HIGHEST ? kLanes<V> : 0;
    dst = generate<S>([&](uint32_t lane) { return lane - first < kLanes<V> ? get(src, lane - first) : 0; });
}

template <class T = DefaultType, class U = DefaultType, HighLowPart part = HighLowPart::LOWEST, class S, class V>
void UnPack(S& dst, V& src) {
    using namespace ascbuild::reg;
    static_assert(sizeof(Element<S>) == 2 * sizeof(Element<V>), "UnPack doubles the element width");
    constexpr uint32_t first = part == HighLowPart::HIGHEST ? kLanes<V> - kLanes<S> : 0;
    dst = generate<S>([&](uint32_t lane) { return get(src, first + lane); });
}

template <class T = DefaultType, class U>
void Interleave(U& dst0, U& dst1, U& src0, U& src1) {
    for (int part = 0; part < U::REG_NUM; ++part) {
        ascbuild::reg::interleave<ascbuild::reg::kStep<U>>(dst0.reg[part], dst1.reg[part], src0.reg[part],
                                                           src1.reg[part]);
    }
}

template <class T = DefaultType, class U>
void DeInterleave(U& dst0, U& dst1, U& src0, U& src1) {
    for (int part = 0; part < U::REG_NUM; ++part) {
        ascbuild::reg::deinterleave<ascbuild::reg::kStep<U>>(dst0.reg[part], dst1.reg[part], src0.reg[part],
                                                             src1.reg[part]);
    }
}

// An index past the last lane wraps around.
template <class T = DefaultType, class U = DefaultType, class S, class V>
void Gather(S& dst, S& src, V& index) {
    using namespace ascbuild::reg;
    dst = generate<S>([&](uint32_t lane) { return get(src, get(index, lane) & (kLanes<S> - 1)); });
}

template <class T = DefaultType, GatherMaskMode store = GatherMaskMode::NO_STORE_REG, class U>
void Squeeze(U& dst, U& src, MaskReg& mask) {
    using namespace ascbuild::reg;
    U result = zeros<U>();
    uint32_t count = 0;
    for (uint32_t lane = 0; lane < kLanes<U>; ++lane) {
        if (isActive<U>(mask, lane)) {
            set(result, count++, get(src, lane));
        }
    }
    dst = result;
    if constexpr (store == GatherMaskMode::STORE_REG) {
        ascbuild::coreState<SqueezeState>().squeezedBytes = count * sizeof(Element<U>);
    }
}

template <class T = DefaultType, GatherMaskMode store = GatherMaskMode::NO_STORE_REG, class U>
void GatherMask(U& dst, U& src, MaskReg& mask) {
    Squeeze<T, store>(dst, src, mask);
}

// Each lane gets the number of active lanes before it.
template <class T = DefaultType, class U>
void Unsqueeze(U& dst, MaskReg& mask) {
    using namespace ascbuild::reg;
    for (uint32_t lane = 0, count = 0; lane < kLanes<U>; count += isActive<U>(mask, lane++)) {
        set(dst, lane, count);
    }
}

template <class T = DefaultType, class U>
void PrefixSum(U& dst, MaskReg& mask) {
    Unsqueeze(dst, mask);
}

}  // namespace AscendC::Reg
