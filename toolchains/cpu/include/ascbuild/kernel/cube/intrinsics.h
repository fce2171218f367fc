// The device compiler's own functions for the cube. No page describes them, so they take what the toolkit passes.
#pragma once

#include <ascbuild/kernel/cube/fixpipe.h>
#include <ascbuild/kernel/cube/image_loads.h>
#include <ascbuild/kernel/cube/mmad.h>

// Its other value is left out, since `dec` is also a manipulator of streams.
enum addr_cal_mode_t : uint8_t { inc };
enum pad_t { PAD_NONE, PAD_MODE1, PAD_MODE2, PAD_MODE3, PAD_MODE4, PAD_MODE5, PAD_MODE6, PAD_MODE7, PAD_MODE8 };

namespace ascbuild::cube {

inline uint8_t* bytesAt(const void* address) { return static_cast<uint8_t*>(const_cast<void*>(address)); }

// `bits` are those of an element, or 0 for the pointer's own.
template <uint32_t bits, class T>
Load loadAt(Space to, const void* dst, Space from, const T* src, Site site) {
    return {to, bytesAt(dst), from, bytesAt(src), bits != 0 ? bits : kBits<Conditional<bits != 0, char, T>>, site};
}

// The register has the width, the height and then the four paddings.
inline void setImage(bool isRight, uint64_t packed, Site site) {
    const uint32_t pads = packed >> 32;
    setImage(isRight, packed >> 16, packed, reinterpret_cast<const uint8_t*>(&pads), site);
}

// `option` is disableGemv on ascend950, and kDirectionAlign before it.
template <class C, class A, class B>
void multiplyAt(Weights weights, C* c, const A* a, const B* b, AscendC::MmadParams params, bool option, Site site) {
#if __NPU_ARCH__ == 3510
    params.disableGemv = option;
#else
    params.kDirectionAlign = option;
#endif
    multiply<C, A, B>(bytesAt(c), bytesAt(a), bytesAt(b), memoryStart(Space::Bias), params, weights, site);
}

}  // namespace ascbuild::cube

// Each is a template, so that a kernel's own function of that name wins, and an unused one costs nothing.
#define ASCBUILD_LIST(...) __VA_ARGS__
#define ASCBUILD_INTRINSIC(name, types, parameters, ...)                                \
    template <ASCBUILD_LIST types>                                                      \
    void name(ASCBUILD_LIST parameters, ascbuild::Site site = ascbuild::Site::here()) { \
        using namespace ascbuild;                                                       \
        using namespace ascbuild::cube;                                                 \
        __VA_ARGS__;                                                                    \
    }
#define ASCBUILD_MAD(name, weights)                                                                        \
    ASCBUILD_INTRINSIC(                                                                                    \
        name, (class C, class A, class B),                                                                 \
        (C * c, const A* a, const B* b, uint16_t m, uint16_t k, uint16_t n, uint8_t unitFlag, bool option, \
         bool startsFromBias, bool startsFromZero),                                                        \
        multiplyAt(Weights::weights, c, a, b, {m, n, k, unitFlag, startsFromBias, startsFromZero}, option, site))
#define ASCBUILD_BURSTS uint16_t count, uint16_t length, uint16_t srcGap, uint16_t dstGap

ASCBUILD_MAD(mad, Plain)
ASCBUILD_INTRINSIC(set_fmatrix, (int = 0), (uint64_t packed), setImage(false, packed, site))
ASCBUILD_INTRINSIC(set_fmatrix_b, (int = 0), (uint64_t packed), setImage(true, packed, site))
ASCBUILD_INTRINSIC(set_padding, (int = 0), (uint64_t bits),
                   coreState<ImageRegisters>().padding = bits >> 16 ? bits : patternOf<uint16_t>(bits))
ASCBUILD_INTRINSIC(set_l3d_rpt, (int = 0), (uint64_t packed),
                   coreState<ImageRegisters>().repeat = {uint16_t(packed), uint8_t(packed >> 16), uint8_t(packed >> 24),
                                                         uint16_t(packed >> 32)})
ASCBUILD_INTRINSIC(set_quant_pre, (int = 0), (uint64_t parameter), AscendC::SetFixpipePreQuantFlag(parameter))
// Bits 8 to 15 have the parameters' address in units of 128 bytes. The kernel may have left a host's address above.
ASCBUILD_INTRINSIC(set_fpc, (int = 0), (uint64_t packed),
                   configureFixpipe(memoryStart(Space::Fixpipe) + (packed >> 8 & 0xFF) * 128 % 4096, packed >> 63))
ASCBUILD_INTRINSIC(copy_cbuf_to_fbuf, (int = 0), (void* dst, const void* src, ASCBUILD_BURSTS),
                   copyBlocks({Space::Fixpipe, dst, Space::L1, src, count, length, srcGap, dstGap, kIs950 ? 64 : 128},
                              site))

#if __NPU_ARCH__ == 3510
ASCBUILD_MAD(mad_mx, Scaled)

#define ASCBUILD_RECTANGLE(name, to, bits)                                                              \
    ASCBUILD_INTRINSIC(name, (class T),                                                                 \
                       (void* dst, const T* src, uint16_t firstRow, uint16_t firstColumn, uint8_t rows, \
                        uint8_t columns, int16_t srcStride, uint16_t dstStride, bool transposes),       \
                       loadRectangle(loadAt<bits>(to, dst, Space::L1, src, site),                       \
                                     {firstRow, firstColumn, rows, columns, srcStride, dstStride, transposes, 0}))
// The scales' address is a sixteenth of their matrix's.
#define ASCBUILD_LOADS(name, to)                                                                              \
    ASCBUILD_RECTANGLE(name, to, 0)                                                                           \
    ASCBUILD_RECTANGLE(name##_s4, to, 4)                                                                      \
    ASCBUILD_INTRINSIC(name##_mx, (int = 0),                                                                  \
                       (uint64_t dst, const void* src, uint16_t firstRow, uint16_t firstColumn, uint8_t rows, \
                        uint8_t columns, uint16_t srcStride, uint16_t dstStride),                             \
                       loadScales(to, addressIn(to, Scales::kShare* dst), bytesAt(src),                       \
                                  {firstRow, firstColumn, rows, columns, srcStride, dstStride}, site))
#else
ASCBUILD_INTRINSIC(mad_s4, (class C),
                   (C * c, const void* a, const void* b, uint16_t m, uint16_t k, uint16_t n, uint8_t unitFlag,
                    bool option, bool startsFromBias, bool startsFromZero),
                   mad(c, static_cast<const int4b_t*>(a), static_cast<const int4b_t*>(b), m, k, n, unitFlag, option,
                       startsFromBias, startsFromZero, site))

#define ASCBUILD_SERIES(name, to, bits)                                                                                \
    ASCBUILD_INTRINSIC(name, (class T),                                                                                \
                       (void* dst, const T* src, uint16_t first, uint8_t repeats, uint16_t srcStride, uint16_t dstGap, \
                        uint8_t id, bool transposes, addr_cal_mode_t descends),                                        \
                       loadSeries(loadAt<bits>(to, dst, Space::L1, src, site),                                         \
                                  {first, repeats, srcStride, id, dstGap, transposes, descends}))
#define ASCBUILD_SQUARES(name, to, size)                                                                \
    ASCBUILD_INTRINSIC(                                                                                 \
        name, (class T),                                                                                \
        (void* dst, const T* src, uint16_t first, uint8_t repeats, uint16_t srcStride, uint16_t dstGap, \
         addr_cal_mode_t descends, uint16_t dstPartGap),                                                \
        const Load load = loadAt<size>(to, dst, Space::L1, src, site);                                  \
        loadSquares(load, {first, repeats, srcStride, dstGap, dstPartGap, 0, descends}, Square(load.bits).parts()))
#define ASCBUILD_LOADS(name, to)      \
    ASCBUILD_SERIES(name, to, 0)      \
    ASCBUILD_SERIES(name##_s4, to, 4) \
    ASCBUILD_SQUARES(name##_transpose, to, 0)
#define ASCBUILD_FROM_GLOBAL(name, to)                                                                                 \
    ASCBUILD_INTRINSIC(name, (class T),                                                                                \
                       (void* dst, const T* src, uint16_t first, uint8_t repeats, uint16_t srcStride, uint16_t dstGap, \
                        uint8_t id, addr_cal_mode_t descends),                                                         \
                       loadSeries(loadAt<0>(to, dst, Space::Global, src, site),                                        \
                                  {first, repeats, srcStride, id, dstGap, false, descends}))
#define ASCBUILD_CUT(name, Element)                                                                                   \
    ASCBUILD_INTRINSIC(                                                                                               \
        name, (int = 0),                                                                                              \
        (void* dst, const void* src, uint8_t, uint16_t matrices, uint16_t rows, uint16_t columns, uint16_t srcMatrix, \
         uint16_t srcRow, uint16_t dstStrip, uint16_t dstRow, uint16_t dstMatrix),                                    \
        const AscendC::Nd2NzParams params(matrices, rows, columns, srcMatrix, srcRow, dstStrip, dstRow, dstMatrix);   \
        if (cubeWorks(site)) cutIntoStrips(bytesAt(dst), Space::Global, bytesAt(src),                                 \
                                           stripsOf<Element>(params, matrices, srcMatrix, false, false), site))
#define ASCBUILD_UNLOAD(name, to)                                                                                 \
    ASCBUILD_INTRINSIC(                                                                                           \
        name, (class To, class Sum),                                                                              \
        (To * dst, const Sum* src, uint8_t, uint16_t n, uint16_t m, uint32_t dstStride, uint16_t srcStride,       \
         uint8_t unitFlag, uint64_t mode, uint8_t relu, bool splits, bool isNd),                                  \
        AscendC::DataCopyCO12DstParams params(n, m, dstStride, srcStride, QuantMode_t(mode), relu, splits, isNd); \
        params.unitFlag = unitFlag; copySums<To, Sum>(to, bytesAt(dst), bytesAt(src), params, site))

ASCBUILD_SQUARES(load_cbuf_to_cb_transpose_s4, Space::L0B, 4)
ASCBUILD_FROM_GLOBAL(load_gm_to_ca, Space::L0A)
ASCBUILD_FROM_GLOBAL(load_gm_to_cb, Space::L0B)
ASCBUILD_FROM_GLOBAL(load_gm_to_cbuf, Space::L1)
ASCBUILD_CUT(copy_gm_to_cbuf_multi_nd2nz_b8, uint8_t)
ASCBUILD_CUT(copy_gm_to_cbuf_multi_nd2nz_b16, uint16_t)
ASCBUILD_CUT(copy_gm_to_cbuf_multi_nd2nz_b32s, uint32_t)
ASCBUILD_UNLOAD(copy_matrix_cc_to_gm, Space::Global)
ASCBUILD_UNLOAD(copy_matrix_cc_to_cbuf, Space::L1)
ASCBUILD_INTRINSIC(copy_gm_to_cbuf, (int = 0), (void* dst, const void* src, uint8_t, ASCBUILD_BURSTS, pad_t padding),
                   if (padding != PAD_NONE) unsupported("copy_gm_to_cbuf with padding", site);
                   copyBlocks({Space::L1, dst, Space::Global, src, count, length, srcGap, dstGap}, site))
ASCBUILD_INTRINSIC(copy_cbuf_to_gm, (int = 0), (void* dst, const void* src, uint8_t, ASCBUILD_BURSTS),
                   copyBlocks({Space::Global, dst, Space::L1, src, count, length, srcGap, dstGap}, site))
ASCBUILD_INTRINSIC(copy_cbuf_to_bt, (int = 0), (uint64_t dst, const void* src, uint16_t widens, ASCBUILD_BURSTS),
                   uint8_t* const table = addressIn(Space::Bias, dst);
                   if (widens == 0)
                       copyBlocks({Space::Bias, table, Space::L1, src, count, length, srcGap, dstGap, 64}, site);
                   else if (cubeWorks(site)) widenBias<half>(table, bytesAt(src), count, length, srcGap, dstGap, site))
ASCBUILD_INTRINSIC(set_nd_para, (int = 0), (uint64_t packed),
                   AscendC::SetFixpipeNz2ndFlag(packed, packed >> 16, packed >> 32))
#endif
ASCBUILD_LOADS(load_cbuf_to_ca, Space::L0A)
ASCBUILD_LOADS(load_cbuf_to_cb, Space::L0B)

#undef ASCBUILD_BURSTS
#undef ASCBUILD_CUT
#undef ASCBUILD_FROM_GLOBAL
#undef ASCBUILD_INTRINSIC
#undef ASCBUILD_LIST
#undef ASCBUILD_LOADS
#undef ASCBUILD_RECTANGLE
#undef ASCBUILD_SERIES
#undef ASCBUILD_SQUARES
#undef ASCBUILD_MAD
#undef ASCBUILD_UNLOAD

// Fetches instructions ahead, which changes no result.
template <int = 0>
void icache_preload(int64_t) {}

#if __NPU_ARCH__ == 2201
namespace AscendC {
// Not public, but operators call it.
inline void SetNdParaImpl(uint64_t packed) { set_nd_para(packed); }
}  // namespace AscendC
#endif
