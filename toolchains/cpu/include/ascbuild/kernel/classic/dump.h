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

template <class T>
constexpr const char* dumpedType() {
    if constexpr (isInteger<T> && !isSame<T, bool>) {
        constexpr const char* names[] = {"uint8", "uint16", "uint32", "uint64"};
        return names[__builtin_ctz(sizeof(T))] + isSignedInteger<T>;
    }
#if __NPU_ARCH__ == 3510
    if constexpr (sizeof(T) == 1 && !isSame<T, bool>) {
        return isSame<T, hifloat8_t>   ? "hifloat8"
               : isSame<T, fp8_e5m2_t> ? "float8_e5m2"
               : isSame<T, fp8_e8m0_t> ? "float8_e8m0"
                                       : "float8_e4m3fn";
    }
#endif
    return isSame<T, bool> ? "bool" : isSame<T, half> ? "float16" : sizeof(T) == 2 ? "bfloat16" : "float32";
}

template <class T>
void dumpValue(const void* values, uint32_t index, [[maybe_unused]] Space space) {
    const T value = static_cast<const T*>(values)[index];
    if constexpr (isInteger<T>) {
        // Of a quantisation parameter, the fixpipe buffer of ascend950 keeps only these bits.
        const uint64_t kept = kIs950 && sizeof(T) == 8 && space == Space::Fixpipe ? 0x7FE0FFFFE0FF : ~uint64_t{0};
        __builtin_printf(isSignedInteger<T> ? "%ld" : "%lu", static_cast<int64_t>(value) & kept);
#if __NPU_ARCH__ == 3510
    } else if constexpr (isSame<T, hifloat8_t>) {
        __builtin_printf("%f", simt::HiFloat8::decode(bitCast<uint8_t>(value)));
#endif
    } else {
        __builtin_printf("%f", static_cast<float>(value));
    }
}

// The device's format, since scripts read it: a list in brackets, nested by the shape if there is one.
inline void dumpValues(const void* values, uint32_t count, const AscendC::ShapeInfo& shape, Space space,
                       void (*print)(const void*, uint32_t, Space)) {
    const uint32_t rank = larger<uint32_t>(shape.shapeDim, 1), size = shape.shapeDim ? GetShapeSize(shape) : count;
    if (size != count) {
        for (uint32_t axis = 0; axis < rank; ++axis) {
            __builtin_printf(axis == 0 ? "shape is [%u" : ", %u", shape.shape[axis]);
        }
        __builtin_printf("], dumpSize is %u, %s.\n", count,
                         size < count ? "dumpSize is greater than shapeSize" : "data is not enough");
    }
    for (uint32_t i = 0, brackets = rank; i < size; ++i) {
        __builtin_printf("%.*s", brackets, "[[[[[[[[");
        i < count ? print(values, i, space) : void(__builtin_printf("-"));
        brackets = !shape.shapeDim && i + 1 == size;
        for (uint32_t done = i + 1; brackets < shape.shapeDim && done % shape.shape[rank - 1 - brackets] == 0;) {
            done /= shape.shape[rank - ++brackets];
        }
        const char* const comma = shape.shapeDim ? (brackets ? ",\n" : ",") : i % 30 == 0 && i != 0 ? ", \n" : ", ";
        __builtin_printf("%.*s%s", brackets, "]]]]]]]]", i + 1 == size ? "\n" : comma);
    }
}

// It is for debugging, so it reads without checks.
template <class T>
void dump(const T* values, uint32_t label, uint32_t count, const AscendC::ShapeInfo& shape, Site site,
          bool isRegister = false) {
    ASCBUILD_CONSTRAINTS(DumpTensor, elements)
    const Space space = spaceOf(values);
    // A dummy has nothing to show.
    if (space != Space::Global && space != Space::L1 && (space == Space::Ub) == onCube()) {
        return;
    }
    // The toolkit's waits for every pipe, and cube kernels rely on that.
    if (onCube()) {
        drain(PIPE_ALL, site);
    }
    if (count * sizeof(T) > 30 * 1024) {
        warn("discouraged", "by default the device prints nothing of a dump of over 30 KB; dump it in parts", site);
    }
    constexpr const char* positions[] = {"UB", "L1", "L0A", "L0B", "L0C", "BIAS", "FIXBUF", "GM"};
    // The host's address of global memory would differ from run to run.
    __builtin_printf("DumpTensor: desc=%u, addr=0x%lx, data_type=%s, position=%s, dump_size=%u, %score=%ld\n", label,
                     space == Space::Global ? 0 : offsetIn(space, values), dumpedType<T>(),
                     isRegister ? "REG" : positions[static_cast<int>(space)], count, onCube() ? "cube " : "",
                     AscendC::GetBlockIdx());
    dumpValues(values, count, shape, space, dumpValue<T>);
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
        ascbuild::classic::dump(reinterpret_cast<const T*>(&values), label, count, {}, site, true);                   \
    }
ASCBUILD_DUMP(asc_dump)
ASCBUILD_DUMP(asc_dump_reg)
#undef ASCBUILD_DUMP
#endif
