// Copies to and from L1, and filling with a constant.
#pragma once

#include <ascbuild/kernel/c_api/copies.h>

// The form of a call that has so many parameters.
#define ASCBUILD_C_LEFT_OUT(name, count, form)                                         \
    template <class... Given, EnableIf<sizeof...(Given) == count> = 0>                 \
    void name(Given...) {                                                              \
        static_assert(never<Given...>, "ascbuild does not implement " #name " " form); \
    }                                                                                  \
    template <class... Given, EnableIf<sizeof...(Given) == count> = 0>                 \
    void name##_sync(Given... given) {                                                 \
        name(given...);                                                                \
    }

union asc_fill_value_config {
    uint64_t config = 0;
    struct {
        uint64_t repeat : 15, reserved1 : 1, blk_num : 15, reserved2 : 1, dst_gap : 15, reserved3 : 17;
    };
};

namespace ascbuild::c_api {

using cube::bytesAt;

// The 32 bits of an integer are repeated as they are, whatever the elements' size.
template <class Value>
void fillWith(Space space, void* dst, Value value, const asc_fill_value_config& config, Site site) {
    static_assert(isFloat16<Value> || isInteger<Value>, "the value is a half, a bfloat16_t or a uint32_t of bits");
    using Given = Conditional<isFloat16<Value>, Value, uint32_t>;
    cube::fill(space, bytesAt(dst), cube::patternOf<Given>(value), config.repeat, config.blk_num, config.dst_gap, site);
}

template <class T>
void copyBias(uint64_t dst, const T* src, bool widens, uint32_t count, uint32_t length, uint32_t srcGap,
              uint32_t dstGap, Site site) {
    uint8_t* const table = cube::addressIn(Space::Bias, dst);
    if (!widens && !(kIs950 && isSame<T, bfloat16_t>)) {
        const uint32_t unit = cube::burstUnit(Space::Bias, kIs950);
        cube::copyBlocks({Space::Bias, table, Space::L1, src, count, length, srcGap, dstGap, unit}, site);
    } else if (cubeWorks(site)) {
        using Narrow = Conditional<kIs950 && isSame<T, bfloat16_t>, bfloat16_t, half>;
        cube::widenBias<Narrow>(table, bytesAt(src), count, length, srcGap, dstGap, site);
    }
}

constexpr uint32_t kParameterBurst = kIs950 ? 64 : 128;

struct StripRegister {
    uint16_t matrices, rowStep, stripStep, matrixStep;
};

template <class T>
void cutAsSet(T* dst, const T* src, uint64_t lineStep, uint16_t rows, uint32_t columns, uint64_t matrixStep,
              bool isColumnMajor, bool isNarrow, Site site) {
    const StripRegister& set = coreState<StripRegister>();
    if (cubeWorks(site)) {
        cube::cutIntoStrips(bytesAt(dst), Space::Global, bytesAt(src),
                            {sizeof(T), set.matrices, rows, columns, matrixStep, lineStep, set.matrixStep,
                             set.stripStep, set.rowStep, isColumnMajor, isNarrow && columns <= 4},
                            site);
    }
}

namespace exported {

#define ASCBUILD_C_BURSTS uint16_t count, uint16_t length, uint16_t srcGap, uint16_t dstGap
#define ASCBUILD_C_FILL(name, space)                                                                         \
    ASCBUILD_C_WITH_SYNC(name, (class Value), (void* dst, Value value, const asc_fill_value_config& config), \
                         fillWith(space, dst, value, config, site))

ASCBUILD_C_FILL(asc_fill_l1, Space::L1)
ASCBUILD_C_WITH_SYNC(asc_copy_l12bt, (class T), (uint64_t dst, const T* src, uint16_t widens, ASCBUILD_C_BURSTS),
                     copyBias(dst, src, widens != 0, count, length, srcGap, dstGap, site))
ASCBUILD_C_WITH_SYNC(
    asc_copy_l12fb, (int = 0), (void* dst, const void* src, ASCBUILD_C_BURSTS),
    cube::copyBlocks({Space::Fixpipe, dst, Space::L1, src, count, length, srcGap, dstGap, kParameterBurst}, site))
// The toolkit turns these two sizes into blocks, whatever a burst's unit is.
ASCBUILD_C_WITH_SYNC(asc_copy_l12bt, (class T), (uint64_t dst, const T* src, uint32_t size),
                     copyBias(dst, src, false, 1, size / kBlockBytes, 0, 0, site))
ASCBUILD_C_WITH_SYNC(
    asc_copy_l12fb, (int = 0), (void* dst, const void* src, uint32_t size),
    cube::copyBlocks({Space::Fixpipe, dst, Space::L1, src, 1, size / kBlockBytes, 0, 0, kParameterBurst}, site))

#if __NPU_ARCH__ == 3510
ASCBUILD_C_WITH_SYNC(asc_copy_ub2l1, (int = 0), (void* dst, const void* src, ASCBUILD_C_BURSTS),
                     cube::copyBlocks({Space::L1, dst, Space::Ub, src, count, length, srcGap, dstGap}, site))
ASCBUILD_C_WITH_SYNC(asc_copy_ub2l1, (int = 0), (void* dst, const void* src, uint32_t size),
                     cube::copyBlocks({Space::L1, dst, Space::Ub, src, 1, size / kBlockBytes, 0, 0}, site))
ASCBUILD_C_WITH_SYNC(asc_copy_l12ub, (int = 0), (void* dst, const void* src, bool subBlock, ASCBUILD_C_BURSTS),
                     if (cubeWorks(site)) cube::copyBlocks({Space::Ub, ubOfVector(bytesAt(dst), subBlock, site),
                                                            Space::L1, src, count, length, srcGap, dstGap},
                                                           site))

// Its page does not say whether the strides are gaps.
ASCBUILD_C_WITH_SYNC(asc_copy_gm2l1, (int = 0),
                     (void* dst, const void* src, uint32_t count, uint32_t length, uint8_t padding, uint64_t, uint32_t),
                     if (padding != 0 || count > 1)
                         unsupported("asc_copy_gm2l1 with padding, or of several bursts", site);
                     cube::copyBlocks({Space::L1, dst, Space::Global, src, count, length, 0, 0}, site))

ASCBUILD_C_LEFT_OUT(asc_copy_gm2l1, 9, "of fractals")

inline void asc_set_gm2l1_nz_para(uint64_t config) { coreState<StripRegister>() = bitCast<StripRegister>(config); }

#define ASCBUILD_C_CUT(name, isColumnMajor)                                                                           \
    ASCBUILD_C_WITH_SYNC(name, (class T),                                                                             \
                         (T * dst, const T* src, uint64_t lineStep, CacheHint<asc_load_l2_cache_mode>, uint16_t rows, \
                          uint32_t columns, uint64_t matrixStep, bool isNarrow),                                      \
                         cutAsSet(dst, src, lineStep, rows, columns, matrixStep, isColumnMajor, isNarrow, site))
ASCBUILD_C_CUT(asc_copy_gm2l1_nd2nz, false)
ASCBUILD_C_CUT(asc_copy_gm2l1_dn2nz, true)
#undef ASCBUILD_C_CUT
#else
ASCBUILD_C_FILL(asc_fill_l0a, Space::L0A)
ASCBUILD_C_FILL(asc_fill_l0b, Space::L0B)
ASCBUILD_C_WITH_SYNC(asc_copy_gm2l1, (int = 0), (void* dst, void* src, ASCBUILD_C_BURSTS),
                     cube::copyBlocks({Space::L1, dst, Space::Global, src, count, length, srcGap, dstGap}, site))
ASCBUILD_C_WITH_SYNC(asc_copy_gm2l1, (int = 0), (void* dst, const void* src, uint32_t size),
                     cube::copyBlocks({Space::L1, dst, Space::Global, src, 1, size / kBlockBytes, 0, 0}, site))
ASCBUILD_C_WITH_SYNC(asc_copy_l12gm, (int = 0), (void* dst, const void* src, ASCBUILD_C_BURSTS),
                     cube::copyBlocks({Space::Global, dst, Space::L1, src, count, length, srcGap, dstGap}, site))
ASCBUILD_C_WITH_SYNC(asc_copy_gm2l1_nd2nz, (class T),
                     (T * dst, const T* src, uint16_t matrices, uint16_t rows, uint16_t columns, uint16_t srcMatrix,
                      uint16_t srcRow, uint16_t dstStrip, uint16_t dstRow, uint16_t dstMatrix),
                     const AscendC::Nd2NzParams params(matrices, rows, columns, srcMatrix, srcRow, dstStrip, dstRow,
                                                       dstMatrix);
                     if (cubeWorks(site))
                         cube::cutIntoStrips(bytesAt(dst), Space::Global, bytesAt(src),
                                             cube::stripsOf<T>(params, matrices, srcMatrix, false, false), site))
#endif
#undef ASCBUILD_C_FILL
#undef ASCBUILD_C_BURSTS

}  // namespace exported

}  // namespace ascbuild::c_api
