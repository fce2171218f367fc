// DumpTensor and asc_dump, which print the first elements of a tensor, of memory or of a register.
#pragma once

#include <ascbuild/kernel/classic/debug.h>
#include <ascbuild/kernel/classic/ordering.h>
#include <ascbuild/kernel/classic/shape_info.h>
#include <ascbuild/kernel/tensor.h>
#if __NPU_ARCH__ == 3510
#include <ascbuild/kernel/simt/float8.h>
#endif

namespace ascbuild::classic {

// One line for each row of the last axis. It is for debugging, so it reads without checks.
template <class T>
void dump(const T* values, uint32_t label, uint32_t count, const AscendC::ShapeInfo& shape, Site site) {
    ASCBUILD_CONSTRAINTS(DumpTensor, elements)
    // A dummy has nothing to show.
    if (const Space space = spaceOf(values);
        space != Space::Global && space != Space::L1 && (space == Space::Ub) == onCube()) {
        return;
    }
    // The toolkit's waits for every pipe, and cube kernels rely on that.
    if (onCube()) {
        drain(PIPE_ALL, site);
    }
    if (count * sizeof(T) > 30 * 1024) {
        warn("discouraged", "by default the device prints nothing of a dump of over 30 KB; dump it in parts", site);
    }
    const uint32_t width = shape.shapeDim ? larger(shape.shape[shape.shapeDim - 1], 1) : count;
    __builtin_printf("DumpTensor: desc=%u, %score=%ld\n", label, onCube() ? "cube " : "", AscendC::GetBlockIdx());
    for (uint32_t i = 0; i < count; ++i) {
        if constexpr (isInteger<T>) {
            __builtin_printf(isSignedInteger<T> ? "%ld" : "%lu", static_cast<int64_t>(values[i]));
#if __NPU_ARCH__ == 3510
        } else if constexpr (isSame<T, hifloat8_t>) {
            __builtin_printf("%.9g", simt::HiFloat8::decode(bitCast<uint8_t>(values[i])));
#endif
        } else {
            __builtin_printf("%.9g", static_cast<float>(values[i]));
        }
        __builtin_printf((i + 1) % width == 0 || i + 1 == count ? "\n" : ", ");
    }
}

}  // namespace ascbuild::classic

namespace AscendC {

template <class T>
void DumpTensor(const LocalTensor<T>& tensor, uint32_t label, uint32_t count, const ShapeInfo& shape = {},
                ascbuild::Site site = ascbuild::Site::here()) {
    ascbuild::classic::dump(ascbuild::aligned(tensor.data(), site), label, count, shape, site);
}

template <class T>
void DumpTensor(const GlobalTensor<T>& tensor, uint32_t label, uint32_t count, const ShapeInfo& shape = {},
                ascbuild::Site site = ascbuild::Site::here()) {
    ascbuild::classic::dump(tensor.data(), label, count, shape, site);
}

template <class Tensor>
void DumpAccChkPoint(const Tensor& tensor, uint32_t label, uint32_t offset, uint32_t count,
                     ascbuild::Site site = ascbuild::Site::here()) {
    AscendC::DumpTensor(tensor[offset], label, count, {}, site);
}

}  // namespace AscendC

#define ASCBUILD_DUMP(name)                                                                                    \
    template <class T>                                                                                         \
    void name(const T* values, uint32_t label, uint32_t count, ascbuild::Site site = ascbuild::Site::here()) { \
        ascbuild::classic::dump(values, label, count, {}, site);                                               \
    }
ASCBUILD_DUMP(asc_dump)
ASCBUILD_DUMP(asc_dump_gm)
ASCBUILD_DUMP(asc_dump_ubuf)
ASCBUILD_DUMP(asc_dump_l1buf)
ASCBUILD_DUMP(asc_dump_cbuf)
#undef ASCBUILD_DUMP

#if __NPU_ARCH__ == 3510
#define ASCBUILD_DUMP(name)                                                                                           \
    template <class T, class Register,                                                                                \
              ascbuild::EnableIf<sizeof(Register) % ascbuild::kVectorBytes == 0 && __is_class(Register)> = 0>         \
    void name(const Register& values, uint32_t label, uint32_t count, ascbuild::Site site = ascbuild::Site::here()) { \
        ASCBUILD_CONSTRAINTS(asc_dump, register)                                                                      \
        ascbuild::classic::dump(reinterpret_cast<const T*>(&values), label, count, {}, site);                         \
    }
ASCBUILD_DUMP(asc_dump)
ASCBUILD_DUMP(asc_dump_reg)
#undef ASCBUILD_DUMP
#endif
