// The Select whose mask has a whole element for each choice, and rows that may be longer than the source's.
#pragma once

#include <ascbuild/kernel/math/rows.h>

namespace AscendC {

struct SelectWithBytesMaskShapeInfo {
    uint32_t firstAxis = 0;
    uint32_t srcLastAxis = 0;
    uint32_t maskLastAxis = 0;
};

// One source is a tensor and the other a scalar. A zero in the mask picks the first.
template <class T, class U, bool isReuseMask = true, class A, class B>
void Select(const LocalTensor<T>& dst, const A& src0, const B& src1, const LocalTensor<U>& mask,
            const ascbuild::math::Scratch& buffer, const SelectWithBytesMaskShapeInfo& shape,
            ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(Select, T, Floats, Floats)
    namespace math = ascbuild::math;
    static_assert(classic::isTensor<A> != classic::isTensor<B>, "this Select takes one tensor and one scalar");
    const math::BetweenBarriers barriers(site);
    const uint32_t length = shape.srcLastAxis;
    const math::Matrix values{shape.firstAxis, length, length}, choices{shape.firstAxis, length, shape.maskLastAxis};
    const auto pick = [&](const LocalTensor<T>& tensor, T scalar) {
        const bool trimsMask = !classic::kIs950 && shape.maskLastAxis != length;
        const uint32_t count = values.extent();
        const auto need = ascbuild::scratch::ofSelect(count, trimsMask && !isReuseMask ? count * sizeof(U) : 0);
        ASCBUILD_OPERANDS(Select, math::Operands(buffer, math::withoutRegisters(need))
                                      .result(dst, count)
                                      .source(tensor, count)
                                      .source(mask, choices.extent()))
        for (uint32_t row = 0; row < values.rows; ++row) {
            const U* choice = math::readRow(mask, choices, row, site);
            const T* in = math::readRow(tensor, values, row, site);
            T* out = math::writeRow(dst, values, row, site);
            for (uint32_t i = 0; i < length; ++i) {
                const bool isZero = ascbuild::bitCast<ascbuild::Unsigned<sizeof(U)>>(choice[i]) == 0;
                out[i] = isZero == classic::isTensor<A> ? in[i] : scalar;
            }
        }
        if (const uint32_t extra = tensor.GetSize() - count; !classic::kIs950 && extra != 0) {
            constexpr auto why = "Select goes by its source's size, and so writes past its shape; SetSize the source";
            ascbuild::warn("discouraged", why, site);
            ascbuild::leave(ascbuild::writeUb(dst.data() + count, extra, ascbuild::Pipe::Vector, site), extra,
                            ascbuild::Left::Spoiled, why, site);
        }
        if (trimsMask && isReuseMask) {
            math::giveUp(mask, count, dst, count, site);
        }
    };
    if constexpr (classic::isTensor<A>) {
        pick(src0, static_cast<T>(src1));
    } else {
        pick(src1, static_cast<T>(src0));
    }
}

// Its earlier name.
template <class T, class U, bool isReuseMask = true, class A, class B>
void SelectWithBytesMask(const LocalTensor<T>& dst, const A& src0, const B& src1, const LocalTensor<U>& mask,
                         const ascbuild::math::Scratch& scratch, const SelectWithBytesMaskShapeInfo& shape,
                         ascbuild::Site site = ascbuild::Site::here()) {
    AscendC::Select<T, U, isReuseMask>(dst, src0, src1, mask, scratch, shape, site);
}

}  // namespace AscendC
