// The C API's register types. They are the C++ API's, so the two can be mixed, as on the device.
#pragma once

#include <ascbuild/kernel/c_api/call.h>

namespace ascbuild::c_api {

using AscendC::Reg::AddrReg;
using AscendC::Reg::DefaultType;
using AscendC::Reg::HighLowPart;
using AscendC::Reg::MaskMergeMode;
using AscendC::Reg::MaskReg;
using AscendC::Reg::RegTensor;
using AscendC::Reg::UnalignReg;
namespace Reg = AscendC::Reg;

// The dtypes that registers compute with.
constexpr uint32_t Lanewise = Words | Int8s;

using reg::Register;

// The C API takes its sources by value, and the C++ API by a reference that it does not write through.
template <class T>
T& lvalue(const T& source) {
    return const_cast<T&>(source);
}

// For the instructions that only move lanes, and so are the same for all dtypes of one width.
template <class T>
RegTensor<Unsigned<sizeof(T)>>& bitsOf(const RegTensor<T>& storage) {
    return reinterpret_cast<RegTensor<Unsigned<sizeof(T)>>&>(lvalue(storage));
}

// Whether a register of T is loaded from, and stored to, memory of U.
template <class T, class U>
inline constexpr bool liesIn = isSame<T, U> || (isSame<T, int4x2_t> && isSame<U, int4b_t>);

// From a load's or a store's pointer: some elements, or an address register's bytes.
class Offset {
public:
    Offset() = default;
    Offset(AddrReg address) : bytes_(address.bytes) {}
    template <class Number, class = decltype(static_cast<int32_t>(Number{}))>
    Offset(Number elements) : elements_(static_cast<int32_t>(elements)) {}

    uint8_t* from(const void* address, int64_t elementBytes) const {
        return reg::bytesAt(address, bytes_ + elements_ * elementBytes);
    }

private:
    int64_t bytes_ = 0, elements_ = 0;
};

// Returns the address before the move.
template <class T>
uint8_t* advance(T*& pointer, int64_t bytes) {
    return reg::step<Reg::PostLiteral::POST_MODE_UPDATE>(pointer, bytes);
}

// The one of three modes, for elements of 8, 16 and 32 bits, that suits T.
template <class T, class Mode>
constexpr Mode byWidth(Mode b8, Mode b16, Mode b32) {
    return sizeof(T) == 1 ? b8 : sizeof(T) == 2 ? b16 : b32;
}

// The counters of the `for` loops around a call, with the innermost last. The builder passes them to the calls that
// make an address register, since the device's follows its loops with no argument.
struct Counters {
    static constexpr int kMost = 4;

    template <class... Values>
    explicit Counters(Values... all) : count(sizeof...(Values)), values{static_cast<uint32_t>(all)...} {}

    int count;
    uint32_t values[kMost];
};

// The last stride is for the innermost loop.
template <int rank>
AddrReg addressOf(const char* name, uint32_t elementBytes, const Counters& counters, const uint32_t (&strides)[rank],
                  Site site) {
    const Call call(name, site);
    uint32_t elements = 0;
    for (int level = 1; level <= rank; ++level) {
        const uint32_t stride = strides[rank - level];
        ASCBUILD_CONSTRAINTS(asc_update_addr_reg, registers)
        elements += level <= counters.count ? counters.values[counters.count - level] * stride : 0;
    }
    return {elements * elementBytes};
}

// Counters, and where they were given, which cannot follow a list of strides.
struct GivenCounters {
    GivenCounters(const Counters& counters, ASCBUILD_C_SITE) : counters(counters), site(site) {}

    Counters counters;
    Site site;
};

namespace exported {

#define ASCBUILD_ADDRESS(name, bits)                                                                             \
    template <class... Strides>                                                                                  \
    AddrReg name##_b##bits(GivenCounters given, Strides... strides) {                                            \
        return c_api::addressOf(#name "_b" #bits, bits / 8, given.counters, {static_cast<uint32_t>(strides)...}, \
                                given.site);                                                                     \
    }                                                                                                            \
    inline AddrReg name##_b##bits(uint32_t, uint32_t = 0, uint32_t = 0, uint32_t = 0, ASCBUILD_C_SITE) {         \
        unsupported(#name "_b" #bits " here, where the counters of the loops around it are not known", site);    \
    }
#define ASCBUILD_ADDRESSES(name) ASCBUILD_ADDRESS(name, 8) ASCBUILD_ADDRESS(name, 16) ASCBUILD_ADDRESS(name, 32)
ASCBUILD_ADDRESSES(asc_update_addr_reg)
ASCBUILD_ADDRESSES(asc_create_iter_reg)
#undef ASCBUILD_ADDRESSES
#undef ASCBUILD_ADDRESS

using vector_int8_t = vector_s8;
using vector_int16_t = vector_s16;
using vector_int32_t = vector_s32;
using vector_int64_t = vector_s64;
using vector_uint8_t = vector_u8;
using vector_uint16_t = vector_u16;
using vector_uint32_t = vector_u32;
using vector_uint64_t = vector_u64;
using vector_half = vector_f16;
using vector_bfloat16_t = vector_bf16;
using vector_float = vector_f32;
using vector_hifloat8_t = vector_hif8;
using vector_fp8_e4m3fn_t = vector_f8e4m3;
using vector_fp8_e5m2_t = vector_f8e5m2;
using vector_fp8_e8m0_t = vector_f8e8m0;
using vector_int4x2_t = vector_s4x2;
using vector_fp4x2_e2m1_t = vector_f4e2m1x2;
using vector_fp4x2_e1m2_t = vector_f4e1m2x2;

using vector_align = UnalignReg;
using vector_load_unalign = UnalignReg;
using vector_store_unalign = UnalignReg;
using vector_address = AddrReg;
using addr_reg = AddrReg;
using iter_reg = AddrReg;

}  // namespace exported
}  // namespace ascbuild::c_api
