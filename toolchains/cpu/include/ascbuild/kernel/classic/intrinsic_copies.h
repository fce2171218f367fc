// The device compiler's own copies between global memory and UB, and the modes that they go by.
#pragma once

#include <ascbuild/kernel/classic/copy.h>
#include <ascbuild/kernel/classic/intrinsic_operands.h>

#define ASCBUILD_COPY(name, to, from)                                                                             \
    ASCBUILD_UB_INTRINSIC(                                                                                        \
        name, (class Byte = uint8_t),                                                                             \
        (void* dst, const void* src, uint8_t, uint16_t count, uint16_t blocks, uint16_t srcGap, uint16_t dstGap), \
        AscendC::DataCopy(to<Byte>(dst), from<Byte>(src), AscendC::DataCopyParams(count, blocks, srcGap, dstGap), \
                          site))
ASCBUILD_COPY(copy_gm_to_ubuf, as, global)
ASCBUILD_COPY(copy_ubuf_to_gm, global, as)
ASCBUILD_COPY(copy_ubuf_to_ubuf, as, as)
#undef ASCBUILD_COPY

// A gap is in bytes in global memory, and in blocks in UB. Padding is in elements.
#define ASCBUILD_ROWS                                                                                  \
    (void* dst, const void* src, uint8_t, uint16_t count, uint32_t bytes, uint8_t left, uint8_t right, \
     uint32_t srcGap, uint32_t dstGap)
#define ASCBUILD_ALIGNED_COPIES(bits)                                                                                 \
    ASCBUILD_UB_INTRINSIC(                                                                                            \
        copy_gm_to_ubuf_align_b##bits, (class T = uint##bits##_t), ASCBUILD_ROWS,                                     \
        AscendC::DataCopyPad(as<T>(dst), global<T>(src), AscendC::DataCopyExtParams(count, bytes, srcGap, dstGap, 0), \
                             AscendC::DataCopyPadExtParams<T>(false, left, right, 0), site))                          \
    ASCBUILD_UB_INTRINSIC(copy_ubuf_to_gm_align_b##bits, (class T = uint##bits##_t), ASCBUILD_ROWS,                   \
                          if (left != 0 || right != 0) unsupported("padding in a copy to global memory", site);       \
                          AscendC::DataCopyPad(global<T>(dst), as<T>(src),                                            \
                                               AscendC::DataCopyExtParams(count, bytes, srcGap, dstGap, 0), site))
ASCBUILD_ALIGNED_COPIES(8)
ASCBUILD_ALIGNED_COPIES(16)
ASCBUILD_ALIGNED_COPIES(32)
#undef ASCBUILD_ALIGNED_COPIES
#undef ASCBUILD_ROWS

// An element takes the low bits.
template <class Bits = uint32_t>
void set_mov_pad_val(uint64_t bits) {
    ascbuild::classic::setPadValue(static_cast<Bits>(bits), true);
}

#define ASCBUILD_ATOMIC_TYPE(suffix, Type)     \
    template <class T = Type>                  \
    void set_atomic_##suffix() {               \
        ascbuild::classic::setAtomicType<T>(); \
    }
ASCBUILD_ATOMIC_TYPE(f32, float)
ASCBUILD_ATOMIC_TYPE(f16, half)
ASCBUILD_ATOMIC_TYPE(bf16, bfloat16_t)
ASCBUILD_ATOMIC_TYPE(s8, int8_t)
ASCBUILD_ATOMIC_TYPE(s16, int16_t)
ASCBUILD_ATOMIC_TYPE(s32, int32_t)
#undef ASCBUILD_ATOMIC_TYPE

#define ASCBUILD_ATOMIC_OPERATION(suffix, Operation)                                              \
    template <int = 0>                                                                            \
    void set_atomic_##suffix() {                                                                  \
        using namespace ascbuild::classic;                                                        \
        control().set(Control::AtomicOperation, 2, static_cast<int>(AtomicOperation::Operation)); \
    }
ASCBUILD_ATOMIC_OPERATION(add, Add)
ASCBUILD_ATOMIC_OPERATION(max, Max)
ASCBUILD_ATOMIC_OPERATION(min, Min)
#undef ASCBUILD_ATOMIC_OPERATION

template <int = 0>
void set_atomic_none() {
    AscendC::DisableDmaAtomic();
}

namespace AscendC {

// Not public, but operators make the values of registers with it.
template <class T>
uint64_t GetScalarBitcodeValue(T value) {
    return ascbuild::bitCast<ascbuild::Unsigned<sizeof(T)>>(value);
}

}  // namespace AscendC
