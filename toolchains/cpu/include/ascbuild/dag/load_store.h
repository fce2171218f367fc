// opbase's register helpers, which move float16 and bfloat16 data to and from float32 registers.
#pragma once

#include <ascbuild/kernel/api.h>

namespace ops {

using namespace AscendC;

constexpr Reg::CastTrait castTraitB162B32{Reg::RegLayout::ZERO, Reg::SatMode::UNKNOWN, Reg::MaskMergeMode::ZEROING,
                                          RoundMode::UNKNOWN};
constexpr Reg::CastTrait castTraitB322B16{Reg::RegLayout::ZERO, Reg::SatMode::NO_SAT, Reg::MaskMergeMode::ZEROING,
                                          RoundMode::CAST_RINT};
constexpr Reg::CastTrait castTraitB322Int16{Reg::RegLayout::ZERO, Reg::SatMode::NO_SAT, Reg::MaskMergeMode::ZEROING,
                                            RoundMode::CAST_TRUNC};
constexpr Reg::CastTrait castTraitB322Int32{Reg::RegLayout::UNKNOWN, Reg::SatMode::NO_SAT, Reg::MaskMergeMode::ZEROING,
                                            RoundMode::CAST_TRUNC};
constexpr Reg::CastTrait castTraitB162Int8 = castTraitB322Int16;

template <class T>
void LoadOneTensorForDtypeT(T* source, Reg::RegTensor<float>& values, Reg::MaskReg& mask, uint32_t offset,
                            ascbuild::Site site = ascbuild::Site::here()) {
    const ascbuild::OnBehalfOf caller(site);
    if constexpr (ascbuild::isFloat16<T>) {
        Reg::RegTensor<T> narrow;
        Reg::LoadAlign<T, Reg::LoadDist::DIST_UNPACK_B16>(narrow, source + offset);
        Reg::Cast<float, T, castTraitB162B32>(values, narrow, mask);
    } else {
        Reg::LoadAlign(values, reinterpret_cast<float*>(source) + offset);
    }
}

template <class T>
void LoadTwoTensorForDtypeT(T* first, T* second, Reg::RegTensor<float>& firstValues,
                            Reg::RegTensor<float>& secondValues, Reg::MaskReg& firstMask, Reg::MaskReg& secondMask,
                            uint32_t firstOffset, uint32_t secondOffset, ascbuild::Site site = ascbuild::Site::here()) {
    LoadOneTensorForDtypeT(first, firstValues, firstMask, firstOffset, site);
    LoadOneTensorForDtypeT(second, secondValues, secondMask, secondOffset, site);
}

// Rounds to nearest for a float, and towards zero for an integer.
template <class T>
void StoreOneTensorForDtypeT(T* target, Reg::RegTensor<float>& values, Reg::MaskReg& mask, uint32_t offset,
                             ascbuild::Site site = ascbuild::Site::here()) {
    const ascbuild::OnBehalfOf caller(site);
    Reg::RegTensor<T> converted;
    if constexpr (ascbuild::isSame<T, float>) {
        converted = values;
    } else if constexpr (ascbuild::isFloat16<T>) {
        Reg::Cast<T, float, castTraitB322B16>(converted, values, mask);
    } else if constexpr (sizeof(T) == 1) {
        // No instruction goes from float32 to one byte.
        Reg::RegTensor<half> halfway;
        Reg::Cast<half, float, castTraitB322Int16>(halfway, values, mask);
        Reg::Cast<T, half, castTraitB162Int8>(converted, halfway, mask);
    } else {
        Reg::Cast<T, float, sizeof(T) == 2 ? castTraitB322Int16 : castTraitB322Int32>(converted, values, mask);
    }
    constexpr auto layout = sizeof(T) == 4   ? Reg::StoreDist::DIST_NORM
                            : sizeof(T) == 2 ? Reg::StoreDist::DIST_PACK_B32
                                             : Reg::StoreDist::DIST_PACK4_B32;
    Reg::StoreAlign<T, layout>(target + offset, converted, mask);
}

}  // namespace ops
